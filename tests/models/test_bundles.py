import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from sleepviewer.core import ModelError
from sleepviewer.models.bundles import MANIFEST, WEIGHTS, BundleKind, nested, part, read_bundle, write_bundle

KIND = BundleKind("example", 2)


class Settings(msgspec.Struct):
    note: str


@pytest.fixture
def folder(tmp_path):
    write_bundle(tmp_path, KIND, Settings("a"), {"weights": np.arange(6.0)})
    return tmp_path


@given(st.text(), arrays.arrays(st.sampled_from(["f4", "f2", "u8", "?"]), arrays.array_shapes(min_dims=0)))
def test_round_trip(tmp_path_factory, note, array):
    folder = tmp_path_factory.mktemp("bundle")
    write_bundle(folder, KIND, Settings(note), nested("net", {"w": array.T}) | nested("net2", {"w": array}))
    settings, read = read_bundle(folder, KIND, Settings)
    assert settings.note == note
    assert list(part("net", read)) == ["w"]
    np.testing.assert_array_equal(part("net", read)["w"], array.T, strict=True)


@pytest.mark.parametrize("name", [MANIFEST, WEIGHTS])
@pytest.mark.parametrize("damage", [lambda content: content[:-9], lambda _: b"", lambda _: b"[1]", lambda _: b"\xff"])
def test_a_damaged_file_is_named_as_such(folder, name, damage):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(ModelError, match="damaged"):
        read_bundle(folder, KIND, Settings)


@pytest.mark.parametrize("name", [MANIFEST, WEIGHTS])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(ModelError, match=name):
        read_bundle(folder, KIND, Settings)


@pytest.mark.parametrize(
    ("wanted", "words"),
    [(BundleKind("example", 1), "newer"), (BundleKind("example", 3), "older"), (BundleKind("eyes", 2), "'eyes'")],
)
def test_another_kind_or_version_is_refused(folder, wanted, words):
    with pytest.raises(ModelError, match=words):
        read_bundle(folder, wanted, Settings)


def test_settings_of_another_shape_are_damage(folder):
    with pytest.raises(ModelError, match="damaged"):
        read_bundle(folder, KIND, dict[str, int])
