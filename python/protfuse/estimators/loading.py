"""`load`: a saved model back as its estimator."""

import os

import numpy as np

from protfuse.estimators.secondary import SecondaryStructurePredictor
from protfuse.estimators.structural import StructuralClassifier
from protfuse.models import storage
from protfuse.models.ensemble import Ensemble, TrainedMember
from protfuse.models.members import Member


def load(path: str | os.PathLike[str]) -> StructuralClassifier | SecondaryStructurePredictor:
    """The fitted estimator that `save` or `protfuse train` wrote. The file is checked first."""
    model = storage.load(path)
    if isinstance(model, Ensemble):
        members = [_untrained(member) for member in model.members]
        classifier = StructuralClassifier(members=members, sse_model=model.predictor)
        classifier.model_, classifier.classes_ = model, np.array(model.classes)
        return classifier
    predictor = SecondaryStructurePredictor(
        window=model.features.window,
        C=model.cost,
        gamma=model.machines.gamma,
        features=tuple(model.features.names),
        reduction=model.reduction,
        filter=model.filter,
    )
    predictor.model_ = model
    return predictor


def _untrained(member: TrainedMember) -> Member:
    if len(member.svms) > 1:
        return Member(member.name, member.weight)
    [svm] = member.svms
    return Member(svm.descriptor, member.weight, svm.cost, svm.machines.gamma)
