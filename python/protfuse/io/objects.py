"""Proteins from what Python programs hold: strings, arrays, Biopython records and data frames."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from protfuse.errors import InputError
from protfuse.io import table
from protfuse.io.reading import iter_read, name_classes
from protfuse.protein import Protein

_FRAME_LIBRARIES = ("pandas", "polars")


def as_proteins(data: Any, strings: str = "sequence") -> list[Protein]:
    """A list of proteins. Those without a name are called by their index.

    Args:
        data: Proteins in any form, or a path to read.
        strings: The field that a bare string fills: "sequence" or "sse".
    """
    if type(data) is list and set(map(type, data)) <= {Protein}:
        return data
    proteins = list(iter_proteins(data, strings))
    if _is_path(data) or _is_frame(data):
        name_classes(proteins)
    return proteins


def iter_proteins(data: Any, strings: str = "sequence") -> Iterator[Protein]:
    """`as_proteins`, one at a time."""
    if _is_path(data):
        return iter_read(data)
    if _is_frame(data):
        return _from_frame(data)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = data[:, 0] if data.shape[1] == 1 and data.dtype.kind in "OU" else [data]
    if isinstance(data, Protein | str) or hasattr(data, "seq") or _is_biopython(data):
        data = [data]
    if not isinstance(data, Iterable):
        raise InputError(f"expected proteins, not {type(data).__name__}")
    named = data.items() if isinstance(data, Mapping) else enumerate(data)
    return (_protein(str(name), item, strings) for name, item in named)


def _is_path(data: Any) -> bool:
    if isinstance(data, str):
        return os.path.exists(data) or bool(re.search(r"[/\\]|\.\w+$|^-$", data))
    return isinstance(data, os.PathLike)


def _is_frame(data: Any) -> bool:
    return hasattr(data, "columns") and type(data).__module__.startswith(_FRAME_LIBRARIES)


def _is_biopython(item: Any) -> bool:
    return type(item).__module__ == "Bio.Seq"


def _protein(id: str, item: Any, strings: str) -> Protein:
    if isinstance(item, Protein):
        return item
    if isinstance(item, str) or _is_biopython(item):
        return Protein(id, sse=str(item)) if strings == "sse" else Protein(id, str(item))
    if hasattr(item, "seq"):
        return Protein(item.id, str(item.seq))
    if isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str):
        return _protein(item[0], item[1], strings)
    if item is None or np.isscalar(item):
        raise InputError(f"protein {id!r}: {item!r} is neither a sequence nor a matrix")
    return Protein(id, pssm=item)


def _from_frame(frame: Any) -> Iterator[Protein]:
    headings = [str(heading) for heading in frame.columns]
    columns = [frame[heading].to_list() for heading in frame.columns]
    if "id" not in table.roles(headings):
        headings.append("id")
        columns.append(list(getattr(frame, "index", range(len(frame)))))
    matrices = columns.pop(headings.index("pssm")) if "pssm" in headings else None
    headings = [heading for heading in headings if heading != "pssm"]
    texts = ([_text(cell) for cell in row] for row in zip(*columns, strict=True))
    for row, protein in enumerate(table.proteins(headings, enumerate(texts, 1), "the frame")):
        if matrices is not None and np.ndim(matrices[row]):
            protein.pssm = matrices[row]
            protein.__post_init__()
        yield protein


def _text(cell: Any) -> str:
    is_missing = cell is None or type(cell).__name__ == "NAType" or cell is np.nan
    return "" if is_missing or (isinstance(cell, float) and np.isnan(cell)) else str(cell)
