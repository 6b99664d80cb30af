"""Time the descriptors on one thread beside NumPy and other packages, once the values agree."""

import functools
import os
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import baselines
import peers
import protfuse as pf
from common import ROOT, best_time, command_line, machine, table, unpack_25pdb

# A matrix kernel's goal, and the multiply-adds that its formula needs for a chain of n residues.
MATRIX: dict[str, tuple[float, Callable[[int], int]]] = {
    "autocovariance": (20, lambda n: 300 * n),
    "pseudo_pssm": (20, lambda n: 300 * n),
    "dct": (6, lambda n: 400 * (n + 20)),
    "bigram": (1.5, lambda n: 400 * n),
    "trigram": (4, lambda n: 8000 * n),
}
PEER_SEQUENCES = 200


class Row(NamedTuple):
    task: str
    against: str
    theirs: float  # seconds a protein
    ours: float
    goal: float


def compare(
    task: str, against: str, goal: float, items: Sequence[Any], theirs: Any, ours: Callable[[], Any]
) -> Row:
    """`theirs` takes one item. Its results are kept in a list, which is cheaper than an array."""
    for expected, found in zip(map(theirs, items), ours(), strict=True):
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)
    slow = best_time(lambda: [theirs(item) for item in items])
    return Row(task, against, slow / len(items), best_time(ours) / len(items), goal)


def numpy_rows(data: Path, files: list[Path]) -> Iterator[Row]:
    proteins = pf.read(files[0].parent)
    matrices = [protein.pssm for protein in proteins]
    for name, (goal, _) in MATRIX.items():
        ours = functools.partial(pf.extract, proteins, f"pssm.{name}")
        yield compare(name, "NumPy", goal, matrices, getattr(baselines, name), ours)
    labelled = pf.read(data / "class/25pdb.tsv")
    strings = [protein.sse for protein in labelled]
    for name in ("set1", "set2", "set3"):
        ours = functools.partial(pf.extract, labelled, f"sse.{name}")
        yield compare(name, "NumPy", 50, strings, getattr(pf.reference, name), ours)
    paths = [files[0].parent / f"{protein.id}.pssm" for protein in proteins]
    del proteins, matrices

    def read() -> list[Any]:
        return [protein.pssm for protein in pf.read(files[0].parent)]

    yield compare("reading PSSM files", "loadtxt", 8, paths, baselines.read, read)


def possum_row(files: list[Path]) -> Row:
    """pssmpro takes seconds a file, so it runs on a sample, and both are scaled by residues."""
    proteins = {protein.id: protein for protein in pf.read(files[0].parent)}
    usable = [
        f for f in files if "X" not in proteins[f.stem].sequence and len(proteins[f.stem]) > 60
    ]
    sample = [f for f in usable if proteins[f.stem].percentages.any()][::300]
    expected: list[Any] = []
    slow = best_time(lambda: expected.extend(map(peers.possum, sample)), budget=1e-9)
    np.testing.assert_allclose(pf.extract(pf.read(sample), "possum.*"), expected, rtol=0, atol=1e-9)
    share = sum(len(proteins[f.stem]) for f in sample) / sum(map(len, proteins.values()))
    fast = best_time(lambda: pf.extract(files[0].parent, "possum.*"))
    return Row(
        "files to POSSUM's 21", "pssmpro", slow / share / len(files), fast / len(files), 3000
    )


def sequence_rows(data: Path) -> Iterator[Row]:
    """The peers need over 30 residues and no X. The fastest is found on two sequences."""
    every = [protein.sequence for protein in pf.read(data / "class/25pdb.tsv")]
    sequences = [sequence for sequence in every if len(sequence) > 40 and "X" not in sequence]
    sequences = sequences[:: len(sequences) // PEER_SEQUENCES]
    pilots, runs = peers.sequence_tools(sequences[:2]), peers.sequence_tools(sequences)
    for name, tools in pilots.items():
        ours = functools.partial(pf.extract, sequences, f"seq.{name}")
        expected = peers.as_protfuse_gives(name, sequences[:20])
        np.testing.assert_allclose(ours()[:20], expected, rtol=0, atol=1e-9)
        contenders = sorted(tools, key=lambda tool: best_time(tools[tool], 0.1))[:2]
        slow, fastest = min((best_time(runs[name][tool]), tool) for tool in contenders)
        yield Row(name, fastest, slow / len(sequences), best_time(ours) / len(sequences), 50)


def hardware_rows(rows: list[Row], lengths: list[int]) -> Iterator[list[str]]:
    command = ["cargo", "run", "-q", "--release", "-p", "protfuse-core", "--example", "peak"]
    peak = float(subprocess.check_output(command, cwd=ROOT))
    memory = np.ones(sum(lengths) * 20)
    bandwidth = memory.nbytes / best_time(lambda: memory @ memory)
    yield ["this processor", f"{peak / 1e9:.1f}", "", f"{bandwidth / 1e9:.1f}", ""]
    for row in (row for row in rows if row.task in MATRIX):
        seconds = row.ours * len(lengths)
        rate = sum(map(MATRIX[row.task][1], lengths)) / seconds
        written = 8 * len(lengths) * len(pf.feature_names(f"pssm.{row.task}"))
        moved = (memory.nbytes + written) / seconds
        # The trigram of whole scores runs in 16 bits, with four times as many to a vector.
        share = rate / peak / (4 if row.task == "trigram" else 1)
        cells = [f"{rate / 1e9:.1f}", f"{share:.0%}", f"{moved / 1e9:.1f}"]
        yield [row.task, *cells, f"{moved / bandwidth:.0%}"]


def chart(rows: list[Row], path: Path) -> None:
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(7.5, 4.4), layout="constrained")
    names = [f"{row.task} ({row.against})" for row in rows]
    ratios = [row.theirs / row.ours for row in rows]
    bars = axes.barh(names, ratios, color="#0072b2")
    axes.bar_label(bars, [f"{r:,.{int(r < 20)}f}" for r in ratios], padding=3, fontsize=9)
    axes.set(xscale="log", xlim=(1, 3 * max(ratios)), xlabel="times as fast, on one thread")
    axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--chart", type=Path, help="also draw the ratios into this file")
    args = parser.parse_args()
    if os.environ.get("OPENBLAS_CORETYPE"):
        parser.error("unset OPENBLAS_CORETYPE, so that NumPy uses its best kernels")
    warnings.simplefilter("ignore")
    print(machine())
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        files = unpack_25pdb(args.data, folder)
        rows = [*numpy_rows(args.data, files), possum_row(files), *sequence_rows(args.data)]
        header = ["task", "against", "theirs, µs", "ours, µs", "ratio", "goal"]
        cells = (
            (task, against, f"{slow * 1e6:,.1f}", f"{fast * 1e6:.2f}", f"{slow / fast:,.1f}", goal)
            for task, against, slow, fast, goal in rows
        )
        table(header, cells)
        header = ["kernel", "G multiply-adds/s", "of peak", "GB/s", "of bandwidth"]
        table(header, hardware_rows(rows, [len(protein) for protein in pf.read(folder)]))
    if args.chart:
        chart(rows, args.chart)


if __name__ == "__main__":
    main()
