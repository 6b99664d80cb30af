"""Give every protein one role for all the bundled models: train, test or unused.

The test side is CB513 and a fifth of SCOPe's superfamilies. Nothing that MMseqs2 links to a
test protein trains anything, whichever table it comes from.
"""

import numpy as np
import pandas as pd

from common import CLASS_SETS, SEED, TABLES, command_line, read_table
from search import search

LEFT_OUT_SHARE = 0.2
SCOP_CLASSES = {"a": "all-alpha", "b": "all-beta", "c": "alpha/beta", "d": "alpha+beta"}
THREE_STATES = str.maketrans("HGIEBTS-_", "HHHEECCCC")


def main() -> None:
    args = command_line(__doc__).parse_args()
    parts = [read_table(args.data / path).assign(source=name) for name, path in TABLES.items()]
    table = pd.concat(parts, ignore_index=True).fillna("")
    table["dssp3"] += table.dssp8.str.translate(THREE_STATES)
    table["superfamily"] = table.sccs.str.rsplit(".", n=1).str[0]
    classified = table.sccs != ""
    table.loc[classified, "class"] = table.sccs.str[0].map(SCOP_CLASSES).fillna("other")

    # The four class sets name no superfamily, so each domain takes that of its best SCOPe hit.
    scope = table[table.source == "scope"]
    unplaced = table[table.source.isin(CLASS_SETS)]
    hits = search(unplaced.sequence, scope.sequence, "query,target,bits")
    best = hits.sort_values(["bits", "target"], ascending=False).drop_duplicates("query")
    table.loc[unplaced.index[best["query"]], "superfamily"] = scope.superfamily.values[best.target]

    names = np.unique(table.superfamily[classified])
    chosen = np.random.default_rng(SEED).permutation(names)[: int(LEFT_OUT_SHARE * len(names))]
    left_out = table.superfamily.isin(chosen)
    is_test = (left_out & classified) | (table.source == "cb513")

    rest = table[~is_test]
    hits = search(table.sequence[is_test], rest.sequence, "query,target", "-s", "7.5")
    related = table.index.isin(rest.index[hits.target.unique()])
    related |= table.sequence.isin(table.sequence[is_test])
    no_superfamily = (table["class"] != "") & (table.superfamily == "")

    table["role"] = "train"
    table.loc[related | left_out | no_superfamily, "role"] = "unused"
    table.loc[is_test, "role"] = "test"
    args.work.mkdir(parents=True, exist_ok=True)
    columns = ["source", "id", "role", "class", "sccs", "superfamily", "sequence", "dssp3"]
    table[columns].to_csv(args.work / "split.tsv", sep="\t", index=False)
    print(pd.crosstab(table.source, table.role))


if __name__ == "__main__":
    main()
