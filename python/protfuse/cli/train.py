"""`protfuse train`."""

from typing import Any

import click

from protfuse.cli import options as shared
from protfuse.cli.options import option


@click.command(short_help="Train a model on labelled proteins.")
@shared.paths
@option("-o", "--output", metavar="MODEL", required=True, help="The file to write.")
@shared.model
@shared.evidence
@shared.jobs
def train(**options: Any) -> None:
    """Train a model for `predict --model`.

    Labels come from IN's class column, which may hold any labels; for secondary structure, from its
    dssp8 or dssp3 column or from DSSP files.

    \b
      protfuse train set.tsv --pssm pssms/ --preset nanni -o class.model
      protfuse train set.tsv -m '2*seq.ctd' -m seq.pseaac --search -o own.model
      protfuse train chains.tsv --pssm pssms/ --preset huang -o states.model
    """
    from protfuse.io.reading import read

    shared.check_outputs(options, "output")
    estimator = shared.estimator(options)
    proteins = read(options["paths"], **shared.reading(options))
    estimator.fit(proteins).save(options["output"])
    click.echo(f"trained on {len(proteins)} proteins; wrote {options['output']}", err=True)
