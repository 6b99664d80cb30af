"""Run ESM-2 over the proteins that training and the benchmarks need. Resumes where it stopped.

ESM-2 is the costly step, so of SCOPe it sees only a seeded sample, spread over superfamilies.
"""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np

from common import CLASS_SETS, SEED, command_line, read_table, split_table
from protfuse import language_model
from protfuse.protein import Encoding, Protein

TEST_DOMAINS_PER_SUPERFAMILY = 3
LABELLED_DOMAINS = 1700
OTHER_DOMAINS = 250
SHARD = 100  # chains


def wanted(work: Path, comparison: bool) -> list[str]:
    """The sequences to encode. The smaller set for comparing models comes first."""
    table = split_table(work).sample(frac=1, random_state=SEED)
    train = table[table.role == "train"]
    groups = [
        table[table.source == "cb513"],
        train[train.source == "jpred4"],
    ]
    if not comparison:
        # Domains with inherited states teach both the class and the secondary structure.
        scope = train[train.source == "scope"]
        labelled = scope[scope.sequence.isin(read_table(work / "inherited.tsv").sequence)]
        labelled = labelled[~labelled.sequence.isin(table.sequence[table.source != "scope"])]
        rarest_first = labelled.groupby("superfamily").cumcount().sort_values(kind="stable").index
        test = table[(table.role == "test") & (table.source == "scope")]
        groups += [
            table[table.source == "25pdb"],
            labelled.loc[rarest_first[:LABELLED_DOMAINS]],
            scope[scope["class"] == "other"].groupby("superfamily").head(1).head(OTHER_DOMAINS),
            test.groupby("superfamily").head(TEST_DOMAINS_PER_SUPERFAMILY),
            table[table.source.isin(CLASS_SETS)],
        ]
    by_length = [sequence for group in groups for sequence in sorted(group.sequence, key=len)]
    return list(dict.fromkeys(by_length))


def shard_folder(work: Path, model: str) -> Path:
    return work / "esm" / Path(model).name


@functools.lru_cache(maxsize=1)
def load_encodings(work: Path, model: str) -> dict[str, Encoding]:
    """Every stored encoding, by sequence, in half precision."""
    encodings = {}
    for path in sorted(shard_folder(work, model).glob("*.npz")):
        with np.load(path) as shard:
            sequences = shard["sequences"].tolist()
            ends = np.cumsum([len(sequence) for sequence in sequences])[:-1]
            parts = np.split(shard["hidden"], ends), np.split(shard["logits"], ends)
            for sequence, hidden, logits in zip(sequences, *parts, strict=True):
                encodings[sequence] = Encoding(model, hidden, logits)
    return encodings


def encoded(
    work: Path, chains: list[Protein], model: str = language_model.DEFAULT_MODEL
) -> list[Protein]:
    """Those of the chains that have a stored encoding, with it."""
    stored = load_encodings(work, model)
    return [replace(c, encoding=stored[c.sequence]) for c in chains if c.sequence in stored]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--model", default=language_model.DEFAULT_MODEL)
    parser.add_argument("--comparison", action="store_true", help="only the comparison's proteins")
    args = parser.parse_args()
    sequences = wanted(args.work, args.comparison)
    print(f"{len(sequences)} chains, {sum(map(len, sequences))} residues", flush=True)
    model = language_model.load(args.model)
    folder = shard_folder(args.work, args.model)
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(sequences), SHARD):
        path = folder / f"{start:06}.npz"
        if path.exists():
            continue
        chains = sequences[start : start + SHARD]
        encodings = model.encode(chains)
        hidden = np.concatenate([encoding.hidden for encoding in encodings], dtype=np.float16)
        logits = np.concatenate([encoding.logits for encoding in encodings], dtype=np.float16)
        with path.with_suffix(".part").open("wb") as file:
            np.savez(file, sequences=chains, hidden=hidden, logits=logits)
        path.with_suffix(".part").rename(path)


if __name__ == "__main__":
    main()
