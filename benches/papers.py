"""Reproduce Tables 2 to 6 of Nanni et al. (2014) and Tables 6 to 9 of Huang and Chen (2013).

Each finished experiment is kept in the results folder, so a stopped run resumes.
"""

import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import huang
import nanni
from common import command_line
from protfuse.io.atomic import atomic_file


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("results", type=Path, help="folder for finished experiments")
    parser.add_argument("--only", choices=["nanni", "huang"])
    parser.add_argument("-j", "--jobs", type=int, default=-1)
    args = parser.parse_args()
    args.results.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore", UserWarning)

    def once(name: str, experiment: Callable[[], str]) -> Any:
        path = args.results / f"{name}.json"
        if not path.exists():
            with atomic_file(path) as file:
                file.write(experiment().encode())
        return json.loads(path.read_text())

    for paper in (nanni, huang):
        if args.only in (None, paper.__name__):
            paper.reproduce(args.data, once, args.jobs)


if __name__ == "__main__":
    main()
