import base64
import datetime as dt
import json
import re
from dataclasses import replace

import hl7
import pytest
from fhir.resources.R4B.bundle import Bundle
from hl7apy.consts import VALIDATION_LEVEL
from hl7apy.parser import parse_message
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sleepviewer import open_review
from sleepviewer.analysis.lab import StudyChoice
from sleepviewer.core import (
    AgeGroup,
    Event,
    EventType,
    Lights,
    Pass,
    Patient,
    Signature,
    Stage,
    Start,
    Status,
    StudyType,
)
from sleepviewer.core.details import DetailChange
from sleepviewer.core.interpretation import Countersignature, Interpretation
from sleepviewer.report.records.fhir_bundle import fhir_bytes
from sleepviewer.report.records.hl7_message import hl7_bytes
from sleepviewer.report.records.result import record_result
from sleepviewer.review import edits
from sleepviewer.simulation.night import write_simulated_night
from tests.indices.nights import every, night, oximeter, signals
from tests.report.pages import results_of

NOON = dt.datetime(2025, 3, 2, 12, tzinfo=dt.UTC)
AHI = "69990-0"
READING = Interpretation("Mild apnea.\n\nWorse supine.", "OSA", "Try CPAP")
# An hour of sleep with 8 obstructive and 2 central apneas.
SCORED = night(
    "W*4 N2*100 R*20",
    *every(100, 8, 200, 15, EventType.OBSTRUCTIVE_APNEA),
    *every(100, 2, 2000, 15, EventType.CENTRAL_APNEA),
    lights=(0, 3720),
    start=Start(dt.date(2025, 3, 1), dt.time(22, 30)),
    patient=Patient("Müller, Zoë", "007", "F", dt.date(1970, 5, 6)),
    detail_changes=(DetailChange(NOON, "ab", "order_number", "A-17"), DetailChange(NOON, "ab", "referrer", "Dr Ref")),
    completed=frozenset(Pass),
    signature=Signature("ab", NOON),
)
FINAL = replace(SCORED, countersignatures=(Countersignature("Dr Read", NOON, READING, 0),))
AMENDED = replace(FINAL, amendments=("lights",))
CORRECTED = replace(
    AMENDED, countersignatures=(*FINAL.countersignatures, Countersignature("Dr Read", NOON, READING, 1))
)


class Received:
    """Both files of a scoring, validated and then read by other libraries than the one that wrote them."""

    def __init__(self, scoring, night_signals=None, study=None, age_group=None):
        results = results_of(scoring, night_signals, StudyChoice(study, age_group))
        result = record_result(results, "North lab\nMain Street", b"%PDF-")
        text = hl7_bytes(result).decode()
        # hl7apy takes OBX-5 for a short string whatever its type, so long texts are cut for it.
        shortened = re.sub(r"[^|\r]{200,}", "long", text)
        assert "\n" not in text and parse_message(shortened, validation_level=VALIDATION_LEVEL.STRICT).validate()
        self.message = hl7.parse(text)
        self.obx = {str(segment[3]).split("^")[0]: segment for segment in self.message.segments("OBX")}
        assert len(self.obx) == len(self.message.segments("OBX"))
        content = fhir_bytes(result)
        Bundle.model_validate_json(content)
        self.by_url = {entry["fullUrl"]: entry["resource"] for entry in json.loads(content)["entry"]}
        assert content.count(b'"reference": ') == sum(
            content.count(f'"reference": "{url}"'.encode()) for url in self.by_url
        )
        self.report = next(iter(self.by_url.values()))
        self.patient = self.follow(self.report["subject"])
        self.observations = {
            each["code"]["coding"][0]["code"]: each for each in map(self.follow, self.report["result"])
        }

    def follow(self, reference):
        return self.by_url[reference["reference"]]

    def text(self, code):
        return self.message.unescape(str(self.obx[code][5])).replace("\r", "\n")

    def number(self, code):
        """Return the value and the UCUM unit that both files agree on."""
        segment, quantity = self.obx[code], self.observations[code]["valueQuantity"]
        assert (str(segment[2]), float(str(segment[5])), str(segment[6][0][0])) == (
            "NM",
            quantity["value"],
            quantity["code"],
        )
        return quantity["value"], quantity["code"]


def test_a_final_result_has_the_patient_the_order_the_figures_and_both_names():
    got = Received(FINAL, signals(3720, spo2=oximeter(3720)))
    fields = ("MSH.F12", "MSH.F18", "PID.F3", "PID.F5.R1.C1", "PID.F5.R1.C2", "PID.F7", "PID.F8", "OBR.F2", "OBR.F7")
    assert [got.message[field] for field in fields] == [
        *("2.5.1", "UNICODE UTF-8", "007", "Müller", "Zoë", "19700506", "F", "A-17", "20250301223000")
    ]
    people = [got.message[f"OBR.{field}"] for field in ("F16.R1.C2", "F32.R1.C1.S2", "F34.R1.C1.S2")]
    assert people == ["Dr Ref", "Dr Read", "ab"]
    assert [got.number(code) for code in (AHI, "90560-4", "90553-9", "tst_min", "spo2_lowest_pct")] == [
        *((10, "/h"), (8, "{count}"), (2, "{count}"), (60, "min"), (96, "%"))
    ]
    assert [got.text(code) for code in ("interpretation", "diagnosis", "severity")] == [READING.text, "OSA", "mild"]
    assert base64.b64decode(str(got.obx["28633-6"][5][0][4])) == b"%PDF-"
    assert base64.b64decode(got.report["presentedForm"][0]["data"]) == b"%PDF-"
    order = got.follow(got.report["basedOn"][0])
    assert (order["identifier"][0]["value"], order["requester"]["display"]) == ("A-17", "Dr Ref")
    assert (got.report["performer"][0]["display"], got.report["resultsInterpreter"][0]["display"]) == ("ab", "Dr Read")
    assert (got.patient["identifier"][0]["value"], got.patient["birthDate"]) == ("007", "1970-05-06")
    assert got.report["conclusion"] == f"{READING.text}\n\nDiagnosis: OSA\n\nRecommendation: Try CPAP"


def test_the_status_moves_on_under_one_report_id():
    results = [Received(scoring) for scoring in (SCORED, FINAL, AMENDED, CORRECTED)]
    assert [got.message["OBR.F25"] for got in results] == list("PFPC")
    assert [{str(obx[11]) for obx in got.obx.values()} for got in results] == [{letter} for letter in "PFPC"]
    assert [got.report["status"] for got in results] == ["preliminary", "final", "preliminary", "amended"]
    assert ["interpretation" in got.obx or "conclusion" in got.report for got in results] == [False, True, False, True]
    assert len({each for got in results for each in (got.message["OBR.F3"], got.report["identifier"][0]["value"])}) == 1
    assert len({got.message["MSH.F10"] for got in results}) == 4


def test_a_figure_that_is_not_known_is_no_number_and_an_unchecked_one_says_so():
    unseen = Received(night("N2*120"))
    assert str(unseen.obx[AHI][2]) == "FT" and unseen.text(AHI).startswith("n/a: ")
    assert "valueQuantity" not in unseen.observations[AHI] and "dataAbsentReason" in unseen.observations[AHI]
    unchecked = Received(night("N2*120", Event(100, 15, EventType.OBSTRUCTIVE_APNEA, status=Status.SUGGESTED)))
    after_ahi = unchecked.message[unchecked.message.index(unchecked.obx[AHI]) + 1]
    assert "Provisional" in str(after_ahi[3]) and "Provisional" in unchecked.observations[AHI]["note"][0]["text"]
    assert "No scorer has signed" in unchecked.text("caveats") and "not marked" in unchecked.text("caveats")


@pytest.mark.parametrize("age_group", AgeGroup)
def test_a_home_test_has_an_rei_and_no_code_of_polysomnography(age_group):
    got = Received(
        replace(SCORED, stages=(), statuses=(), signature=None), signals(3720, has_eeg=False), StudyType.HOME, age_group
    )
    assert got.number("rei") == (9.7, "/h")
    assert "^LN" not in str(got.message) and not [code for code in got.obx if "ahi" in code]


def test_naps_and_split_nights_have_their_own_figures():
    lights = Lights.from_periods([Lights(0, 1200), Lights(1200 + 30, 2430)])
    naps = Received(replace(night("W*4 N1*4 R*32 W*13 N1*28"), lights=lights), study=StudyType.MSLT)
    assert (naps.number("mean_sleep_latency_min"), naps.number("soremp_count")) == ((4, "min"), (1, "{count}"))
    split = Received(replace(FINAL, treatment_start_s=1920))
    assert (split.number("diagnostic_ahi"), split.number("treatment_ahi")) == ((16, "/h"), (4, "/h"))
    assert AHI not in naps.obx and AHI not in split.obx


def test_a_titration_has_each_setting_and_says_that_its_index_pools_them():
    notes = (Event(0, 0, EventType.COMMENT, text="CPAP 5"), Event(1920, 0, EventType.COMMENT, text="CPAP 7.5"))
    got = Received(replace(SCORED, events=(*notes, *SCORED.events), signature=None), study=StudyType.TITRATION)
    by_label = {each["code"]["text"]: code for code, each in got.observations.items()}
    assert [got.number(by_label[f"AHI (1A), CPAP {level} cmH2O"])[0] for level in (5, 7.5)] == [16, 4]
    assert "pools" in got.observations[AHI]["note"][0]["text"] and got.text("grade_7.5cmh2o").startswith("n/a: ")


@pytest.mark.parametrize("start", [Start(), Start(dt.date(1985, 1, 1), dt.time())])
def test_nothing_is_made_up_for_a_study_without_a_patient_or_a_date(start):
    got = Received(night("N2*10", start=start, patient=Patient(birth_date=dt.date(1900, 1, 1))))
    assert [got.message[field] for field in ("PID.F3", "PID.F7", "OBR.F7")] == ['""', "", ""]
    assert got.patient.keys() == {"resourceType", "id", "gender"} and "effectiveDateTime" not in got.report
    assert got.message["OBR.F3"] != Received(night("N3*10", start=start)).message["OBR.F3"]


PIECES = st.sampled_from([*'|^~\\&<>"#é睡', "\\E\\", "\\F\\", "\\.br\\", "\\H\\", "\\X0D\\", "MSH|", "a b"])
WORDS = st.lists(PIECES, min_size=1, max_size=6).map("".join)


@settings(max_examples=12)
@example("C:\\E\\|\\", "\rOBX|1")
@given(WORDS, st.sampled_from(["\n", "\r", "\r\n", "\x0b", "\x1c", "\u2028"]))
def test_any_text_stays_text(words, line_break):
    lines = f"{words}{line_break}{words}"
    got = Received(
        replace(
            FINAL,
            patient=Patient(lines, words),
            detail_changes=tuple(DetailChange(NOON, "ab", field, words) for field in ("order_number", "referrer")),
            countersignatures=(Countersignature(words, NOON, Interpretation(lines, f"\0{words}\ud800"), 0),),
        )
    )
    assert got.text("interpretation").splitlines() == lines.splitlines() and got.text("diagnosis") == words
    assert {got.message[field] for field in ("PID.F3", "OBR.F2", "OBR.F16.R1.C2", "OBR.F32.R1.C1.S2")} == {words}
    assert got.message["PID.F5"] == got.patient["name"][0]["text"] == " ".join(lines.split())
    assert got.report["conclusionCode"] == [{"text": words}]


def test_the_report_id_outlasts_a_corrected_header_and_a_new_name(run, tmp_path):
    def report_id(path):
        assert run("report", path, "-o", tmp_path / "out.fhir.json")[0] == 0
        return json.loads((tmp_path / "out.fhir.json").read_text())["entry"][0]["resource"]["identifier"][0]["value"]

    path = tmp_path / "night.edf"
    write_simulated_night(path, hours=0.05)
    with open_review(path, "ab") as review:
        review.apply(edits.decide(review, 0, Stage.N2))
    first, content = report_id(path), path.read_bytes()
    path.unlink()
    (tmp_path / "renamed.edf").write_bytes(content[:176] + b"01.02.03" + content[184:])
    with open_review(tmp_path / "renamed.edf", "ab") as review:
        review.set_details(identifier="008")
    assert report_id(tmp_path / "renamed.edf") == first


def test_the_command_writes_both_for_one_night_and_for_a_cohort(run, tmp_path):
    (tmp_path / "night.txt").write_text("W\nN2\nN2\nR\n")
    assert run("report", tmp_path / "night.txt", "-o", tmp_path / "out.hl7")[0] == 0
    assert parse_message((tmp_path / "out.hl7").read_bytes().decode()).validate()
    pdf = hl7.parse((tmp_path / "out.hl7").read_bytes()).segments("OBX")[-1][5][0][4]
    assert base64.b64decode(str(pdf)).startswith(b"%PDF")
    assert run("report", tmp_path / "night.txt", "-o", tmp_path / "all", "--format", "fhir.json")[0] == 0
    assert Bundle.model_validate_json((tmp_path / "all" / "night_report.fhir.json").read_bytes()).type == "collection"
