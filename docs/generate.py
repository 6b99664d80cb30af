"""Write the parts of the manual that follow from the code: api.md and the table of descriptors."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import protfuse as pf
from protfuse.descriptors.catalogue import CATALOGUE, MATRIX
from protfuse.descriptors.descriptor import labels, show

DOCS = Path(__file__).parent
# The modules to list, each with the functions that are for the package's own use.
MODULES = {"metrics": ["chain_terms", "pooled"], "datasets": [], "reference": []}


def signature(item: Any) -> str:
    """Names and defaults only: the docstring says what each takes."""
    parameters = inspect.signature(item).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(plain))


def prose(item: Any) -> str:
    text = re.sub(r"\n {8}", " ", inspect.cleandoc(item.__doc__ or ""))
    text = re.sub(r"^(Args|Attributes):$", r"\1:\n", text, flags=re.MULTILINE)
    return re.sub(r"^ {4}(\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)


def section(name: str, item: Any) -> Iterator[str]:
    is_error = inspect.isclass(item) and issubclass(item, Exception)
    call = "" if is_error or inspect.ismodule(item) else f"`{name}{signature(item)}`\n\n"
    yield f"## {name}\n\n{call}{prose(item)}\n"
    lines = []
    for own, part in vars(item).items() if inspect.isclass(item) or name in MODULES else ():
        home = getattr(part, "__module__", None) == getattr(item, "__module__", item.__name__)
        is_public = own[0] != "_" and own not in MODULES.get(name, [])
        if is_public and inspect.isfunction(part) and home and part.__doc__:
            text = prose(part).replace("\n", "\n  ").replace("\n  \n", "\n\n")
            lines.append(f"- `{own}{signature(part)}`: {text}")
    if lines:
        yield "Functions:\n" if name in MODULES else "Methods:\n"
        yield "\n".join(lines) + "\n"


def api() -> str:
    head = "# API reference\n\nMade from the docstrings by `docs/generate.py`.\n"
    names = sorted(pf.__all__, key=str.lower)
    return "\n".join([head, *(part for n in names for part in section(n, getattr(pf, n)))])


def descriptors() -> str:
    rows = ["| Name | Size | Options | What it is |", "|---|---|---|---|"]
    for name, entry in CATALOGUE.items():
        if name.startswith("pssm.") or entry not in MATRIX.values():
            options = (f"`{o}={show(v)}`" for o, v in entry.options.items() if o != "properties")
            size = len(labels(pf.Descriptor(name)))
            rows.append(f"| `{name}` | {size} | {', '.join(options)} | {entry.summary} |")
    page = (DOCS / "descriptors.md").read_text("utf-8")
    return re.sub(r"\| Name \| Size(.+\n)+", "\n".join(rows) + "\n", page)


PAGES = {"api.md": api, "descriptors.md": descriptors}

if __name__ == "__main__":
    for page, make in PAGES.items():
        (DOCS / page).write_text(make(), "utf-8")
