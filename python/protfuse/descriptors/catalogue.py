"""Every descriptor: its help line, its options, the names of its values and its Rust kernel."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from protfuse import language_model
from protfuse.alphabet import AMINO_ACIDS as AA
from protfuse.descriptors import properties as published

Kernel = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """`labels` and `kernel` are called with the values of `options` as keywords."""

    summary: str
    labels: Callable[..., list[str]]
    options: dict[str, Any] = field(default_factory=dict)
    kernel: Callable[..., Kernel] | None = None  # by default, the kernel of the same name
    reads_sequence: bool = False  # besides the matrix
    reads: str | None = None  # "frequencies", "chances" or "hidden", in place of the usual input


def _grid(*axes: Iterable[object]) -> list[str]:
    return ["_".join(map(str, parts)) for parts in itertools.product(*axes)]


def _count(prefix: str, last: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, last + 1)]


def _fixed(*labels: Iterable[str]) -> Callable[..., list[str]]:
    return lambda **_: list(itertools.chain(*labels))


def _kernel(name: str, **fields: Any) -> Kernel:
    return {"name": name, **fields}


PAIRS = [a + b for a in AA for b in AA]
UNLIKE_PAIRS = [pair for pair in PAIRS if pair[0] != pair[1]]
TRIPLES = [pair + c for pair in PAIRS for c in AA]

MATRIX = {
    "autocovariance": Entry(
        "covariance of each column with itself, at each lag",
        lambda max_lag: _grid(_count("lag", max_lag), AA),
        {"max_lag": 15},
    ),
    "dct": Entry("the 20 lowest frequencies of the 2-D DCT", _fixed(_grid(range(20), range(20)))),
    "bigram": Entry(
        "products of entries in neighbouring rows",
        _fixed(PAIRS),
        {"normalize": False},
        lambda normalize: _kernel("bigram", lag=1, normalize=normalize),
    ),
    "trigram": Entry(
        "products of entries in three rows running", _fixed(TRIPLES), {"normalize": False}
    ),
    "pseudo_pssm": Entry(
        "means and lagged squared differences of standardised rows",
        lambda max_lag: _grid(["mean", *_count("lag", max_lag)], AA),
        {"max_lag": 15},
    ),
    "cross_covariance": Entry(
        "covariance of each column with each other, at each lag",
        lambda max_lag: _grid(_count("lag", max_lag), UNLIKE_PAIRS),
        {"max_lag": 10},
    ),
    "gapped_bigram": Entry(
        "products of entries in rows a lag apart",
        _fixed(PAIRS),
        {"lag": 2, "normalize": False},
        lambda **options: _kernel("bigram", **options),
    ),
    "mean": Entry("column means", _fixed(AA)),
}

_LONG = ["H", "E", "long_H", "long_E"]
STRUCTURE = {
    "set1": Entry(
        "content, position and segments of helix and strand",
        _fixed(_grid(["share", "position", "longest", "long", "entered", "segments"], "HE")),
    ),
    "set2": Entry(
        "moments of positions and segment lengths, and transitions",
        _fixed(
            _grid(["share", "position", "position_squared"], "CHE"),
            _grid(["length"], _LONG),
            _grid(["p"], ["HH", "HE", "EH", "EE"]),
            _grid(["length_deviation"], ["H", "E", "C", "long_H", "long_E"]),
            _grid(["position_deviation"], "HEC"),
        ),
    ),
    "set3": Entry(
        "pairs of one state at each distance", _fixed(_grid("HEC", _count("distance", 25)))
    ),
    "pairs": Entry(
        "products of state probabilities at eleven distances",
        _fixed(
            _grid(["mean"], "HEC"),
            _grid([f"distance{n * (n + 1) // 2}" for n in range(11)], "HEC", "HEC"),
            ["log_length"],
        ),
        reads="chances",
    ),
}


def _autocorrelation(name: str, title: str) -> Entry:
    return Entry(
        f"{title} autocorrelation of AAindex properties",
        lambda max_lag, properties: _grid(properties, _count("lag", max_lag)),
        {"max_lag": 30, "properties": published.AUTOCORRELATION_PROPERTIES},
        lambda max_lag, properties: _kernel(
            name, max_lag=max_lag, properties=published.standardised(properties).tolist()
        ),
    )


SEQUENCE = {
    "aac": Entry("amino-acid composition", _fixed(AA)),
    "dpc": Entry("dipeptide composition", _fixed(PAIRS)),
    "pseaac": Entry(
        "Chou's pseudo amino-acid composition",
        lambda max_lag, weight: [*AA, *_count("lag", max_lag)],
        {"max_lag": 30, "weight": 0.05},
        lambda **options: _kernel(
            "pseaac", tables=[published.pseaac_coupling().tolist()], **options
        ),
    ),
    "apseaac": Entry(
        "Chou's amphiphilic pseudo amino-acid composition",
        lambda max_lag, weight: [
            *AA,
            *_grid(_count("lag", max_lag), ["hydrophobicity", "hydrophilicity"]),
        ],
        {"max_lag": 30, "weight": 0.05},
        lambda **options: _kernel(
            "apseaac", tables=published.amphiphilic_couplings().tolist(), **options
        ),
    ),
    "ctd": Entry(
        "composition, transition and distribution of seven properties",
        _fixed(
            _grid("C", published.CTD_GROUPS, "123"),
            _grid("T", published.CTD_GROUPS, ["12", "13", "23"]),
            _grid("D", published.CTD_GROUPS, "123", [0, 25, 50, 75, 100]),
        ),
        kernel=lambda: _kernel("ctd", groupings=published.ctd_groupings()),
    ),
    "qso": Entry(
        "Chou's quasi-sequence order",
        lambda max_lag, **_: _grid(["schneider", "grantham"], [*AA, *_count("lag", max_lag)]),
        {"max_lag": 30, "weight": 0.1, "normalize": False},
        lambda **options: _kernel("qso", tables=(published.distances() ** 2).tolist(), **options),
    ),
    "moran": _autocorrelation("moran", "Moran"),
    "geary": _autocorrelation("geary", "Geary"),
    "moreau_broto": _autocorrelation("moreau_broto", "normalised Moreau-Broto"),
}


def _per_residue(name: str, summary: str) -> Entry:
    return Entry(
        summary,
        lambda group: MATRIX[name].labels(max_lag=group),
        {"group": 10},
        lambda group: _kernel("per_residue", kernel=_kernel(name, max_lag=group)),
    )


def _joined(summary: str, second: list[str], *kernels: Kernel) -> Entry:
    return Entry(summary, _fixed(AA, second), kernel=lambda: _kernel("joined", kernels=kernels))


_DPC = _kernel("bigram", lag=1, normalize=True)
_BY_RESIDUE = Entry("", _fixed(_grid(AA, AA)), reads_sequence=True)
_SIGNS = ["positive", "negative"]
POSSUM = {
    "aac_pssm": Entry("column means", _fixed(AA), kernel=lambda: _kernel("mean")),
    "d_fpssm": Entry("column sums of positive scores, rescaled", _fixed(AA)),
    "smoothed_pssm": Entry(
        "window sums at the first positions",
        lambda smooth, slide: _grid(_count("position", slide), AA),
        {"smooth": 7, "slide": 50},
    ),
    "ab_pssm": Entry("column means of 20 blocks", _fixed(_grid(_count("block", 20), AA))),
    "pssm_composition": replace(_BY_RESIDUE, summary="rows summed by residue"),
    "rpm_pssm": replace(_BY_RESIDUE, summary="positive scores summed by residue"),
    "s_fpssm": replace(_BY_RESIDUE, summary="scores from 1 to 7 summed by residue"),
    "dpc_pssm": Entry("bigram over length", _fixed(PAIRS), kernel=lambda: _DPC),
    "k_separated_bigrams_pssm": Entry(
        "gapped bigram of the frequencies",
        _fixed(PAIRS),
        {"step": 1},
        lambda step: _kernel("bigram", lag=step, normalize=False),
        reads="frequencies",
    ),
    "tri_gram_pssm": Entry(
        "trigram of the frequencies",
        _fixed(TRIPLES),
        kernel=lambda: _kernel("trigram", normalize=False),
        reads="frequencies",
    ),
    "eedp": Entry("squared differences between rows two apart", _fixed(PAIRS)),
    "tpc_pssm": Entry("bigram over its column sums", _fixed(PAIRS)),
    "edp": Entry("column means of eedp", _fixed(AA)),
    "rpssm": Entry(
        "differences and variances over ten residue groups",
        _fixed(_grid(_count("group", 10), range(1, 11)), _count("variance", 10)),
    ),
    "pse_pssm": Entry(
        "pseudo-PSSM at one lag", lambda alpha: _grid(["mean", f"lag{alpha}"], AA), {"alpha": 1}
    ),
    "dp_pssm": Entry(
        "pseudo-PSSM split by sign",
        lambda alpha: _grid(["mean"], AA, _SIGNS) + _grid(AA, _count("lag", alpha), _SIGNS),
        {"alpha": 5},
    ),
    "pssm_ac": _per_residue("autocovariance", "autocovariance over length"),
    "pssm_cc": _per_residue("cross_covariance", "cross-covariance over length"),
    "aadp_pssm": _joined("aac_pssm, then dpc_pssm", PAIRS, _kernel("mean"), _DPC),
    "aatp": _joined("aac_pssm, then tpc_pssm", PAIRS, _kernel("mean"), _kernel("tpc_pssm")),
    "medp": _joined("edp, then eedp", PAIRS, _kernel("edp"), _kernel("eedp")),
}

EMBEDDING = Entry(
    "the mean of the last layer over the chain", list, {"by_state": False}, reads="hidden"
)

# A representation's descriptors, and the options that it adds to theirs.
REPRESENTATIONS: dict[str, tuple[dict[str, Entry], dict[str, Any]]] = {
    "pssm": (MATRIX, {"scale": "raw"}),
    "smr": (MATRIX, {"scale": "raw", "matrix": "BLOSUM62"}),
    "esm": (
        {"embedding": EMBEDDING, **MATRIX},
        {"scale": "raw", "model": language_model.DEFAULT_MODEL},
    ),
    "sse": (STRUCTURE, {}),
    "seq": (SEQUENCE, {}),
    "possum": (POSSUM, {}),
}
CATALOGUE = {
    f"{representation}.{name}": entry
    for representation, (entries, _) in REPRESENTATIONS.items()
    for name, entry in entries.items()
}


def defaults(name: str) -> dict[str, Any]:
    """Every option of a descriptor, with its default."""
    shared = REPRESENTATIONS[name.partition(".")[0]][1]
    if CATALOGUE[name] is EMBEDDING:
        shared = {"model": shared["model"]}
    return CATALOGUE[name].options | shared
