"""Running BLAST+ and MMseqs2. No shell is involved."""

import os
import shutil
import subprocess
from collections.abc import Sequence

from protfuse.errors import SearchError


def run(program: str, arguments: Sequence[str], text: str = "", folder: str | None = None) -> str:
    """The program's output, given `text` as its input. A failure is an error with its message."""
    path = shutil.which(program)
    if path is None:
        package = "mmseqs2" if program == "mmseqs" else "ncbi-blast+"
        raise SearchError(f"{program} is not installed; on Debian and Ubuntu it is in {package}")
    done = subprocess.run(
        [os.path.abspath(path), *arguments],
        input=text,
        capture_output=True,
        errors="replace",
        cwd=folder,
    )
    # psiblast reports some failures of a search and still exits with 0.
    if done.returncode or "Error:" in done.stderr:
        cause = " ".join((done.stderr.strip() or done.stdout).split())[-400:]
        raise SearchError(
            f"{program} failed with status {done.returncode}: {cause or 'no message'}"
        )
    return done.stdout
