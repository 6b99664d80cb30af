"""Tables with a protein in each row: TSV, and CSV with commas or semicolons."""

import csv
import itertools
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from protfuse.errors import InputError, warn
from protfuse.io.records import protein_at
from protfuse.io.sources import Source
from protfuse.limits import MAX_LINE_BYTES
from protfuse.protein import Protein

LINES_ABOVE_HEADER = 50
# Headers are compared in lower case, without spaces and punctuation. The earlier one wins.
SPELLINGS = {
    "id": "id proteinid sequenceid seqid identifier entry accession uniprotid uniprot pdbid pdb "
    "domainid sid name proteinname entryname protein domain",
    "sequence": "sequence seq proteinsequence aminoacidsequence aasequence aaseq aminoacids",
    "label": "class structuralclass actualstructuralclass scopclass classlabel label sccs",
    "sse": "sse psipredprediction psipred secondarystructure ss ss3",
    "dssp": "dssp8 sst8 dssp dssp3 sst3",
    "predicted": "predicted prediction predictedclass predictedlabel pred",
}
NO_VALUE = {"", "NA", "N/A", "#N/A", "n/a", "nan", "NaN", "null", "NULL", "None"}


class Header(NamedTuple):
    line: int  # counted from 0
    delimiter: str


def _plain(heading: str) -> str:
    return re.sub("[^a-z0-9]", "", heading.lower())


def roles(headings: Sequence[str]) -> dict[str, int]:
    """The column of each of a protein's fields that the headings name."""
    plain = [_plain(heading) for heading in headings]
    found = {}
    for role, spellings in SPELLINGS.items():
        if spelling := next((s for s in spellings.split() if s in plain), None):
            if plain.count(spelling) > 1:
                raise InputError(f"two columns are headed {spelling!r}")
            found[role] = plain.index(spelling)
    return found


def find_header(head: str) -> Header | None:
    """The line that names the most fields; a title above it can name one by chance."""
    best, most = None, 0
    for number, line in enumerate(head.split("\n")[:LINES_ABOVE_HEADER]):
        for delimiter in "\t,;|":
            found = roles(next(csv.reader([line], delimiter=delimiter), []))
            names_content = found.keys() & {"sequence", "sse", "dssp"} or len(found) > 1
            if names_content and len(found) > most:
                best, most = Header(number, delimiter), len(found)
    return best


def rows(source: Source, header: Header) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The headings, and the numbered rows below them that are not blank or comments."""
    if csv.field_size_limit() < MAX_LINE_BYTES:
        csv.field_size_limit(min(MAX_LINE_BYTES, sys.maxsize))
    lines = itertools.islice(source.lines(), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, strict=header.delimiter != "\t")

    def numbered() -> Iterator[tuple[int, list[str]]]:
        last = 0
        try:
            for cells in reader:
                if header.delimiter == "\t" and any("\t" in c and "\n" in c for c in cells):
                    raise csv.Error("a quotation mark is not closed")
                yield header.line + last + 1, cells
                last = reader.line_num
        except csv.Error as error:
            raise InputError(f"line {header.line + last + 1}: {error}") from None

    every = numbered()
    headings = [cell.strip() for cell in next(every)[1]]
    width = max(index for index, heading in enumerate(headings, 1) if heading)

    def filled() -> Iterator[tuple[int, list[str]]]:
        for line, cells in every:
            stripped = [cell.strip() for cell in cells]
            if not any(stripped) or stripped == headings:
                continue
            if stripped[0].startswith("#") and not any(stripped[1:]):
                continue
            if len(cells) < width or any(stripped[len(headings) :]):
                raise InputError(f"line {line}: {len(cells)} cells under {width} headings")
            yield line, cells

    return headings[:width], filled()


def parse(source: Source, header: Header) -> Iterator[Protein]:
    return proteins(*rows(source, header), source.name)


def unescape(cell: str) -> str:
    """Undo the apostrophe that keeps a cell from being a spreadsheet formula."""
    return cell[1:] if re.match("'+[-=+@]", cell) else cell


def proteins(
    headings: Sequence[str], numbered_rows: Iterable[tuple[int, Sequence[str]]], name: str
) -> Iterator[Protein]:
    columns = {role: i for role, i in roles(headings).items() if role != "predicted"}
    if not columns.keys() & {"sequence", "sse", "dssp"}:
        raise InputError(
            f"no column is headed 'sequence' (there are {', '.join(map(repr, headings))})"
        )
    if "id" not in columns:
        warn(f"{name} has no id column: its proteins are numbered from 1")
    bulky = {columns.get(role) for role in ("sequence", "sse", "dssp")}
    for count, (line, cells) in enumerate(numbered_rows, 1):
        fields: dict[str, Any] = {role: cells[i].strip() for role, i in columns.items()}
        id = unescape(fields.pop("id", str(count)))
        if not id:
            raise InputError(f"line {line}: the id is empty")
        if fields.get("sequence") in NO_VALUE - {"", "NA"}:
            raise InputError(f"line {line}: the sequence of {id!r} is missing")
        for role in fields.keys() & {"label", "sse", "dssp"}:
            cell = cells[columns[role]]
            if role != "label" and len(cell) == len(fields.get("sequence", cell)):
                fields[role] = cell  # a space at either end is coil
            if fields[role] in NO_VALUE:
                fields[role] = None
        if fields.get("label"):
            fields["label"] = unescape(fields["label"])
        others = {h: cells[i].strip() for i, h in enumerate(headings) if h and i not in bulky}
        yield protein_at(line, id, columns=others, **fields)
