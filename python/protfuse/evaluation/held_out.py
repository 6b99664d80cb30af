"""Predictions for proteins from models that were trained without them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from protfuse import _core, parallel
from protfuse.estimators import structural
from protfuse.estimators.fusion import Problem
from protfuse.estimators.secondary import SecondaryStructurePredictor
from protfuse.estimators.structural import StructuralClassifier, encode_labels
from protfuse.models.ensemble import member_scores, sum_rule
from protfuse.presets import CLASS_PRESETS
from protfuse.progress import track
from protfuse.protein import Protein
from protfuse.svm.solver import Indices, Solution

ALWAYS_TRAINING = -1
WHOLE = ""  # the name of the model's own answers, beside those of its parts
UNFILTERED = "without the filter"
# From this many folds on, each starts from the solution for all proteins. The optimum is the same.
WARM_START_FOLDS = 50
Answers = dict[str, list[Any]]


@dataclass
class Split:
    proteins: list[Protein]
    truth: list[Any]
    folds: Indices
    groups: Sequence[Any] | None

    def pairs(self) -> list[tuple[Indices, Indices]]:
        """The training and the test proteins of each fold."""
        tested = np.unique(self.folds[self.folds != ALWAYS_TRAINING])
        return [(np.flatnonzero(self.folds != f), np.flatnonzero(self.folds == f)) for f in tested]


def _take(items: Sequence[Any], indices: Indices) -> list[Any]:
    return [items[index] for index in indices]


def held_out_answers(estimator: Any, split: Split, features: Any, threads: int) -> Answers:
    """The answers for every tested protein, in the proteins' order."""
    if isinstance(estimator, StructuralClassifier):
        by_fold = _ensemble(estimator, split, threads)
    else:
        pairs = track(split.pairs(), "folds", len(split.pairs()))
        by_fold = [_any_estimator(clone(estimator), split, features, *pair) for pair in pairs]
    order = np.argsort(np.concatenate([test for _, test in split.pairs()]))
    return {name: _take([a for fold in by_fold for a in fold[name]], order) for name in by_fold[0]}


def _any_estimator(
    estimator: Any, split: Split, features: Any, train: Indices, test: Indices
) -> Answers:
    def inputs(rows: Indices) -> Any:
        return _take(split.proteins, rows) if features is None else np.asarray(features)[rows]

    estimator.fit(inputs(train), _take(split.truth, train))
    if isinstance(estimator, SecondaryStructurePredictor) and estimator.filter:
        unfiltered = estimator.set_params(filter=False).predict(inputs(test))
        return {WHOLE: [*map(_core.filter_states, unfiltered)], UNFILTERED: unfiltered}
    return {WHOLE: np.asarray(estimator.predict(inputs(test)), object).tolist()}


def _ensemble(estimator: StructuralClassifier, split: Split, threads: int) -> list[Answers]:
    """Like fitting a clone to each fold, but features are extracted once and not calibrated."""
    pairs = split.pairs()
    choosers = split.proteins if len(pairs) > 1 else _take(split.proteins, pairs[0][0])
    features = structural.describe(estimator, split.proteins, choosers, threads)[1]
    starts = {}
    if len(pairs) >= WARM_START_FOLDS:
        classes, codes = encode_labels(split.proteins, split.truth)
        everything = Problem(features, codes, len(classes))
        starts = structural.train(estimator, everything, split.groups, threads).solutions

    def answers(pair: tuple[Indices, Indices]) -> Answers:
        train, test = pair
        classes, codes = encode_labels(_take(split.proteins, train), _take(split.truth, train))
        problem = Problem({d: values[train] for d, values in features.items()}, codes, len(classes))
        problem.starts = {
            descriptor: [Solution(c[train], b, decisions[train]) for c, b, decisions in solutions]
            for descriptor, solutions in starts.items()
            if len(solutions) == len(classes)
        }
        groups = None if split.groups is None else _take(split.groups, train)
        members = structural.train(estimator, problem, groups, inner_threads).members
        tested = {descriptor: values[test] for descriptor, values in features.items()}
        scores = member_scores(members, tested, inner_threads)
        named = {WHOLE: sum_rule(members, scores)}
        alone = {member.name: own for member, own in zip(members, scores, strict=True)}
        named |= alone
        own_weights = None if estimator.learn_weights else {m.name: m.weight for m in members}
        for preset, weights in CLASS_PRESETS.items():
            if weights.keys() <= alone.keys() and weights != own_weights:
                named[preset] = np.sum([w * alone[name] for name, w in weights.items()], axis=0)
        return {name: classes[own.argmax(axis=1)].tolist() for name, own in named.items()}

    inner_threads = 1 if len(pairs) > 1 else threads
    if len(pairs) == 1:
        return [answers(pairs[0])]
    return parallel.thread_map(answers, pairs, threads, "folds")
