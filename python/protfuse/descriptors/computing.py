"""Handing checked proteins to the Rust kernels."""

import contextlib
import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from protfuse import _core, language_model, parallel, tables
from protfuse.descriptors.descriptor import (
    Descriptor,
    for_rust,
    labels,
)
from protfuse.errors import InputError
from protfuse.limits import MAX_RESIDUES
from protfuse.protein import Protein

Features = NDArray[np.floating]
Arguments = tuple[list[Any], list[Any]]  # letters and matrices

BATCH_RESIDUES = 400_000


def batch_residues(chosen: Iterable[Descriptor]) -> int:
    """How many residues to work on at a time."""
    uses_esm = any(descriptor.representation == "esm" for descriptor in chosen)
    return language_model.BATCH_RESIDUES if uses_esm else BATCH_RESIDUES


def extract_each(
    proteins: list[Protein], descriptors: Iterable[Descriptor], threads: int
) -> dict[Descriptor, Features]:
    """The values of each distinct descriptor, as views of one array."""
    distinct = list(dict.fromkeys(descriptors))
    values = compute(distinct, threads, np.dtype(np.float64), proteins)
    ends = np.cumsum([len(labels(descriptor)) for descriptor in distinct])
    return dict(zip(distinct, np.split(values, ends[:-1], axis=1), strict=True))


class _Inputs(NamedTuple):
    """What a descriptor reads. Neighbours that read the same share one pass over the proteins."""

    letters: str | None = None
    matrix: str | None = None
    model: str | None = None


def _inputs(descriptor: Descriptor) -> _Inputs:
    entry, options = descriptor.entry, descriptor.options
    if descriptor.representation in ("sse", "seq", "smr") and not entry.reads:
        return _Inputs("sse" if descriptor.representation == "sse" else "sequence")
    matrix = entry.reads or ("frequencies" if options.get("scale") == "percent" else "scores")
    return _Inputs("sequence" if entry.reads_sequence else None, matrix, options.get("model"))


def from_bare_items(
    chosen: list[Descriptor], threads: int, dtype: np.dtype[Any], items: Any
) -> Features | None:
    """Clean matrices or states go straight to Rust: wrapping them costs more than the kernels."""
    kinds = {_Inputs("sse"): str, _Inputs(None, "scores"): np.ndarray}
    inputs, *others = set(map(_inputs, chosen))
    if others or type(items) is not list or set(map(type, items)) != {kinds.get(inputs)}:
        return None
    out = np.empty((len(items), sum(len(labels(d)) for d in chosen)), dtype)
    with contextlib.suppress(TypeError, _core.RecordError):
        if max(map(len, items)) <= MAX_RESIDUES:
            _call(chosen, (items, []) if inputs.letters else ([], items), out, 0, threads)
            return out
    return None


def compute(
    chosen: list[Descriptor], threads: int, dtype: np.dtype[Any], proteins: list[Protein]
) -> Features:
    groups = [(inputs, list(group)) for inputs, group in itertools.groupby(chosen, _inputs)]
    widths = [sum(len(labels(descriptor)) for descriptor in group) for _, group in groups]
    out = np.empty((len(proteins), sum(widths)), dtype)
    # Matrices that must first be made are large, so they are made for a few proteins at a time.
    is_derived = any(inputs.model or inputs.matrix not in (None, "scores") for inputs, _ in groups)
    residues = batch_residues(chosen)
    first_row = 0
    for batch in parallel.batches(proteins, residues, len(proteins)) if is_derived else [proteins]:
        rows, column = out[first_row : first_row + len(batch)], 0
        for (inputs, group), width in zip(groups, widths, strict=True):
            if inputs.model:
                batch = language_model.encode(batch, inputs.model)
            if inputs.matrix == "hidden":
                for row, protein in zip(rows, batch, strict=True):
                    row[column : column + width] = np.hstack([_pooled(protein, d) for d in group])
            else:
                _run_kernels(group, inputs, batch, rows, column, threads)
            column += width
        first_row += len(batch)
    return out


def _pooled(protein: Protein, descriptor: Descriptor) -> Features:
    assert protein.encoding
    hidden = protein.encoding.hidden
    if not descriptor.reads_states:
        return np.asarray(hidden.mean(0, np.float64))
    shares = protein.state_probabilities().astype(np.float64) / len(hidden)
    return np.ravel(np.einsum("is,iu->su", shares, hidden))  # BLAS would start its own threads


def _run_kernels(
    group: list[Descriptor],
    inputs: _Inputs,
    proteins: list[Protein],
    out: Features,
    column: int,
    threads: int,
) -> None:
    try:
        _call(group, _arguments(inputs, proteins), out, column, threads)
        return
    except (TypeError, _core.RecordError):
        # Checking every protein costs as much as a kernel, so it waits until one is refused.
        checked = [replace(protein) for protein in proteins]
    for protein in checked:
        if inputs.letters:
            protein.need_sse() if inputs.letters == "sse" else protein.need_sequence()
        if inputs.matrix == "scores" and not inputs.model:
            protein.need_pssm()
    try:
        _call(group, _arguments(inputs, checked), out, column, threads)
    except _core.RecordError as error:
        raise InputError(f"protein {proteins[error.args[0]].id!r}: {error.args[1]}") from None


def _call(
    group: list[Descriptor], arguments: Arguments, out: Features, column: int, threads: int
) -> None:
    kernels = f"[{','.join(map(for_rust, group))}]"
    _core.extract(kernels, *arguments, out, column, threads, parallel.backend())


def _arguments(inputs: _Inputs, proteins: list[Protein]) -> Arguments:
    letters = [getattr(p, inputs.letters) for p in proteins] if inputs.letters else []
    if inputs.model:
        scores = [p.encoding.profile() for p in proteins if p.encoding]
        return letters, scores if inputs.matrix == "scores" else [*map(tables.frequencies, scores)]
    if inputs.matrix == "chances":  # a kernel's matrix has 20 columns
        return letters, [p.state_probabilities() @ np.eye(3, 20) for p in proteins]
    if inputs.matrix == "frequencies":
        return letters, [protein.frequencies() for protein in proteins]
    return letters, [protein.pssm for protein in proteins] if inputs.matrix else []
