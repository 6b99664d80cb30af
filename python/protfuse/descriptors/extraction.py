"""`extract`: proteins in, an array of descriptors out."""

import functools
import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from protfuse import _core, language_model, parallel, tables
from protfuse.descriptors.catalogue import EMBEDDING
from protfuse.descriptors.descriptor import (
    Descriptor,
    DescriptorsLike,
    as_descriptors,
    for_rust,
    labels,
)
from protfuse.errors import InputError
from protfuse.io.objects import as_proteins, iter_proteins
from protfuse.protein import Protein

Features = NDArray[np.floating]

BATCH_RESIDUES = 400_000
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
    proteins = as_proteins(proteins, _meaning_of_strings(chosen), rust_checks=True)
    if executor is None or not proteins:
        return _compute(chosen, parallel.thread_count(n_jobs), _real_type(dtype), proteins)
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
    residues = language_model.BATCH_RESIDUES if _uses_esm(chosen) else BATCH_RESIDUES
    rows = BATCH_VALUES // sum(len(labels(descriptor)) for descriptor in chosen)
    stream = iter_proteins(proteins, _meaning_of_strings(chosen), rust_checks=True)
    waiting: deque[list[Protein]] = deque()

    def remembered() -> Iterator[list[Protein]]:
        for batch in parallel.batches(stream, residues // divisor, rows // divisor):
            waiting.append(batch)
            yield batch

    work = functools.partial(_compute, chosen, parallel.thread_count(n_jobs), _real_type(dtype))
    results = parallel.ordered_map(work, remembered(), executor)
    return ((waiting.popleft(), values) for values in results)


def feature_names(descriptors: DescriptorsLike) -> list[str]:
    """The name of each column that `extract` gives, such as `pssm.autocovariance.lag1_A`."""
    chosen = as_descriptors(descriptors)
    if repeated := [d for index, d in enumerate(chosen) if d in chosen[:index]]:
        raise InputError(f"{repeated[0]} is given twice")
    prefixes = map(str, chosen)
    return [f"{p}.{label}" for p, d in zip(prefixes, chosen, strict=True) for label in labels(d)]


def extract_each(
    proteins: list[Protein], descriptors: Iterable[Descriptor], threads: int
) -> dict[Descriptor, Features]:
    """The values of each distinct descriptor, as views of one array."""
    distinct = list(dict.fromkeys(descriptors))
    values = _compute(distinct, threads, np.dtype(np.float64), proteins)
    ends = np.cumsum([len(labels(descriptor)) for descriptor in distinct])
    return dict(zip(distinct, np.split(values, ends[:-1], axis=1), strict=True))


def _real_type(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise InputError(f"dtype is {np.dtype(dtype)}; choose float64 or float32")
    return np.dtype(dtype)


def _meaning_of_strings(chosen: list[Descriptor]) -> str:
    return "sse" if all(d.representation == "sse" for d in chosen) else "sequence"


def _uses_esm(chosen: list[Descriptor]) -> bool:
    return any(descriptor.representation == "esm" for descriptor in chosen)


class _Inputs(NamedTuple):
    """What a descriptor reads. Neighbours that read the same share one pass over the proteins."""

    letters: str | None = None
    matrix: str | None = None
    model: str | None = None


def _inputs(descriptor: Descriptor) -> _Inputs:
    entry, options = descriptor.entry, descriptor.options
    if descriptor.representation in ("sse", "seq", "smr"):
        return _Inputs("sse" if descriptor.representation == "sse" else "sequence")
    frequencies = entry.reads_frequencies or options.get("scale") == "percent"
    matrix = "hidden" if entry is EMBEDDING else "frequencies" if frequencies else "scores"
    return _Inputs("sequence" if entry.reads_sequence else None, matrix, options.get("model"))


def _compute(
    chosen: list[Descriptor], threads: int, dtype: np.dtype[Any], proteins: list[Protein]
) -> Features:
    groups = [(inputs, list(group)) for inputs, group in itertools.groupby(chosen, _inputs)]
    widths = [sum(len(labels(descriptor)) for descriptor in group) for _, group in groups]
    out = np.empty((len(proteins), sum(widths)), dtype)
    # Encodings and frequencies are large, so they are made for a few proteins at a time.
    is_derived = any(inputs.model or inputs.matrix == "frequencies" for inputs, _ in groups)
    residues = language_model.BATCH_RESIDUES if _uses_esm(chosen) else BATCH_RESIDUES
    first_row = 0
    for batch in parallel.batches(proteins, residues, len(proteins)) if is_derived else [proteins]:
        rows, column = out[first_row : first_row + len(batch)], 0
        for (inputs, group), width in zip(groups, widths, strict=True):
            if inputs.model:
                batch = language_model.encode(batch, inputs.model)
            if inputs.matrix == "hidden":
                means = [p.encoding.hidden.mean(0, np.float64) for p in batch if p.encoding]
                rows[:, column : column + width] = np.tile(means, len(group))
            else:
                _run_kernels(group, inputs, batch, rows, column, threads)
            column += width
        first_row += len(batch)
    return out


def _run_kernels(
    group: list[Descriptor],
    inputs: _Inputs,
    proteins: list[Protein],
    out: Features,
    column: int,
    threads: int,
) -> None:
    kernels, backend = f"[{','.join(map(for_rust, group))}]", parallel.backend()
    try:
        _core.extract(kernels, *_arguments(inputs, proteins), out, column, threads, backend)
        return
    except (TypeError, _core.RecordError):
        # Checking every protein costs as much as a kernel, so it waits until one is refused.
        checked = [replace(protein) for protein in proteins]
    for protein in checked:
        if inputs.letters:
            protein.need_sse() if inputs.letters == "sse" else protein.need_sequence()
        if inputs.matrix and not inputs.model:
            protein.need_pssm()
    try:
        _core.extract(kernels, *_arguments(inputs, checked), out, column, threads, backend)
    except _core.RecordError as error:
        raise InputError(f"protein {proteins[error.args[0]].id!r}: {error.args[1]}") from None


def _arguments(inputs: _Inputs, proteins: list[Protein]) -> tuple[list[Any], list[Any]]:
    letters = [getattr(p, inputs.letters) for p in proteins] if inputs.letters else []
    if inputs.model:
        scores = [p.encoding.profile() for p in proteins if p.encoding]
        return letters, scores if inputs.matrix == "scores" else [*map(tables.frequencies, scores)]
    if inputs.matrix == "frequencies":
        return letters, [protein.frequencies() for protein in proteins]
    return letters, [protein.pssm for protein in proteins] if inputs.matrix else []
