"""`extract`: proteins in, an array of descriptors out."""

import functools
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from protfuse import parallel
from protfuse.descriptors import computing
from protfuse.descriptors.computing import Features
from protfuse.descriptors.descriptor import (
    DescriptorsLike,
    as_descriptors,
    labels,
    meaning_of_strings,
)
from protfuse.errors import InputError
from protfuse.io.objects import as_proteins, iter_proteins
from protfuse.protein import Protein

BATCH_VALUES = 4_000_000
TASK_DIVISOR = 16  # an executor's batches are smaller, since many are in flight


def extract(
    proteins: Any,
    descriptors: DescriptorsLike,
    n_jobs: int | None = None,
    *,
    dtype: DTypeLike = np.float64,
    executor: Executor | None = None,
) -> Features:
    """An array with a row for each protein, and the descriptors' values side by side.

    Args:
        proteins: Proteins, sequences, N x 20 matrices, Biopython records, a dict of those by id,
            a pandas or Polars frame, or a path. For `sse.*` a bare string is the states.
        descriptors: Names such as `"pssm.dct"` or `"possum.*"`, or `Descriptor` objects.
        n_jobs: Threads; -1 for all cores. The values do not depend on it.
        dtype: float64 or float32. The values are computed in float64 either way.
        executor: Runs the batches, in other processes or on other machines.
    """
    chosen = as_descriptors(descriptors)
    settings = chosen, parallel.thread_count(n_jobs), _real_type(dtype)
    if executor is None and (values := computing.from_bare_items(*settings, proteins)) is not None:
        return values
    proteins = as_proteins(proteins, meaning_of_strings(chosen))
    if executor is None or not proteins:
        return computing.compute(*settings, proteins)
    parts = iter_extract(proteins, chosen, n_jobs, dtype=dtype, executor=executor)
    return np.concatenate([values for _, values in parts])


def iter_extract(
    proteins: Any,
    descriptors: DescriptorsLike,
    n_jobs: int | None = None,
    *,
    dtype: DTypeLike = np.float64,
    executor: Executor | None = None,
) -> Iterator[tuple[list[Protein], Features]]:
    """`extract` in bounded memory: yields each batch of proteins with its rows, in order."""
    chosen = as_descriptors(descriptors)
    divisor = TASK_DIVISOR if executor else 1
    residues = computing.batch_residues(chosen)
    rows = BATCH_VALUES // sum(len(labels(descriptor)) for descriptor in chosen)
    stream = iter_proteins(proteins, meaning_of_strings(chosen))
    waiting: deque[list[Protein]] = deque()

    def remembered() -> Iterator[list[Protein]]:
        for batch in parallel.batches(stream, residues // divisor, rows // divisor):
            waiting.append(batch)
            yield batch

    work = functools.partial(
        computing.compute, chosen, parallel.thread_count(n_jobs), _real_type(dtype)
    )
    results = parallel.ordered_map(work, remembered(), executor)
    # An array that has come over a network may be unaligned or read-only.
    return ((waiting.popleft(), np.require(values, None, ["C", "A", "W"])) for values in results)


def feature_names(descriptors: DescriptorsLike) -> list[str]:
    """The name of each column that `extract` gives, such as `pssm.autocovariance.lag1_A`."""
    chosen = as_descriptors(descriptors)
    if repeated := [d for index, d in enumerate(chosen) if d in chosen[:index]]:
        raise InputError(f"{repeated[0]} is given twice")
    prefixes = map(str, chosen)
    return [f"{p}.{label}" for p, d in zip(prefixes, chosen, strict=True) for label in labels(d)]


def _real_type(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise InputError(f"dtype is {np.dtype(dtype)}; choose float64 or float32")
    return np.dtype(dtype)
