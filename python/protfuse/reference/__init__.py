"""Every kernel in plain NumPy, to be read beside its formula and to test the Rust against."""

from typing import Any

import numpy as np

from protfuse import language_model, tables
from protfuse.descriptors.descriptor import (
    Descriptor,
    DescriptorsLike,
    as_descriptors,
    meaning_of_strings,
)
from protfuse.io.objects import as_proteins
from protfuse.protein import Protein
from protfuse.reference import matrix, possum, secondary, sequence, sets
from protfuse.reference.matrix import (
    autocovariance,
    bigram,
    cross_covariance,
    dct,
    gapped_bigram,
    pseudo_pssm,
    trigram,
)
from protfuse.reference.sets import set1, set2, set3
from protfuse.tables import Floats

__all__ = [
    "autocovariance",
    "bigram",
    "cross_covariance",
    "dct",
    "extract",
    "gapped_bigram",
    "matrix",
    "possum",
    "pseudo_pssm",
    "secondary",
    "sequence",
    "set1",
    "set2",
    "set3",
    "trigram",
]


def extract(proteins: Any, descriptors: DescriptorsLike) -> Floats:
    """What `protfuse.extract` gives, one protein and one descriptor at a time."""
    chosen = as_descriptors(descriptors)
    strings = meaning_of_strings(chosen)
    rows = [[_describe(p, d) for d in chosen] for p in as_proteins(proteins, strings)]
    return np.array([np.concatenate(row) for row in rows])


def _describe(protein: Protein, descriptor: Descriptor) -> Any:
    representation, name = descriptor.name.split(".")
    if name == "pairs":
        return sets.pairs(protein.state_probabilities())
    if representation == "sse":
        return getattr(sets, name)(protein.need_sse())
    if representation == "seq":
        return getattr(sequence, name)(protein.need_sequence(), **descriptor.options)
    if representation == "possum":
        return getattr(possum, name)(protein, **descriptor.options)
    if representation == "esm":
        encoding = language_model.encode([protein], descriptor.options["model"])[0].encoding
        assert encoding
        if name == "embedding" and descriptor.options["by_state"]:
            chances = protein.state_probabilities().astype(float).T
            return np.concatenate([(p[:, None] * encoding.hidden).mean(axis=0) for p in chances])
        if name == "embedding":
            return encoding.hidden.astype(float).mean(axis=0)
        protein = Protein(protein.id, pssm=encoding.profile())
    return getattr(matrix, name)(_matrix(protein, descriptor), **descriptor.kernel_options)


def _matrix(protein: Protein, descriptor: Descriptor) -> Floats:
    if descriptor.options["scale"] == "percent":
        return protein.frequencies()
    if (table := descriptor.substitution()) is None:
        scores = protein.need_pssm()
    else:
        scores = tables.rows_for(protein.need_sequence(), np.array(table))
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-scores)) if descriptor.options["scale"] == "sigmoid" else scores
