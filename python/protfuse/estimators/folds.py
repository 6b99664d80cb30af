"""Dividing proteins into folds."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from protfuse.errors import InputError
from protfuse.svm.solver import Indices

INNER_FOLDS = 3


def assign_folds(codes: Indices, count: int, seed: int, groups: Sequence[Any] | None) -> Indices:
    """Each protein's fold. Every class is spread evenly, and a group stays together."""
    units = len(codes) if groups is None else len(set(groups))
    if not 2 <= count <= units:
        what = "proteins" if groups is None else "groups"
        raise InputError(f"{units} {what} cannot be divided into {count} folds")
    folds = np.empty(len(codes), np.intp)
    if groups is None:
        shuffled = np.random.default_rng(seed).permutation(len(codes))
        folds[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % count
        return folds
    numbers = np.unique(np.array(groups, str), return_inverse=True)[1]
    if count == units:
        return numbers
    strata = codes if np.bincount(codes).max() >= count else np.zeros_like(codes)
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        for fold, (_, held_out) in enumerate(splitter.split(strata, strata, numbers)):
            folds[held_out] = fold
    return folds


def inner_folds(codes: Indices, seed: int, groups: Sequence[Any] | None) -> Indices:
    """Folds inside a training set, for whatever must be learned from held-out scores."""
    units = len(codes) if groups is None else len(set(groups))
    return assign_folds(codes, max(min(INNER_FOLDS, units), 2), seed, groups)
