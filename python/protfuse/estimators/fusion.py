"""Training the members of an ensemble on features that are extracted already."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from protfuse import parallel
from protfuse.descriptors.descriptor import Descriptor
from protfuse.models.ensemble import (
    DescriptorSvm,
    FeatureSets,
    Scaler,
    Standardiser,
    TrainedMember,
)
from protfuse.models.members import Member
from protfuse.svm.multiclass import machines, one_against_rest
from protfuse.svm.solver import Indices, Kernel, Solution
from protfuse.tables import Floats

SSE_COST, SSE_GAMMA, OTHER_COST = 1000.0, 0.1, 4.0
# The search multiplies a member's own values by these. The first wins a tie.
COST_STEPS = (1, 1 / 4, 4, 1 / 16)
GAMMA_STEPS = (1, 1 / 4, 4)


@dataclass
class Problem:
    """A training set. With `folds`, held-out scores are made too, and `search` can use them."""

    features: FeatureSets
    codes: Indices
    classes: int
    folds: Indices | None = None
    search: bool = False
    starts: Mapping[Descriptor, Sequence[Solution]] = field(default_factory=dict)


class _Fit(NamedTuple):
    svm: DescriptorSvm
    solutions: list[Solution]
    held_out: Floats | None  # standardised


class Trained(NamedTuple):
    members: list[TrainedMember]
    held_out: Floats  # members x proteins x classes; empty without folds
    solutions: dict[Descriptor, list[Solution]]


def train_members(members: Sequence[Member], problem: Problem, threads: int) -> Trained:
    descriptors = [member.descriptors() for member in members]
    jobs = [(m, d) for m, own in zip(members, descriptors, strict=True) for d in own]
    fits = parallel.thread_map(lambda job: _fit(*job, problem), jobs, threads, "SVMs")
    trained, held_out, remaining = [], [], iter(fits)
    for member, own in zip(members, descriptors, strict=True):
        parts = list(itertools.islice(remaining, len(own)))
        total = np.sum([fit.svm.standardiser(_decisions(fit.solutions)) for fit in parts], axis=0)
        again, svms = Standardiser.of(total), [fit.svm for fit in parts]
        trained.append(TrainedMember(str(member.descriptor), float(member.weight), svms, again))
        if scores := [fit.held_out for fit in parts if fit.held_out is not None]:
            held_out.append(again(np.sum(scores, axis=0)))
    return Trained(trained, np.array(held_out), {f.svm.descriptor: f.solutions for f in fits})


def _decisions(solutions: Sequence[Solution]) -> Floats:
    return np.column_stack([solution.decisions for solution in solutions])


def _fit(member: Member, descriptor: Descriptor, problem: Problem) -> _Fit:
    scaler = Scaler.of(problem.features[descriptor])
    points = scaler(problem.features[descriptor])
    is_sse = descriptor.name.startswith("sse.set")
    cost = member.C or (SSE_COST if is_sse else OTHER_COST)
    gamma = member.gamma or (SSE_GAMMA if is_sse else 1 / (2 * points.var(axis=0).sum() or 1))
    if problem.search:
        cost, gamma = _search(points, cost, gamma, problem)
    kernel, starts = Kernel(points, gamma), problem.starts.get(descriptor, ())
    solutions = one_against_rest(kernel, problem.codes, problem.classes, cost, starts)
    standardiser = Standardiser.of(_decisions(solutions))
    trained = machines(points, [solution[:2] for solution in solutions], gamma)
    svm = DescriptorSvm(descriptor, scaler, trained, float(cost), standardiser)
    held_out = None if problem.folds is None else standardiser(_held_out(kernel, cost, problem))
    return _Fit(svm, solutions, held_out)


def _held_out(kernel: Kernel, cost: float, problem: Problem) -> Floats:
    """Each protein's scores from SVMs that were trained without its fold."""
    scores = np.empty((len(problem.codes), problem.classes))
    for fold in np.unique(np.asarray(problem.folds)):
        left_out = problem.folds == fold
        codes = np.where(left_out, -1, problem.codes)
        scores[left_out] = _decisions(one_against_rest(kernel, codes, problem.classes, cost))[
            left_out
        ]
    return scores


def _search(points: Floats, cost: float, gamma: float, problem: Problem) -> tuple[float, float]:
    accuracies = {}
    for gamma_step in GAMMA_STEPS:
        kernel = Kernel(points, gamma * gamma_step)
        for cost_step in COST_STEPS:
            right = _held_out(kernel, cost * cost_step, problem).argmax(axis=1) == problem.codes
            accuracies[cost * cost_step, gamma * gamma_step] = right.mean()
    return max(accuracies, key=accuracies.__getitem__)
