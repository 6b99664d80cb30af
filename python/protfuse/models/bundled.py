"""The models that come with the package, one for each level of evidence."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from protfuse import language_model
from protfuse.alphabet import AMINO_ACIDS, encode_states
from protfuse.errors import InputError
from protfuse.models import storage
from protfuse.models.ensemble import Ensemble
from protfuse.models.gate import Gate
from protfuse.models.result import Prediction
from protfuse.protein import Protein

FOLDER = Path(__file__).parent.parent / "bundled"
# The embedding of its first residue is stored, to recognise the checkpoint by.
PROBE = "MKTAYIAKQR"
GIVEN_SHARE = 0.75  # the weight of states that come with a protein, against the network's


@functools.cache
def ensemble(level: str) -> Ensemble:
    """The model for "sequence", "pssm" or "esm"."""
    model = storage.load(FOLDER / f"{level}.model")
    assert isinstance(model, Ensemble)
    return model


@functools.cache
def gate(level: str) -> Gate:
    return Gate(np.loadtxt(FOLDER / f"{level}_gate.txt"), with_embedding=level == "esm")


def has_profile(protein: Protein) -> bool:
    return protein.pssm is not None and not protein.pssm_is_blosum62


@functools.cache
def _check_checkpoint(name: str) -> None:
    found = language_model.load(name).encode([PROBE])[0].hidden[0]
    expected = np.loadtxt(FOLDER / "esm_probe.txt")
    if found.shape != expected.shape or not np.allclose(found, expected, atol=0.02):
        raise InputError(
            f"the bundled model was trained on {language_model.DEFAULT_MODEL}, "
            f"and {name} has other weights"
        )


@dataclass
class Bundled:
    """Predicts each protein from the best evidence that it has."""

    esm: str | None  # the name or folder of the checkpoint, if ESM-2 is to be used

    def predict(self, proteins: Sequence[Protein], threads: int) -> list[Prediction]:
        if self.esm == language_model.DEFAULT_MODEL:
            proteins = language_model.encode(proteins)
        elif self.esm:
            proteins = self._encoded_by_copy(self.esm, proteins)
        groups = defaultdict(list)
        for index, protein in enumerate(proteins):
            level = "esm" if self.esm else "pssm" if has_profile(protein) else "sequence"
            groups[level, protein.sse is not None].append(index)
        found: dict[int, Prediction] = {}
        for (level, has_sse), indices in groups.items():
            model, chosen = ensemble(level), [proteins[index] for index in indices]
            if has_sse:
                chosen = _blended(chosen, model, threads)
                model = replace(model, predictor=None)
            predictions = model.predict(chosen, threads)
            for index, protein, prediction in zip(indices, chosen, predictions, strict=True):
                found[index] = _gated(protein, prediction, gate(level))
        return [found[index] for index in range(len(proteins))]

    @staticmethod
    def _encoded_by_copy(name: str, proteins: Sequence[Protein]) -> list[Protein]:
        _check_checkpoint(name)
        return [
            replace(protein, encoding=protein.encoding._replace(model=language_model.DEFAULT_MODEL))
            for protein in language_model.encode(proteins, name)
            if protein.encoding
        ]


def _lettered(protein: Protein) -> Protein:
    """A bare matrix has no sequence, so each row's best residue stands in."""
    if protein.sequence is not None or protein.pssm is None:
        return protein
    return replace(protein, sequence="".join(AMINO_ACIDS[i] for i in protein.pssm.argmax(axis=1)))


def _blended(proteins: list[Protein], model: Ensemble, threads: int) -> list[Protein]:
    """Given states, softened by the network's: the SVMs know probabilities, not strings."""
    assert model.predictor
    predicted, blended = model.predictor.states([*map(_lettered, proteins)], threads), []
    for protein, own in zip(proteins, predicted, strict=True):
        given = protein.sse_probabilities
        given = np.eye(3)[encode_states(protein.need_sse())] if given is None else given
        chances = GIVEN_SHARE * given + (1 - GIVEN_SHARE) * own.probabilities
        blended.append(replace(protein, sse_probabilities=chances))
    return blended


def _gated(protein: Protein, prediction: Prediction, gate: Gate) -> Prediction:
    states = prediction.sse_probabilities if protein.sse is None else protein.sse_probabilities
    assert states is not None
    factor = gate.factor(_lettered(protein), states)
    return replace(prediction, confidence=prediction.confidence * factor)
