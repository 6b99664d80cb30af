"""Every record behind a path, file by file."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from protfuse.errors import InputError, warn
from protfuse.io import formats, psiblast, sources
from protfuse.io.formats import Hints, UnknownFormatError
from protfuse.io.sources import Source
from protfuse.protein import Protein

FILES_AT_ONCE = 256

# Told the name of a file in a folder or archive that cannot be read. Without one, that is an error.
OnDamage = Callable[[str, InputError], None]
Named = tuple[str, Protein]  # with the name of its file


def walk(
    path: str, hints: Hints, threads: int = 1, on_damage: OnDamage | None = None
) -> Iterator[Named]:
    if not os.path.isdir(path):
        yield from _file(path, hints, on_damage)
        return
    paths = sources.folder_files(path)
    for start in range(0, len(paths), FILES_AT_ONCE):
        chunk = paths[start : start + FILES_AT_ONCE]
        for name, protein in zip(chunk, psiblast.read_plain_files(chunk, threads), strict=True):
            if protein is not None:
                yield name, protein
            else:
                yield from _among_others(name, _file(name, hints, on_damage), on_damage)


def _file(path: str, hints: Hints, on_damage: OnDamage | None) -> Iterator[Named]:
    with sources.open_source(path) as source:
        if not source.is_archive():
            yield from _records(source, hints)
            return
        for name, stream in sources.archive_members(source):
            yield from _among_others(name, _member(name, stream, hints), on_damage)


def _member(name: str, stream: IO[bytes], hints: Hints) -> Iterator[Named]:
    with sources.blame(name):
        source = Source.unpack(name, stream)
    yield from _records(source, hints)


def _records(source: Source, hints: Hints) -> Iterator[Named]:
    with sources.blame(source.name):
        protein = None
        for protein in formats.parse(source, hints):
            yield source.name, protein
        if protein is None:
            raise InputError("it holds no proteins")


def _among_others(
    name: str, records: Iterable[Named], on_damage: OnDamage | None
) -> Iterator[Named]:
    """A stray file, such as a README, is passed over, unless its ending promises proteins."""
    try:
        yield from records
    except InputError as error:
        is_stray = not sources.has_ending(name, sources.PROTEIN_ENDINGS)
        if is_stray and isinstance(error, UnknownFormatError):
            warn(f"passed over {error}")
        elif on_damage:
            on_damage(name, error)
        else:
            raise
