"""The models that come with the package, one for each level of evidence."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from protfuse import language_model
from protfuse.alphabet import CLASSES
from protfuse.errors import InputError
from protfuse.models import storage
from protfuse.models.ensemble import Ensemble
from protfuse.models.result import Prediction
from protfuse.protein import Protein

FOLDER = Path(__file__).parent.parent / "bundled"
# The embedding of its first residue is stored, to recognise the checkpoint by.
PROBE = "MKTAYIAKQR"


@functools.cache
def ensemble(level: str) -> Ensemble:
    """The model for "sequence", "pssm" or "esm". Its last class is everything out of scope."""
    model = storage.load(FOLDER / f"{level}.model")
    assert isinstance(model, Ensemble)
    return model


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
        if self.esm and self.esm != language_model.DEFAULT_MODEL:
            proteins = self._encoded_by_copy(self.esm, proteins)
        groups = defaultdict(list)
        for index, protein in enumerate(proteins):
            level = "esm" if self.esm else "pssm" if has_profile(protein) else "sequence"
            groups[level, protein.sse is not None].append(index)
        found: dict[int, Prediction] = {}
        for (level, has_sse), indices in groups.items():
            model = replace(ensemble(level), predictor=None) if has_sse else ensemble(level)
            predictions = model.predict([proteins[index] for index in indices], threads)
            for index, prediction in zip(indices, predictions, strict=True):
                found[index] = _among_four(prediction, _prior(level))
        return [found[index] for index in range(len(proteins))]

    @staticmethod
    def _encoded_by_copy(name: str, proteins: Sequence[Protein]) -> list[Protein]:
        _check_checkpoint(name)
        return [
            replace(protein, encoding=protein.encoding._replace(model=language_model.DEFAULT_MODEL))
            for protein in language_model.encode(proteins, name)
            if protein.encoding
        ]


@functools.cache
def _prior(level: str) -> float:
    """The share of the model's training examples that are in one of the four classes."""
    return float((FOLDER / f"{level}_prior.txt").read_text())


def _among_four(prediction: Prediction, prior: float) -> Prediction:
    """The confidence falls as far as the chance of being in any of the four is below the prior."""
    total = sum(prediction.probabilities[name] for name in CLASSES)
    shares = {name: prediction.probabilities[name] / total for name in CLASSES}
    label = max(shares, key=shares.__getitem__)
    scope = prediction.confidence / prediction.probabilities[prediction.label]
    confidence = shares[label] * scope * min(total / prior, 1)
    return replace(prediction, label=label, confidence=confidence, probabilities=shares)
