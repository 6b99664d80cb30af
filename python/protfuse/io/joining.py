"""Matching PSSMs and secondary structures to proteins: by id or sequence, never by position."""

import os
import pickle
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from protfuse.errors import InputError, warn
from protfuse.io import psiblast
from protfuse.io.formats import Hints
from protfuse.io.sources import file_id
from protfuse.io.walking import walk
from protfuse.protein import Protein

FIELDS = {"pssm": ("pssm", "percentages", "pssm_is_blosum62"), "sse": ("sse", "dssp")}
NAMES = {"pssm": "PSSM", "sse": "secondary structure"}
_AMBIGUOUS = str.maketrans("BZJUO", "XXXXX")  # programs rewrite these as they please


def _key(sequence: str) -> int:
    return hash(sequence.translate(_AMBIGUOUS).rstrip("X"))


def mismatch(protein: Protein, record: Protein) -> str | None:
    """Why a record is not of this protein, if it is not."""
    ours, theirs = (p.sequence or "" for p in (protein, record))
    # PSI-BLAST keeps a row for a final `*`.
    if len(record) != len(protein) and theirs[len(protein) :] != "X":
        return f"it has {len(record)} residues and the protein {len(protein)}"
    if ours != theirs:
        pairs = zip(ours.translate(_AMBIGUOUS), theirs.translate(_AMBIGUOUS), strict=False)
        for position, (a, b) in enumerate(pairs, 1):
            if a != b and "X" not in (a, b):
                return f"it has {b} at position {position} and the protein {a}"
    return None


def _narrow(values: Any) -> Any:
    if not isinstance(values, np.ndarray) or np.abs(values).max() > 127:
        return values
    narrow = values.astype(np.int8)
    return narrow if np.array_equal(narrow, values) else values


@dataclass(slots=True)
class _Stored:
    """A record that takes little memory: packed or, for a plain PSSM file, only its path."""

    file: str
    packed: bytes | None

    def load(self, hints: Hints) -> Protein:
        if self.packed is not None:
            return Protein(**pickle.loads(zlib.decompress(self.packed)))
        return psiblast.read_plain_files([self.file], 1)[0] or next(walk(self.file, hints))[1]


class Evidence:
    """The PSSMs or the secondary structures behind some paths, ready to be looked up."""

    def __init__(self, paths: Sequence[str], hints: Hints, threads: int) -> None:
        self.hints, self.what, self.where = hints, NAMES[hints.role], ", ".join(paths)
        self.by_id: dict[str, list[_Stored]] = defaultdict(list)
        self.by_sequence: dict[int, list[_Stored]] = defaultdict(list)
        self.damaged: dict[str, InputError] = {}
        self.matched, self.lacking, self.unmatched_id = 0, 0, ""
        for path in paths:
            for file, record in walk(path, hints, threads, self._note_damage):
                if any(getattr(record, name) is not None for name in FIELDS[hints.role][:2]):
                    self._add(file, record)
        if not self.by_id:
            raise next(iter(self.damaged.values()), InputError(f"{self.where}: no {self.what}"))

    def _note_damage(self, file: str, error: InputError) -> None:
        self.damaged[file_id(file)] = error

    def _add(self, file: str, record: Protein) -> None:
        stored = _Stored(file, None)
        # Only PSI-BLAST's files, which hold one protein each, give percentages in float32.
        is_quick = record.percentages is not None and record.percentages.dtype == np.float32
        if not (is_quick and os.path.isfile(file)):
            names = ("id", "sequence", *FIELDS[self.hints.role])
            fields = {name: _narrow(getattr(record, name)) for name in names}
            stored.packed = zlib.compress(pickle.dumps(fields), 1)
        self.by_id[record.id].append(stored)
        if record.sequence:
            self.by_sequence[_key(record.sequence)].append(stored)

    def attach(self, protein: Protein) -> Protein | None:
        """A copy of the protein with its record's fields, or None if it has no record."""
        if protein.id in self.damaged:
            raise self.damaged[protein.id]
        named = self.by_id.get(protein.id, [])
        candidates = named or self.by_sequence.get(_key(protein.sequence or "?"), [])
        records = [(stored.file, stored.load(self.hints)) for stored in candidates]
        fitting = [(file, record) for file, record in records if not mismatch(protein, record)]
        if named and not fitting:
            file, record = records[0]
            raise InputError(
                f"{file}: this is not the {self.what} of protein {protein.id!r}: "
                f"{mismatch(protein, record)}"
            )
        if not fitting:
            self.lacking += getattr(protein, self.hints.role) is None
            self.unmatched_id = self.unmatched_id or protein.id
            return None
        joined = [self._joined(protein, record) for _, record in fitting]
        for (file, _), other in zip(fitting[1:], joined[1:], strict=True):
            if not np.array_equal(*(getattr(p, self.hints.role) for p in (joined[0], other))):
                raise InputError(
                    f"protein {protein.id!r} has one {self.what} in {fitting[0][0]} "
                    f"and a different one in {file}"
                )
        self.matched += 1
        return joined[0]

    def _joined(self, protein: Protein, record: Protein) -> Protein:
        outdated = "percentages" if self.hints.role == "pssm" else "sse_probabilities"
        fields: dict[str, Any] = {outdated: None}
        for name in FIELDS[self.hints.role]:
            if (value := getattr(record, name)) is not None:
                fields[name] = value if isinstance(value, bool) else value[: len(protein)]
        sequence = protein.sequence or (record.sequence and record.sequence[: len(protein)])
        return replace(protein, sequence=sequence, **fields)

    def finish(self, stand_ins: bool) -> None:
        """After the last protein: speak of those that were left without a record."""
        if self.lacking and self.damaged:
            first = next(iter(self.damaged.values()))
            warn(f"{len(self.damaged)} files could not be read, and may be the missing: {first}")
        if self.lacking and stand_ins:
            warn(f"{self.lacking} proteins have no PSSM and take BLOSUM62's rows")
        elif not self.matched:
            message = (
                f"{self.where}: no {self.what} there has the id or the sequence of any protein, "
                f"such as {self.unmatched_id!r}"
            )
            if self.lacking:
                raise InputError(message)
            warn(message)
