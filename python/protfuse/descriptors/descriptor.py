"""A descriptor with its options set."""

import difflib
import fnmatch
import functools
import json
import re
import zlib
from collections.abc import Iterable
from typing import Any

from protfuse import language_model, tables
from protfuse.descriptors import catalogue
from protfuse.descriptors.catalogue import CATALOGUE, EMBEDDING
from protfuse.descriptors.options import CHECKS
from protfuse.errors import InputError

_OTHER_NAMES = {"possum.tpc": "possum.tpc_pssm"}  # POSSUM's own, where pssmpro's differs


class Descriptor:
    """Stands in for a name: `Descriptor("pssm.autocovariance", max_lag=10)`.

    The name may carry options itself, as in `"pssm.autocovariance:max_lag=10"`. `protfuse list`
    shows them all. In `Descriptors`, a grid search sets one as `pssm.autocovariance__max_lag`.
    """

    def __init__(self, name: str, **options: Any) -> None:
        name, *settings = re.split(r":(?![\\/])", name.strip())  # but not the colon of C:\
        self.name = _OTHER_NAMES.get(name, name)
        if self.name not in CATALOGUE:
            close = difflib.get_close_matches(name, CATALOGUE, 3, 0.5)
            hint = f"did you mean {' or '.join(close)}?" if close else "see `protfuse list`"
            raise InputError(f"unknown descriptor {name!r}; {hint}")
        self.options = catalogue.defaults(self.name)
        for option, value in (dict(s.partition("=")[::2] for s in settings) | options).items():
            if option not in self.options:
                known = ", ".join(self.options) or "none"
                raise InputError(f"{name} has no option {option!r}; its options: {known}")
            try:
                self.options[option] = CHECKS[option](value)
            except InputError as error:
                shown = repr(value) if isinstance(value, str | int | float) else "not valid"
                raise InputError(f"{name}: {option} is {shown}: {error}") from None
        if self.representation == "smr" and self.options["scale"] == "percent":
            raise InputError(f"{name}: a substitution matrix has no percentages")

    @property
    def representation(self) -> str:
        return self.name.partition(".")[0]

    @property
    def entry(self) -> catalogue.Entry:
        return CATALOGUE[self.name]

    @property
    def reads_states(self) -> bool:
        return self.representation == "sse" or self.options.get("by_state", False)

    @property
    def kernel_options(self) -> dict[str, Any]:
        """Its options less those that only say how the matrix is made."""
        return {option: self.options[option] for option in self.entry.options}

    def with_options(self, **options: Any) -> "Descriptor":
        return Descriptor(self.name, **(self.options | options))

    def substitution(self) -> tables.Floats | None:
        matrix = self.options.get("matrix")
        return tables.substitution_matrix(matrix) if isinstance(matrix, str) else matrix

    def __str__(self) -> str:
        defaults = catalogue.defaults(self.name)
        changed = (f"{o}={show(v)}" for o, v in self.options.items() if v != defaults[o])
        return ":".join([self.name, *changed])

    def __repr__(self) -> str:
        return f"Descriptor({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Descriptor) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.name, *self.options.values()))


def show(value: Any) -> str:
    """An option's value as it is typed. A matrix given by its values gets a checksum."""
    if isinstance(value, tuple):
        is_names = isinstance(value[0], str)
        return "+".join(value) if is_names else f"custom-{zlib.crc32(repr(value).encode()):08x}"
    return str(value).lower() if isinstance(value, bool) else str(value)


DescriptorLike = str | Descriptor
DescriptorsLike = DescriptorLike | Iterable[DescriptorLike]


def as_descriptors(given: DescriptorsLike) -> list[Descriptor]:
    """Text may list several names with commas between, and a name may have a `*` in it."""
    found = []
    for item in [given] if isinstance(given, DescriptorLike) else given:
        if isinstance(item, Descriptor):
            found.append(item)
            continue
        if not isinstance(item, str):
            raise InputError(f"a descriptor is a name or a Descriptor, not {type(item).__name__}")
        for text in item.split(","):
            pattern, colon, options = text.strip().partition(":")
            names = fnmatch.filter(CATALOGUE, pattern) if "*" in pattern else []
            found += [Descriptor(name + colon + options) for name in names or [pattern]]
    if not found:
        raise InputError("no descriptor is given; see `protfuse list`")
    return found


def meaning_of_strings(chosen: Iterable[Descriptor]) -> str:
    """A bare string is a protein's states if nothing else is needed, and otherwise its sequence."""
    return "sse" if all(d.representation == "sse" for d in chosen) else "sequence"


@functools.lru_cache(maxsize=256)
def labels(descriptor: Descriptor) -> list[str]:
    """The names of its values."""
    if descriptor.entry is EMBEDDING:
        units = range(1, language_model.width(descriptor.options["model"]) + 1)
        parts = ["H_", "E_", "C_"] if descriptor.reads_states else [""]
        return [f"{part}{unit}" for part in parts for unit in units]
    return descriptor.entry.labels(**descriptor.kernel_options)


@functools.lru_cache(maxsize=256)
def for_rust(descriptor: Descriptor) -> str:
    """The JSON that the core crate's `Descriptor` is read from."""
    build, options = descriptor.entry.kernel, descriptor.kernel_options
    kernel = build(**options) if build else {"name": descriptor.name.partition(".")[2], **options}
    sigmoid = descriptor.options.get("scale") == "sigmoid"
    description = {"kernel": kernel, "substitution": descriptor.substitution(), "sigmoid": sigmoid}
    return json.dumps(description, default=lambda array: array.tolist())
