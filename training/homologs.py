"""More labelled chains for the sequence network: Swiss-Prot relatives of the training chains.

Structure outlasts sequence, so an aligned relative inherits its partner's states. Relatives
that MMseqs2 links to a test protein are dropped.
"""

import subprocess
from collections.abc import Collection

import numpy as np
import pandas as pd

from common import SEED, command_line, split_table
from search import search

IDENTITY = (0.25, 0.85)  # closer relatives add nothing; farther ones are badly aligned
RELATIVES_PER_CHAIN = 12


def swissprot(database: str) -> list[str]:
    dump = ["blastdbcmd", "-db", database, "-entry", "all", "-outfmt", "%s"]
    return sorted(set(subprocess.check_output(dump, text=True).split()))


def unrelated(sequences: Collection[str], tests: Collection[str]) -> np.ndarray:
    """For each sequence, whether no test protein has an MMseqs2 hit to it."""
    related = search(tests, sequences, "query,target", "--max-seqs", "2000").target
    return ~np.isin(np.arange(len(sequences)), related)


def inherit(states: str, query_row: str, target_row: str) -> str:
    """States for the target's residues; `states` starts at the first aligned query residue."""
    source = iter(states)
    aligned = ["?" if letter == "-" else next(source) for letter in query_row]
    return "".join(s for s, letter in zip(aligned, target_row, strict=True) if letter != "-")


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("swissprot", help="Swiss-Prot as a BLAST database")
    args = parser.parse_args()
    table = split_table(args.work)
    labelled = table[(table.role == "train") & (table.dssp3 != "")]
    database = swissprot(args.swissprot)

    columns = "query,target,fident,qstart,qaln,taln"
    hits = search(labelled.sequence, database, columns, "-s", "4", "--max-seqs", "100", "-c", "0.6",
                  "--cov-mode", "2")  # fmt: skip
    hits = hits[hits.fident.between(*IDENTITY)].sort_values(["query", "target"])
    hits = hits.sample(frac=1, random_state=SEED).groupby("query").head(RELATIVES_PER_CHAIN)
    states = labelled.dssp3.values
    relatives = pd.DataFrame(
        {
            "parent": labelled.id.values[hits["query"]],
            "sequence": hits.taln.str.replace("-", "").values,
            "dssp3": [
                inherit(states[hit.query][hit.qstart - 1 :], hit.qaln, hit.taln)
                for hit in hits.itertuples()
            ],
        }
    ).drop_duplicates("sequence")

    tests = table.sequence[table.role == "test"]
    relatives = relatives[unrelated(relatives.sequence, tests)]
    relatives.to_csv(args.work / "relatives.tsv", sep="\t", index=False)
    print(f"{len(relatives)} relatives of {relatives.parent.nunique()} chains")


if __name__ == "__main__":
    main()
