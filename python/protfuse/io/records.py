"""What the parsers of text formats share."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from protfuse.alphabet import AMINO_ACIDS
from protfuse.errors import InputError
from protfuse.protein import Protein

NUCLEOTIDES = frozenset("ACGTUN")
SHORTEST_NUCLEOTIDE_SEQUENCE = 15  # a shorter one may well be a peptide


def protein_at(line: int, id: str, **fields: Any) -> Protein:
    """A protein from a file, with the line that it starts on in any error."""
    try:
        protein = Protein(id, **fields)
        if protein.sequence and _is_nucleotides(protein.sequence):
            raise InputError(f"{id!r} is a nucleotide sequence; translate it first")
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None
    return protein


def _is_nucleotides(sequence: str) -> bool:
    """Nearly all A, C, G, T, U and N, with three kinds of base; the rest ambiguity codes."""
    if len(sequence) < SHORTEST_NUCLEOTIDE_SEQUENCE or "L" in sequence or "E" in sequence:
        return False
    letters = set(sequence)
    plain = sum(map(sequence.count, NUCLEOTIDES)) >= 0.9 * len(sequence)
    return plain and len(letters & set("ACGTU")) >= 3 and letters <= set("ACGTUNRYKMSWBDHVX")


def content_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Numbered, stripped lines that are neither blank nor comments."""
    for number, line in enumerate(lines, 1):
        if (text := line.strip()) and not text.startswith("#"):
            yield number, text


def numbers(line: int, cells: list[str], count: int) -> list[float]:
    """Exactly `count` finite numbers."""
    if len(cells) != count:
        raise InputError(
            f"line {line}: {len(cells)} values where {count} belong; the file may be cut short"
        )
    try:
        values = [float(cell) for cell in cells]
    except ValueError as error:
        raise InputError(f"line {line}: {error}") from None
    if not abs(sum(values)) < np.inf:
        raise InputError(f"line {line}: a value is not finite")
    return values


def in_our_order(rows: Any, letters: str) -> NDArray[np.float64]:
    """The 20 amino acids' columns, from rows whose columns are `letters`."""
    matrix = np.array(rows, float).reshape(-1, len(letters))
    return matrix[:, [letters.index(letter) for letter in AMINO_ACIDS]]
