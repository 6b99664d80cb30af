"""pssmpro's functions under their own names, for programs that were written for it.

Change `from pssmpro.features import ...` to `from protfuse.pssmpro import ...`.
"""

import contextlib
import csv
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from protfuse.descriptors.catalogue import POSSUM
from protfuse.descriptors.computing import Features
from protfuse.descriptors.descriptor import Descriptor
from protfuse.descriptors.extraction import extract, feature_names, iter_extract
from protfuse.errors import InputError
from protfuse.io import reading, writing
from protfuse.io.records import protein_at
from protfuse.io.sources import blame
from protfuse.profiles.search import iter_profile
from protfuse.protein import Protein

Location = str | os.PathLike[str]


def read_pssm_matrix(input_matrix: Location) -> NDArray[np.str_]:
    """A file's rows as text: the residue, 20 scores and 20 percentages."""
    protein, *others = reading.read(input_matrix)
    if others:
        raise InputError(f"{input_matrix}: it holds more than one protein")
    scores = protein.need_pssm()
    percentages = np.zeros_like(scores) if protein.percentages is None else protein.percentages
    letters = list(protein.sequence or "X" * len(scores))
    return np.column_stack([letters, np.char.mod("%.10g", np.hstack([scores, percentages]))])


def _protein(matrix: Any) -> Protein:
    if isinstance(matrix, Protein):
        return matrix
    rows = np.asarray(matrix)
    if rows.ndim != 2 or rows.shape[1] not in (21, 41):
        raise InputError(f"expected the N x 41 array of read_pssm_matrix, not shape {rows.shape}")
    numbers = rows[:, 1:].astype(float)
    percentages = numbers[:, 20:] if rows.shape[1] == 41 else None
    sequence = "".join(rows[:, 0]).replace("*", "X")
    return Protein("input_matrix", sequence, numbers[:, :20], percentages=percentages)


def _function(name: str) -> Callable[..., Features]:
    def describe(input_matrix: Any, *values: int, **options: int) -> Features:
        if len(values) > len(POSSUM[name].options):
            raise TypeError(f"{name} takes the options {list(POSSUM[name].options)}")
        options |= dict(zip(POSSUM[name].options, values, strict=False))
        descriptor = Descriptor(f"possum.{name}", **options)
        return np.asarray(extract([_protein(input_matrix)], descriptor)[0])

    describe.__name__ = describe.__qualname__ = name
    describe.__doc__ = f"`possum.{name}` of one matrix: {POSSUM[name].summary}."
    return describe


aac_pssm = _function("aac_pssm")
aadp_pssm = _function("aadp_pssm")
aatp = _function("aatp")
ab_pssm = _function("ab_pssm")
d_fpssm = _function("d_fpssm")
dp_pssm = _function("dp_pssm")
dpc_pssm = _function("dpc_pssm")
edp = _function("edp")
eedp = _function("eedp")
k_separated_bigrams_pssm = _function("k_separated_bigrams_pssm")
medp = _function("medp")
pse_pssm = _function("pse_pssm")
pssm_ac = _function("pssm_ac")
pssm_cc = _function("pssm_cc")
pssm_composition = _function("pssm_composition")
rpm_pssm = _function("rpm_pssm")
rpssm = _function("rpssm")
s_fpssm = _function("s_fpssm")
smoothed_pssm = _function("smoothed_pssm")
tpc_pssm = _function("tpc_pssm")
tri_gram_pssm = _function("tri_gram_pssm")


def _write_tables(pssm_dir: Location, names: Collection[str], store_dir: Location) -> None:
    """A CSV for each descriptor, from one pass over the files."""
    descriptors = [f"possum.{name}" for name in names]
    batches = iter_extract(Path(pssm_dir), descriptors)
    ends = np.cumsum([len(feature_names(descriptor)) for descriptor in descriptors])
    os.makedirs(store_dir, exist_ok=True)
    with contextlib.ExitStack() as stack:
        paths = (os.path.join(store_dir, f"{name}.csv") for name in names)
        files = [stack.enter_context(writing.open_output(path)) for path in paths]
        for proteins, values in batches:
            for file, own in zip(files, np.hsplit(values, ends[:-1]), strict=True):
                writing.write_delimited([(proteins, np.ascontiguousarray(own))], None, file, ",")


def get_feature(pssm_dir: Location, algo_type: str = "aac_pssm", store_dir: Location = "./") -> str:
    """Write `store_dir/algo_type.csv`: no header, and a row of id and values for each file."""
    _write_tables(pssm_dir, [algo_type], store_dir)
    return algo_type


def get_all_features(pssm_dir: Location, store_dir: Location = "./") -> None:
    """`get_feature` for each of the 21."""
    _write_tables(pssm_dir, POSSUM, store_dir)


def create_pssm_profile(
    seq_file: Location,
    out_dir: Location,
    psiblast_exec: Location,
    database_prefix: Location,
    num_threads: int = 24,
) -> None:
    """Write `out_dir/name.pssm` for each line `name,sequence` of a file."""
    with blame(os.fspath(seq_file)), open(seq_file, encoding="utf-8-sig", newline="") as file:
        rows = [(line, cells) for line, cells in enumerate(csv.reader(file), 1) if any(cells)]
        proteins = [protein_at(line, name, sequence=",".join(rest)) for line, (name, *rest) in rows]
    program = os.fspath(psiblast_exec)
    for _ in iter_profile(proteins, database_prefix, out_dir, n_jobs=num_threads, program=program):
        pass
