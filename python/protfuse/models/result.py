"""What a model says about one protein."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from protfuse.alphabet import encode_states

Chances = NDArray[np.floating]


def softmax(scores: Chances) -> Chances:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


class States(NamedTuple):
    sse: str
    probabilities: Chances  # N x 3, for H, E and C


@dataclass(eq=False)
class Prediction:
    """The answer for one protein. What the model does not give is None or empty.

    Attributes:
        id: The protein's id.
        sequence: Its residues.
        label: The likeliest class.
        confidence: From 0 to 1: the chance that the class is right, lowered for input outside the
            model's scope. Without a class, the mean confidence of the residues.
        probabilities: Of each class, given that the protein is in one of them.
        evidence: What the answer was made from, such as "sequence", "pssm" or "esm".
        sse: The secondary structure over H, E and C.
        sse_probabilities: N x 3, for H, E and C. None if the string was given, not predicted.
    """

    id: str
    sequence: str | None
    label: Any
    confidence: float
    probabilities: dict[Any, float]
    evidence: str
    sse: str | None
    sse_probabilities: Chances | None

    @property
    def sse_confidence(self) -> Chances | None:
        """For each residue, the probability of its predicted state."""
        if self.sse is None or self.sse_probabilities is None:
            return None
        return self.sse_probabilities[np.arange(len(self.sse)), encode_states(self.sse)]
