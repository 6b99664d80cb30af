"""From the decision values of one-against-one machines to classes."""

import itertools

import numpy as np
from numpy.typing import NDArray

from protfuse.tables import Floats


def _contests(decisions: Floats, classes: int, against_itself: float) -> Floats:
    table = np.full((len(decisions), classes, classes), against_itself)
    for column, (first, second) in enumerate(itertools.combinations(range(classes), 2)):
        table[:, first, second] = decisions[:, column]
        table[:, second, first] = -decisions[:, column]
    return table


def winners(decisions: Floats, classes: int) -> NDArray[np.intp]:
    """The class with the most votes. As in libsvm, a tie goes to the earlier class."""
    return np.asarray((_contests(decisions, classes, 0.0) > 0).sum(axis=2).argmax(axis=1))


def margins(decisions: Floats, classes: int) -> Floats:
    """Each class's worst decision value against another; positive for a clear winner."""
    return np.asarray(_contests(decisions, classes, np.inf).min(axis=2))
