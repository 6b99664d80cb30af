"""The values that a descriptor's options may take."""

import os
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np

from protfuse import tables
from protfuse.errors import InputError
from protfuse.io import aaindex
from protfuse.limits import MAX_LAG
from protfuse.protein import as_matrix

SCALES = ("raw", "sigmoid", "percent")


def _whole(most: int) -> Callable[[Any], int]:
    def check(value: Any) -> int:
        if isinstance(value, str) and value.isdecimal() and len(value) < 10:
            value = int(value)
        if (
            not isinstance(value, Integral)
            or isinstance(value, bool)
            or not 1 <= int(value) <= most
        ):
            raise InputError(f"it must be a whole number from 1 to {most}")
        return int(value)

    return check


def _weight(value: Any) -> float:
    try:
        if isinstance(value, str | Real) and 0 <= float(value) <= 1e6:
            return float(value)
    except ValueError:
        pass
    raise InputError("it must be a number from 0 to a million")


def _flag(value: Any) -> bool:
    word = str(value).lower()
    if word not in ("true", "false", "1", "0", "yes", "no"):
        raise InputError("it must be true or false")
    return word in ("true", "1", "yes")


def _scale(value: Any) -> str:
    if not isinstance(value, str) or value not in SCALES:
        raise InputError(f"choose from {', '.join(SCALES)}")
    return value


def _matrix(value: Any) -> str | tuple[tuple[float, ...], ...]:
    """A known name stays a name. A file becomes its values, so that a model does not need it."""
    if isinstance(value, str | os.PathLike):
        path, _, accession = os.fspath(value).partition("#")
        if not (os.path.isfile(path) or set(path) & set("./\\")):
            tables.substitution_matrix(path)
            return path.upper()
        value = aaindex.read(path, accession)
    values = as_matrix(value, "matrix")
    if len(values) != 20:
        raise InputError("the matrix must be 20 x 20")
    return tuple(map(tuple, values.tolist()))


def _properties(value: Any) -> tuple[str, ...]:
    names = value.split("+") if isinstance(value, str) else np.ravel(value).tolist()
    accessions = tuple(dict.fromkeys(str(name).upper() for name in names))
    if not accessions:
        raise InputError("give at least one AAindex1 accession")
    for accession in accessions:
        tables.amino_acid_index(accession)
    return accessions


# Each turns what the user gave, as text or as a Python value, into one immutable form.
CHECKS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("max_lag", "lag", "step", "alpha", "group"), _whole(MAX_LAG)),
    **dict.fromkeys(("smooth", "slide"), _whole(5000)),
    "weight": _weight,
    **dict.fromkeys(("normalize", "by_state"), _flag),
    "scale": _scale,
    "matrix": _matrix,
    "properties": _properties,
    "model": str,
}
