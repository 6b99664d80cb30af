"""Descriptors of a string over H, E and C."""

from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

from protfuse.tables import Floats

H, E, C = b"HEC"
Integers = NDArray[np.integer]


def _over(numerator: SupportsFloat, denominator: SupportsFloat) -> float:
    return float(numerator) / float(denominator) if denominator else 0.0


def _deviation(values: Integers) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else 0.0


def _segments(states: Integers) -> tuple[Integers, Integers]:
    """The state and the length of each maximal run."""
    starts = np.flatnonzero(np.diff(states, prepend=0))
    return states[starts], np.diff(starts, append=len(states))


def _transition(kinds: Integers, a: int, b: int) -> float:
    """Of the segments of kind a with a successor, coil skipped, the share that b follows."""
    ss = kinds[kinds != C]
    successors = ss[1:][ss[:-1] == a]
    return _over(np.count_nonzero(successors == b), len(successors))


def set1(sse: str) -> Floats:
    states, n = np.frombuffer(sse.encode(), np.uint8), len(sse)
    kinds, lengths = _segments(states)
    columns = []
    for state, long in ((H, 4), (E, 2)):
        positions, runs = np.flatnonzero(states == state) + 1, lengths[kinds == state]
        columns.append(
            [
                len(positions) / n,
                _over(positions.sum(), n * (n - 1)),
                runs.max(initial=0) / n,
                np.count_nonzero(runs > long) / n,
                (_transition(kinds, H, state) + _transition(kinds, E, state)) / 2,
                _over(len(runs), np.count_nonzero(kinds != C) * len(positions)),
            ]
        )
    return np.array(columns).T.ravel()


def set2(sse: str) -> Floats:
    states, n = np.frombuffer(sse.encode(), np.uint8), len(sse)
    kinds, lengths = _segments(states)
    positions = {state: np.flatnonzero(states == state) + 1 for state in (C, H, E)}
    helices, strands, coils = (lengths[kinds == state] for state in (H, E, C))
    long = [helices[helices > 4], strands[strands > 2]]
    return np.array(
        [len(p) / n for p in positions.values()]
        + [((p / n) ** power).sum() for power in (1, 2) for p in positions.values()]
        + [_over(runs.sum(), len(runs) * n) for runs in (helices, strands, *long)]
        + [_transition(kinds, a, b) for a in (H, E) for b in (H, E)]
        + [_deviation(runs) for runs in (helices, strands, coils, *long)]
        + [_deviation(positions[state]) / n for state in (H, E, C)]
    )


def set3(sse: str) -> Floats:
    has = np.frombuffer(sse.encode(), np.uint8) == np.array([[H], [E], [C]])
    return np.array([(has[:, :-d] & has[:, d:]).sum(axis=1) for d in range(1, 26)], float).T.ravel()


def pairs(probabilities: NDArray[np.floating]) -> Floats:
    p, n = probabilities.astype(float), len(probabilities)
    products = [p[: max(n - d, 0)].T @ p[d:] / n for d in np.cumsum(range(11))]
    return np.concatenate([p.mean(axis=0), np.ravel(products), [np.log(n)]])
