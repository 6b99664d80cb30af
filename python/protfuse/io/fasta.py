"""FASTA, and the formats that look like it: alignments and secondary-structure strings."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from protfuse.errors import InputError, warn
from protfuse.io import alignment
from protfuse.io.records import protein_at
from protfuse.io.sources import Source, has_ending
from protfuse.limits import MAX_LINE_BYTES, MAX_RESIDUES
from protfuse.protein import Protein

RECORDS_TO_JUDGE_BY = 50
_CLASS_IN_HEADER = re.compile(r"\(((?:alpha|beta|alpha[/+]beta) class)\)")
_STATES_SUFFIX = re.compile(r":(secstr|structure)$")


class Record(NamedTuple):
    line: int
    title: str
    lines: list[str]

    @property
    def id(self) -> str:
        words = self.title.split(maxsplit=1)
        if not words:
            raise InputError(f"line {self.line}: the header has no name")
        return words[0]

    @property
    def text(self) -> str:
        return "".join(self.lines)

    @property
    def filled_lines(self) -> list[str]:
        return [text for line in self.lines if (text := line.strip())]


def starts(head: str) -> bool:
    lines = (line.lstrip() for line in head.split("\n"))
    return next((line for line in lines if line and line[0] not in "#;"), "").startswith(">")


def records(lines: Iterable[str]) -> Iterator[Record]:
    """Lines keep their spaces, which are coil in RCSB's strings."""
    record, size = None, 0
    for number, line in enumerate(lines, 1):
        # Files that were joined with cat can have a byte-order mark before any header.
        start = line.lstrip(" \t\0\ufeff")
        if start[:1] == ">":
            if record:
                yield record
            record, size = Record(number, start[1:].strip(), []), 0
        elif record and start[:1] not in ("#", ";"):
            record.lines.append(line.rstrip("\n\0"))
            if (size := size + len(line)) > MAX_LINE_BYTES:
                raise InputError(
                    f"line {record.line}: {record.id!r} is over the limit of "
                    f"{MAX_RESIDUES:,} residues"
                )
    if record:
        yield record


def parse(source: Source, role: str) -> Iterable[Protein]:
    rest = records(source.lines())
    first = list(itertools.islice(rest, RECORDS_TO_JUDGE_BY))
    if not first:
        raise InputError("it has no FASTA header")
    every = itertools.chain(first, rest)
    if any(_STATES_SUFFIX.search(record.title) for record in first):
        return _rcsb(every)
    if all(_has_line_of_states(record, expected=role == "sse") for record in first):
        return map(_s4pred, every)
    if _are_states(first, expected=role == "sse" or has_ending(source.name, "dssp|ss")):
        return (_states(record, observed=has_ending(source.name, "dssp")) for record in every)
    if has_ending(source.name, "a3m|a2m") or _are_aligned(first, expected=role == "pssm"):
        if re.match(rb"#\d+,\d+", source.head):
            raise InputError("it aligns a complex of several chains; give one alignment a chain")
        if role == "proteins" and not has_ending(source.name, "a3m|a2m"):
            warn(f"{source.name} is an alignment: its one protein is the first sequence")
        return [alignment.protein(source.id, ((r.line, r.title, r.text) for r in every))]
    return map(_sequence, every)


def _sequence(record: Record) -> Protein:
    label = _CLASS_IN_HEADER.search(record.title)
    if label:
        record = record._replace(title=record.title.replace(label[0], " "))
    return protein_at(record.line, record.id, sequence=record.text, label=label and label[1])


def _has_line_of_states(record: Record, expected: bool) -> bool:
    """Predictors start a chain in coil, which tells their states from a line such as HHHHHH."""
    lines = record.filled_lines
    return (
        len(lines) in (2, 5)
        and len(lines[0]) == len(lines[1])
        and set(lines[1]) <= set("HEC")
        and (expected or lines[1][0] == "C")
        and not set(lines[0]) <= set("HEC")
        and (len(lines[0]) >= 5 if len(lines) == 2 else lines[2][0].isdigit())
    )


def _s4pred(record: Record) -> Protein:
    lines = record.filled_lines
    if len(lines) not in (2, 5):
        raise InputError(f"line {record.line}: {record.id!r} lacks its sequence or its states")
    return protein_at(record.line, record.id, sequence=lines[0], sse=lines[1])


def _are_states(first: list[Record], expected: bool) -> bool:
    text = "".join(record.text for record in first)
    if expected:
        return set(text.upper()) <= set("HGIEBTSPCL-_. ?")
    if set(text) <= set("HEC"):
        return len(text) >= 20 and "C" in text and len(set(text)) > 1
    return "-" in text and set(text) <= set("HGIEBTS-")


def _states(record: Record, observed: bool) -> Protein:
    dssp = record.text if observed else None
    return protein_at(record.line, record.id, sse=record.text, dssp=dssp)


def _are_aligned(first: list[Record], expected: bool) -> bool:
    """Gapped rows of one width. Where a profile is expected, rows of one width suffice."""
    rows = ["".join(record.text.split()) for record in first]
    if len(rows) < 2 or not (expected or any("-" in row or "." in row for row in rows)):
        return False
    widths = {len(alignment.match_columns(row)) for row in rows}
    return len(set(map(len, rows))) == 1 or (len(widths) == 1 and widths != {0})


def _rcsb(every: Iterable[Record]) -> Iterator[Protein]:
    """Pairs of records: NAME or NAME:sequence, then NAME:secstr or NAME:structure."""
    wanted = (record for record in every if not record.id.endswith(":disorder"))
    for sequence, states in itertools.zip_longest(wanted, wanted):
        name = sequence.id.removesuffix(":sequence")
        if states is None or states.id not in (f"{name}:secstr", f"{name}:structure"):
            raise InputError(f"line {sequence.line}: {name!r} is not followed by its states")
        # Editors strip the spaces that stand for coil at the end of a line.
        widths = [len(line.strip()) for line in sequence.lines]
        lines = itertools.zip_longest(states.lines, widths, fillvalue="")
        text = states.text
        if len(text) != sum(widths) and states.id.endswith(":secstr"):
            if len(states.lines) < len(sequence.filled_lines) - 1:
                raise InputError(f"line {states.line}: the states of {name!r} are cut short")
            text = "".join(str(line).rstrip().ljust(int(width or 0)) for line, width in lines)
        yield protein_at(sequence.line, name, sequence=sequence.text, sse=text, dssp=text)
