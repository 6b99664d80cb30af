"""What a skilled NumPy user would write: one call a protein, vectorised inside."""

from pathlib import Path

import numpy as np
from scipy import fft

from protfuse.tables import Floats

LAGS = range(1, 16)


def autocovariance(m: Floats) -> Floats:
    c, n = m - m.mean(axis=0), len(m)
    return np.concatenate([np.einsum("ij,ij->j", c[:-g], c[g:]) / max(n - g, 1) for g in LAGS])


def pseudo_pssm(m: Floats) -> Floats:
    deviation = m.std(axis=1, keepdims=True)
    e = (m - m.mean(axis=1, keepdims=True)) / np.where(deviation > 0, deviation, 1)
    steps = (e[:-g] - e[g:] for g in LAGS)
    lagged = (np.einsum("ij,ij->j", step, step) / max(len(step), 1) for step in steps)
    return np.concatenate([e.mean(axis=0), *lagged])


def dct(m: Floats) -> Floats:
    top = fft.dct(fft.dct(m, axis=0, norm="ortho")[:20], axis=1, norm="ortho").ravel()
    return top if len(m) >= 20 else np.pad(top, (0, 400 - len(top)))


def bigram(m: Floats) -> Floats:
    return (m[:-1].T @ m[1:]).ravel()


def trigram(m: Floats) -> Floats:
    pairs = np.einsum("ij,ik->ijk", m[:-2], m[1:-1]).reshape(-1, 400)
    return (pairs.T @ m[2:]).ravel()


def read(path: Path) -> Floats:
    """The scores only, where protfuse also reads the residues and the percentages."""
    lines = path.read_text().splitlines()[3:]
    return np.loadtxt(lines[: lines.index("")], usecols=range(2, 22))
