import csv
import datetime as dt
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import edfio
import numpy as np
import pytest

from sleepviewer import open_recording
from sleepviewer.analysis.night import NightAnalysis
from sleepviewer.core import AlphaFinding, Event, Patient, Rules, Signature, Start, Status
from sleepviewer.core import EventType as T
from sleepviewer.report.night import write_report
from sleepviewer.review.settings import Settings, save_settings
from tests.indices.nights import every, night
from tests.report.pages import LAB, write_scoring_report
from tests.wine import IS_WINE

SIGNED = night(
    "W*4 N2*100 R*20",
    *every(100, 8, 200, 15, T.OBSTRUCTIVE_APNEA),
    Event(500, 0, T.COMMENT, text="<script>alert(1)</script>"),
    lights=(0, 3720),
    patient=Patient("Zoë <b>Test", "007"),
    scorer="ab",
    model="stager 1",
    notes="Two pillows.\n" * 150,
    alpha=AlphaFinding(True, 9.8, 6, "O2-M1"),
    signature=Signature("ab", dt.datetime(2025, 1, 2, 9, 14)),
    amendments=("2025-01-03 10:00, ab: lights",),
)


@pytest.fixture
def fields(run, tmp_path):
    def fields(*arguments):
        status, _, error = run("report", *arguments, "-o", tmp_path / "out.json")
        return error if status else json.loads((tmp_path / "out.json").read_text())

    return fields


def home_study(path, flow=True, falls_pct=(), others=(), annotations=None):
    """An hour, in which the saturation falls from 95% every 200 s."""
    levels = np.full(3600, 95.0)
    for place, fall_pct in enumerate(falls_pct):
        levels -= np.interp(np.arange(3600) - 200 * place, (100, 116, 122, 130), (0, fall_pct, fall_pct, 0)).round()
    spo2 = edfio.EdfSignal(levels, 1, label="SpO2", physical_dimension="%", physical_range=(0, 100))
    breaths = edfio.EdfSignal(np.sin(np.arange(36_000) * np.pi / 20), 10, label="Thermistor")
    edfio.Edf([spo2, *[breaths] * flow, *others], annotations=annotations).write(path)
    return open_recording(path)


def test_the_hmc_scoring_agrees_with_independent_counting(fields, shared):
    path = shared / "formats/public/hmc/SN001_sleepscoring.edf"
    notes = edfio.read_edf(path).annotations
    off_s, on_s = (next(note.onset for note in notes if note.text.startswith(f"Lights {x}")) for x in ("off", "on"))
    epochs = [(n.onset, n.text.split()[-1]) for n in notes if "stage" in n.text and off_s <= n.onset + 15 < on_s]
    asleep = [onset_s for onset_s, stage in epochs if stage != "W"]
    expected = {
        "trt_min": (on_s - off_s) / 60,
        "tst_min": len(asleep) / 2,
        "sl_min": (asleep[0] - off_s) / 60,
        "rem_latency_min": (next(onset_s for onset_s, stage in epochs if stage == "R") - asleep[0]) / 60,
        "waso_min": sum(stage == "W" and onset_s > asleep[0] for onset_s, stage in epochs) / 2,
        "se_pct": 3000 * len(asleep) / (on_s - off_s),
        "ahi": None,
    }
    found = fields(path)
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["noxturnal_events_example_unicode.csv", "noxturnal_events_example_unicode_2.csv"])
def test_the_noxturnal_scorings_agree_with_independent_counting(fields, shared, name):
    path = shared / "formats/public/nox" / name
    lines = [line for line in csv.reader(path.read_text("utf-16").splitlines()[2:]) if line]
    rows = [(dt.datetime.strptime(line[0], "%d/%m/%Y %H:%M:%S").timestamp(), float(line[3]), line[2]) for line in lines]
    staged = [(start, text) for start, _, text in rows if text in ("Éveil", "N1", "N2", "N3", "REM")]
    asleep = [start for start, text in staged if text != "Éveil"]

    def per_hour(texts, epochs):
        events = [(start, start + length) for start, length, text in rows if text in texts]
        count = sum(any(start < epoch + 30 and end > epoch for epoch in epochs) for start, end in events)
        return 120 * count / len(asleep) if events else None

    expected = {
        "tst_min": len(asleep) / 2,
        "trt_min": (staged[-1][0] + 30 - staged[0][0]) / 60,
        "sl_min": (asleep[0] - staged[0][0]) / 60,
        "waso_min": sum(text == "Éveil" and start > asleep[0] for start, text in staged) / 2,
        "ahi": per_hour({"A. Obstructive", "A. Mixte", "Hypopnée"}, asleep),
        "odi3": per_hour({"Désat"}, asleep),
        "ari": per_hour({"Micro-éveil"}, [start for start, _ in staged]),
    }
    found = fields(path)
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-3)


def test_json_is_flat_and_says_who_stands_behind_it(tmp_path):
    write_scoring_report(SIGNED, tmp_path / "out.json")
    found = json.loads((tmp_path / "out.json").read_text())
    assert not any(isinstance(value, list | dict) for value in found.values())
    expected = {
        "ahi": 8,
        "hypopnea_rule": "1A",
        "severity": "mild",
        "rei": None,
        "signed_by": "ab",
        "reviewed_pct": 100,
    }
    assert {key: found[key] for key in expected} == expected


def test_html_keeps_text_as_text_and_marks_what_is_provisional(tmp_path):
    scoring = replace(SIGNED, statuses=(Status.SUGGESTED,) * 124, signature=None, treatment_start_s=1800)
    write_scoring_report(scoring, tmp_path / "out.html", "R&D <lab>")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "<script" not in page and "<b>Test" not in page
    expected = ["R&amp;D &lt;lab&gt;", "Not signed · provisional", "60.0*", "0 of 124 reviewed", "stager 1", "9.8 Hz"]
    assert [words for words in [*expected, "Breathing: treatment period"] if words not in page] == []


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
def test_every_pdf_page_has_the_patient_and_its_number(tmp_path):
    write_scoring_report(SIGNED, tmp_path / "out.pdf", "Sleep lab")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "out.pdf", "-"], encoding="utf-8")
    pages = [" ".join(page.split()) for page in text.split("\f")[:-1]]
    assert len(pages) > 2
    for number, page in enumerate(pages, 1):
        assert "Zoë <b>Test · ID 007" in page and f"Page {number} of {len(pages)}" in page
    assert len(re.findall(r"Two\s+pillows", text)) == 150
    assert "Reviewed by: ab · 124 of 124 epochs · 8 of 8 events · Signed: ab, 2025-01-02 09:14" in pages[0]
    assert "Sleep lab" in pages[0] and "2025-01-03 10:00, ab: lights" in pages[-1]


@pytest.mark.skipif(IS_WINE, reason="Qt's own platform for Windows aborts in Wine 8")
def test_a_pdf_needs_no_display(tmp_path):
    (tmp_path / "night.txt").write_text("W\nN2\nR\n")
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    command = [sys.executable, "-m", "sleepviewer", "report", tmp_path / "night.txt", "-o", tmp_path / "out.pdf"]
    done = subprocess.run(command, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "out.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("flow", [True, False])
def test_the_estimate_is_shown_only_without_airflow(tmp_path, flow):
    write_report(night(""), NightAnalysis(home_study(tmp_path / "home.edf", flow), LAB), tmp_path / "out.html")
    assert ("Estimate from SpO2 alone" in (tmp_path / "out.html").read_text("utf-8")) != flow


def test_a_home_study_with_and_without_its_scoring(fields, tmp_path):
    recording = home_study(tmp_path / "home.edf")
    (tmp_path / "events.csv").write_text("onset_s,duration_s,type\n100,15,Apnea\n300,15,Hypopnea\n")
    found = fields(recording.path, "--scoring", tmp_path / "events.csv")
    assert (found["index_name"], found["rei"], found["ahi"], found["tst_min"]) == ("REI", 2, None, None)
    assert found["ahi_1b"] is None
    found = fields(recording.path)
    assert (found["rei"], found["spo2_mean_pct"]) == (None, 95)


def test_unscored_desaturations_give_an_automatic_odi_apart_from_the_scored_one(run, fields, tmp_path):
    recording = home_study(tmp_path / "home.edf", falls_pct=(2, 3, 4, 6))
    found = fields(recording.path)
    assert [found[key] for key in ("odi3", "odi3_automatic", "odi4_automatic", "provisional")] == [None, 3, 2, False]
    run("report", recording.path, "-o", tmp_path / "out.html")
    assert "ODI 3%, automatic" in (tmp_path / "out.html").read_text("utf-8")
    (tmp_path / "events.csv").write_text("onset_s,duration_s,type\n500,20,Desaturation\n")
    assert fields(recording.path, "--scoring", tmp_path / "events.csv")["odi4"] == 1
    run("report", recording.path, "--scoring", tmp_path / "events.csv", "-o", tmp_path / "out.html")
    assert ", automatic" not in (tmp_path / "out.html").read_text("utf-8")


def test_without_a_pulse_channel_the_heart_rate_is_the_ecgs(fields, tmp_path):
    beats_s = np.delete(np.concatenate([np.arange(1, 2700, 1), np.arange(2700, 3600, 0.75)]), 500)
    spikes = np.bincount((100 * beats_s).round().astype(int), minlength=360_000)
    wave = np.convolve(spikes, [100, 500, 1000, 500, 100], "same") + np.random.default_rng(0).normal(0, 10, 360_000)
    ecg = edfio.EdfSignal(wave, 100, label="ECG", physical_dimension="uV")
    found = fields(home_study(tmp_path / "home.edf", others=[ecg]).path)
    rates_bpm = [found[f"heart_rate_{name}_bpm"] for name in ("lowest", "mean", "highest")]
    assert (found["heart_rate_from_ecg"], rates_bpm) == (True, pytest.approx([60, 65, 80], abs=0.5))


def test_a_scoring_takes_the_lights_and_positions_that_only_the_recording_marks(fields, tmp_path):
    marks = ((60, "Lights off"), (0, "Supine"), (1860, "Left"), (3540, "Lights on"))
    recording = home_study(
        tmp_path / "home.edf", annotations=[edfio.EdfAnnotation(at, None, text) for at, text in marks]
    )
    rows = "onset_s,duration_s,type\n0,120,Sleep stage W\n120,3480,Sleep stage N2\n200,15,Apnea\n"
    (tmp_path / "night.csv").write_text(rows)
    found = fields(recording.path, "--scoring", tmp_path / "night.csv")
    assert [found[key] for key in ("trt_min", "sl_min", "tst_min_supine", "ahi_non_supine")] == [58, 1, 29, 0]
    (tmp_path / "night.csv").write_text(rows + "0,0,Lights off\n0,0,Prone\n")
    found = fields(recording.path, "--scoring", tmp_path / "night.csv")
    assert [found[key] for key in ("trt_min", "sl_min", "tst_min_supine")] == [59, 2, 0]


def test_reviewed_by_tells_whose_decisions_were_taken_over_and_who_was_blind(tmp_path):
    scoring = replace(SIGNED, earlier_scorers=("cd", "<i>ef"), blind=True)
    for name in ("out.html", "out.json"):
        write_scoring_report(scoring, tmp_path / name)
    words = "ab, blind to suggestions and other scorings, with decisions taken over from cd, &lt;i&gt;ef"
    assert words in (tmp_path / "out.html").read_text("utf-8")
    found = json.loads((tmp_path / "out.json").read_text())
    assert [found[key] for key in ("scorer", "earlier_scorers", "blind")] == ["ab", "cd, <i>ef", True]


def test_a_placeholder_is_not_printed_as_the_date_of_the_night(tmp_path):
    write_scoring_report(replace(SIGNED, start=Start(dt.date(1985, 1, 1), dt.time(23))), tmp_path / "out.html")
    assert "1985-01-01" not in (tmp_path / "out.html").read_text("utf-8")


def test_the_labs_settings_give_the_heading_and_the_rule(run, tmp_path):
    save_settings(Settings(lab_heading="North lab", rules=Rules(hypopnea_rule="1B")))
    (tmp_path / "night.txt").write_text("W\nN2\n")
    for options, heading in (((), "North lab"), (("--heading", "South lab"), "South lab")):
        run("report", tmp_path / "night.txt", "-o", tmp_path / "out.html", *options)
        assert heading in (tmp_path / "out.html").read_text("utf-8")
    run("report", tmp_path / "night.txt", "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["hypopnea_rule"] == "1B"


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("night.json", "is an input"),
        ("a.rtf", ".pdf"),
        ("no/a.pdf", "no folder"),
        ("a.ab.review.json", "saved review"),
    ],
)
def test_a_bad_output_is_refused_in_one_line(run, tmp_path, output, message):
    (tmp_path / "night.json").write_text('["W", "N2"]')
    status, _, error = run("report", tmp_path / "night.json", "-o", tmp_path / output)
    assert (status, error.count("\n"), message in error) == (1, 1, True)
    assert (tmp_path / "night.json").read_text() == '["W", "N2"]'
