"""States for the training domains that have none, from a near copy among the labelled chains."""

import pandas as pd

from common import command_line, split_table
from homologs import inherit
from search import search

MIN_IDENTITY = 0.6


def main() -> None:
    args = command_line(__doc__).parse_args()
    table = split_table(args.work, "train")
    labelled = table[table.dssp3 != ""]
    domains = table.sequence[~table.sequence.isin(labelled.sequence)].drop_duplicates()
    columns = "query,target,bits,qstart,tstart,qaln,taln"
    options = ("-s", "2", "--min-seq-id", str(MIN_IDENTITY), "-c", "0.8", "--cov-mode", "1")
    hits = search(labelled.sequence, domains, columns, *options)
    hits = hits.sort_values(["bits", "query", "target"], ascending=False).drop_duplicates("target")
    rows = []
    for hit in hits.itertuples():
        parent, sequence = labelled.iloc[hit.query], domains.iloc[hit.target]
        states = "?" * (hit.tstart - 1) + inherit(
            parent.dssp3[hit.qstart - 1 :], hit.qaln, hit.taln
        )
        rows.append((parent.id, sequence, states.ljust(len(sequence), "?")))
    inherited = pd.DataFrame(rows, columns=["parent", "sequence", "dssp3"])
    inherited.to_csv(args.work / "inherited.tsv", sep="\t", index=False)
    print(f"{len(inherited)} of {len(domains)} domains")


if __name__ == "__main__":
    main()
