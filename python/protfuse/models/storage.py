"""Models on disk: a zip of `model.json` and `.npy` arrays. Nothing in it is ever executed."""

import dataclasses
import io
import json
import math
import os
import zipfile
from typing import Any

import numpy as np

from protfuse import _core, language_model
from protfuse.descriptors.descriptor import Descriptor, labels
from protfuse.errors import InputError, ModelError
from protfuse.io.atomic import atomic_file
from protfuse.io.sources import UNREADABLE
from protfuse.limits import MAX_MODEL_BYTES
from protfuse.models import ensemble
from protfuse.models.network import Block, Network
from protfuse.models.residue_svm import ResidueFeatures, ResidueSvm
from protfuse.models.scope import Scope
from protfuse.protein import Encoding, Protein
from protfuse.svm.kernel import Machines

Model = ensemble.Ensemble | ResidueSvm

FORMAT = "protfuse-model"
FORMAT_VERSION = 1
MANIFEST = "model.json"
# The only objects that a file can name. These keys and the classes' fields are the format.
PARTS: dict[str, type] = {
    "ensemble": ensemble.Ensemble,
    "member": ensemble.TrainedMember,
    "descriptor_svm": ensemble.DescriptorSvm,
    "scaler": ensemble.Scaler,
    "standardiser": ensemble.Standardiser,
    "machines": Machines,
    "scope": Scope,
    "network": Network,
    "block": Block,
    "residue_svm": ResidueSvm,
    "residue_features": ResidueFeatures,
}
_BAD_VALUES = (ValueError, TypeError, OverflowError)
_DAMAGE = (*UNREADABLE, *_BAD_VALUES, LookupError, AttributeError, RuntimeError)


def save(model: Model, path: str | os.PathLike[str]) -> None:
    with atomic_file(path) as file, zipfile.ZipFile(file, "w") as archive:

        def write(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                entry = zipfile.ZipInfo(f"arrays/{len(archive.filelist)}.npy")
                # Only rounded weights shrink enough to pay for the time.
                entry.compress_type = zipfile.ZIP_DEFLATED * (value.dtype == np.float16)
                with archive.open(entry, "w", force_zip64=True) as member:
                    np.save(member, value, allow_pickle=False)
                return {"array": entry.filename}
            if isinstance(value, Descriptor):
                return {"descriptor": value.name, "options": value.options}
            if isinstance(value, np.generic):
                return value.item()
            for name in (name for name, kind in PARTS.items() if type(value) is kind):
                fields = dataclasses.fields(value)
                return {"part": name} | {field.name: getattr(value, field.name) for field in fields}
            raise InputError(f"a model cannot store a {type(value).__name__}; use text labels")

        header = {"format": FORMAT, "version": FORMAT_VERSION, "written_by": _core.VERSION}
        manifest = json.dumps(header | {"model": model}, default=write, indent=1, allow_nan=False)
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest)


def load(path: str | os.PathLike[str]) -> Model:
    if not os.path.isfile(path):
        raise ModelError(f"{path}: there is no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_MODEL_BYTES:
                raise ModelError(f"{path}: it is over the limit of {MAX_MODEL_BYTES:,} bytes")
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise ValueError("it is some other program's file")
            if manifest["version"] != FORMAT_VERSION:
                raise ModelError(
                    f"{path}: it has format version {manifest['version']}, and this release reads "
                    f"version {FORMAT_VERSION}; upgrade protfuse"
                )
            model = _read(manifest["model"], archive)
        if not isinstance(model, Model):
            raise ValueError("it holds no model")
        _try_out(model)
        return model
    except ModelError:
        raise
    except _DAMAGE as error:
        raise ModelError(f"{path}: it is damaged, or not a protfuse model ({error})") from error


def _read(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_read(item, archive) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number is not finite")
    if not isinstance(value, dict):
        return value
    if "part" in value:
        return PARTS[value.pop("part")](**{k: _read(v, archive) for k, v in value.items()})
    if "descriptor" in value:
        return Descriptor(value["descriptor"], **value["options"])
    return _array(archive.read(value["array"]))


def _array(data: bytes) -> Any:
    """Not `np.load`, which would allocate whatever size a damaged header names."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind != "f":
        raise ValueError("an array does not hold real numbers")
    array = np.frombuffer(data, dtype, offset=stream.tell())
    if not np.isfinite(array).all():
        raise ValueError("an array holds a value that is not finite")
    return array.reshape(shape, order="F" if by_column else "C")


def _try_out(model: Model) -> None:
    """Parts that are sound alone may not fit together, which only a run shows."""
    protein = Protein("probe", "MKV", np.zeros((3, 20)))
    predictor = model if isinstance(model, ResidueSvm) else model.predictor
    if predictor:
        protein.encoding = Encoding("", np.zeros((3, language_model.DEFAULT_WIDTH)), np.zeros(0))
        predictor.states([protein], 1)
    if isinstance(model, ensemble.Ensemble):
        features = {}
        for svm in (svm for member in model.members for svm in member.svms):
            is_esm = svm.descriptor.representation == "esm"  # its width needs the checkpoint
            width = len(svm.scaler.low) if is_esm else len(labels(svm.descriptor))
            features[svm.descriptor] = np.zeros((0, width))
        scores = ensemble.member_scores(model.members, features, 1)
        float(model.temperature * model.scope.factor(protein))
        ensemble.sum_rule(model.members, scores)
