"""Trained models on disk: a folder with a versioned manifest and arrays. Reading one never runs code."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from sleepviewer.core import ModelError
from sleepviewer.core.files import RESOURCES, replacing
from sleepviewer.core.json_bytes import exported_json

GRAPHS = RESOURCES / "models" / "graphs"
MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
# Within a lab's model folder, whose own two files are for staging.
LAB_BREATHING_FOLDER = "breathing"
LAB_EYES_FOLDER = "eyes"
MAX_FILE_BYTES = 256 * 2**20

Arrays = Mapping[str, NDArray[Any]]
SettingsT = TypeVar("SettingsT")


class BundleKind(msgspec.Struct, frozen=True):
    """What a bundle is for. Raise the version whenever its inputs, settings or arrays change their meaning."""

    name: str
    version: int


class _Manifest(msgspec.Struct):
    kind: BundleKind
    weights_sha256: str = ""
    settings: Any = None


def write_bundle(folder: Path, kind: BundleKind, settings: object, arrays: Arrays) -> None:
    """Write a bundle. `settings` is anything that msgspec can encode, best a Struct."""
    weights = safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in arrays.items()})
    manifest = exported_json(_Manifest(kind, hashlib.sha256(weights).hexdigest(), settings))
    folder.mkdir(parents=True, exist_ok=True)
    # Both are written before either is replaced, so a full disk leaves the old model whole.
    with replacing(folder / MANIFEST) as new_manifest, replacing(folder / WEIGHTS) as new_weights:
        new_manifest.write_bytes(msgspec.json.format(manifest) + b"\n")
        new_weights.write_bytes(weights)


def read_bundle(
    folder: Path, kind: BundleKind, settings_type: type[SettingsT], oldest_version: int | None = None
) -> tuple[SettingsT, Arrays]:
    """Return a bundle's settings and arrays. Raises `ModelError` if it is missing, damaged or of another kind.

    Earlier versions of the kind are refused, unless `oldest_version` admits them.
    """
    with reporting_damage(folder):
        manifest = msgspec.json.decode(_content(folder / MANIFEST), type=_Manifest)
        _check_kind(folder, manifest.kind, kind, oldest_version or kind.version)
        weights = _content(folder / WEIGHTS)
        if hashlib.sha256(weights).hexdigest() != manifest.weights_sha256:
            raise ValueError(f"{WEIGHTS} does not match its checksum")
        return msgspec.convert(manifest.settings, settings_type), safetensors.numpy.load(weights)


def holds_bundle_files(folder: Path) -> bool:
    """Whether a folder has a file that a bundle would replace, whoever wrote it."""
    return any((folder / name).exists() for name in (MANIFEST, WEIGHTS))


def kind_name(folder: Path) -> str | None:
    """Return the name of the kind of bundle in a folder, or None if it has no readable manifest of ours."""
    with suppress(ModelError), reporting_damage(folder):
        return msgspec.json.decode(_content(folder / MANIFEST), type=_Manifest).kind.name
    return None


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    """Turn a missing array or a wrong shape, met while a model is put together from a bundle, into `ModelError`."""
    try:
        yield
    except (LookupError, ValueError, TypeError, msgspec.MsgspecError, SafetensorError) as error:
        raise ModelError(f"the model in {folder} is damaged ({error}); restore it or train it again") from error


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """Name the arrays of one part of a model, so that several parts can share a bundle."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> Arrays:
    """Return the arrays that were `nested` under a prefix."""
    return {name[len(prefix) + 1 :]: array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise ModelError(f"{path.parent} is not a model folder: it has no {path.name}")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path.name} is larger than {MAX_FILE_BYTES // 2**20} MiB")
    return path.read_bytes()


def _check_kind(folder: Path, found: BundleKind, wanted: BundleKind, oldest_version: int) -> None:
    if found.name != wanted.name:
        raise ModelError(f"{folder} holds a model of the kind {found.name!r}; choose one of the kind {wanted.name!r}")
    if found.version > wanted.version:
        raise ModelError(f"the model in {folder} was made by a newer Sleepviewer; update this one to use it")
    if found.version < oldest_version:
        raise ModelError(f"the model in {folder} was made by an older Sleepviewer; train it again")
