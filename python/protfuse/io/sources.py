"""From a path to the files behind it: folders, archives, compression and standard input."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from protfuse.errors import InputError
from protfuse.limits import MAX_ARCHIVE_BYTES, MAX_LINE_BYTES, MAX_RECORD_FILE_BYTES

STANDARD_INPUT = "-"
HEAD_BYTES = 16 * 2**10
DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
UNREADABLE = (OSError, EOFError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile)

PROTEIN_ENDINGS = (
    "pssm|ascii|asn|asn1|smp|chk|mtx|hhm|a3m|a2m|afa|aln|ss2|ss|horiz|dssp|cif|fasta|fas|faa|fa"
)
_ENDINGS = re.compile(rf"(?<=.)(\.({PROTEIN_ENDINGS}|netsurfp|txt|csv|tsv|gz|bz2|xz))+$", re.I)


def file_id(name: str) -> str:
    """A file's name less its folders and its format endings."""
    # Bytes of a name that are not text are spelt out, so that the id can be written.
    base = os.path.basename(name).encode(errors="backslashreplace").decode()
    return _ENDINGS.sub("", base)


def has_ending(name: str, endings: str) -> bool:
    return bool(re.search(rf"\.({endings})(\.(gz|bz2|xz))?$", name, re.I))


class _Rewound(io.RawIOBase):
    """A stream whose first bytes were read already, put together again."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self.head, self.rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.head.read(len(buffer)) or self.rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


@dataclass
class Source:
    """One file's unpacked bytes. They can be read once."""

    name: str
    head: bytes
    rest: IO[bytes]

    @classmethod
    def unpack(cls, name: str, stream: IO[bytes]) -> "Source":
        source = cls(name, stream.read(HEAD_BYTES), stream)
        for magic, decompress in DECOMPRESSORS.items():
            if source.head.startswith(magic):
                stream = decompress(source.stream())
                return cls(name, stream.read(HEAD_BYTES), stream)
        return source

    @property
    def id(self) -> str:
        if not (id := file_id(self.name)):  # only an archive's member can be nameless
            raise InputError("the file has no name to take the protein's id from")
        return id

    def first_lines(self) -> str:
        """Enough text to tell the format by."""
        return re.sub("\r\n?", "\n", self.head.decode("utf-8-sig", "replace"))

    def stream(self) -> IO[bytes]:
        return io.BufferedReader(_Rewound(self.head, self.rest), 2**16)

    def content(self) -> bytes:
        pieces, size = [self.head], len(self.head)
        while piece := self.rest.read(2**18):
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_RECORD_FILE_BYTES:
                raise InputError(f"it is over the limit of {MAX_RECORD_FILE_BYTES:,} bytes")
        return b"".join(pieces)

    def text(self) -> str:
        return io.TextIOWrapper(io.BytesIO(self.content()), "utf-8-sig").read()

    def lines(self) -> Iterator[str]:
        text = io.TextIOWrapper(self.stream(), "utf-8-sig")
        while line := text.readline(MAX_LINE_BYTES):
            if len(line) == MAX_LINE_BYTES:
                raise InputError(f"a line is over the limit of {MAX_LINE_BYTES:,} characters")
            yield line

    def is_archive(self) -> bool:
        return self.head.startswith(b"PK\x03\x04") or self.head[257:263] in (b"ustar\0", b"ustar ")


@contextlib.contextmanager
def blame(name: str) -> Iterator[None]:
    """Puts the file's name before any error from reading it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    except UnicodeError as error:
        raise InputError(f"{name}: it is not UTF-8 text; save it as UTF-8") from error
    except UNREADABLE as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"{name}: {cause}") from error


@contextlib.contextmanager
def open_source(path: str) -> Iterator[Source]:
    name = "stdin" if path == STANDARD_INPUT else path
    with contextlib.ExitStack() as stack:
        with blame(name):
            file = sys.stdin.buffer if path == STANDARD_INPUT else open(path, "rb")  # noqa: SIM115
            if path != STANDARD_INPUT:
                stack.enter_context(file)
            source = Source.unpack(name, file)
        yield source


def _is_litter(name: str) -> bool:
    """What file managers leave behind, and hidden files."""
    parts = name.split("/")
    hidden = any(part.startswith(".") and part not in (".", "..") for part in parts)
    return hidden or "__MACOSX" in parts or parts[-1] in ("Thumbs.db", "desktop.ini")


def folder_files(folder: str) -> list[str]:
    """Every file below a folder, in the order of their ids."""
    found, seen, waiting = [], set(), [folder]
    while waiting:
        current = waiting.pop()
        if (real := os.path.realpath(current)) in seen:
            continue
        seen.add(real)
        with blame(current), os.scandir(current) as entries:
            for entry in entries:
                if _is_litter(entry.name):
                    continue
                if entry.is_dir():
                    waiting.append(entry.path)
                else:
                    found.append((file_id(entry.name), entry.path))
    return [path for _, path in sorted(found)]


def archive_members(archive: Source) -> Iterator[tuple[str, IO[bytes]]]:
    """Each member's name and packed bytes, in the archive's order. Nothing is written to disk."""
    members = _zip_members if archive.head.startswith(b"PK") else _tar_members
    with blame(archive.name):
        for name, stream in members(archive):
            if not _is_litter(name):
                yield f"{archive.name}/{name}", stream


def _check_size(unpacked: int) -> None:
    if unpacked > MAX_ARCHIVE_BYTES:
        raise InputError(f"unpacked, it is over the limit of {MAX_ARCHIVE_BYTES:,} bytes")


def _zip_members(archive: Source) -> Iterator[tuple[str, IO[bytes]]]:
    on_disk = isinstance(archive.rest, io.BufferedReader) and archive.rest.seekable()
    try:
        with zipfile.ZipFile(archive.rest if on_disk else io.BytesIO(archive.content())) as file:
            if "[Content_Types].xml" in file.namelist() or "mimetype" in file.namelist():
                raise InputError("it is a spreadsheet or document; save the table as CSV or TSV")
            _check_size(sum(member.file_size for member in file.infolist()))
            for member in file.infolist():
                if not member.filename.endswith("/"):
                    yield member.filename, file.open(member)
    except (RuntimeError, NotImplementedError) as error:  # a password, or a rare compression
        raise InputError(f"it cannot be unpacked: {error}") from error


class _CheckedHeader(tarfile.TarInfo):
    """`tarfile` takes a missing or damaged header for the archive's end, which loses members."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError(str(error)) from None


def _tar_members(archive: Source) -> Iterator[tuple[str, IO[bytes]]]:
    unpacked, stream = 0, archive.stream()
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader) as file:
        for member in iter(file.next, None):
            file.members.clear()  # type: ignore[attr-defined]  # or they would pile up
            _check_size(unpacked := unpacked + member.size)
            if member.issym() or member.islnk():
                raise InputError(f"{member.name} is a link; pack it with tar -h --hard-dereference")
            if content := file.extractfile(member):
                yield member.name, content
    stream.read(2**20)  # a compressed file's checksum is at its very end
