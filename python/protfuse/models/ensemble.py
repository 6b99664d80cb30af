"""A trained class model: an SVM for each descriptor, fused by the weighted sum rule."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from protfuse import language_model, parallel
from protfuse.descriptors.computing import BATCH_RESIDUES, Features, extract_each
from protfuse.descriptors.descriptor import Descriptor, labels
from protfuse.models.network import Network
from protfuse.models.residue_svm import ResidueSvm
from protfuse.models.result import Prediction, States, softmax
from protfuse.models.scope import Scope
from protfuse.protein import Protein
from protfuse.svm.kernel import Machines
from protfuse.tables import Floats

StatePredictor = Network | ResidueSvm
FeatureSets = Mapping[Descriptor, Features]

BATCH_PROTEINS = 512
_EVIDENCE = {"seq": "sequence", "smr": "sequence", "possum": "pssm"}


@dataclass
class Standardiser:
    """Brings scores to the mean 0 and deviation 1 that they have on the training data."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, scores: Floats) -> "Standardiser":
        return cls(float(scores.mean()), float(scores.std()) or 1.0)

    def __call__(self, scores: Floats) -> Floats:
        return (scores - self.mean) / self.deviation


@dataclass
class Scaler:
    """Brings each feature's training range to [0, 1]. A constant feature becomes 0."""

    low: Floats
    factor: Floats

    @classmethod
    def of(cls, features: Features) -> "Scaler":
        low, span = features.min(axis=0), np.ptp(features, axis=0)
        varies = span > 1e-12 * np.maximum(np.abs(low), 1)  # by more than rounding
        return cls(low, np.divide(1, span, out=np.zeros(len(span)), where=varies))

    def __call__(self, features: Features) -> Floats:
        # Support vectors are stored in float32, so training must see the same values.
        return np.asarray(((features - self.low) * self.factor).astype(np.float32), np.float64)


@dataclass
class DescriptorSvm:
    descriptor: Descriptor
    scaler: Scaler
    machines: Machines
    cost: float
    standardiser: Standardiser

    def scores(self, features: FeatureSets) -> Floats:
        return self.standardiser(self.machines.decide(self.scaler(features[self.descriptor])))


@dataclass
class TrainedMember:
    name: str
    weight: float
    svms: list[DescriptorSvm]
    standardiser: Standardiser


def member_scores(members: Sequence[TrainedMember], features: FeatureSets, threads: int) -> Floats:
    """Members x proteins x classes."""
    svms = [svm for member in members for svm in member.svms]
    scores = iter(parallel.thread_map(lambda svm: svm.scores(features), svms, threads))
    return np.array([m.standardiser(np.sum([next(scores) for _ in m.svms], 0)) for m in members])


def sum_rule(members: Sequence[TrainedMember], scores: Floats) -> Floats:
    return np.asarray(np.einsum("m,mpc->pc", [member.weight for member in members], scores))


def described(
    proteins: Sequence[Protein],
    descriptors: Sequence[Descriptor],
    predictor: StatePredictor | None,
    threads: int,
) -> Iterator[tuple[list[Protein], Sequence[States | None], FeatureSets]]:
    """Batches of proteins with their predicted states and their features.

    A predictor's strings replace any that the proteins have, since the SVMs know only its kind.
    """
    models = [predictor.language_model] if predictor else []
    model = next(filter(None, models + [d.options.get("model") for d in descriptors]), None)
    residues = language_model.BATCH_RESIDUES if model else BATCH_RESIDUES
    for batch in parallel.batches(proteins, residues, BATCH_PROTEINS):
        states: Sequence[States | None] = [None] * len(batch)
        if model:
            batch = language_model.encode(batch, model)
        if predictor:
            states = found = predictor.states(batch, threads)
            batch = [
                replace(protein, sse=own.sse, sse_probabilities=own.probabilities)
                for protein, own in zip(batch, found, strict=True)
            ]
        yield batch, states, extract_each(batch, descriptors, threads)


def describe_all(
    proteins: Sequence[Protein],
    descriptors: Sequence[Descriptor],
    predictor: StatePredictor | None,
    threads: int,
) -> FeatureSets:
    """Each protein's features, which depend on no other protein and on no label."""
    features = {d: np.empty((len(proteins), len(labels(d)))) for d in descriptors}
    first = 0
    for batch, _, found in described(proteins, descriptors, predictor, threads):
        for descriptor, values in found.items():
            features[descriptor][first : first + len(batch)] = values
        first += len(batch)
    return features


@dataclass
class Ensemble:
    classes: list[Any]
    members: list[TrainedMember]
    temperature: float
    scope: Scope
    predictor: StatePredictor | None

    def __post_init__(self) -> None:
        for svm in (svm for member in self.members for svm in member.svms):
            shape = (svm.machines.support.shape[1], len(svm.machines.intercepts))
            if shape != (len(svm.scaler.low), len(self.classes)):
                raise ValueError(f"the arrays of {svm.descriptor} do not fit one another")

    @property
    def descriptors(self) -> list[Descriptor]:
        return [svm.descriptor for member in self.members for svm in member.svms]

    def scores(self, proteins: Sequence[Protein], threads: int) -> Floats:
        """Members x proteins x classes."""
        batches = described(proteins, self.descriptors, self.predictor, threads)
        parts = [member_scores(self.members, features, threads) for *_, features in batches]
        return np.hstack([np.empty((len(self.members), 0, len(self.classes))), *parts])

    def predict(self, proteins: Sequence[Protein], threads: int) -> list[Prediction]:
        predictions, sources = [], self._sources()
        batches = described(proteins, self.descriptors, self.predictor, threads)
        for batch, states, features in batches:
            fused = sum_rule(self.members, member_scores(self.members, features, threads))
            chances = softmax(self.temperature * fused).tolist()
            for protein, own, best, row in zip(
                batch, states, fused.argmax(1), chances, strict=True
            ):
                evidence = "+".join(sources)
                predictions.append(
                    Prediction(
                        protein.id,
                        protein.sequence,
                        self.classes[best],
                        row[best] * self.scope.factor(protein),
                        dict(zip(self.classes, row, strict=True)),
                        evidence.replace("pssm", "blosum62")
                        if protein.pssm_is_blosum62
                        else evidence,
                        protein.sse if self.predictor or "sse" in sources else None,
                        own.probabilities if own else None,
                    )
                )
        return predictions

    def _sources(self) -> list[str]:
        """What it reads of a protein. The sequence goes without saying beside a PSSM or ESM-2."""
        used = {_EVIDENCE.get(d.representation, d.representation) for d in self.descriptors}
        if any(descriptor.reads_states for descriptor in self.descriptors):
            used.add("sse")
        if self.predictor:
            used = used - {"sse"} | {self.predictor.evidence}
        if used & {"esm", "pssm"}:
            used.discard("sequence")
        return [source for source in ("sequence", "pssm", "esm", "sse") if source in used]
