"""A PSSM from a multiple alignment, in PSI-BLAST's manner (Altschul et al. 1997)."""

import re
import string
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from protfuse import tables
from protfuse.alphabet import OTHER_RESIDUE, encode
from protfuse.errors import InputError
from protfuse.io.records import protein_at
from protfuse.limits import MAX_RECORD_FILE_BYTES
from protfuse.protein import Protein
from protfuse.tables import Floats

PSEUDOCOUNTS = 10
ANNOTATION = re.compile(r"(ss|sa|aa)_(dssp|pred|conf)\b|Consensus$")
_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")


def match_columns(row: str) -> str:
    """An A3M row without its insertions."""
    return row.translate(_INSERTIONS)


def protein(id: str, records: Iterable[tuple[int, str, str]]) -> Protein:
    """The first sequence with its profile. A record is a line number, a title and a row."""
    lines, rows, size = [], [], 0
    for line, title, text in records:
        if ANNOTATION.match(title):
            continue
        row = "".join(text.split()).replace("*", "-")
        if stray := re.search("[^A-Za-z.-]", row):
            raise InputError(f"line {line}: {stray[0]!r} is neither a residue nor a gap")
        if (size := size + len(row)) > MAX_RECORD_FILE_BYTES:
            raise InputError(f"it is over the limit of {MAX_RECORD_FILE_BYTES:,} bytes")
        lines.append(line)
        rows.append(row)
    if not rows:
        raise InputError("the alignment has no sequences")
    if len(set(map(len, rows))) > 1:
        rows = [match_columns(row) for row in rows]
    for line, row in zip(lines, rows, strict=True):
        if len(row) != len(rows[0]):
            raise InputError(
                f"line {line}: this row has {len(row)} columns and the first has {len(rows[0])}; "
                "the sequences are not aligned, or the file is cut short"
            )
    query = protein_at(lines[0], id, sequence=re.sub("[.-]", "", rows[0]))
    kept = [letter not in ".-" for letter in rows[0]]
    codes = encode("".join(rows)).reshape(len(rows), -1).T[kept]
    observed, diversity = weighted_frequencies(codes)
    scores = scores_with_pseudocounts(observed, diversity)
    return Protein(id, query.sequence, scores, percentages=np.round(100 * observed))


def weighted_frequencies(columns: NDArray[np.uint8]) -> tuple[Floats, Floats]:
    """Each column's frequencies under Henikoff's position-based weights, and its diversity.

    The diversity is the mean number of kinds of residue in a column, or its depth if that is less.
    """
    counts = np.array([np.bincount(column, minlength=21) for column in columns])
    counts[:, OTHER_RESIDUE] = 0
    kinds = np.count_nonzero(counts, axis=1)
    shares = np.divide(1, counts * kinds[:, None], out=np.zeros(counts.shape), where=counts > 0)
    weights = np.zeros(columns.shape[1])
    for column, share in zip(columns, shares, strict=True):
        weights += share[column]
    # A mean, so that a fragment does not count for less where it is present.
    weights /= np.maximum((columns != OTHER_RESIDUE).sum(axis=0), 1)
    sums = np.array([np.bincount(column, weights, 21)[:20] for column in columns])
    observed = sums / np.maximum(sums.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    return observed, np.minimum(kinds.mean(), counts.sum(axis=1))


def scores_with_pseudocounts(
    observed: Floats, diversity: Floats, background: Floats | None = None
) -> Floats:
    """Whole scores from observed frequencies, mixed with those that BLOSUM62 expects from them."""
    background = tables.background() if background is None else background
    expected = observed @ np.exp(tables.NATS_PER_SCORE * tables.named("blosum62")) * background
    trust = np.maximum(diversity - 1, 0)[:, None]
    mixed = (trust * observed + PSEUDOCOUNTS * expected) / (trust + PSEUDOCOUNTS)
    mixed[~observed.any(axis=1)] = background
    return np.round(tables.log_odds(mixed, background)) + 0.0  # adding turns -0.0 into 0.0
