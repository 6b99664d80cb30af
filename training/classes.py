"""Train the class model for one level of evidence, and write it into the package."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import protfuse as pf
from common import BUNDLE, SEED, WITH_PSSMS, command_line, proteins, split_table
from embed import encoded
from networks import trained
from protfuse import language_model
from protfuse.alphabet import CLASSES
from protfuse.models import bundled, storage
from protfuse.models.scope import Scope
from protfuse.protein import Protein

OTHER = "other"
SSE = [
    pf.Member("sse.pairs", C=3),
    pf.Member("sse.set2", C=10, gamma=1),
    pf.Member("sse.set3", C=30, gamma=0.3),
]
MEMBERS = {
    "sequence": [*SSE, pf.Member("seq.apseaac:max_lag=8", C=2)],
    "pssm": [*SSE, pf.Member("pssm.pseudo_pssm", C=2), pf.Member("pssm.autocovariance", C=2)],
    "esm": [*SSE, pf.Member("esm.embedding", C=4)],
}
DOMAINS_PER_SUPERFAMILY = 20  # so that a few huge superfamilies do not rule the model
CHIMERA_SHARE = 0.1
SCOPE_TAIL = 0.025
RESOLUTION = 128  # support vectors are stored in steps of 1/128 of a feature's range


def with_evidence(data: Path, work: Path, rows: pd.DataFrame, level: str) -> list[Protein]:
    """Those of the rows' domains that have this level's evidence."""
    if level == "pssm":
        rows = rows[rows.source.isin(WITH_PSSMS)]
    domains = proteins(data, rows.drop_duplicates("sequence"), with_pssms=level == "pssm")
    if level == "esm":
        return encoded(work, domains)
    return [domain for domain in domains if level == "sequence" or domain.pssm is not None]


def chimeras(domains: list[Protein], count: int, rng: np.random.Generator) -> list[Protein]:
    """Pairs of domains of different classes, joined: chains that have no one class."""
    usable, made = [domain for domain in domains if domain.label in CLASSES], []
    while len(made) < count:
        a, b = (usable[index] for index in rng.integers(len(usable), size=2))
        if a.label == b.label:
            continue
        joined = Protein(f"{a.id}+{b.id}", a.sequence + b.sequence, label=OTHER, columns=a.columns)
        if a.pssm is not None:
            joined = replace(joined, pssm=np.vstack([a.pssm, b.pssm]))
        if a.encoding:
            halves = zip(a.encoding[1:], b.encoding[1:], strict=True)
            joined.encoding = type(a.encoding)(a.encoding.model, *map(np.vstack, halves))
        made.append(joined)
    return made


def training_domains(data: Path, work: Path, level: str) -> list[Protein]:
    table = split_table(work, "train").query("superfamily != ''").sample(frac=1, random_state=SEED)
    by_superfamily: dict[str, list[Protein]] = {}
    for domain in with_evidence(data, work, table, level):
        by_superfamily.setdefault(domain.columns["superfamily"], []).append(domain)
    return [d for members in by_superfamily.values() for d in members[:DOMAINS_PER_SUPERFAMILY]]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("level", choices=MEMBERS)
    args = parser.parse_args()
    domains = training_domains(args.data, args.work, args.level)
    every = domains + chimeras(
        domains, int(CHIMERA_SHARE * len(domains)), np.random.default_rng(SEED)
    )
    classifier = pf.StructuralClassifier(
        members=MEMBERS[args.level],
        learn_weights=True,
        sse_model=trained(args.work, args.level),
        n_jobs=-1,
        random_state=SEED,
    )
    model = classifier.fit(every, groups=[d.columns["superfamily"] for d in every]).model_
    model.scope = Scope.around(
        [domain for domain in domains if domain.label in CLASSES], SCOPE_TAIL
    )
    for member in model.members:
        machines = member.svms[0].machines
        machines.support = (np.round(machines.support * RESOLUTION) / RESOLUTION).astype(np.float16)
        print(f"{member.name}: weight {member.weight:.2f}, {len(machines.support)} support vectors")
    print(f"{len(domains)} domains and {len(every) - len(domains)} chimeras; {model.scope}")
    storage.save(model, BUNDLE / f"{args.level}.model")
    prior = np.mean([example.label in CLASSES for example in every])
    (BUNDLE / f"{args.level}_prior.txt").write_text(f"{prior:.4f}\n")
    if args.level == "esm":
        [probe] = language_model.load().encode([bundled.PROBE])
        np.savetxt(BUNDLE / "esm_probe.txt", probe.hidden[:1], "%.3f")


if __name__ == "__main__":
    main()
