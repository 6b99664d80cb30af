"""Time the residue SVM beside scikit-learn's and scikit-learn-intelex's, on the same features."""

import os
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.svm import SVC
from sklearnex.svm import SVC as IntelSVC
from threadpoolctl import threadpool_limits

from common import command_line, machine, table, with_pssms
from protfuse.estimators.residue_training import FEATURES, Chains
from protfuse.estimators.secondary import observed_states
from protfuse.svm import voting
from protfuse.svm.multiclass import one_against_one

TRAIN, TEST, COST, GAMMA = 20_000, 10_000, 2.0, 1 / 16


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def main() -> None:
    args = command_line(__doc__).parse_args()
    warnings.simplefilter("ignore", UserWarning)
    print(machine())
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    proteins = with_pssms(args.data / "secondary/cb513.tsv")
    chains = Chains(proteins, observed_states(proteins, None, "HGI-E"))
    points, codes = chains.examples(chains.features(13, FEATURES))
    train, test = (points[:TRAIN], codes[:TRAIN]), points[-TEST:]

    def ours(solver: str) -> tuple[float, float, Any]:
        fitting, model = timed(one_against_one, *train, 3, COST, GAMMA, 1, solver)
        return fitting, *timed(lambda: voting.winners(model.decide(test), 3))

    def theirs(model: Any) -> tuple[float, float, Any]:
        return timed(model.fit, *train)[0], *timed(model.predict, test)

    with threadpool_limits(1):
        results = {
            "scikit-learn SVC": theirs(SVC(C=COST, gamma=GAMMA)),
            "scikit-learn-intelex": theirs(IntelSVC(C=COST, gamma=GAMMA, n_jobs=1)),
            "protfuse": ours("libsvm"),
            "protfuse, solver intel": ours("intel"),
        }
    slow_fit, slow_predict, labels = results["scikit-learn SVC"]
    rows = []
    for name, (fit, predict, found) in results.items():
        times = (
            f"{fit:.1f}",
            f"{slow_fit / fit:.1f}",
            f"{predict:.2f}",
            f"{slow_predict / predict:.1f}",
        )
        rows.append([name, *times, f"{np.mean(found == labels):.2%}"])
    table(["one core", "train, s", "ratio", "predict, s", "ratio", "same labels"], rows)


if __name__ == "__main__":
    main()
