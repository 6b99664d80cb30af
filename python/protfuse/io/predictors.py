"""The output of secondary-structure predictors: PSIPRED, S4PRED and NetSurfP."""

import itertools
from collections.abc import Iterable, Iterator

from protfuse.errors import InputError
from protfuse.io.records import content_lines, numbers, protein_at
from protfuse.io.sources import Source
from protfuse.limits import MAX_RESIDUES
from protfuse.protein import Protein

# A line's number, its protein's name, the position, the residue and the state.
Residue = tuple[int, str, str, str, str]


def _chains(residues: Iterable[Residue]) -> Iterator[Protein]:
    for name, group in itertools.groupby(residues, key=lambda residue: residue[1]):
        rows = list(itertools.islice(group, MAX_RESIDUES + 1))
        for expected, (line, _, position, letter, state) in enumerate(rows, 1):
            if position != str(expected):
                raise InputError(f"line {line}: position {position} where {expected} belongs")
            if len(letter) != 1 or len(state) != 1:
                raise InputError(f"line {line}: the residue and its state must be single letters")
        sequence, states = "".join(row[3] for row in rows), "".join(row[4] for row in rows)
        yield protein_at(rows[0][0], name, sequence=sequence, sse=states)


def ss2(source: Source) -> Iterator[Protein]:
    def residue(line: int, cells: list[str]) -> Residue:
        numbers(line, cells[3:], 3)
        return line, source.id, cells[0], cells[1], cells[2]

    return _chains(residue(line, text.split()) for line, text in content_lines(source.lines()))


def horiz(source: Source) -> list[Protein]:
    parts: dict[str, list[str]] = {"Conf": [], "Pred": [], "AA": []}
    for _, text in content_lines(source.text().split("\n")):
        label, _, letters = text.partition(":")
        parts.get(label, []).append(letters.strip())
    confidence, states, sequence = map("".join, parts.values())
    if not len(confidence) == len(states) == len(sequence):
        raise InputError("its Conf, Pred and AA lines differ in length; it may be cut short")
    return [Protein(source.id, sequence, sse=states)]


def netsurfp_csv(source: Source) -> Iterator[Protein]:
    lines = content_lines(source.lines())
    header = [cell.strip() for cell in next(lines)[1].split(",")]
    if "q3" not in header:
        raise InputError("its header has no column q3")

    def residue(line: int, text: str) -> Residue:
        cells = text.rsplit(",", len(header) - 1)  # the title comes first and may have commas
        name = cells[0].lstrip('">').split()
        if len(cells) != len(header) or not name:
            raise InputError(f"line {line}: the row is incomplete; the file may be cut short")
        return line, name[0], cells[2], cells[1], cells[header.index("q3")]

    return _chains(itertools.starmap(residue, lines))


def netsurfp_text(source: Source) -> Iterator[Protein]:
    """The first column is burial, not a state. The state is the likeliest of the last three."""

    def residue(line: int, cells: list[str]) -> Residue:
        chances = numbers(line, cells[7:], 3)
        return line, cells[2], cells[3], cells[1], "HEC"[chances.index(max(chances))]

    return _chains(residue(line, text.split()) for line, text in content_lines(source.lines()))
