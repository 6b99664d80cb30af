"""One binary SVM, solved exactly by libsvm in bounded memory.

libsvm is fast when it is handed the kernel matrix, but that grows with the square of the points.
So a large problem is solved by decomposition (Osuna et al. 1997): libsvm optimises a working set
while the other coefficients stay fixed, until no point breaks the conditions of optimality.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.svm import SVC

from protfuse.errors import InputError
from protfuse.svm.kernel import Points, gram, weighted_sums
from protfuse.tables import Floats

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

TOLERANCE = 1e-3  # libsvm's own, on the same measure
WHOLE_UP_TO = 5000  # points; above this, decomposition is the faster way
SAMPLE = 2000
SMALLEST_WORKING_SET = 3000
LARGEST_WORKING_SET = 10_000  # its kernel takes 0.8 GB
MOST_ROUNDS = 10_000


class Solution(NamedTuple):
    coefficients: Floats  # alpha times the sign, for every point
    intercept: float
    decisions: Floats  # of every point


class Kernel:
    """The kernel of some training points: held whole if that is small, else computed as needed."""

    def __init__(self, points: Points, gamma: float) -> None:
        self.points, self.gamma = points, gamma
        self.whole = gram(points, gamma) if len(points) <= WHOLE_UP_TO else None

    def among(self, chosen: Indices) -> Floats:
        if self.whole is None:
            return gram(self.points[chosen], self.gamma)
        return self.whole if len(chosen) == len(self.whole) else self.whole[np.ix_(chosen, chosen)]

    def times(self, coefficients: Floats) -> Floats:
        if self.whole is not None:
            return self.whole @ coefficients
        used = np.flatnonzero(coefficients)
        return weighted_sums(self.points, self.points[used], coefficients[used], self.gamma)


def solve(kernel: Kernel, signs: Floats, cost: float, start: Solution | None = None) -> Solution:
    """The SVM for points with signs +1 and -1. A point with sign 0 takes no part.

    `start` is the solution of a similar problem. It saves time and does not change the answer.
    """
    taking_part = np.flatnonzero(signs)
    if len(np.unique(signs[taking_part])) < 2:
        only = float(signs[taking_part[0]]) if len(taking_part) else 0.0
        return Solution(np.zeros(len(signs)), only, np.full(len(signs), only))
    if start is None and len(taking_part) <= WHOLE_UP_TO:
        return _solve_whole(kernel, signs, cost, taking_part)
    if start is None:
        size = min(max(SMALLEST_WORKING_SET, len(taking_part) // 10), LARGEST_WORKING_SET)
        return _refine(kernel, signs, cost, _rough(kernel, signs, cost), size)
    return _refine(kernel, signs, cost, start, 64)


def _libsvm(matrix: Floats, signs: Floats, bounds: Floats) -> tuple[Floats, float]:
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine: Any = SVC(kernel="precomputed", tol=TOLERANCE / 2, cache_size=600, random_state=0)
        machine.fit(matrix, signs, sample_weight=bounds)
    coefficients = np.zeros(len(signs))
    coefficients[machine.support_] = machine.dual_coef_[0]
    return coefficients, float(machine.intercept_[0])


def _solve_whole(kernel: Kernel, signs: Floats, cost: float, chosen: Indices) -> Solution:
    coefficients, bounds = np.zeros(len(signs)), np.full(len(chosen), float(cost))
    coefficients[chosen], intercept = _libsvm(kernel.among(chosen), signs[chosen], bounds)
    return Solution(coefficients, intercept, kernel.times(coefficients) + intercept)


def _rough(kernel: Kernel, signs: Floats, cost: float) -> Solution:
    """A start from an even sample: the points that it leaves inside the margin are at the bound."""
    sides = [np.flatnonzero(signs == sign) for sign in (1, -1)]
    step = -(-np.count_nonzero(signs) // SAMPLE)
    sample = np.sort(np.concatenate([side[::step] for side in sides]))
    guess = _solve_whole(kernel, signs, cost * step, sample)
    margins = signs * guess.decisions
    # As many of one sign as of the other, since the coefficients must sum to zero.
    count = min(np.count_nonzero(margins[side] < 1) for side in sides)
    coefficients = np.zeros(len(signs))
    for side in sides:
        inside = side[np.argsort(margins[side])[:count]]
        coefficients[inside] = cost * signs[inside]
    return guess._replace(coefficients=coefficients)


def _refine(kernel: Kernel, signs: Floats, cost: float, start: Solution, size: int) -> Solution:
    low, high = np.minimum(cost * signs, 0), np.maximum(cost * signs, 0)
    coefficients = np.clip(start.coefficients, low, high)
    sums = kernel.times(coefficients)
    # At the optimum, no coefficient that can rise has a larger shortfall than one that can fall.
    shortfall = signs - start.decisions
    for _ in range(MOST_ROUNDS):
        working = _working_set(shortfall, coefficients < high, coefficients > low, size)
        found = _solve_part(kernel, signs, cost, coefficients, sums, working)
        if found is None:
            size *= 2
            continue
        change = np.zeros(len(signs))
        change[working] = found[0] - coefficients[working]
        coefficients[working], intercept = found
        sums += kernel.times(change)
        shortfall = signs - sums - intercept
        up = np.where(coefficients < high, shortfall, -np.inf)
        down = np.where(coefficients > low, shortfall, np.inf)
        # libsvm rounds the kernel to float32, so with a large C its own gap can be the larger.
        if up.max() - down.min() <= max(TOLERANCE, up[working].max() - down[working].min()):
            return Solution(coefficients, intercept, sums + intercept)
    raise InputError(f"the SVM does not converge with C = {cost:g}; try a smaller C or gamma")


def _working_set(shortfall: Floats, can_rise: Flags, can_fall: Flags, size: int) -> Indices:
    """The points on the margin, and as many again of those most urged up and down."""
    on_margin = can_rise & can_fall
    count = int(on_margin.sum())
    if 2 * count > LARGEST_WORKING_SET:
        on_margin, count, size = np.zeros_like(on_margin), 0, LARGEST_WORKING_SET
    each_way = max(size - count, count, 2) // 2
    chosen = on_margin.copy()
    for urge, movable in ((shortfall, can_rise), (-shortfall, can_fall)):
        candidates = np.flatnonzero(movable & ~on_margin)
        chosen[candidates[np.argsort(-urge[candidates])[:each_way]]] = True
    return np.flatnonzero(chosen)


def _solve_part(
    kernel: Kernel, signs: Floats, cost: float, coefficients: Floats, sums: Floats, working: Indices
) -> tuple[Floats, float] | None:
    """The working set's best coefficients and the intercept; None if it cannot balance the rest.

    libsvm has no fixed variables, so two extra points stand for all of them. Their own kernel
    values are negative, which drives both to their bounds. There the first adds `pull` to every
    decision, and the two together add `surplus` to the sum of the coefficients.
    """
    matrix = kernel.among(working)
    pull = sums[working] - matrix @ coefficients[working]
    surplus = coefficients.sum() - coefficients[working].sum()
    # Large enough that the working set's effect on the two never outweighs their own.
    bound = 1 + 2 * abs(surplus) + 10 * cost * np.abs(pull).sum()
    matrix = np.pad(matrix, (0, 2))
    matrix[-2, :-2] = matrix[:-2, -2] = pull / (bound + surplus)
    matrix[-2, -2] = matrix[-1, -1] = -1e6 / bound
    bounds = np.append(np.full(len(working), float(cost)), [bound + surplus, bound])
    solved, intercept = _libsvm(matrix, np.append(signs[working], [1, -1]), bounds)
    if not np.allclose(np.abs(solved[-2:]), bounds[-2:], rtol=0, atol=1e-6 * cost):
        return None
    return solved[:-2], intercept
