"""The table of PAP settings, with their grades."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import Study, StudyType
from sleepviewer.indices.figure import NOT_AVAILABLE, Figure, Grade, Part, PeriodFigures
from sleepviewer.report.layout.document import Block, Cell, Heading, Table, Text
from sleepviewer.report.one_night.wording import marked, marked_text, reported_periods, starred

_COUNTS = {
    "oai": ("OA", "obstructive apneas"),
    "cai": ("CA", "central apneas"),
    "mai": ("MA", "mixed apneas"),
    "uai": ("A", "apneas without a type"),
    "hi": ("H", "hypopneas"),
    "rera_index": ("RERA", ""),
}


def titration_tables(results: NightResults) -> Iterator[Block]:
    """Yield the settings of a study that is all titration."""
    if results.study.type is StudyType.TITRATION:
        yield from _setting_tables(results.figures.night, results)


def treatment_tables(results: NightResults) -> Iterator[Block]:
    """Yield the settings of any other study with PAP."""
    if results.study.type is not StudyType.TITRATION:
        for period, _ in reported_periods(results.figures):
            yield from _setting_tables(period, results)


def _setting_tables(period: PeriodFigures, results: NightResults) -> Iterator[Block]:
    """Yield a row of figures for each setting of a period, and then a row with its grade."""
    study, signals = results.study, results.timeline.signals
    leak_unit = signals.leak.unit if signals and signals.leak else ""
    if period.by_pressure:
        yield Heading("PAP settings")
        yield from _figures(period.by_pressure, study, leak_unit)
        yield Heading("Grade of each setting")
        yield from _grades(period, study)


def _figures(parts: tuple[Part, ...], study: Study, leak_unit: str) -> Iterator[Block]:
    time_name, time_title = ("tst_min", "Sleep") if study.type.is_staged else ("monitoring_min", "Counted")
    columns = {"pap_min": "Time,\nmin", time_name: f"{time_title},\nmin", "r_min": "R,\nmin"}
    columns |= {"supine_r_min": "Supine\nR, min"} | {name: title for name, (title, _) in _COUNTS.items()}
    columns |= {study.index_name.lower(): f"{study.index_name}\n{study.rules.hypopnea_rule}", "rdi": "RDI"}
    columns |= {"ari": "ArI", "spo2_lowest_pct": "Lowest\nSpO2", "leak": "Leak"}
    names = [name for name in columns if any(part.figures[name].value is not None for part in parts)]
    if not any(part.figures["uai"].value for part in parts):
        names = [name for name in names if name != "uai"]
    rows = [[part.label, *(_cell(name, part.figures[name]) for name in names)] for part in parts]
    yield Table(["", *(columns[name] for name in names)], rows, 0.2)
    legend = [f"{title}: {words}" for name, (title, words) in _COUNTS.items() if name in names and words]
    legend += ["ArI: arousals per hour"] if "ari" in names else []
    legend += ["SpO2 in %"] if "spo2_lowest_pct" in names else []
    legend += [f"leak is the median, in {leak_unit or 'the unit of the device'}"] if "leak" in names else []
    words = f"Events are counted, and indices are per hour of {study.time_name} at that setting."
    yield Text(f"{words} {'; '.join(legend)}." if legend else words, small=True)


def _cell(name: str, figure: Figure) -> str:
    if name in _COUNTS and figure.value is not None:
        return starred(str(figure.count), figure.provisional)
    return marked(figure)


def _grades(period: PeriodFigures, study: Study) -> Iterator[Block]:
    rows: list[list[str | Cell]] = [
        [part.label, _grade_cell(part.setting.grade), part.setting.sources.capitalize()]
        for part in period.by_pressure
        if part.setting
    ]
    yield Table(["", "Grade", "Setting known from"], rows, 0.4, of_text=True)
    rules, baseline = study.rules, period.figures["baseline_index"]
    has_rdi = any(part.figures["rdi"].value is not None for part in period.by_pressure)
    index_name = "RDI" if has_rdi else f"{study.index_name}, since no RERAs were scored"
    yield Text(
        f"Baseline index: {marked_text(baseline)}, {baseline.denominator}. "
        f"Grades follow Kushida 2008, by the {index_name}. "
        f"Optimal: under {rules.titration_optimal_per_hour:g}, with supine R. "
        f"Good: at most {rules.titration_good_per_hour:g}, or halved where the baseline is under 15, with supine R. "
        "Adequate: either without supine R, or 75% below the baseline. "
        f"Supine R must last {rules.titration_supine_r_min:g} min without a spontaneous arousal.",
        small=True,
    )


def _grade_cell(grade: Grade) -> Cell:
    if grade.name is None:
        return Cell(f"{NOT_AVAILABLE}, {grade.reason}" if grade.reason else NOT_AVAILABLE)
    name = starred(grade.name.capitalize(), grade.provisional)
    return Cell(f"{name}, {grade.reason}" if grade.reason else name, strong=grade.name in ("optimal", "good"))
