"""A signature covers exactly what was signed."""

import json
import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from sleepviewer import open_recording, open_review
from sleepviewer.core import Event, EventType, Kind, Pass, Rules, Scoring, Status
from sleepviewer.formats.channel_corrections import correct_channels
from sleepviewer.formats.scorings.reading import read_scoring
from sleepviewer.formats.scorings.writing import write_scoring
from sleepviewer.review import edits, event_edits
from sleepviewer.review.importing import import_scoring
from sleepviewer.review.settings import Settings, save_settings
from sleepviewer.simulation.night import write_simulated_night
from tests.recordings import growing_edf, noise_signals

WHOLE_FORMATS = (".edf", ".annot", ".xml", ".tsv")
NOT_FIGURES = {"file", "notices", "patient_name", "patient_id", "start_date"}


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    path = tmp_path_factory.mktemp("signed") / "night.edf"
    channels = ("Nasal Pressure", "Thorax", "Abdomen", "SpO2", "Pulse", "Left Leg", "Position")
    return path, write_simulated_night(path, hours=0.5, seed=3, ahi=40, channels=channels)


@pytest.fixture
def signed(simulated, tmp_path):
    """Signed with its passes ticked, and all but one event still pending."""
    path = Path(shutil.copy(simulated[0], tmp_path))
    with open_review(path, "ab", study="night") as review:
        for epoch, stage in enumerate(simulated[1].stages):
            review.set_stage(epoch, stage)
        review.auto_detect()
        review.accept_event(next(event for event in review.events if event.type.endswith("pnea")))
        review.apply(event_edits.add_event(review, Event(70.25, 0, EventType.COMMENT, text="Turned, <loudly>")))
        review.apply(edits.set_entries(review, "Done", completed=frozenset(Pass), notes="Two\nlines"))
        review.sign()
    return path


@pytest.fixture
def report(run, tmp_path):
    def report(*arguments):
        status, _, error = run("report", *arguments, "-o", tmp_path / "report.json")
        assert status == 0, error
        return {
            key: value
            for key, value in json.loads((tmp_path / "report.json").read_text()).items()
            if key not in NOT_FIGURES
        }

    return report


@pytest.mark.parametrize("ending", WHOLE_FORMATS)
def test_an_export_gives_the_signed_figures_with_and_without_the_recording(signed, run, report, ending):
    export = signed.with_name(f"export{ending}")
    as_signed = report(signed)
    assert as_signed["ahi"] > 20 and as_signed["spo2_lowest_pct"] and as_signed["signed_by"] == "ab"
    assert run("export", signed, "-o", export)[0] == 0
    assert report(signed, "--scoring", export) == as_signed
    assert report(export) == as_signed | {"device": None}  # only the recording names it


def test_the_embedded_copy_gives_the_signed_figures(signed, run, report):
    assert run("export", signed, "--embed", "-o", signed.with_name("copy.edf"))[0] == 0
    assert report(signed.with_name("copy.edf")) == report(signed)


@pytest.mark.parametrize("ending", WHOLE_FORMATS)
def test_an_export_without_the_suggestions_is_unsigned_and_gives_no_index(signed, report, ending):
    with open_review(signed, "ab") as review:
        write_scoring(review.scoring().without_suggested_events(), signed.with_name(f"less{ending}"), review.recording)
    fields = report(signed, "--scoring", signed.with_name(f"less{ending}"))
    assert [fields[key] for key in ("signed_by", "breathing_complete", "ahi", "odi3", "severity")] == [
        None,
        False,
        None,
        None,
        None,
    ]


def test_an_export_in_which_one_event_was_moved_is_unsigned(signed, run):
    export = signed.with_name("export.xml")
    run("export", signed, "-o", export)
    apnea = next(event for event in read_scoring(export).events if event.status is Status.ACCEPTED)
    text = export.read_text()
    export.write_text(text.replace(f"<Start>{apnea.onset_s:g}", "<Start>1", 1))
    changed = read_scoring(export)
    assert export.read_text() != text and not changed.signature and not changed.completed
    assert "changed since it was signed" in changed.notices[-1]


def test_a_signature_does_not_pass_to_another_recording(signed, run, tmp_path):
    run("export", signed, "-o", signed.with_name("export.annot"))
    write_simulated_night(tmp_path / "other.edf", hours=0.5, seed=4, channels=("SpO2",))
    scoring = read_scoring(signed.with_name("export.annot"), open_recording(tmp_path / "other.edf"))
    assert not scoring.signature and "another recording" in scoring.notices[-1]


@pytest.mark.parametrize(
    "edit",
    [
        lambda fields: fields["decisions"]["5"].update(stage="R"),
        lambda fields: fields["events"].pop(),
        lambda fields: fields["entries"]["study"]["rules"].update(hypopnea_rule="1B"),
        lambda fields: fields["signatures"][0].update(scorer="cd"),
        lambda fields: fields["signatures"][0]["figures"]["values"].update(ahi=1),
        lambda fields: fields.pop("seal"),
    ],
)
def test_a_review_edited_by_hand_is_unsigned_and_says_why(signed, report, edit):
    path = signed.with_name("night.edf.ab.review.json")
    fields = json.loads(path.read_bytes())
    path.write_text(json.dumps(fields, indent=2, sort_keys=True))
    assert report(signed)["signed_by"] == "ab"
    edit(fields)
    path.write_text(json.dumps(fields))
    after = report(signed)
    assert after["signed_by"] is None and "changed outside Sleepviewer" in after["amendments"] and after["ahi"] != 1


def test_a_version_that_counts_otherwise_reprints_the_signed_figures_and_says_so(signed, report, run, monkeypatch):
    before = report(signed)
    monkeypatch.setattr(
        "sleepviewer.indices.tallies._without_doubles", lambda tally, apneas: tally.of_types({EventType.RERA})
    )
    after = report(signed)
    assert "Counted now, some would differ" in after["caveats"] and "AHI (1A) 0.0 /h, signed as" in after["caveats"]
    assert after | {"caveats": ""} == before | {"caveats": ""}
    run("report", signed, "-o", signed.with_name("report.html"))
    assert f"{before['ahi']:.1f}" in signed.with_name("report.html").read_text()


def test_the_signed_review_comes_before_a_later_one(signed, report, run):
    before = report(signed)
    with open_review(signed, "cd") as second:
        second.set_stage(0, "R")
    assert report(signed) == before
    run("export", signed, "-o", signed.with_name("export.edf"))
    assert read_scoring(signed.with_name("export.edf")).signature.scorer == "ab"
    assert report(signed, "--scorer", "cd")["signed_by"] is None


def test_a_signed_recording_that_grows_keeps_its_figures_until_it_is_amended(tmp_path, report):
    night = growing_edf(tmp_path / "night.edf", 1, 4)
    with open_review(night, "ab") as review:
        for epoch in range(4):
            review.set_stage(epoch, "N2")
        review.apply(edits.set_entries(review, "Done", completed=frozenset(Pass)))
        review.sign()
    growing_edf(night, 1, 10)
    fields = report(night)
    assert (fields["signed_by"], fields["tst_min"], fields["incomplete"]) == ("ab", 2, False)
    assert "has grown since" in fields["caveats"]
    with open_review(night, "ab") as review:
        review.amend("The rest of the night")
        assert review.figures()["incomplete"] and not review.manual.entries.completed


@pytest.mark.parametrize("ending", WHOLE_FORMATS)
@pytest.mark.parametrize(
    ("old", "new"), [(b"SpO2", b"Flow"), (b"Talking", b"Walking"), (b"seal", b"sea_"), (b"1B", b"1A")]
)
def test_an_export_with_another_channel_own_type_or_rule_or_no_seal_is_unsigned(tmp_path, ending, old, new):
    with open_review(growing_edf(tmp_path / "night.edf", 1, 4), "Dr. Å. B") as review:
        review.set_stage(0, "N2")
        review.apply(event_edits.add_event(review, Event(10, 20, EventType.BAD_SIGNAL, channel="SpO2")))
        review.apply(event_edits.add_event(review, Event(40, 5, EventType.OWN, own_type="Talking")))
        review.apply(edits.set_entries(review, "Rule", study=replace(review.study, rules=Rules("1B"))))
        review.sign()
        export = tmp_path / f"export{ending}"
        write_scoring(review.scoring(), export, review.recording)
    assert read_scoring(export).signature
    for path in tmp_path.glob("export.*"):
        path.write_bytes(path.read_bytes().replace(old, new))
    assert not read_scoring(export).signature


def test_the_embedded_copy_of_another_format_is_signed(tmp_path, run, report):
    mne = pytest.importorskip("mne")
    night = tmp_path / "night_raw.fif"
    samples = noise_signals()["EEG C4-M1"][1][None] * 1e-6
    mne.io.RawArray(samples, mne.create_info(["C4-M1"], 100, "eeg"), verbose="error").save(night, verbose="error")
    with open_review(night, "ab") as review:
        review.set_stage(0, "N2")
        review.sign()
    assert run("export", night, "--embed", "-o", tmp_path / "copy.edf")[0] == 0
    assert report(tmp_path / "copy.edf")["signed_by"] == "ab"


def test_a_signature_passes_neither_to_a_review_nor_through_detect(signed, run):
    export, detected = signed.with_name("export.xml"), signed.with_name("detected.xml")
    run("export", signed, "-o", export)
    assert run("detect", signed, "--scoring", export, "-o", detected)[0] == 0
    with open_review(signed, "cd") as review:
        review.apply(import_scoring(review, read_scoring(export, review.recording), export.name))
        assert not review.signed and not read_scoring(detected).signature


def test_a_file_that_is_imported_twice_as_suggestions_gives_its_events_once(tmp_path):
    scoring = Scoring(events=(Event(10, 15, EventType.APNEA), Event(60, 0, EventType.AROUSAL)))
    with open_review(growing_edf(tmp_path / "night.edf", 1, 4), "ab") as review:
        for _ in range(2):
            review.apply(import_scoring(review, scoring, "events.csv", as_suggestions=True))
        assert len(review.manual.entries.imported.events) == 2


def test_the_signed_pages_keep_their_figures_under_other_settings(signed, run, report):
    def shown():
        assert run("report", signed, "-o", signed.with_name("report.html"))[0] == 0
        return re.findall(r"<td[^>]*>(.*?)</td>", signed.with_name("report.html").read_text())

    fields, cells = report(signed), shown()
    save_settings(Settings(rules=Rules("1B", desaturation_1b_pct=9)))
    assert (report(signed), shown()) == (fields, cells) and len(cells) > 20


def test_the_signed_figures_outlast_a_channel_correction(signed, run, report):
    before, recording = report(signed), open_recording(signed)
    position = [channel.label for channel in recording.channels].index("SpO2")
    correct_channels(recording, {position: (Kind.UNKNOWN, "%")})
    after = report(signed)
    assert "Counted now" in after["caveats"] and after | {"caveats": ""} == before | {"caveats": ""}
    run("report", signed, "-o", signed.with_name("report.html"))
    assert not re.search(r">at\s*(<|\d+\.\d)", signed.with_name("report.html").read_text())
