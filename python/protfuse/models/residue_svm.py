"""Huang and Chen's predictor once trained: residue features, the SVM and the filter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from protfuse import _core, parallel, tables
from protfuse.alphabet import STATES, decode_states
from protfuse.models.result import Prediction, States, softmax
from protfuse.protein import Protein
from protfuse.svm import voting
from protfuse.svm.kernel import BLOCK_ROWS, Machines
from protfuse.tables import Floats


@dataclass
class ResidueFeatures:
    """A window of PSSM rows, scaled by the training range, then the residue's own values."""

    window: int
    low: Floats  # of each column
    high: Floats
    names: list[str]  # of the own values
    own: Floats  # a row for each amino acid

    @property
    def width(self) -> int:
        return 20 * self.window + int(self.own.shape[1])

    def blocks(self, proteins: Sequence[Protein]) -> Iterator[NDArray[np.float32]]:
        """The features of every residue in turn, a fixed number of rows at a time."""
        block, filled = np.empty((BLOCK_ROWS, self.width), np.float32), 0
        span = self.high - self.low
        for protein in proteins:
            profile = np.clip((protein.need_pssm() - self.low) / np.where(span > 0, span, 1), 0, 1)
            letters = protein.need_sequence() if self.own.size else "X" * len(profile)
            parts = [np.ascontiguousarray(a, np.float32) for a in (profile, self._own(letters))]
            first = 0
            while first < len(profile):
                count = min(len(profile) - first, BLOCK_ROWS - filled)
                _core.windows(parts[0], parts[1], self.window, first, block[filled:][:count])
                first, filled = first + count, filled + count
                if filled == BLOCK_ROWS:
                    yield block
                    block, filled = np.empty_like(block), 0
        if filled:
            yield block[:filled]

    def _own(self, sequence: str) -> Floats:
        return tables.rows_for(sequence, self.own)


@dataclass
class ResidueSvm:
    features: ResidueFeatures
    machines: Machines
    cost: float
    temperature: float
    filter: bool
    reduction: str

    evidence = "pssm"
    language_model = None

    def states(self, proteins: Sequence[Protein], threads: int) -> list[States]:
        def judge(block: NDArray[np.float32]) -> tuple[str, NDArray[np.float32]]:
            decisions = self.machines.decide(block)
            chances = softmax(self.temperature * voting.margins(decisions, len(STATES)))
            return decode_states(voting.winners(decisions, len(STATES))), chances.astype(np.float32)

        if not proteins:
            return []
        judged = parallel.thread_map(judge, self.features.blocks(proteins), threads)
        letters = "".join(letters for letters, _ in judged)
        chances = np.concatenate([chances for _, chances in judged])
        found, start = [], 0
        for protein in proteins:
            chain = slice(start, start := start + len(protein))
            sse = _core.filter_states(letters[chain]) if self.filter else letters[chain]
            found.append(States(sse, chances[chain]))
        return found

    def predict(self, proteins: Sequence[Protein], threads: int) -> list[Prediction]:
        predictions = []
        for protein, states in zip(proteins, self.states(proteins, threads), strict=True):
            evidence = "blosum62" if protein.pssm_is_blosum62 else self.evidence
            prediction = Prediction(protein.id, protein.sequence, None, 0, {}, evidence, *states)
            prediction.confidence = float(np.mean(np.asarray(prediction.sse_confidence)))
            predictions.append(prediction)
        return predictions
