"""Read the networks that the `gssc` package ships, as plain arrays.

They are whole torch modules, pickled. Importing torch would take a third of the time of staging a night, so this
reads them without it, and without running anything that the files name.
"""

import pickle
import zipfile
from collections import OrderedDict
from importlib.resources import files
from typing import IO, Any

import numpy as np

from sleepviewer.core import Floats, ModelError


class Module:
    """Stands in for any torch module: it holds its parts and its weights by name."""

    _modules: dict[str, "Module"]
    _parameters: dict[str, Floats]
    num_groups: int  # of a group normalisation
    stride: tuple[int]  # of a convolution

    def __getitem__(self, name: str) -> "Module":
        return self._modules[name]

    def parts(self, *prefixes: str) -> list["Module"]:
        """Return, in order, the parts whose names begin with one of the prefixes."""
        return [part for name, part in self._modules.items() if name.startswith(prefixes)]

    def all_parts(self) -> dict[str, "Module"]:
        """Return the parts at every depth, by their dotted names."""
        parts = dict(self._modules)
        for name, part in self._modules.items():
            parts |= {f"{name}.{inner}": each for inner, each in part.all_parts().items()}
        return parts

    def own_weights(self) -> dict[str, Floats]:
        return {name: array for name, array in self._parameters.items() if array is not None}

    def all_weights(self) -> dict[str, Floats]:
        """Return the weights of all parts, by their dotted names."""
        parts = self.all_parts().items()
        return {f"{name}.{own}": array for name, part in parts for own, array in part.own_weights().items()}

    def weights(self, name: str = "weight") -> Floats:
        return self._parameters[name]


def _tensor(storage: Floats, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object) -> Floats:
    return np.ndarray(shape, np.float32, storage, 4 * offset, [4 * stride for stride in strides])


_STAND_INS = {
    "OrderedDict": OrderedDict,
    "set": set,
    "_rebuild_tensor_v2": _tensor,
    "_rebuild_parameter": lambda tensor, *_: tensor,
    # Sizes are stored as numpy's integers.
    "scalar": lambda dtype, raw: int.from_bytes(raw, "little"),
    "dtype": np.dtype,
    "encode": lambda text, encoding: text.encode("latin-1"),
}


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes], archive: zipfile.ZipFile) -> None:
        super().__init__(file)
        self._archive = archive
        self._storages: dict[str, Floats] = {}

    def find_class(self, module: str, name: str) -> Any:
        return _STAND_INS.get(name, Module)

    def persistent_load(self, reference: tuple[str, object, str, str, int]) -> Floats:
        key = reference[2]
        if key not in self._storages:
            self._storages[key] = np.frombuffer(self._archive.read(f"archive/data/{key}"), "<f4")
        return self._storages[key]


def read_network(file_name: str) -> Module:
    """Read one of the weight files in GSSC's package, without torch."""
    try:
        with (
            (files("gssc") / "nets" / file_name).open("rb") as file,
            zipfile.ZipFile(file) as archive,
            archive.open("archive/data.pkl") as description,
        ):
            return _Reader(description, archive).load()
    except (ImportError, OSError, KeyError, zipfile.BadZipFile, pickle.UnpicklingError) as error:
        raise ModelError(f"the staging network {file_name} cannot be read ({error}); reinstall gssc 0.0.9") from error
