"""Tables of descriptors: TSV, CSV, Parquet, NPZ and LIBSVM, written batch by batch."""

import contextlib
import gzip
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO, cast
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray

from protfuse import _core
from protfuse.alphabet import CLASSES, structural_class
from protfuse.errors import InputError
from protfuse.io.atomic import atomic_file
from protfuse.protein import Protein

Batches = Iterable[tuple[list[Protein], NDArray[np.floating]]]
SEPARATORS = {"tsv": "\t", "csv": ","}
_OTHER_ENDINGS = {"txt": "tsv", "tab": "tsv", "pq": "parquet", "svm": "libsvm"}
# Parquet keeps a record for each column of each row group, so wide tables need large groups.
ROW_GROUP_BYTES = 192 * 2**20
ROW_GROUP_ROWS = 8192


def output_format(path: str | None, chosen: str | None, known: Sequence[str]) -> str:
    """The format that was asked for, else the one that the file's ending names."""
    ending = os.path.splitext((path or "").lower().removesuffix(".gz"))[1][1:] or "tsv"
    found = chosen or _OTHER_ENDINGS.get(ending, ending)
    if found not in known:
        raise InputError(f"{path}: the ending must be one of .{', .'.join(known)}; or use --format")
    return found


@contextlib.contextmanager
def open_output(path: str | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears when it is whole; `.gz` compresses it."""
    if path is None or path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.lower().endswith(".gz"):
        with atomic_file(path) as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
            yield cast(BinaryIO, packed)
    else:
        with atomic_file(path) as file:
            yield file


def cell(text: str, separator: str) -> str:
    """Text that stays text in a spreadsheet: what could start a formula follows an apostrophe."""
    if text.isalnum():
        return text
    if re.match(r"'*[-=+@]|[\t\r]", text):
        text = "'" + text
    if separator in text or re.search('["\r\n;]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


def line(cells: Iterable[str], separator: str) -> bytes:
    return (separator.join(cell(text, separator) for text in cells) + "\n").encode()


def write_features(
    batches: Batches, names: list[str], file: BinaryIO, format: str, threads: int = 1
) -> None:
    if format == "parquet":
        _parquet(batches, names, file)
    elif format == "npz":
        _npz(batches, names, file)
    elif format == "libsvm":
        for proteins, values in batches:
            labels = [_libsvm_label(protein.label) for protein in proteins]
            comments = [f" # {quote(protein.id, safe='|/+=')}\n" for protein in proteins]
            file.writelines(_core.format_rows(values, labels, comments, None, threads))
    else:
        write_delimited(batches, names, file, SEPARATORS[format], threads)


def write_delimited(
    batches: Batches, names: list[str] | None, file: BinaryIO, separator: str, threads: int = 1
) -> None:
    # The header waits for the first rows, so that bad input leaves no output at all.
    header = [line(["id", *names], separator)] if names else []
    for proteins, values in batches:
        ids, ends = [cell(p.id, separator) for p in proteins], ["\n"] * len(proteins)
        file.writelines(header + _core.format_rows(values, ids, ends, separator.encode(), threads))
        header = []


def _libsvm_label(label: str | None) -> str:
    """A number that depends on the label alone, so that separate files agree."""
    if label is None or re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", label):
        return label or "0"
    if (name := structural_class(label)) in CLASSES:
        return str(CLASSES.index(name) + 1)
    return str(zlib.crc32(label.encode()) >> 1)


def _row_groups(batches: Batches) -> Iterator[tuple[list[str], NDArray[np.floating]]]:
    """Ids and columns. The array is reused for the next group."""
    ids: list[str] = []
    columns = None
    for proteins, values in batches:
        if columns is None:
            rows = min(ROW_GROUP_ROWS, max(ROW_GROUP_BYTES // values[0].nbytes, 1))
            # An odd length keeps the columns from falling on the same cache sets.
            columns = np.empty((values.shape[1], (rows + 64) | 1), values.dtype)
        for start in range(0, len(values), 64):
            block = values[start : start + 64]
            columns[:, len(ids) : len(ids) + len(block)] = block.T
            ids += [protein.id for protein in proteins[start : start + 64]]
            if len(ids) >= rows:
                yield ids, columns[:, : len(ids)]
                ids = []
    if ids and columns is not None:
        yield ids, columns[:, : len(ids)]


def _parquet(batches: Batches, names: list[str], file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    def column(values: NDArray[np.floating]) -> Any:
        kind = pa.from_numpy_dtype(values.dtype)
        return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])

    with contextlib.ExitStack() as stack:
        writer = None
        for ids, columns in _row_groups(batches):
            arrays = [pa.array(ids), *map(column, columns)]
            if writer is None:
                named = zip(["id", *names], arrays, strict=True)
                schema = pa.schema(pa.field(name, array.type, False) for name, array in named)
                plain = {"use_dictionary": False, "write_statistics": False, "compression": None}
                writer = stack.enter_context(parquet.ParquetWriter(file, schema, **plain))
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _npz(batches: Batches, names: list[str], file: BinaryIO) -> None:
    """An array's header comes first and holds its length, so the rows wait in a temporary file."""
    ids, dtype = [], np.dtype(float).str
    folder = os.path.dirname(file.name) if os.path.isfile(str(file.name)) else None
    with tempfile.TemporaryFile(dir=folder) as rows:
        for proteins, values in batches:
            ids += [protein.id for protein in proteins]
            dtype = values.dtype.str
            rows.write(values.data)
        rows.seek(0)
        with zipfile.ZipFile(file, "w") as archive:
            with archive.open("X.npy", "w", force_zip64=True) as member:
                header = {"descr": dtype, "fortran_order": False, "shape": (len(ids), len(names))}
                np.lib.format.write_array_header_1_0(member, header)
                shutil.copyfileobj(rows, member, 2**20)
            for name, texts in (("ids", ids), ("feature_names", names)):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, np.array(texts, str))
