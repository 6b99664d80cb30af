"""Telling formats apart by their content."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from protfuse.errors import InputError
from protfuse.io import checkpoint, dssp, fasta, hhm, matrix, predictors, psiblast, table
from protfuse.io.sources import Source
from protfuse.protein import Protein


class UnknownFormatError(InputError):
    """A file that holds no proteins in any known format."""


@dataclass(frozen=True)
class Hints:
    """What the user has said about a file, for the cases that its content leaves open."""

    role: str = "proteins"  # or "pssm" or "sse"
    columns: str | None = None


Parser = Callable[[Source], Iterable[Protein]]

# Tried in this order on the first lines. No pattern can backtrack beyond one line.
_SIGNATURES: list[tuple[str, Parser]] = [
    (r"\A\s*PssmWithParameters\b", checkpoint.asn1_text),
    (r"\A\s*HHsearch \d", hhm.parse),
    (r"\A\s*Query profile of sequence", matrix.mmseqs),
    (r"\A\s*(Last position-specific|BLOSUM62 rows)", psiblast.parse),
    (r"^[ \t]*A[ \t]+R[ \t]+N[ \t][A-Z \t]*\n[ \t]*\d+[ \t]+[A-Za-z*][ \t-]", psiblast.parse),
    (r"\A\s*\d+ *\n[A-Za-z*]+ *\n *-?\d\.\d+e[-+]\d", checkpoint.mtx),
    (r"^(==== Secondary Structure Definition|  #  RESIDUE AA)", dssp.classic),
    (r"\A\s*(#.*\n)*data_\S+ *\n[#_l\n]", dssp.mmcif),
    (r"^ *Conf: *\d", predictors.horiz),
    (r"^(# PSIPRED VFORMAT|[ \t]*\d+[ \t]+[A-Za-z][ \t]+[HEC][ \t]+[01]\.\d)", predictors.ss2),
    (r"\A\s*id, *seq, *n,.*\bq3\b", predictors.netsurfp_csv),
    (r"^[BE][ \t]+[A-Z][ \t]+\S+[ \t]+\d+[ \t]+\d*\.\d", predictors.netsurfp_text),
]
_PATTERNS = [(re.compile(pattern, re.MULTILINE), parser) for pattern, parser in _SIGNATURES]
_FOREIGN = {
    b"\xff\xfe": "it is UTF-16 text; save it as UTF-8",
    b"\xfe\xff": "it is UTF-16 text; save it as UTF-8",
    b"\x30\x80": "it is binary ASN.1; have psiblast write -out_ascii_pssm or -out_pssm",
    b"\x28\xb5\x2f\xfd": "it is packed with Zstandard; unpack it, or use gzip, bzip2 or xz",
    b"\xd0\xcf\x11\xe0": "it is a spreadsheet or document; save the table as CSV or TSV",
}


def signature(head: str) -> Parser | None:
    """The parser of a format that has a mark of its own in its first lines."""
    return next((parser for pattern, parser in _PATTERNS if pattern.search(head)), None)


def parse(source: Source, hints: Hints) -> Iterable[Protein]:
    """The proteins in one file that is not an archive."""
    if checkpoint.is_legacy(source.head):
        return checkpoint.legacy(source)
    for magic, cause in _FOREIGN.items():
        if source.head.startswith(magic):
            raise InputError(cause)
    if source.is_archive():
        raise InputError("it is an archive inside an archive")
    head = source.first_lines()
    if not head.strip():
        raise UnknownFormatError("it is empty")
    if fasta.starts(head):
        return fasta.parse(source, hints.role)
    if parser := signature(head):
        return parser(source)
    if matrix.starts(head):
        return matrix.bare(source, hints.columns)
    if header := table.find_header(head):
        return table.parse(source, header)
    raise UnknownFormatError(_why_unknown(head))


def _why_unknown(head: str) -> str:
    if re.search(r"^M rows ?=", head, re.MULTILINE):
        return "it holds AAindex substitution matrices, not proteins; use smr.bigram:matrix=FILE"
    if "\0" in head:
        return "it is a binary file in no known format"
    if re.search("^>", head, re.MULTILINE):
        return "text comes before the first FASTA header; remove it or start its lines with #"
    if re.fullmatch(r"[A-Za-z*\s]+", head) and len(head.split()[0]) > 20:
        return "it has letters but no header; start each sequence with a line such as >name"
    return (
        "it is not FASTA, a profile, a secondary structure, "
        "or a table whose header names a sequence column"
    )
