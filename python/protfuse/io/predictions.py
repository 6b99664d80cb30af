"""Other tools' predictions, as files give them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from protfuse.errors import InputError
from protfuse.io import formats, sources, table
from protfuse.io.joining import Evidence
from protfuse.protein import Protein


class Answer(NamedTuple):
    id: str
    label: str | None
    sse: str | None


def read(path: str, proteins: Sequence[Protein]) -> list[Answer]:
    """From a table with ids, or from secondary-structure files matched to the proteins."""
    if not os.path.isdir(path):
        with sources.open_source(path) as source, sources.blame(path):
            head = source.first_lines()
            is_other = source.is_archive() or head.startswith(">") or formats.signature(head)
            if header := not is_other and table.find_header(head):
                return _from_table(*table.rows(source, header))
    evidence = Evidence([path], formats.Hints("sse"), 1)
    found = (evidence.attach(replace(protein, sse=None)) for protein in proteins)
    return [Answer(protein.id, None, protein.sse) for protein in found if protein]


def _from_table(headings: list[str], rows: Iterable[tuple[int, list[str]]]) -> list[Answer]:
    """A column headed `predicted` is the answer, even beside one for the true class."""
    columns = table.roles(headings)
    wanted = [columns.get("predicted", columns.get(role)) for role in ("label", "sse")]
    if "id" not in columns or wanted == [None, None]:
        raise InputError("it needs an id column, and one headed predicted, class or sse")
    answers: dict[str, Answer] = {}
    for line, cells in rows:
        texts = (None if i is None else table.unescape(cells[i].strip()) or None for i in wanted)
        answer = Answer(table.unescape(cells[columns["id"]].strip()), *texts)
        if answers.setdefault(answer.id, answer) != answer:
            raise InputError(f"line {line}: the id {answer.id!r} has two different predictions")
    return list(answers.values())
