"""The package's exceptions and warnings."""

import importlib
import math
import warnings
from numbers import Real
from typing import Any


class ProtfuseError(Exception):
    """Base of every error that the package raises on purpose."""


class InputError(ProtfuseError, ValueError):
    """A file, record or option that cannot be used; the message names it and the cause."""


class ModelError(InputError):
    """A saved model that is damaged, or newer than this release."""


class SearchError(ProtfuseError, RuntimeError):
    """An outside program (PSI-BLAST, MMseqs2) that is missing or failed."""


class MissingExtraError(ProtfuseError, ImportError):
    """An optional dependency that is not installed."""


class ProtfuseWarning(UserWarning):
    """Input that was left out or taken in a way the user may not expect."""


def warn(message: str) -> None:
    warnings.warn(message, ProtfuseWarning, stacklevel=3)


def check_positive(name: str, value: object) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"{name} must be a positive number, not {value!r}")


def require(module: str, extra: str) -> Any:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs {module}: install protfuse with its '{extra}' extra, "
            f'as in pip install ".[{extra}]"'
        ) from error
