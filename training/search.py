"""MMseqs2 hits as a data frame."""

from collections.abc import Iterable

import pandas as pd

from protfuse.homology import mmseqs_search

NUMBERS = {
    **dict.fromkeys(("query", "target", "qstart", "tstart", "tend", "bits"), int),
    **dict.fromkeys(("fident", "qcov"), float),
}


def search(
    queries: Iterable[str], targets: Iterable[str], columns: str, *options: str
) -> pd.DataFrame:
    """Hits at E <= 0.001; `query` and `target` are positions in the two lists."""
    names = columns.split(",")
    hits = pd.DataFrame(mmseqs_search(queries, targets, columns, *options), columns=names)
    return hits.astype({name: NUMBERS.get(name, str) for name in names})
