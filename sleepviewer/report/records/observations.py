"""Which of a night's figures go to the medical record, and under which codes and units."""

from collections.abc import Iterator
from typing import NamedTuple

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import Study, StudyType
from sleepviewer.indices.figure import NOT_AVAILABLE, Figure, PeriodFigures

PROVISIONAL = "Provisional: rests on suggestions that nobody has checked."
INCOMPLETE = "Incomplete: not every epoch between the lights is scored."
_UCUM = {
    "": "{count}",
    "/h": "/h",
    "%": "%",
    "min": "min",
    "s": "s",
    "bpm": "/min",
    "mmHg": "mm[Hg]",
    "%·min/h": "%.min/h",
}
# LOINC defines these over the sleep time of a polysomnogram.
_LOINC = {
    "ahi": "69990-0",
    "ai": "90562-0",
    "obstructive_apnea_count": "90560-4",
    "central_apnea_count": "90553-9",
    "mixed_apnea_count": "90552-1",
}
_LOINC_REPORT = "28633-6"
# Beside the main figures, these are sent where the study has them.
_OF_THE_NIGHT = ("trt_min", "n1_pct", "n2_pct", "n3_pct", "r_pct", "good_signals_min", "rswa_pct")
_OF_BREATHING = (
    *("tst_min", "monitoring_min", "{index}_1a", "{index}_1b", "rdi", "ai", "oai", "cai", "hi"),
    *("obstructive_apnea_count", "central_apnea_count", "mixed_apnea_count", "hypopnea_count"),
    *("odi4", "spo2_mean_pct", "t90_min", "t88_min", "hypoxic_burden", "heart_rate_mean_bpm", "co2_peak_mmhg"),
)


class Code(NamedTuple):
    code: str  # LOINC's, or else the name of the field in the JSON report
    label: str
    is_loinc: bool = False


class Observation(NamedTuple):
    """A number with its unit, a text, or neither where a figure is withheld."""

    code: Code
    number: str = ""  # as the report prints it
    ucum_unit: str = ""
    text: str = ""
    why_absent: str = ""
    note: str = ""


def report_code(study: Study) -> Code:
    """Return what kind of report this is. A home test and a test of naps are no polysomnography."""
    if study.type in (StudyType.NIGHT, StudyType.TITRATION):
        return Code(_LOINC_REPORT, "Polysomnography (sleep) study", is_loinc=True)
    return Code(f"{study.type}_report", study.type.label)


def text_observation(key: str, label: str, text: str) -> Observation:
    """Return words under a local code."""
    return Observation(Code(key, label), text=text)


def night_observations(results: NightResults) -> Iterator[Observation]:
    """Yield the main figures, withheld ones too, then the others that have a value, then the classes and rules.

    A record shows a number apart from the report's caveats, so each says for itself what it lacks.
    """
    for observation in _observations(results):
        if results.figures.incomplete and observation.number:
            yield observation._replace(note=f"{observation.note} {INCOMPLETE}".strip())
        else:
            yield observation


def _observations(results: NightResults) -> Iterator[Observation]:
    figures, study = results.figures, results.study
    others = [] if study.type.has_naps else [figure for figure in _other_figures(results) if figure.value is not None]
    for figure in {figure.key: figure for figure in (*figures.main, *others)}.values():
        yield _observation(figure, study)
    yield text_observation("study", "Type of study", study.type.label)
    if not study.type.has_naps:
        yield text_observation("rules", "Scoring rules", study.age_group)
        yield text_observation("hypopnea_rule", "Hypopnea rule", study.rules.hypopnea_rule)
        for period in figures.breathing_periods:
            yield from _severity(period, study, is_split=bool(figures.split))
            yield from _pap_settings(period, study)


def _other_figures(results: NightResults) -> Iterator[Figure]:
    night, index = results.figures.night.figures, results.study.index_name.lower()
    yield from (night[key] for key in _OF_THE_NIGHT if key in night)
    keys = [key.format(index=index) for key in _OF_BREATHING]
    for period in results.figures.breathing_periods:
        yield from (period.figures[key] for key in keys if key in period.figures)
        parts = (*period.by_stage, *period.by_position[:1], period.non_supine)
        yield from (part.figures[index] for part in parts if part)


def _observation(figure: Figure, study: Study) -> Observation:
    loinc = _LOINC.get(figure.key) if study.type.is_staged else None
    key = figure.key if study.type.is_staged else figure.key.replace("oahi", "obstructive_rei")
    code = Code(loinc or key, figure.label, is_loinc=bool(loinc))
    if figure.value is None:
        return Observation(code, why_absent=f"{NOT_AVAILABLE}: {figure.denominator or 'it cannot be counted'}")
    notes = [PROVISIONAL] if figure.provisional else []
    if study.type is StudyType.TITRATION and figure.key == study.index_name.lower():
        notes.append("Under treatment: it pools all the pressures tried.")
    return Observation(code, figure.number, _UCUM[figure.unit], note=" ".join(notes))


def _severity(period: PeriodFigures, study: Study, *, is_split: bool) -> Iterator[Observation]:
    code = Code("severity", f"Severity by the {study.classified_name}")
    if is_split:
        code = Code(f"{period.label.lower()}_{code.code}", f"{code.label}, {period.label.lower()}")
    if period.severity:
        note = PROVISIONAL if period.figures[study.classified_key].provisional else ""
        yield Observation(code, text=period.severity, note=note)
    elif period.why_no_severity:
        yield Observation(code, why_absent=f"{NOT_AVAILABLE}: {period.why_no_severity}")


def _pap_settings(period: PeriodFigures, study: Study) -> Iterator[Observation]:
    for part in period.by_pressure:
        for key in ("tst_min", "monitoring_min", study.index_name.lower()):
            if key in part.figures:
                yield _observation(part.figures[key], study)
        if part.setting:
            grade, code = part.setting.grade, Code(part.setting.grade_key, f"Grade, {part.label}")
            if grade.name:
                yield Observation(code, text=grade.name, note=PROVISIONAL if grade.provisional else "")
            elif grade.reason:
                yield Observation(code, why_absent=f"{NOT_AVAILABLE}: {grade.reason}")
