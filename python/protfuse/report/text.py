"""Predictions as a table, and in PSIPRED's two formats."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from protfuse.alphabet import encode_states
from protfuse.errors import InputError
from protfuse.io import writing
from protfuse.io.atomic import FileNames, atomic_file
from protfuse.models.result import Chances, Prediction

HORIZ_WIDTH = 60


def _cells(prediction: Prediction) -> dict[str, str]:
    cells = {"id": prediction.id}
    if prediction.probabilities:
        cells["class"] = str(prediction.label)
    cells["confidence"] = f"{prediction.confidence:.4f}"
    cells |= {f"p_{label}": f"{chance:.4f}" for label, chance in prediction.probabilities.items()}
    cells["evidence"] = prediction.evidence
    return cells if prediction.sse is None else cells | {"sse": prediction.sse}


def table(predictions: Iterable[Prediction], separator: str) -> Iterator[bytes]:
    for index, cells in enumerate(map(_cells, predictions)):
        if not index:
            yield writing.line(cells, separator)
        yield writing.line(cells.values(), separator)


def _residues(prediction: Prediction) -> tuple[str, str, Chances]:
    """The letters, the states, and the probabilities in PSIPRED's order: C, H, E."""
    if prediction.sse is None:
        raise InputError("this model predicts no secondary structure")
    chances = prediction.sse_probabilities
    if chances is None:  # the states were given
        chances = np.eye(3)[encode_states(prediction.sse)]
    return prediction.sequence or "X" * len(chances), prediction.sse, chances[:, [2, 0, 1]]


def ss2(prediction: Prediction) -> str:
    rows = (
        f"{position:4d} {letter} {state}  {coil:6.3f} {helix:6.3f} {strand:6.3f}\n"
        for position, letter, state, (coil, helix, strand) in zip(
            itertools.count(1), *_residues(prediction), strict=False
        )
    )
    return "# PSIPRED VFORMAT (protfuse)\n\n" + "".join(rows)


def horiz(prediction: Prediction) -> str:
    """As in PSIPRED, a digit is the lead of the predicted state over the next, in tenths."""
    letters, states, chances = _residues(prediction)
    is_chosen = np.eye(3, dtype=bool)[encode_states(states)][:, [2, 0, 1]]
    lead = chances[is_chosen] - np.where(is_chosen, 0, chances).max(axis=1)
    digits = "".join(map(str, np.clip(10 * lead, 0, 9).astype(int)))
    blocks = []
    for start in range(0, len(states), HORIZ_WIDTH):
        end = min(start + HORIZ_WIDTH, len(states))
        ruler = "".join(f"{mark:10d}" for mark in range(start + 10, end + 1, 10))
        blocks.append(
            f"\nConf: {digits[start:end]}\nPred: {states[start:end]}\n"
            f"  AA: {letters[start:end]}\n      {ruler}\n\n"
        )
    return "# PSIPRED HFORMAT (protfuse)\n" + "".join(blocks)


PER_PROTEIN: dict[str, Callable[[Prediction], str]] = {"ss2": ss2, "horiz": horiz}


def write(predictions: Iterable[Prediction], path: str | None, format: str) -> None:
    """PSIPRED's formats hold one protein, so for several the path must be a folder."""
    if format in PER_PROTEIN and path and path != "-" and not path.lower().endswith(f".{format}"):
        names = FileNames()
        for prediction in predictions:
            text = PER_PROTEIN[format](prediction)
            os.makedirs(path, exist_ok=True)
            target = os.path.join(path, f"{names(prediction.id)}.{format}")
            with atomic_file(target, durable=False) as file:
                file.write(text.encode())
        return
    with writing.open_output(path) as file:
        if format not in PER_PROTEIN:
            file.writelines(table(predictions, writing.SEPARATORS[format]))
            return
        first, *others = itertools.islice(predictions, 2)
        if others:
            raise InputError(
                f"a .{format} file holds one protein; for several, use --format {format} -o FOLDER"
            )
        file.write(PER_PROTEIN[format](first).encode())
