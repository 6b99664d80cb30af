"""Observed secondary structure: DSSP's own format, and mmCIF."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from protfuse.errors import InputError
from protfuse.io.sources import Source
from protfuse.protein import Protein

Chains = dict[str, list[tuple[str, str]]]  # residue and state, by the chain's name
SHORTEST_ROW = 115  # through the psi angle
CONFORMATIONS = {
    "HELX_P": "H",
    "HELX_RH_AL_P": "H",
    "HELX_RH_3T_P": "G",
    "HELX_RH_PI_P": "I",
    "HELX_LH_PP_P": "P",
    "STRN": "E",
    "TURN_P": "T",
    "TURN_TY1_P": "T",
    "BEND": "S",
}


def _proteins(id: str, chains: Chains) -> Iterator[Protein]:
    for name, residues in chains.items():
        sequence, states = map("".join, zip(*residues, strict=True))
        yield Protein(id if len(chains) == 1 else f"{id}_{name}", sequence, sse=states, dssp=states)


def classic(source: Source) -> Iterator[Protein]:
    text = source.text()
    preamble, found, table = text.partition("  #  RESIDUE AA")
    if not found:
        raise InputError("it has no table of residues; the file may be cut short")
    chains: Chains = defaultdict(list)
    for number, line in enumerate(table.split("\n")[1:], preamble.count("\n") + 2):
        if not line.strip() or line[13:14] == "!":
            continue
        if len(line) < SHORTEST_ROW:
            raise InputError(f"line {number}: the row is incomplete; the file may be cut short")
        # A name too long for its column is at the end of the line; lower case is a cysteine.
        name = line[136:].split()[-1] if line[11] == ">" and line[136:].strip() else line[11]
        chains[name.strip()].append(("C" if line[13].islower() else line[13], line[16]))
    stated = re.search(r"^([ 0-9]{5}).*TOTAL NUMBER OF RESIDUES", preamble, re.MULTILINE)
    count = sum(map(len, chains.values()))
    if stated and stated[1].strip() != str(count):
        raise InputError(f"it has {count} of {stated[1].strip()} residues; it may be cut short")
    return _proteins(source.id, chains)


def mmcif(source: Source) -> Iterator[Protein]:
    """The residues that have coordinates, as in DSSP's own format."""
    from Bio.Data.PDBData import protein_letters_3to1_extended as letters
    from Bio.PDB.MMCIF2Dict import MMCIF2Dict

    text = source.text()
    try:
        items = MMCIF2Dict(io.StringIO(text))
        observed: dict[str, dict[int, str]] = defaultdict(dict)
        names = {}
        atom = ("label_asym_id", "auth_asym_id", "label_seq_id", "label_comp_id")
        for chain, name, position, residue in _rows(items, "atom_site", *atom):
            if position.isdecimal() and residue in letters:
                observed[chain][int(position)], names[chain] = letters[residue], name
        states = _cif_states(items, observed)
    except (ValueError, KeyError, StopIteration, ZeroDivisionError) as error:
        raise InputError(f"it is damaged mmCIF, or cut short ({error})") from None
    chains: Chains = defaultdict(list)
    for chain, residues in observed.items():
        chains[names[chain]] += [(residues[i], states.get((chain, i), "C")) for i in residues]
    return _proteins(source.id, chains)


def _rows(items: Any, category: str, *columns: str) -> Iterator[tuple[str, ...]]:
    return zip(*(items.get(f"_{category}.{column}", []) for column in columns), strict=True)


def _cif_states(items: Any, observed: dict[str, dict[int, str]]) -> dict[tuple[str, int], str]:
    span = ("beg_label_asym_id", "beg_label_seq_id", "end_label_seq_id")
    ranges = list(_rows(items, "struct_conf", "conf_type_id", *span))
    if not any(kind == "STRN" for kind, *_ in ranges):  # the PDB's own files list sheets apart
        ranges += [("STRN", *row) for row in _rows(items, "struct_sheet_range", *span)]
    if not ranges:
        raise ValueError("no secondary structure is listed; run mkdssp on it")
    states = {}
    for kind, chain, first, last in ranges:
        if not {int(first), int(last)} <= observed.get(chain, {}).keys():
            raise ValueError(f"residues {first} to {last} of chain {chain} have no atoms")
        for position in range(int(first), min(int(last), int(first) + len(observed[chain])) + 1):
            states[chain, position] = CONFORMATIONS.get(kind, "C")
    return states
