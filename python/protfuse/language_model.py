"""ESM-2: per-residue embeddings and logits. Needs the optional extra `esm`."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from protfuse.alphabet import AMINO_ACIDS
from protfuse.errors import InputError, require
from protfuse.progress import track
from protfuse.protein import Encoding, Protein

DEFAULT_MODEL = "facebook/esm2_t30_150M_UR50D"
DEFAULT_WIDTH = 640
CONTEXT = 1022  # residues; the model was trained on 1,024 tokens, two of them markers
MARGIN = 128  # residues at a window's inner edges that serve as context only
CPU_BATCH_TOKENS = 1024
GPU_BATCH_TOKENS = 16384
BATCH_RESIDUES = 20_000  # encoded at a time by callers that stream; each takes 2.5 kB


def windows(length: int) -> list[tuple[slice, slice]]:
    """Cover a chain with pieces the model can read: (what it reads, the part of that to keep)."""
    if length <= CONTEXT:
        return [(slice(0, length), slice(0, length))]
    pieces = []
    step = CONTEXT - 2 * MARGIN
    for first in range(0, length, step):
        start = min(max(first - MARGIN, 0), length - CONTEXT)
        last = min(first + step, length)
        pieces.append((slice(start, start + CONTEXT), slice(first - start, last - start)))
    return pieces


class LanguageModel:
    """An ESM-2 checkpoint, by its Hugging Face name or folder, on a GPU if there is one."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.torch = require("torch", extra="esm")
        transformers = require("transformers", extra="esm")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = self.torch.accelerator.current_accelerator(check_available=True) or "cpu"
        try:
            self.tokenizer = transformers.EsmTokenizer.from_pretrained(name)
            model = transformers.EsmForMaskedLM.from_pretrained(name)
        except (OSError, ValueError, TypeError) as error:
            reason = str(error).splitlines()[0]
            raise InputError(f"cannot load the ESM-2 model {name!r}: {reason}") from error
        self.model = model.to(self.device, self.torch.float32).eval()
        self.width: int = model.config.hidden_size
        self.columns = self.tokenizer.convert_tokens_to_ids(list(AMINO_ACIDS))
        self.tokens = {letter: self.tokenizer.get_vocab()[letter] for letter in AMINO_ACIDS + "X"}

    def encode(self, sequences: Sequence[str]) -> list[Encoding]:
        """Encode chains of any length, in their order."""
        pieces = [
            (index, sequence[read], keep)
            for index, sequence in enumerate(sequences)
            for read, keep in windows(len(sequence))
        ]
        # The sort is stable and a long chain's windows are equally long, so they stay in order.
        pieces.sort(key=lambda piece: len(piece[1]))
        parts: list[list[tuple[Any, Any]]] = [[] for _ in sequences]
        for batch in track(list(self._batches(pieces)), "ESM-2 batches"):
            hidden, logits = self._run([text for _, text, _ in batch])
            for row, (index, _, keep) in enumerate(batch):
                parts[index].append((hidden[row, keep], logits[row, keep]))
        joined = (map(np.concatenate, zip(*chain, strict=True)) for chain in parts)
        return [Encoding(self.name, hidden, logits) for hidden, logits in joined]

    def _batches(self, pieces: list[tuple[int, str, slice]]) -> Iterator[list[Any]]:
        budget = CPU_BATCH_TOKENS if self.device == "cpu" else GPU_BATCH_TOKENS
        batch: list[tuple[int, str, slice]] = []
        for piece in pieces:
            if batch and (len(batch) + 1) * (len(piece[1]) + 2) > budget:
                yield batch
                batch = []
            batch.append(piece)
        if batch:
            yield batch

    def _run(self, texts: list[str]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        tokenizer, unknown = self.tokenizer, self.tokens["X"]
        ids = np.full((len(texts), max(map(len, texts)) + 2), tokenizer.pad_token_id)
        for row, text in zip(ids, texts, strict=True):
            residues = [self.tokens.get(letter, unknown) for letter in text]
            row[: len(text) + 2] = [tokenizer.cls_token_id, *residues, tokenizer.eos_token_id]
        with self.torch.inference_mode():
            tokens = self.torch.from_numpy(ids).to(self.device)
            mask = tokens != tokenizer.pad_token_id
            hidden = self.model.esm(tokens, attention_mask=mask).last_hidden_state[:, 1:]
            logits = self.model.lm_head(hidden)[..., self.columns]
            return hidden.cpu().numpy(), logits.cpu().numpy()


@functools.lru_cache(maxsize=2)
def load(name: str = DEFAULT_MODEL) -> LanguageModel:
    """Load a checkpoint once for the life of the process."""
    return LanguageModel(name)


def encode(proteins: Sequence[Protein], model: str = DEFAULT_MODEL) -> list[Protein]:
    """Copies of the proteins that carry their ESM-2 encodings.

    Descriptors and models encode as they need. Call this first to pay for it only once.

    Args:
        proteins: Those that carry this model's encoding already are returned as they are.
        model: A checkpoint's Hugging Face name or folder.
    """
    lacking = [p for p in proteins if p.encoding is None or p.encoding.model != model]
    sequences = list(dict.fromkeys(protein.need_sequence() for protein in lacking))
    encodings = dict(zip(sequences, load(model).encode(sequences), strict=True)) if lacking else {}
    made = {id(p): replace(p, encoding=encodings[p.need_sequence()]) for p in lacking}
    return [made.get(id(protein), protein) for protein in proteins]


@functools.cache
def width(model: str) -> int:
    """The number of values in a residue's embedding."""
    return DEFAULT_WIDTH if model == DEFAULT_MODEL else load(model).width
