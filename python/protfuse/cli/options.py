"""The options that several commands share, and what they turn into."""

import contextlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import Any

import click

from protfuse.errors import InputError, ProtfuseError, require
from protfuse.presets import CLASS_PRESETS, SECONDARY_PRESET

Decorator = Callable[[Any], Any]
Options = dict[str, Any]


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def option(*names: str, help: str, **settings: Any) -> Decorator:
    return click.option(*names, help=help, show_default="default" in settings, **settings)


paths = click.argument("paths", metavar="IN...", nargs=-1, required=True)
jobs = option("-j", "--jobs", type=int, help="Threads.  [default: all cores]")
scheduler = option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster (extra: dask).")
evidence = together(
    option("--pssm", metavar="PATH", multiple=True, help="Profiles, matched by id or sequence."),
    option("--sse", metavar="PATH", multiple=True, help="Secondary structures, matched likewise."),
    option(
        "--missing",
        type=click.Choice(["error", "blosum62", "skip"]),
        help="What to do with a protein that is left without a PSSM.",
    ),
    option("--columns", metavar="LETTERS", help="The column order of bare N x 20 matrices."),
)
search = together(
    option("--iterations", type=int, default=3, help="PSI-BLAST's rounds."),
    option("--evalue", type=float, default=0.001, help="PSI-BLAST's inclusion threshold."),
    option("--cache", metavar="FOLDER", help="Where finished searches are kept."),
)
_CLASS_ONLY = ("member", "learn_weights", "sse_model")
_SECONDARY_ONLY = ("window", "reduction", "no_filter", "solver")
model = together(
    option(
        "--preset",
        type=click.Choice([*CLASS_PRESETS, SECONDARY_PRESET]),
        help=f"A class ensemble, or {SECONDARY_PRESET} for secondary structure.  [default: nanni]",
    ),
    option("-m", "--member", metavar="[WEIGHT*]NAME", multiple=True, help="Your own members."),
    option("--search", is_flag=True, help="Choose C, gamma and window inside the training folds."),
    option("-C", "cost", type=float, help="The SVMs' cost."),
    option("--gamma", type=float, help="The kernels' width."),
    option("--learn-weights", is_flag=True, help="Choose the weights inside the training folds."),
    option("--sse-model", metavar="MODEL", help="Predict the sse strings: 'bundled', or a model."),
    option("--window", type=int, help="PSSM rows around a residue.  [default: 13]"),
    option("--reduction", metavar="H-E", help="DSSP's helix and strand states.  [default: HGI-E]"),
    option("--no-filter", is_flag=True, help="Leave the residue SVM's states unfiltered."),
    option("--solver", type=click.Choice(["libsvm", "intel"]), help="Trains the residue SVM."),
    option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="Seeds folds and samples."),
)


def n_jobs(options: Options) -> int:
    """On a cluster a task has one core, unless told otherwise."""
    return options["jobs"] or (1 if options.get("scheduler") else -1)


def reading(options: Options) -> Options:
    """The keywords of `read`."""
    keywords = {name: options[name] for name in ("pssm", "sse", "missing", "columns")}
    return keywords | {"n_jobs": n_jobs(options)}


def check_outputs(options: Options, *names: str) -> None:
    """Refuses, before any work, an output that cannot be written or would replace another file."""
    inputs = ("paths", "pssm", "sse", "model", "sse_model", "db", "test", "train", "predictions")
    given = [options.get(name) or () for name in inputs]
    taken = {os.path.realpath(p) for v in given for p in ([v] if isinstance(v, str) else v)}
    for path in (options[name] for name in names if options[name] not in (None, "-")):
        real = os.path.realpath(path)
        if real in taken and not os.path.isdir(real):
            raise InputError(f"{path}: it is also an input or another output of this command")
        if not os.path.isdir(os.path.dirname(real)) and not os.path.exists(path):
            raise InputError(f"{path}: its folder does not exist")
        taken.add(real)


@contextlib.contextmanager
def executor(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        client = require("distributed", extra="dask").Client(address, timeout=15)
    except (OSError, ValueError) as error:
        raise ProtfuseError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False)


def estimator(options: Options) -> Any:
    """The untrained estimator that the `model` options describe."""
    is_secondary = options["preset"] == SECONDARY_PRESET
    for name in _CLASS_ONLY if is_secondary else _SECONDARY_ONLY:
        if options[name] not in (None, False, ()):
            raise click.UsageError(f"--{name.replace('_', '-')} does not go with this preset")
    shared = {
        "search": options["search"],
        "n_jobs": n_jobs(options),
        "random_state": options["seed"],
    }
    return (_predictor if is_secondary else _classifier)(options, shared)


def _predictor(options: Options, shared: Options) -> Any:
    from protfuse.estimators.secondary import SecondaryStructurePredictor

    given = {name: options[name] for name in ("window", "gamma", "reduction", "solver")}
    settings = {k: v for k, v in (given | {"C": options["cost"]}).items() if v is not None}
    return SecondaryStructurePredictor(filter=not options["no_filter"], **settings, **shared)


def _classifier(options: Options, shared: Options) -> Any:
    from dataclasses import replace

    from protfuse.estimators.structural import StructuralClassifier
    from protfuse.models.members import as_members

    if options["preset"] and options["member"]:
        raise click.UsageError("give either --preset or --member")
    own = [_weighted(text) for listed in options["member"] for text in listed.split(",")]
    members = as_members(options["preset"] or "nanni", own or None)
    return StructuralClassifier(
        members=[replace(member, C=options["cost"], gamma=options["gamma"]) for member in members],
        learn_weights=options["learn_weights"],
        sse_model=options["sse_model"] or "auto",
        **shared,
    )


def _weighted(text: str) -> tuple[str, float]:
    weight, star, name = text.partition("*")
    return (name, float(weight)) if star and weight.replace(".", "", 1).isdecimal() else (text, 1)
