"""PSI-BLAST's ASCII PSSM. The scan itself is in Rust."""

from collections.abc import Sequence

import numpy as np

from protfuse import _core, parallel
from protfuse.alphabet import AMINO_ACIDS
from protfuse.errors import InputError
from protfuse.io.sources import Source, file_id
from protfuse.limits import MAX_RESIDUES
from protfuse.protein import Protein

STAND_IN_TITLE = "BLOSUM62 rows in place of a position-specific scoring matrix: no hits"


def parse(source: Source) -> list[Protein]:
    return [from_text(source.id, source.text())]


def from_text(id: str, text: str) -> Protein:
    try:
        scanned = _core.scan_pssm(text.encode(), MAX_RESIDUES, parallel.backend())
    except _core.RecordError as error:
        raise InputError("line {}: {}".format(*error.args)) from None
    protein = Protein._from_scan(id, *scanned)
    protein.pssm_is_blosum62 = STAND_IN_TITLE in text[:200]
    return protein


def read_plain_files(paths: Sequence[str], threads: int) -> list[Protein | None]:
    """Many files at once, with None for each that is anything but a plain, sound PSSM."""
    found = _core.read_pssm_files(paths, MAX_RESIDUES, threads, parallel.backend())
    return [
        None if scanned is None else Protein._from_scan(file_id(path), *scanned)
        for path, scanned in zip(paths, found, strict=True)
    ]


def stand_in_text(protein: Protein) -> str:
    """The file for a protein without hits. Its title says so."""
    scores = protein.with_blosum62().need_pssm().astype(np.int64)
    lines = ["", STAND_IN_TITLE, " " * 9 + "".join(f"{letter:>4}" for letter in AMINO_ACIDS * 2)]
    for position, (letter, row) in enumerate(zip(protein.need_sequence(), scores, strict=True), 1):
        cells = "".join(f"{score:4}" for score in row)
        lines.append(f"{position:5} {letter}  {cells} {'   0' * 20}  0.00     0.00")
    return "\n".join(lines) + "\n\n"
