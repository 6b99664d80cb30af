"""`predict`: proteins in, their classes and secondary structures out."""

import functools
import itertools
import os
import pickle
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from protfuse import language_model, parallel
from protfuse.errors import InputError
from protfuse.io.objects import iter_proteins
from protfuse.models import storage
from protfuse.models.bundled import Bundled
from protfuse.models.residue_svm import ResidueSvm
from protfuse.models.result import Prediction

BATCH_RESIDUES = 40_000
BATCH_PROTEINS = 512
MODEL_BYTES_IN_FLIGHT = 2**29  # every task of an executor carries the model


def predict(
    proteins: Any,
    model: Any = None,
    *,
    esm: bool | str | os.PathLike[str] = False,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> list[Prediction]:
    """A prediction for each protein, in their order.

    Args:
        proteins: A path, or proteins in any form that `extract` takes.
        model: A fitted estimator or the path of a saved one. By default the bundled models, which
            use the best evidence that each protein has.
        esm: Use the bundled ESM-2 model. A folder or name says where its weights are.
        n_jobs: Threads; -1 for all cores.
        executor: Runs the batches, in other processes or on other machines.
    """
    return list(iter_predict(proteins, model, esm=esm, n_jobs=n_jobs, executor=executor))


def iter_predict(
    proteins: Any,
    model: Any = None,
    *,
    esm: bool | str | os.PathLike[str] = False,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> Iterator[Prediction]:
    """`predict`, one protein at a time, in bounded memory."""
    work = functools.partial(_trained(model, esm).predict, threads=parallel.thread_count(n_jobs))
    residues = language_model.BATCH_RESIDUES if esm else BATCH_RESIDUES
    batches = parallel.batches(iter_proteins(proteins), residues, BATCH_PROTEINS)
    copies = MODEL_BYTES_IN_FLIGHT // len(pickle.dumps(work)) if executor else 0
    in_flight = min(max(copies, 2), parallel.TASKS_IN_FLIGHT)
    return itertools.chain.from_iterable(parallel.ordered_map(work, batches, executor, in_flight))


def _trained(model: Any, esm: bool | str | os.PathLike[str]) -> Bundled | storage.Model:
    if model is None:
        name = language_model.DEFAULT_MODEL if esm is True else esm or None
        return Bundled(name and os.fspath(name))
    if esm:
        raise InputError("esm chooses among the bundled models; your own model uses what it needs")
    if isinstance(model, str | os.PathLike):
        return storage.load(model)
    trained = getattr(model, "model_", model)
    if isinstance(trained, ResidueSvm):
        trained = replace(trained, filter=bool(model.filter))
    if not isinstance(trained, storage.Model):
        raise InputError(
            "the model must be a fitted protfuse estimator, or the path of a saved one"
        )
    return trained
