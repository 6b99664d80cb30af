"""What every training step shares: its folders, its seed and the public tables."""

import argparse
from pathlib import Path

import pandas as pd

import protfuse as pf
from protfuse.protein import Protein

SEED = 2014
DOMAINS_PER_SUPERFAMILY = 20  # so that a few huge superfamilies do not rule the model
# In residues. Most shorter chains are peptides, and most longer ones hold several domains.
SHORTEST_DOMAIN, LONGEST_DOMAIN = 50, 450
CLASS_SETS = ("25pdb", "fc699", "1189", "640")
WITH_PSSMS = (*CLASS_SETS, "jpred4", "cb513")
TABLES = {
    "scope": "class/scope40.tsv.gz",
    "netsurfp": "secondary/netsurfp.tsv.gz",
    "jpred4": "secondary/jpred4.tsv",
    "cb513": "secondary/cb513.tsv",
    **{name: f"class/{name}.tsv" for name in CLASS_SETS},
}
BUNDLE = Path(__file__).parent.parent / "python" / "protfuse" / "bundled"


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder with class/ and secondary/")
    parser.add_argument("work", type=Path, help="folder for intermediate files")
    return parser


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def split_table(work: Path, role: str | None = None) -> pd.DataFrame:
    """Every protein with its source and its role, as `split.py` wrote them."""
    table = read_table(work / "split.tsv")
    return table if role is None else table[table.role == role]


def proteins(data: Path, rows: pd.DataFrame, with_pssms: bool = False) -> list[Protein]:
    """The rows of the split as proteins, with the PSSMs that their own source has for them."""
    found = {}
    for source in set(rows.source) & set(WITH_PSSMS) if with_pssms else ():
        table = data / TABLES[source]
        for protein in pf.read(table, pssm=table.with_suffix(".pssm.tar.xz")):
            found[source, protein.id] = protein.pssm
    return [
        Protein(
            row["id"],
            row["sequence"],
            found.get((row["source"], row["id"])),
            label=row["class"] or None,
            dssp=row["dssp3"] or None,
            columns={name: row[name] for name in ("source", "sccs", "superfamily")},
        )
        for row in rows.to_dict("records")
    ]
