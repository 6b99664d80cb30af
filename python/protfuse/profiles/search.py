"""`profile`: sequences in, PSI-BLAST's PSSMs out."""

import contextlib
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from protfuse import parallel, programs
from protfuse.alphabet import AMINO_ACIDS
from protfuse.errors import InputError, SearchError, check_positive, warn
from protfuse.io import psiblast
from protfuse.io.atomic import FileNames, atomic_file
from protfuse.io.objects import iter_proteins
from protfuse.profiles.cache import Cache, cache_folder
from protfuse.profiles.database import Database, open_database
from protfuse.progress import track
from protfuse.protein import Protein

IN_FLIGHT = 1024  # queries are small, and one slow search must not hold up a cluster
Location = str | os.PathLike[str]


def profile(
    proteins: Any,
    db: Location,
    out: Location | None = None,
    *,
    iterations: int = 3,
    evalue: float = 0.001,
    cache: Location | None = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> list[Protein]:
    """Copies of the proteins with PSSMs from `psiblast`.

    A protein without hits gets BLOSUM62's rows and `pssm_is_blosum62`. A failed search raises
    `SearchError`. Every finished search is cached, so a run that was killed resumes.

    Args:
        proteins: A path, or sequences in any form that `extract` takes.
        db: A protein BLAST database, or a FASTA file to build one from.
        out: A folder to write ID.pssm into.
        iterations: PSI-BLAST's rounds.
        evalue: The threshold for reporting a hit and for including it in the profile.
        cache: The cache's folder; by default `PROTFUSE_CACHE`, else the user's cache folder.
        n_jobs: Searches at a time; -1 for all cores.
        executor: Runs the searches instead. Its workers must see the database and the cache.
    """
    options: dict[str, Any] = {"cache": cache, "n_jobs": n_jobs, "executor": executor}
    return list(iter_profile(proteins, db, out, iterations=iterations, evalue=evalue, **options))


def iter_profile(
    proteins: Any,
    db: Location,
    out: Location | None = None,
    *,
    iterations: int = 3,
    evalue: float = 0.001,
    cache: Location | None = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    keep_existing: bool = False,
    program: str = "psiblast",
) -> Iterator[Protein]:
    """`profile`, one protein at a time.

    With `keep_existing`, one that has a PSSM keeps it. `program` is the path of `psiblast`.
    """
    search = Search.prepare(program, db, iterations, evalue, cache_folder(cache))
    waiting: deque[Protein] = deque()
    names, without_hits = FileNames(), 0

    def queries() -> Iterator[tuple[str, str] | None]:
        for protein in iter_proteins(proteins):
            waiting.append(protein)
            is_done = keep_existing and protein.pssm is not None
            yield None if is_done else (protein.id, protein.need_sequence())

    with contextlib.ExitStack() as stack:
        pool = executor or stack.enter_context(parallel.thread_pool(parallel.thread_count(n_jobs)))
        for text in track(parallel.ordered_map(search, queries(), pool, IN_FLIGHT), "searches"):
            protein = waiting.popleft()
            if text is None:
                yield protein
                continue
            if out is not None:
                os.makedirs(out, exist_ok=True)
                with atomic_file(Path(out, f"{names(protein.id)}.pssm"), durable=False) as file:
                    file.write(text.encode())
            found = psiblast.from_text(protein.id, text)
            without_hits += found.pssm_is_blosum62
            yield replace(
                protein,
                pssm=found.pssm,
                percentages=found.percentages,
                pssm_is_blosum62=found.pssm_is_blosum62,
            )
    if without_hits:
        warn(f"{without_hits} proteins have no hits and take BLOSUM62's rows, marked as such")


@dataclass(frozen=True)
class Search:
    """Called with an id and a sequence, gives the text of its PSSM. It can be sent to a worker."""

    program: str
    database: Database
    settings: tuple[str, ...]
    cache: Cache

    @classmethod
    def prepare(
        cls, program: str, db: Location, iterations: int, evalue: float, folder: Path
    ) -> "Search":
        check_positive("evalue", evalue)
        if not isinstance(iterations, int) or iterations < 1:
            raise InputError(f"iterations must be a whole number from 1, not {iterations!r}")
        version = programs.run(program, ["-version"]).partition("\n")[0]
        database, threshold = (
            open_database(db, folder, os.path.dirname(program)),
            repr(float(evalue)),
        )
        settings = ("-num_iterations", str(iterations), "-save_pssm_after_last_round")
        thresholds = ("-evalue", threshold, "-inclusion_ethresh", threshold)
        context = " ".join([version, database.fingerprint, *settings, *thresholds])
        return cls(program, database, (*settings, *thresholds), Cache(folder, context))

    def __call__(self, query: tuple[str, str] | None) -> str | None:
        if query is None:
            return None
        id, sequence = query
        if (text := self.cache.get(sequence)) is None:
            try:
                text = self._run(sequence)
            except (SearchError, InputError) as error:
                raise SearchError(f"protein {id!r}: {error}") from None
            self.cache.put(sequence, text)
        return text

    def _run(self, sequence: str) -> str:
        """The id never reaches the program: the query is always called `query`."""
        if set(sequence).isdisjoint(AMINO_ACIDS):  # psiblast refuses it, and it can have no hits
            return psiblast.stand_in_text(Protein("query", sequence))
        with TemporaryDirectory() as folder:
            arguments = ["-db", self.database.argument, *self.settings]
            arguments += ["-outfmt", "7", "-out_ascii_pssm", "pssm"]
            report = programs.run(self.program, arguments, f">query\n{sequence}\n", folder)
            result = Path(folder, "pssm")
            text = result.read_text() if result.exists() else ""
        if text and len(psiblast.from_text("", text)) == len(sequence):
            return text
        if not text and "# 0 hits found" in report:
            return psiblast.stand_in_text(Protein("query", sequence))
        raise SearchError("psiblast wrote neither a whole PSSM nor that it found no hits")
