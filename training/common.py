"""What every training step shares: its folders, its seed and the public tables."""

import argparse
from pathlib import Path

import pandas as pd

SEED = 2014
CLASS_SETS = ("25pdb", "fc699", "1189", "640")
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
