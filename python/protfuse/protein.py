"""One chain and whatever is known about it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from protfuse import alphabet, tables
from protfuse.errors import InputError
from protfuse.limits import MAX_RESIDUES, MAX_SCORE


def as_matrix(values: ArrayLike, what: str = "PSSM") -> NDArray[np.float64]:
    """A contiguous N x 20 float64 array, from any real dtype and layout."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"the {what} has rows of different lengths") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"the {what} must hold real numbers, not {array.dtype}")
    if array.ndim != 2 or array.shape[1] != 20 or not len(array):
        raise InputError(f"the {what} has shape {array.shape}; it must be N x 20 with N > 0")
    array = np.require(array, np.float64, ["C", "A", "E"])
    if not (array.min() >= -MAX_SCORE and array.max() <= MAX_SCORE):
        row, column = np.argwhere(~(np.abs(array) <= MAX_SCORE))[0]
        raise InputError(
            f"the {what} holds {array[row, column]} in row {row + 1}; "
            f"values must be finite and at most {MAX_SCORE:g} in size"
        )
    return array


class Encoding(NamedTuple):
    """What a language model makes of one chain."""

    model: str
    hidden: NDArray[np.floating]  # N x width, the last layer
    logits: NDArray[np.floating]  # N x 20, in the package's column order

    def profile(self) -> NDArray[np.float64]:
        """The logits as log-odds scores on PSI-BLAST's scale."""
        logits = self.logits.astype(np.float64)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.ascontiguousarray(tables.log_odds(odds / odds.sum(axis=1, keepdims=True)))


@dataclass(eq=False, repr=False, slots=True)
class Protein:
    """One chain. Every per-residue field is optional, and those given must agree in length.

    Attributes:
        id: The name it has in its file.
        sequence: Upper-case residues. None only if the source had none, as a bare matrix.
        pssm: N x 20 log-odds scores, columns `ARNDCQEGHILKMFPSTWYV`.
        sse: Secondary structure over H, E and C, usually predicted: the input of `sse.*`.
        percentages: N x 20 observed residue percentages, if the profile's file had them.
        label: Its class, for training and evaluation.
        dssp: Observed DSSP states, C for coil and `?` for unknown, for training and evaluation.
        pssm_is_blosum62: True if `pssm` only stands in for a profile that could not be made.
        columns: The other cells of its table row, by header.
        sse_probabilities: N x 3, for H, E and C, if a predictor gave them with `sse`.
        encoding: ESM-2's output, if `encode` has been called.
    """

    id: str
    sequence: str | None = None
    pssm: NDArray[np.float64] | None = None
    sse: str | None = None
    percentages: NDArray[np.floating] | None = None
    label: str | None = None
    dssp: str | None = None
    pssm_is_blosum62: bool = False
    columns: dict[str, str] = field(default_factory=dict)
    sse_probabilities: NDArray[np.floating] | None = None
    encoding: Encoding | None = None

    def __post_init__(self) -> None:
        try:
            if self.sequence is not None:
                self.sequence = alphabet.clean_sequence(self.sequence)
            if self.pssm is not None:
                self.pssm = as_matrix(self.pssm)
            if self.percentages is not None:
                self.percentages = as_matrix(self.percentages, "table of percentages")
            if self.sse is not None:
                self.sse = alphabet.clean_sse(self.sse)
            if self.dssp is not None:
                self.dssp = alphabet.clean_dssp(self.dssp)
            self._check_lengths()
        except InputError as error:
            raise InputError(f"protein {self.id!r}: {error}") from None

    def _check_lengths(self) -> None:
        length = len(self)
        if not length:
            raise InputError("it has no sequence, PSSM or secondary structure")
        if length > MAX_RESIDUES:
            raise InputError(f"its {length:,} residues are over the limit of {MAX_RESIDUES:,}")
        for name in ("pssm", "percentages", "sse", "dssp", "sse_probabilities"):
            value = getattr(self, name)
            if value is not None and len(value) != length:
                raise InputError(f"it has {length} residues but its {name} has {len(value)}")

    @classmethod
    def _from_scan(
        cls,
        id: str,
        sequence: str | None,
        pssm: NDArray[np.float64],
        percentages: NDArray[np.floating] | None,
    ) -> "Protein":
        """Wrap the scanner's output, which is sound. A check would cost as much as the scan."""
        self = cls.__new__(cls)
        self.id, self.sequence, self.pssm, self.percentages = id, sequence, pssm, percentages
        self.sse = self.label = self.dssp = self.sse_probabilities = self.encoding = None
        self.pssm_is_blosum62, self.columns = False, {}
        return self

    def __len__(self) -> int:
        for value in (self.sequence, self.pssm, self.sse, self.dssp):
            if value is not None:
                return len(value)
        return 0

    def __repr__(self) -> str:
        present = [n for n in ("pssm", "sse", "dssp", "label") if getattr(self, n) is not None]
        return f"<Protein {self.id!r}: {', '.join([f'{len(self)} residues', *present])}>"

    def need_sequence(self) -> str:
        if self.sequence is None:
            raise InputError(f"protein {self.id!r} has no sequence")
        return self.sequence

    def need_pssm(self) -> NDArray[np.float64]:
        if self.pssm is None:
            raise InputError(
                f"protein {self.id!r} has no PSSM; give one with its id or sequence (--pssm), "
                "or choose --missing blosum62 or --missing skip"
            )
        return self.pssm

    def need_sse(self) -> str:
        if self.sse is None:
            raise InputError(
                f"protein {self.id!r} has no secondary structure; give it with --sse, "
                "or train a model that predicts its own (--sse-model bundled)"
            )
        return self.sse

    def need_dssp(self) -> str:
        if self.dssp is None:
            raise InputError(
                f"protein {self.id!r} has no observed states: a dssp8 or dssp3 column or DSSP file"
            )
        return self.dssp

    def need_label(self) -> str:
        if self.label is None:
            raise InputError(f"protein {self.id!r} has no class: a table's class column gives it")
        return self.label

    def state_probabilities(self) -> NDArray[np.floating]:
        """N x 3: `sse_probabilities`, or else 0.8 for the state in `sse` and 0.1 for the others."""
        if self.sse_probabilities is not None:
            return self.sse_probabilities
        return np.asarray(0.1 + 0.7 * np.eye(3)[alphabet.encode_states(self.need_sse())])

    def with_blosum62(self) -> "Protein":
        """A copy whose PSSM is BLOSUM62's row for each residue, and is marked as such."""
        rows = tables.rows_for(self.need_sequence(), tables.named("blosum62"))
        return replace(self, pssm=rows, percentages=None, pssm_is_blosum62=True)

    def frequencies(self) -> NDArray[np.float64]:
        """N x 20 residue frequencies: the file's percentages over 100.

        If those are absent or all zero, a row is background x exp(0.3176 score), scaled to sum 1.
        """
        if self.percentages is not None and self.percentages.any():
            return np.asarray(np.divide(self.percentages, 100, dtype=np.float64))
        return tables.frequencies(self.need_pssm())
