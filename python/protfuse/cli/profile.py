"""`protfuse profile`."""

from typing import Any

import click

from protfuse.cli import options as shared
from protfuse.cli.options import option


@click.command(short_help="Make PSSMs with PSI-BLAST.")
@shared.paths
@option("--db", metavar="DB", required=True, help="A protein BLAST database, or a FASTA file.")
@option("-o", "--output", metavar="FOLDER", required=True, help="Where ID.pssm is written.")
@shared.search
@shared.jobs
@shared.scheduler
def profile(**options: Any) -> None:
    """Run psiblast for each sequence of IN. Searches are cached, so a killed run resumes.

    A protein without hits gets BLOSUM62's rows, in a file whose title says so.

    \b
      protfuse profile proteins.fasta --db uniref50 -o pssms/
    """
    from protfuse.io.reading import iter_read
    from protfuse.profiles.search import iter_profile

    settings = {name: options[name] for name in ("iterations", "evalue", "cache")}
    settings["n_jobs"] = shared.n_jobs(options)
    with shared.executor(options["scheduler"]) as executor:
        proteins, folder = iter_read(options["paths"]), options["output"]
        made = iter_profile(proteins, options["db"], folder, executor=executor, **settings)
        count = sum(1 for _ in made)
    click.echo(f"wrote {count} PSSMs to {folder}", err=True)
