"""`read`: files in, proteins out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from protfuse import parallel
from protfuse.alphabet import AMINO_ACIDS, structural_class
from protfuse.errors import InputError, warn
from protfuse.io.formats import Hints
from protfuse.io.joining import Evidence, mismatch
from protfuse.io.sources import file_id
from protfuse.io.walking import Named, walk
from protfuse.progress import track
from protfuse.protein import Protein

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]
MISSING = (None, "error", "blosum62", "skip")
_CONTENT = ("pssm", "sse", "dssp", "label")


def read(
    path: Paths,
    pssm: Paths | None = None,
    sse: Paths | None = None,
    *,
    missing: str | None = None,
    columns: str | None = None,
    n_jobs: int | None = None,
) -> list[Protein]:
    """Read proteins from files, folders or archives in any known format; `-` is standard input.

    If every label is a spelling of a structural class, the labels take the package's names.

    Args:
        path: The proteins. Their order is kept; a folder's is that of the ids.
        pssm: Profiles, matched to the proteins by id or else by sequence.
        sse: Secondary structures, matched likewise.
        missing: For a protein left without a PSSM: None keeps it, so that whatever needs its PSSM
            raises an error; "error" raises now; "blosum62" gives it BLOSUM62's rows; "skip" leaves
            it out with a warning, as also one that `sse` has nothing for.
        columns: The 20 letters in the order of a bare matrix's columns.
        n_jobs: Threads for a folder of PSSMs; -1 for all cores.
    """
    proteins = list(iter_read(path, pssm, sse, missing=missing, columns=columns, n_jobs=n_jobs))
    name_classes(proteins)
    return proteins


def iter_read(
    path: Paths,
    pssm: Paths | None = None,
    sse: Paths | None = None,
    *,
    missing: str | None = None,
    columns: str | None = None,
    n_jobs: int | None = None,
) -> Iterator[Protein]:
    """`read`, one protein at a time, in bounded memory. Labels stay as the file spells them."""
    if missing not in MISSING:
        raise InputError(f"missing is {missing!r}; choose from error, blosum62 and skip")
    if columns is not None and sorted(columns := columns.upper()) != sorted(AMINO_ACIDS):
        raise InputError(f"the columns must be the letters {AMINO_ACIDS} in some order")
    threads = parallel.thread_count(n_jobs)
    evidence = [
        Evidence(_as_list(paths), Hints(role, columns), threads)
        for role, paths in (("pssm", pssm), ("sse", sse))
        if paths
    ]
    proteins = _with_distinct_ids(_merged(_as_list(path), Hints(columns=columns), threads))
    if evidence or missing:
        proteins = _completed(proteins, evidence, missing)
    return track(proteins, "proteins")


def name_classes(proteins: Sequence[Protein]) -> None:
    """Rename the labels, unless one of them shows that they are the user's own."""
    names = {label: structural_class(label) for label in {p.label for p in proteins} if label}
    if names and None not in names.values():
        for protein in proteins:
            protein.label = names.get(protein.label or "")


def _as_list(paths: Paths) -> list[str]:
    return [os.fspath(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _merged(paths: list[str], hints: Hints, threads: int) -> Iterator[Named]:
    """Neighbouring files of one protein, such as a.pssm and a.ss2, give one record."""
    for path in paths:
        records = walk(path, hints, threads)
        held = next(records, None)
        if held is None:
            raise InputError(f"{path}: it holds no proteins")
        for file, protein in records:
            same = protein.id == held[1].id and file != held[0] and protein.id == file_id(file)
            if same and (merged := _merge(held[1], protein)):
                held = file, merged
            else:
                yield held
                held = file, protein
        yield held


def _merge(first: Protein, second: Protein) -> Protein | None:
    if len(first) != len(second) or mismatch(first, second):
        return None
    for name in _CONTENT:
        ours, theirs = getattr(first, name), getattr(second, name)
        if ours is not None and theirs is not None and not np.array_equal(ours, theirs):
            return None
    lacking = [n for n in ("sequence", "percentages", *_CONTENT) if getattr(first, n) is None]
    merged = replace(first, **{name: getattr(second, name) for name in lacking})
    merged.pssm_is_blosum62 |= second.pssm_is_blosum62
    return merged


def _with_distinct_ids(records: Iterable[Named]) -> Iterator[Protein]:
    # Hashes only, so that a million proteins cost 100 MB. Hashing a whole PSSM would cost
    # half as much as reading it, so its sum and some rows stand for it.
    seen: dict[int, int] = {}
    for file, p in records:
        scores = None if p.pssm is None else (p.pssm.sum(), p.pssm[::16].tobytes())
        content = hash((p.sequence, p.sse, p.dssp, p.label, scores))
        if seen.setdefault(hash(p.id), content) != content:
            raise InputError(f"{file}: the id {p.id!r} is used twice, for different content")
        yield p


def _completed(
    proteins: Iterable[Protein], evidence: list[Evidence], missing: str | None
) -> Iterator[Protein]:
    skipped, kept = [], 0
    wanted = {source.hints.role for source in evidence} or {"pssm"}
    for protein in proteins:
        for source in evidence:
            protein = source.attach(protein) or protein
        if missing == "skip" and any(getattr(protein, role) is None for role in wanted):
            skipped.append(protein.id)
            continue
        if missing == "error":
            protein.need_pssm()
        kept += 1
        yield protein.with_blosum62() if missing == "blosum62" and protein.pssm is None else protein
    for source in evidence:
        source.finish(stand_ins=missing == "blosum62" and source.hints.role == "pssm")
    if skipped and not kept:
        raise InputError("every protein was skipped: none has a PSSM")
    if skipped:
        warn(f"skipped {len(skipped)} proteins for lack of evidence: {', '.join(skipped[:200])}")
