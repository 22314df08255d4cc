"""The sections of a night's report, which a lab orders and hides."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sleepviewer.analysis.results import NightResults
from sleepviewer.core.report_layout import ReportLayout
from sleepviewer.report.layout.document import Block
from sleepviewer.report.one_night.chart import nap_charts, night_chart
from sleepviewer.report.one_night.co2 import co2_tables
from sleepviewer.report.one_night.earlier import earlier_studies_table
from sleepviewer.report.one_night.findings import finding_tables
from sleepviewer.report.one_night.heart import arrhythmia_table
from sleepviewer.report.one_night.home import home_tables
from sleepviewer.report.one_night.interpretation import interpretation_text
from sleepviewer.report.one_night.naps import night_before
from sleepviewer.report.one_night.patient import patient_facts
from sleepviewer.report.one_night.periods import period_table
from sleepviewer.report.one_night.provenance import notes, sign_off
from sleepviewer.report.one_night.sensors import sensor_list
from sleepviewer.report.one_night.tables import (
    arousal_and_limb_tables,
    breathing_tables,
    sleep_tables,
    spo2_band_tables,
    state_tables,
)
from sleepviewer.report.one_night.tiles import summary_tiles
from sleepviewer.report.one_night.titration import titration_tables, treatment_tables
from sleepviewer.report.one_night.traces import trace_figures
from sleepviewer.report.one_night.warnings import warning_notices


class Section(NamedTuple):
    key: str  # stored in the lab's settings
    title: str  # in the dialog
    blocks: Callable[[NightResults], Iterable[Block]]  # none for a study that lacks it
    required: bool = False


SECTIONS = (
    Section("patient", "Patient", patient_facts, required=True),
    Section("summary", "Main figures", summary_tiles),
    Section("warnings", "Warnings", warning_notices, required=True),
    Section("interpretation", "The physician's interpretation", interpretation_text, required=True),
    Section("chart", "Hypnogram and trends", night_chart),
    Section("periods", "Naps or periods", period_table),
    Section("night_before", "The night before an MSLT", night_before),
    Section("nap_charts", "Hypnogram of each nap", nap_charts),
    Section("titration", "PAP settings of a titration", titration_tables),
    Section("sleep", "Sleep and stages", sleep_tables),
    Section("breathing", "Breathing, oximetry and pulse", breathing_tables),
    Section("spo2_bands", "SpO2 in bands", spo2_band_tables),
    Section("co2", "CO2", co2_tables),
    Section("states", "By stage and position", state_tables),
    Section("treatment", "PAP settings of a split night", treatment_tables),
    Section("arousals", "Arousals, limb movements and other events", arousal_and_limb_tables),
    Section("findings", "Cheyne-Stokes breathing and R without atonia", finding_tables),
    Section("arrhythmias", "Arrhythmias", arrhythmia_table),
    Section("home", "Monitoring time of a home test", home_tables),
    Section("traces", "Chosen pages of traces", trace_figures),
    Section("sensors", "Sensors", sensor_list),
    Section("earlier", "Earlier studies", earlier_studies_table),
    Section("notes", "Notes", notes),
    Section("sign_off", "Scoring and sign-off", sign_off, required=True),
)


def ordered_sections(layout: ReportLayout) -> list[Section]:
    """Return all in the lab's order. One that the layout does not name follows the one that it usually follows."""
    by_key = {section.key: section for section in SECTIONS}
    ordered = [by_key[key] for key in dict.fromkeys(layout.section_order) if key in by_key]
    place = 0
    for section in SECTIONS:
        if section not in ordered:
            ordered.insert(place, section)
        place = ordered.index(section) + 1
    return ordered


def is_shown(section: Section, layout: ReportLayout) -> bool:
    """Return whether the lab's reports have the section."""
    return section.required or section.key not in layout.hidden_sections


def shown_sections(layout: ReportLayout) -> list[Section]:
    """Return the sections of the lab's reports, in order."""
    return [section for section in ordered_sections(layout) if is_shown(section, layout)]
