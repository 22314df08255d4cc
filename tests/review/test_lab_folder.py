import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from sleepviewer import open_review
from sleepviewer.core import Rules, SleepviewerError
from sleepviewer.core.lab_folder import LAB_FILE, LabFolderError, named_lab_folder
from sleepviewer.core.report_layout import Phrase, ReportLayout
from sleepviewer.formats.scorings.options import NO_CHOICES, TableShape
from sleepviewer.formats.scorings.saved_layouts import save_layout, saved_layouts
from sleepviewer.models.bundles import BundleKind, read_bundle, write_bundle
from sleepviewer.review.joining_lab import EmptyLabFolder, found_lab, join_lab, leave_lab, restore_lab
from sleepviewer.review.montages import montage_folder, named_montages
from sleepviewer.review.settings import Settings, load_settings, save_settings, settings_path

RULE_1B = Rules(hypopnea_rule="1B")
SHAPE = TableShape(("start", "what"), ("number", "text"), ".csv")
RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def sit_at(tmp_path, monkeypatch):
    return lambda name: monkeypatch.setenv("SLEEPVIEWER_HOME", str(tmp_path / name))


@pytest.fixture
def lab(tmp_path, sit_at):
    """A lab's folder with rule 1B, a montage and a layout, from the workstation "first"."""
    folder = tmp_path / "share"
    folder.mkdir()
    sit_at("first")
    save_settings(Settings(scorer="ab", theme="dark", rules=RULE_1B, report_layout=ReportLayout(logo_png=b"\x89PNG")))
    (montage_folder() / "Staging.montage.json").write_text("{}")
    save_layout("Old system", SHAPE, NO_CHOICES)
    found_lab(folder)
    return folder


def change(**fields):
    save_settings(replace(load_settings(), **fields))


def test_a_second_workstation_counts_alike_and_keeps_what_is_its_own(lab, sit_at, night):
    sit_at("second")
    own = Settings(scorer="cd", lab_heading="Mine", keys={"undo": ["U"]})
    save_settings(own)
    save_layout("Mine", SHAPE, NO_CHOICES)
    (montage_folder() / "Staging.montage.json").write_text("{ }")
    join_lab(lab)
    joined = load_settings()
    assert (joined.scorer, joined.theme, joined.keys, joined.lab_heading) == ("cd", "light", own.keys, "")
    assert joined.report_layout.logo_png == b"\x89PNG"
    assert [layout.name for layout in saved_layouts()] == ["Old system"]
    assert list(named_montages()) == ["Staging", "Staging (own)"]
    with open_review(night) as review:
        assert review.study.rules == RULE_1B
    change(lab_heading="North", paging_s=3)
    leave_lab()
    assert load_settings() == replace(own, paging_s=3) and saved_layouts()[0].name == "Mine"
    sit_at("first")
    assert (load_settings().lab_heading, load_settings().paging_s) == ("North", 1.5)
    assert list(named_montages()) == ["Staging"]


def test_joining_founds_nothing_and_founding_replaces_nothing(lab, sit_at, tmp_path):
    sit_at("second")
    with pytest.raises(EmptyLabFolder):
        join_lab(tmp_path)
    with pytest.raises(SleepviewerError, match="already holds"):
        found_lab(lab)
    assert named_lab_folder() is None


def test_the_settings_of_the_release_can_found_a_lab(user_folder, tmp_path):
    shutil.copy(RELEASED / "settings.json", user_folder)
    change(model_folder="")
    before = load_settings()
    found_lab(tmp_path)
    assert load_settings() == before and before.rules.hypopnea_rule == "1B"


def test_saves_at_the_same_time_lose_nothing(lab):
    before = load_settings()
    changes = [replace(before, own_event_types=(f"Type {number}",)) for number in range(5)]
    changes += [replace(before, rules=replace(RULE_1B, **{name: 7})) for name in ("arousal_min_s", "limb_max_s")]
    changes += [
        replace(before, report_layout=replace(before.report_layout, phrases=(Phrase(title, ""),))) for title in "ab"
    ]
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda settings: save_settings(settings, before), changes))
        list(pool.map(lambda name: save_layout(name, SHAPE, NO_CHOICES), "abcd"))
    after = load_settings()
    assert (len(after.own_event_types), len(after.report_layout.phrases), len(saved_layouts())) == (5, 2, 5)
    assert after.rules == replace(RULE_1B, arousal_min_s=7, limb_max_s=7)


def test_an_entry_that_a_colleague_removed_does_not_come_back(lab):
    change(own_event_types=("Leak", "Talking"))
    stale = load_settings()
    change(own_event_types=("Leak",))
    save_settings(replace(stale, own_event_types=("Leak", "Talking", "Cough")), stale)
    assert load_settings().own_event_types == ("Leak", "Cough")


def test_the_model_and_the_outbox_follow_the_folder_to_another_mount(lab, sit_at, tmp_path):
    kind = BundleKind("made up", 1)
    write_bundle(tmp_path / "trained" / "breathing", kind, 3, {"weights": np.ones(2)})
    change(model_folder=str(tmp_path / "trained"), outbox_folder=str(lab / "out" / "hl7"))
    shutil.rmtree(tmp_path / "trained")
    mounted = lab.rename(tmp_path / "drive S")
    sit_at("second")
    join_lab(mounted)
    assert load_settings().outbox_folder == str(mounted / "out" / "hl7")
    assert read_bundle(load_settings().lab.model / "breathing", kind, int)[0] == 3


@pytest.mark.skipif(sys.platform == "win32", reason="files have the permissions of their folder")
def test_colleagues_can_read_what_a_private_login_writes(tmp_path):
    tmp_path.chmod(0o770)
    umask = os.umask(0o077)
    try:
        found_lab(tmp_path)
        save_layout("Ours", SHAPE, NO_CHOICES)
    finally:
        os.umask(umask)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("*.json")} == {0o660}
    assert (tmp_path / "montages").stat().st_mode & 0o777 == 0o770


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{", "", "damaged"),
        ('"1B"', '"1C"', "1C"),
        ("hypopnea_rule", "hypopnoea_rule", "misspelt"),
        ('"rules"', '"rule"', "misspelt"),
        ('"model_folder": ""', '"model_folder": 3', "damaged"),
    ],
)
def test_a_damaged_file_stops_the_count_until_it_is_restored(lab, run, night, old, new, cause):
    before, path = load_settings(), lab / LAB_FILE
    path.write_text(path.read_text().replace(old, new, 1))
    content = path.read_text()
    with pytest.raises(LabFolderError, match=cause):
        open_review(night)
    with pytest.raises(LabFolderError):
        save_settings(replace(before, lab_heading="North"), before)
    status, _, error = run("report", night, "-o", lab / "out.json")
    assert status == 1 and "sleepviewer settings" in error
    assert "hypopnea_rule: 1B" in run("settings", "--restore")[1]
    assert [kept.read_text() for kept in lab.glob("*.damaged-*")] == [content]


def test_the_file_of_a_newer_version_is_neither_used_nor_replaced(lab):
    (lab / LAB_FILE).write_text(json.dumps({"version": 2}))
    for action in (load_settings, lambda: restore_lab(lab)):
        with pytest.raises(LabFolderError, match="newer"):
            action()
    assert json.loads((lab / LAB_FILE).read_text()) == {"version": 2}


def test_an_unmounted_folder_is_not_taken_for_an_empty_lab(lab, run, tmp_path):
    moved = lab.rename(tmp_path / "elsewhere")
    lab.mkdir()
    for action in (load_settings, saved_layouts, montage_folder):
        with pytest.raises(LabFolderError, match="cannot be reached"):
            action()
    assert not list(lab.iterdir())
    assert str(moved) in run("settings", "--join", moved)[1]
    assert str(settings_path()) in run("settings", "--leave")[1]
