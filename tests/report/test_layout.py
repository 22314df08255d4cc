import datetime as dt
from dataclasses import replace

import docx
import pytest

from sleepviewer.cohort.job import CohortNight
from sleepviewer.cohort.reporting import ReportJob
from sleepviewer.cohort.signature import signature_of
from sleepviewer.core import Patient, Signature
from sleepviewer.core.details import DetailChange
from sleepviewer.core.interpretation import Countersignature, Interpretation
from sleepviewer.core.report_layout import ReportLayout, ReportStyle
from sleepviewer.report.layout.document import Facts
from sleepviewer.report.layout.word import NOT_THE_SIGNED_COPY
from sleepviewer.report.night import write_results
from sleepviewer.report.one_night.sections import SECTIONS, ordered_sections, shown_sections
from tests.indices.nights import night
from tests.report.pages import LAB, Pages, results_of

NOON = dt.datetime(2026, 1, 2, 12, tzinfo=dt.UTC)
ODD = "A|B^C <i>&amp; \x00\x1b\ud800\nsecond line"
SIGNED = night("W*4 N2*60 R*20", signature=Signature("ab", NOON))


def read_by(name, amendment_count=0, text="Severe apnea."):
    return Countersignature(name, NOON, Interpretation(text, "G47.33", "Try CPAP."), amendment_count)


def test_what_a_reader_must_see_cannot_be_hidden():
    layout = ReportLayout(hidden_sections=tuple(section.key for section in SECTIONS))
    assert [section.key for section in shown_sections(layout)] == ["patient", "warnings", "interpretation", "sign_off"]


def test_a_section_that_a_layout_does_not_name_follows_its_usual_neighbour():
    keys = [each.key for each in ordered_sections(ReportLayout(section_order=("notes", "gone", "summary", "notes")))]
    assert keys[:5] == ["patient", "notes", "sign_off", "summary", "warnings"] and len(keys) == len(SECTIONS)


def test_another_layout_has_a_cohort_write_its_reports_again(tmp_path):
    (tmp_path / "night.csv").write_text("stage\nW\n")
    layouts = (ReportLayout(), ReportLayout(), ReportLayout(logo_png=b"x"), ReportLayout(hidden_sections=("co2",)))
    jobs = [ReportJob(".pdf", LAB, style=ReportStyle("", layout)) for layout in layouts]
    assert len({signature_of(job, CohortNight(tmp_path / "night.csv", "night")) for job in jobs}) == 3


def test_only_a_standing_countersignature_is_printed():
    final = replace(SIGNED, countersignatures=(read_by("Dr One"),))
    lifted = replace(final, amendments=("Returned",))
    corrected = replace(lifted, countersignatures=(read_by("Dr One"), read_by("Dr Two", 1, "Mild apnea.")))
    pages = [Pages(scoring) for scoring in (final, lifted, corrected)]
    assert [each.document.status.split(" · ")[0] for each in pages] == ["Final", "Preliminary", "Corrected"]
    assert [("Severe apnea." in each.text, "G47.33" in each.text) for each in pages] == [
        (True, True),
        (False, False),
        (False, True),
    ]
    assert "Dr One" not in pages[1].text
    assert (pages[2].rows["Signed"][0][:2], pages[2].rows["Interpreted by"][0][:6]) == ("ab", "Dr Two")


def test_typed_details_are_printed_with_the_bmi():
    typed = {"height_cm": 180, "weight_kg": 97.2, "epworth_score": 0, "medication": "None"}
    pages = Pages(replace(SIGNED, detail_changes=tuple(DetailChange(NOON, "ab", *each) for each in typed.items())))
    facts = dict(pages.of(Facts)[1].facts)
    assert (facts["BMI"], facts["Epworth score"]) == ("30.0 kg/m²", "0 of 24") and "Medication: None" in pages.text


@pytest.fixture
def odd_report(tmp_path):
    def write(name):
        scoring = replace(SIGNED, patient=Patient(name=ODD), notes=ODD, countersignatures=(read_by(ODD, text=ODD),))
        style = ReportStyle(ODD, ReportLayout(address=ODD, logo_png=b"no picture"))
        write_results(results_of(scoring), tmp_path / name, style, ())
        return tmp_path / name

    return write


def test_a_word_file_has_tables_and_pictures_and_says_that_it_is_a_copy(odd_report):
    file = docx.Document(odd_report("out.docx"))
    assert NOT_THE_SIGNED_COPY in file.sections[0].header.paragraphs[0].text
    assert [each.text for each in file.paragraphs].count("A|B^C <i>&amp; \ufffd\ufffd\ufffd\nsecond line") == 2
    inner = [table for outer in file.tables for cell in outer.rows[0].cells for table in cell.tables]
    assert ["Total sleep time, min", "40.0"] in [[cell.text for cell in row.cells] for one in inner for row in one.rows]
    assert len(file.inline_shapes) == 1


def test_odd_text_stays_text_in_html_and_pdf(odd_report):
    html = odd_report("out.html").read_text("utf-8")
    assert "A|B^C &lt;i&gt;&amp;amp;" in html and "<i>" not in html
    assert odd_report("out.pdf").read_bytes().startswith(b"%PDF")
