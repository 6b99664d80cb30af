"""The class predictor of Nanni, Brahnam and Lumini (2014), for any set of labels."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from protfuse import language_model, parallel
from protfuse.descriptors.descriptor import Descriptor, meaning_of_strings
from protfuse.errors import InputError, warn
from protfuse.estimators.calibration import softmax_factors
from protfuse.estimators.folds import inner_folds
from protfuse.estimators.fusion import Problem, Trained, train_members
from protfuse.io.objects import as_proteins
from protfuse.limits import MAX_TRAINING_PROTEINS
from protfuse.models import bundled, storage
from protfuse.models.ensemble import Ensemble, FeatureSets, StatePredictor, describe_all, sum_rule
from protfuse.models.members import MembersLike, as_members
from protfuse.models.result import Chances, softmax
from protfuse.models.scope import Scope
from protfuse.protein import Protein
from protfuse.svm.solver import Indices
from protfuse.tables import Floats


class StructuralClassifier(ClassifierMixin, BaseEstimator):
    """An RBF SVM for each descriptor; their standardised scores are summed with weights.

    It takes proteins in any form that `extract` does. Labels default to the proteins' own.

    Args:
        preset: "nanni", "fusion-mat", "fusion-sse", "fusion-sse-a", "fusion-sse-b" or "esm".
        members: Your own instead: names, `Member` objects, or a dict from name to weight.
        search: Choose each SVM's C and gamma on three folds of the training set.
        learn_weights: Choose the members' weights on those folds.
        sse_model: What supplies the strings for `sse.*`, in training and ever after: "bundled", a
            fitted `SecondaryStructurePredictor` or the path of one. With None the proteins must
            have them. "auto" is "bundled" if no training protein has one, else None.
        n_jobs: Threads; -1 for all cores.
        random_state: Seeds the folds.

    Attributes:
        classes_: The labels, in the order of the columns of scores and probabilities.
        model_: The trained ensemble, with each SVM's C and gamma and each member's weight.
    """

    def __init__(
        self,
        preset: str = "nanni",
        members: MembersLike | None = None,
        *,
        search: bool = False,
        learn_weights: bool = False,
        sse_model: Any = "auto",
        n_jobs: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.preset = preset
        self.members = members
        self.search = search
        self.learn_weights = learn_weights
        self.sse_model = sse_model
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Sequence[Any] | None = None) -> Self:
        """Train. Proteins of one group stay in one of the folds that calibrate and search."""
        is_given = self.sse_model in (None, "auto")
        strings = meaning_of_strings(_descriptors(self)) if is_given else "sequence"
        proteins = as_proteins(X, strings)
        classes, codes = encode_labels(proteins, y)
        if groups is not None and len(groups) != len(proteins):
            raise InputError(f"there are {len(proteins)} proteins and {len(groups)} groups")
        threads = parallel.thread_count(self.n_jobs)
        predictor, features = describe(self, proteins, proteins, threads)
        problem = Problem(features, codes, len(classes))
        trained = train(self, problem, groups, threads, calibrate=True)
        fused = sum_rule(trained.members, trained.held_out)
        temperature = float(softmax_factors(fused[None], codes)[0])
        scope = Scope.around(proteins)
        self.model_ = Ensemble(classes.tolist(), trained.members, temperature, scope, predictor)
        self.classes_ = classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each protein."""
        best = self._fused(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_proba(self, X: Any) -> Chances:
        """Probabilities, calibrated on held-out scores of the training set."""
        return softmax(self._fused(X) * self.model_.temperature)

    def decision_function(self, X: Any) -> Floats:
        """The weighted sums; for two classes, the second's less the first's."""
        fused = self._fused(X)
        return fused[:, 1] - fused[:, 0] if fused.shape[1] == 2 else fused

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The accuracy, from 0 to 1."""
        labels = [protein.need_label() for protein in as_proteins(X)] if y is None else y
        return float(super().score(X, labels, sample_weight))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, for `load` and `protfuse predict --model`."""
        check_is_fitted(self)
        storage.save(self.model_, path)

    def __sklearn_clone__(self) -> Self:
        # The usual clone would return a fitted `sse_model` to its unfitted state.
        return type(self)(**self.get_params(deep=False))

    def _fused(self, X: Any) -> Floats:
        check_is_fitted(self)
        model = self.model_
        strings = "sequence" if model.predictor else meaning_of_strings(model.descriptors)
        scores = model.scores(as_proteins(X, strings), parallel.thread_count(self.n_jobs))
        return sum_rule(model.members, scores)


def describe(
    classifier: StructuralClassifier, proteins: list[Protein], training: list[Protein], threads: int
) -> tuple[StatePredictor | None, FeatureSets]:
    """The predictor of states that the training proteins call for, and the proteins' features."""
    descriptors = _descriptors(classifier)
    predictor = _state_predictor(classifier.sse_model, descriptors, training)
    return predictor, describe_all(proteins, descriptors, predictor, threads)


def train(
    classifier: StructuralClassifier,
    problem: Problem,
    groups: Sequence[Any] | None,
    threads: int,
    calibrate: bool = False,
) -> Trained:
    """The classifier's members. With `calibrate`, their held-out scores are sure to be there."""
    problem.search = classifier.search
    if calibrate or classifier.search or classifier.learn_weights:
        problem.folds = inner_folds(problem.codes, classifier.random_state, groups)
    trained = train_members(as_members(classifier.preset, classifier.members), problem, threads)
    if classifier.learn_weights:
        weights = softmax_factors(trained.held_out, problem.codes)
        for member, weight in zip(trained.members, weights, strict=True):
            member.weight = float(weight)
    return trained


def _descriptors(classifier: StructuralClassifier) -> list[Descriptor]:
    members = as_members(classifier.preset, classifier.members)
    return [descriptor for member in members for descriptor in member.descriptors()]


def encode_labels(proteins: Sequence[Protein], y: Any) -> tuple[NDArray[Any], Indices]:
    """The distinct labels, and each protein's index among them."""
    if len(proteins) > MAX_TRAINING_PROTEINS:
        raise InputError(
            f"{len(proteins):,} proteins are over the limit of {MAX_TRAINING_PROTEINS:,}"
        )
    labels = [protein.need_label() for protein in proteins] if y is None else list(y)
    if len(labels) != len(proteins):
        raise InputError(f"there are {len(proteins)} proteins and {len(labels)} labels")
    for protein, label in zip(proteins, labels, strict=True):
        if label is None or (isinstance(label, float) and np.isnan(label)):
            raise InputError(f"protein {protein.id!r} has no class")
    classes, codes = np.unique(np.array(labels), return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"training needs two classes or more, and there is {len(classes)}")
    return classes, codes


def _state_predictor(
    given: Any, descriptors: list[Descriptor], proteins: list[Protein]
) -> StatePredictor | None:
    if given is None or not any(descriptor.reads_states for descriptor in descriptors):
        return None
    if given == "auto" and any(protein.sse is not None for protein in proteins):
        return None
    if given in ("auto", "bundled"):
        models = {descriptor.options.get("model") for descriptor in descriptors}
        level = "pssm" if all(protein.pssm is not None for protein in proteins) else "sequence"
        level = "esm" if language_model.DEFAULT_MODEL in models else level
        if given == "auto":
            warn(f"no secondary structure is given, so the bundled {level} network predicts it")
        return bundled.ensemble(level).predictor
    is_path = isinstance(given, str | os.PathLike)
    model = storage.load(given) if is_path else getattr(given, "model_", given)
    if isinstance(model, Ensemble):
        model = model.predictor
    if not isinstance(model, StatePredictor):
        raise InputError(
            "sse_model must be 'bundled', or a fitted or saved secondary-structure model"
        )
    return model
