"""Score the bundled models on the test side of the split: the figures of the model card."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import protfuse as pf
from classes import MEMBERS, chimeras, with_evidence
from common import SEED, command_line, proteins, split_table
from embed import encoded
from protfuse.alphabet import CLASSES
from protfuse.metrics import calibration_error
from protfuse.models import bundled
from protfuse.protein import Protein

CONFIDENT = 0.7
SAMPLE = 40  # chains of each made-up kind, since ESM-2 must encode them


def predict(chains: list[Protein], level: str) -> list[pf.Prediction]:
    return pf.predict(chains, esm=level == "esm", n_jobs=-1)


def report_states(chains: list[Protein], level: str) -> None:
    found = predict(chains, level)
    scores = pf.score(chains, found, task="secondary structure").scores.overall
    right = np.concatenate(
        [[*map(str.__eq__, c.dssp, p.sse)] for c, p in zip(chains, found, strict=True)]
    )
    known = np.array([state != "?" for chain in chains for state in chain.dssp])
    error = calibration_error(
        np.concatenate([p.sse_confidence for p in found])[known], right[known]
    )
    print(
        f"CB513, {len(chains)} chains: Q3 {scores['q3']}, SOV99 {scores['sov99']}, ECE {error:.3f}"
    )


def report_classes(title: str, domains: list[Protein], level: str) -> None:
    domains = [domain for domain in domains if domain.label in CLASSES]
    found = predict(domains, level)
    accuracy = pf.score(domains, found, groups="superfamily").scores.overall["accuracy"]
    right = [domain.label == p.label for domain, p in zip(domains, found, strict=True)]
    of_probability = calibration_error([p.probabilities[p.label] for p in found], right)
    confidence = np.array([prediction.confidence for prediction in found])
    print(
        f"{title}, {len(domains)} domains: accuracy {accuracy}, ECE {of_probability:.3f} of the "
        f"probability and {calibration_error(confidence, right):.3f} of the confidence; "
        f"{np.mean(confidence >= CONFIDENT):.0%} confident, "
        f"{np.mean(right, where=confidence >= CONFIDENT):.0%} of those right"
    )


def out_of_scope(domains: list[Protein]) -> Iterator[tuple[str, list[Protein]]]:
    rng = np.random.default_rng(SEED)
    plain = [replace(d, encoding=None, dssp=None) for d in domains if d.label in CLASSES]
    drawn = [plain[index] for index in rng.choice(len(plain), SAMPLE, replace=False)]
    cuts = zip(drawn, rng.integers(5, 26, SAMPLE), strict=True)
    yield (
        "peptides of 5 to 25 residues",
        [Protein(d.id, d.sequence[:n], None if d.pssm is None else d.pssm[:n]) for d, n in cuts],
    )
    pairs = chimeras(plain, 2 * SAMPLE, rng)
    yield "two domains of different classes", pairs[:SAMPLE]
    halves = [replace(pair, label=CLASSES[index % 2]) for index, pair in enumerate(pairs)]
    yield "four domains", chimeras(halves, SAMPLE // 2, rng)
    for letter, name in (
        ("f", "membrane proteins"),
        ("g", "small proteins"),
        ("e", "multi-domain"),
    ):
        yield f"SCOPe's {name}", [d for d in domains if d.columns["sccs"].startswith(letter)]


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("level", choices=MEMBERS)
    args = parser.parse_args()
    data, work, level = args.data, args.work, args.level
    test = split_table(work, "test")
    chains = proteins(data, test[test.source == "cb513"], with_pssms=level == "pssm")
    report_states(encoded(work, chains) if level == "esm" else chains, level)

    source = "jpred4" if level == "pssm" else "scope"
    domains = with_evidence(data, work, test[test.source == source], level)
    report_classes(f"left-out superfamilies of {source}", domains, level)
    if level == "sequence":
        report_classes("those that ESM-2 is scored on", encoded(work, domains), level)
    for kind, chains in out_of_scope(domains):
        if confidence := [prediction.confidence for prediction in predict(chains, level)]:
            share = np.mean(np.array(confidence) >= CONFIDENT)
            print(
                f"{kind}, {len(chains)}: median {np.median(confidence):.2f}, {share:.0%} confident"
            )
    print(f"{Path(bundled.FOLDER, f'{level}.model').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
