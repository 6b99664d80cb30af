"""`protfuse extract`."""

from typing import Any

import click

from protfuse.cli import options as shared
from protfuse.cli.options import option

FORMATS = ("tsv", "csv", "parquet", "npz", "libsvm")


@click.command(short_help="Turn proteins into fixed-length descriptors.")
@shared.paths
@option("-d", "--descriptors", metavar="NAME,...", multiple=True, required=True, help="See `list`.")
@option("-o", "--output", metavar="FILE", help="The ending picks the format.  [default: stdout]")
@option("--format", type=click.Choice(FORMATS), help="The format, whatever the ending.")
@option("--float32", is_flag=True, help="Write single precision, for half the size.")
@shared.evidence
@shared.jobs
@shared.scheduler
def extract(**options: Any) -> None:
    """Write a row of descriptors for each protein, in the input's order.

    IN is a file, folder or archive in any known format, or - for standard input.

    \b
      protfuse extract pssms/ -d pssm.autocovariance:max_lag=10,pssm.dct -o features.parquet
      protfuse extract pssms.tar.gz -d 'possum.*' -o possum.csv
      protfuse extract proteins.fasta -d seq.pseaac,seq.ctd
    """
    from protfuse import parallel
    from protfuse.descriptors.extraction import feature_names, iter_extract
    from protfuse.io import writing
    from protfuse.io.reading import iter_read

    format = writing.output_format(options["output"], options["format"], FORMATS)
    shared.check_outputs(options, "output")
    descriptors, jobs = options["descriptors"], shared.n_jobs(options)
    names, dtype = feature_names(descriptors), "float32" if options["float32"] else "float64"
    with (
        shared.executor(options["scheduler"]) as executor,
        writing.open_output(options["output"]) as file,
    ):
        proteins = iter_read(options["paths"], **shared.reading(options))
        batches = iter_extract(proteins, descriptors, jobs, dtype=dtype, executor=executor)
        writing.write_features(batches, names, file, format, parallel.thread_count(jobs))
