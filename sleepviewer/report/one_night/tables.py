"""The tables of a night's report."""

from collections.abc import Iterator, Sequence

from sleepviewer.analysis.results import AUTOMATIC, NightResults
from sleepviewer.core import MODEL_STAGES, EventType, Kind, Status, Study
from sleepviewer.indices.breakdowns import SPO2_BANDS, TIMED_EVENTS
from sleepviewer.indices.figure import Figure, Figures, Part, PeriodFigures
from sleepviewer.report.layout.document import Block, Cell, Columns, Heading, Table, Text, side_by_side
from sleepviewer.report.one_night.wording import (
    clock,
    label_with_unit,
    marked,
    marked_text,
    reported_periods,
    starred,
    why_not_available,
)

_BREATHING_ROWS = (
    ("Obstructive apneas", "oai"),
    ("Central apneas", "cai"),
    ("Mixed apneas", "mai"),
    ("Apneas without a type", "uai"),
    ("All apneas", "ai"),
    ("Hypopneas", "hi"),
    ("RERAs", "rera_index"),
)
_CAUSE_ROWS = (
    ("Respiratory arousals", "respiratory_ari"),
    ("Limb movement arousals", "limb_ari"),
    ("Spontaneous arousals", "spontaneous_ari"),
)
_LIMB_ROWS = (
    ("Limb movements", "lmi"),
    ("Periodic limb movements", "plmi"),
    ("PLMs with an arousal", "plm_arousal_index"),
)
_ABBREVIATIONS = {
    "OAI": "obstructive apneas",
    "CAI": "central apneas",
    "HI": "hypopneas",
    "ODI": "desaturations",
    "ArI": "arousals",
    "PLMI": "periodic limb movements",
}
_OTHER_FINDINGS = {
    EventType.SNORING: "Snoring",
    EventType.CHEYNE_STOKES: "Cheyne-Stokes breathing",
    EventType.PERIODIC_BREATHING: "Periodic breathing",
    EventType.HYPOVENTILATION: "Hypoventilation",
    EventType.BRUXISM: "Bruxism",
    EventType.R_WITHOUT_ATONIA: "REM without atonia",
    EventType.SINUS_TACHYCARDIA: "Sinus tachycardia",
    EventType.WIDE_COMPLEX_TACHYCARDIA: "Wide complex tachycardia",
    EventType.NARROW_COMPLEX_TACHYCARDIA: "Narrow complex tachycardia",
    EventType.BRADYCARDIA: "Bradycardia",
    EventType.ASYSTOLE: "Asystole",
    EventType.ATRIAL_FIBRILLATION: "Atrial fibrillation",
}


def sleep_tables(results: NightResults) -> Iterator[Block]:
    """Yield the continuity and the stages of a night's sleep."""
    if results.study.type.is_staged and not results.study.type.has_naps:
        yield from _sleep(results.figures)


def breathing_tables(results: NightResults) -> Iterator[Block]:
    """Yield the breathing events beside the oximetry."""
    for period, suffix in reported_periods(results.figures):
        yield Columns([[*_breathing(period, results.figures, suffix)], [*_oximetry(period, results, suffix)]])


def spo2_band_tables(results: NightResults) -> Iterator[Block]:
    """Yield the time in each band of SpO2; nothing without oximetry."""
    for period, suffix in reported_periods(results.figures):
        rows = {
            title: [period.figures[f"{band}_{unit}"] for band in SPO2_BANDS]
            for title, unit in (("Minutes", "min"), ("% of valid oximetry", "pct"))
        }
        if rows["Minutes"][0].value is not None:
            yield Heading(f"SpO2 in {results.study.time_name}{suffix}")
            header = ["", *(words for words, _, _ in SPO2_BANDS.values())]
            yield Table(header, [[title, *map(marked, figures)] for title, figures in rows.items()], 0.22)


def state_tables(results: NightResults) -> Iterator[Block]:
    """Yield the indices by stage and position."""
    for period, suffix in reported_periods(results.figures):
        yield from _by_state(period, results.figures, suffix)


def arousal_and_limb_tables(results: NightResults) -> Iterator[Block]:
    """Yield the arousals and limb movements beside the other scored events."""
    yield from side_by_side(_arousals_and_limbs(results), _other_findings(results))


def _sleep(figures: Figures) -> Iterator[Block]:
    periods = (figures.night, *figures.split)
    names = ("trt_min", "tst_min", "se_pct", "sl_min", "rem_latency_min", "waso_min", "awakening_count")
    header = ["", *(period.label for period in periods)] if figures.split else ["", "Value"]
    rows = [
        [label_with_unit(figures.night.figures[name], figures.night), *(marked(each.figures[name]) for each in periods)]
        for name in names
    ]
    continuity: list[Block] = [Heading("Sleep"), Table(header, rows, 0.46 if figures.split else 0.7)]
    stages = [(str(stage), stage.lower()) for stage in MODEL_STAGES] + [
        (label, name)
        for label, name in (("N", "n"), ("U", "u"), ("Not scored", "not_scored"))
        if figures[f"{name}_min"].value
    ]
    rows = [
        [label, *(marked(each.figures[key]) if key in each.figures else "" for each in periods for key in keys)]
        for label, name in stages
        for keys in [(f"{name}_min", f"{name}_pct")]
    ]
    if figures.split:
        header = ["", *(name for period in periods for name in (f"{period.label}, min", "% of sleep"))]
        yield from (*continuity, Heading("Stages"), Table(header, rows, 0.12))
    else:
        yield Columns([continuity, [Heading("Stages"), Table(["", "Minutes", "% of sleep"], rows)]])


def _breathing(period: PeriodFigures, figures: Figures, suffix: str) -> Iterator[Block]:
    found, study = period.figures, figures.study
    name, key = study.index_name, study.index_name.lower()
    yield Heading(f"Breathing{suffix}")
    if found["ai"].value is None:
        yield Text(f"n/a, since {found['ai'].denominator}.", small=True)
        return
    indices = {label: found[index] for label, index in _BREATHING_ROWS if index != "uai" or found[index].value}
    lab_rule = study.rules.hypopnea_rule
    for rule in (lab_rule, "1B" if lab_rule == "1A" else "1A"):
        indices[f"{name}, rule {rule}"] = found[f"{key}_{rule.lower()}"]
    indices[f"Obstructive {name}"] = found["oahi"]
    indices["RDI"] = found["rdi"]
    if not study.type.is_staged and found["rera_index"].value is None:
        del indices["RERAs"], indices["RDI"]
    variants = {f"{name}, checked events only": "checked", f"{name}, valid airflow and oximetry": "valid_signals"}
    for label, variant in variants.items():
        index = found[f"{key}_{variant}"]
        if index.value is not None and index.number != found[key].number:
            indices[label] = index
    lengths = {label: _lengths(period, index) for label, index in _BREATHING_ROWS}
    rows = [
        [Cell(cell, strong=label == f"{name}, rule {lab_rule}") for cell in _index_row(label, index)]
        + [Cell(cell) for cell in lengths.get(label, ("", ""))]
        for label, index in indices.items()
    ]
    yield Table(["", "Count", "Per\nhour", "Mean,\ns", "Max,\ns"], rows, 0.41)
    yield from why_not_available(indices.items())
    timed = [found[f"{events}_mean_s"] for index, events in TIMED_EVENTS.items() if found[index].value]
    yield from why_not_available([("Lengths", figure) for figure in timed if figure.value is None][:1])
    periodic = found["periodic_breathing_pct"]
    if periodic.value is not None:
        yield Text(f"Periodic breathing: {marked(periodic)}% of {study.time_name}.", small=True)


def _lengths(period: PeriodFigures, index_name: str) -> tuple[str, str]:
    if index_name not in TIMED_EVENTS or not period.figures[index_name].value:
        return "", ""
    events = TIMED_EVENTS[index_name]
    return marked(period.figures[f"{events}_mean_s"]), marked(period.figures[f"{events}_longest_s"])


def _oximetry(period: PeriodFigures, results: NightResults, suffix: str) -> Iterator[Block]:
    found, odis = period.figures, results.shown_odi(period)
    shown = [found[name] for name in ("spo2_mean_pct", "spo2_lowest_pct", "t90_min", "t90_pct", "t88_min")]
    shown += [*odis, found["hypoxic_burden"], found["valid_oximetry_min"]]
    shown += [found[name] for name in ("oximetry_lost_min", "flow_lost_min") if found[name].value]
    shown += [found["heart_rate_mean_bpm"], found["heart_rate_lowest_bpm"], found["heart_rate_highest_bpm"]]
    rows = []
    for figure in shown:
        if figure.value is not None:
            rows.append([label_with_unit(figure, period), marked(figure)])
        if figure is found["spo2_lowest_pct"] and figure.at_s is not None:
            rows.append(["Time of the lowest SpO2", clock(results.scoring, figure.at_s)])
    yield Heading(f"Oximetry and pulse{suffix}")
    if rows:
        yield Table(["", "Value"], rows, 0.75)
    if results.heart_rate_from_ecg:
        yield Text("The heart rate is measured in the ECG.", small=True)
    yield from why_not_available([("SpO2", found["spo2_mean_pct"])])
    if found["spo2_mean_pct"].value is not None:
        yield from why_not_available((odi.label, odi) for odi in odis)
        yield from why_not_available([("Hypoxic burden", found["hypoxic_burden"])])
    if odis[0].label.endswith(AUTOMATIC):
        yield Text("Nobody scored desaturations, so these ODIs count the falls found in the SpO2 signal.", small=True)


def _time_and_index_columns(study: Study) -> dict[str, str]:
    return {
        "tst_min" if study.type.is_staged else "monitoring_min": "Minutes",
        study.index_name.lower(): f"{study.index_name} {study.rules.hypopnea_rule}",
    }


def _by_state(period: PeriodFigures, figures: Figures, suffix: str) -> Iterator[Block]:
    study = figures.study
    parts = [*period.by_stage, *period.by_position]
    if period.non_supine and len(period.by_position) > 2:
        parts.append(period.non_supine._replace(label="All non-supine"))
    columns = _time_and_index_columns(study)
    if study.is_child:
        columns["oahi"] = f"Obstr.\n{study.index_name}"
    elif study.rules.hypopnea_rule == "1A":
        columns[f"{study.index_name.lower()}_1b"] = f"{study.index_name} 1B"
    columns |= {"oai": "OAI", "cai": "CAI", "hi": "HI", "odi3": "ODI", "ari": "ArI", "plmi": "PLMI"}
    columns["spo2_lowest_pct"] = "Lowest\nSpO2, %"
    table = _parts_table(parts, columns, 0.15)
    if len(table.header) > 2:
        states = [name for name, some in (("stage", period.by_stage), ("position", period.by_position)) if some]
        yield Heading(f"By {' and '.join(states)}{suffix}")
        yield table
        yield Text(f"Per hour of {study.time_name} in that state. {_legend(table)}", small=True)
        yield from _supine_r(period) if study.type.is_staged else ()


def _supine_r(period: PeriodFigures) -> Iterator[Text]:
    time, index = period.figures["supine_r_min"], period.figures["ahi_supine_r"]
    yield from why_not_available([("Supine R", time)])
    if time.value is not None:
        with_index = "" if index.value is None else f", with an AHI of {marked_text(index)}"
        yield Text(f"Supine R: {marked_text(time)}{with_index}.")


def _legend(table: Table) -> str:
    meanings = "; ".join(f"{name}: {words}" for name, words in _ABBREVIATIONS.items() if name in table.header)
    return f"{meanings}." if meanings else ""


def _parts_table(parts: Sequence[Part], columns: dict[str, str], label_share: float) -> Table:
    """Leave out the columns that have no value."""
    names = [name for name in columns if any(part.figures[name].value is not None for part in parts)]
    rows = [[part.label, *(marked(part.figures[name]) for name in names)] for part in parts]
    return Table(["", *(columns[name] for name in names)], rows, label_share)


def _arousals_and_limbs(results: NightResults) -> Iterator[Block]:
    found, study_type, signals = results.figures.night.figures, results.study.type, results.timeline.signals
    causes = {label: found[name] for label, name in _CAUSE_ROWS if found["ari"].value}
    indices = {"Arousals": found["ari"], **causes} | {label: found[name] for label, name in _LIMB_ROWS}
    if not study_type.is_staged:
        indices = {label: found[name] for label, name in _LIMB_ROWS if name != "plm_arousal_index"}
    any_scored = any(index.value is not None for index in indices.values())
    has_legs = bool(signals and signals.of_kinds({Kind.EMG_LEG}))
    if not any_scored and (study_type.has_naps or not (study_type.is_staged or has_legs)):
        return
    yield Heading("Arousals and limb movements" if study_type.is_staged else "Limb movements")
    if any_scored:
        yield Table(["", "Count", "Per hour"], [_index_row(label, index) for label, index in indices.items()], 0.6)
    if found["lmi"].value is None:
        # One reason covers all three rows.
        indices = {label: index for label, index in indices.items() if label not in dict(_LIMB_ROWS[1:])}
    yield from why_not_available(indices.items())


def _other_findings(results: NightResults) -> Iterator[Block]:
    scoring = results.scoring
    own_types = sorted({event.own_type for event in scoring.events if event.type is EventType.OWN})
    labels = {(event_type, ""): label for event_type, label in _OTHER_FINDINGS.items()}
    labels |= {(EventType.OWN, name): name or EventType.OWN.value for name in own_types}
    if results.figures["rswa_pct"].value is not None:
        del labels[EventType.R_WITHOUT_ATONIA, ""]  # it has shares; a count of normal twitches would alarm
    rows = []
    for finding, label in labels.items():
        events = [event for event in scoring.events if (event.type, event.own_type) == finding]
        if events:
            pending = any(event.status is Status.SUGGESTED for event in events)
            minutes = sum(event.duration_s for event in events) / 60
            rows.append([label, starred(str(len(events)), pending), starred(f"{minutes:.1f}", pending)])
    if rows:
        yield Heading("Other findings")
        yield Table(["In the whole recording", "Count", "Minutes"], rows, 0.54)


def _index_row(label: str, index: Figure) -> list[str]:
    count = index.number if index.value is None else starred(str(index.count), index.provisional)
    return [label, count, marked(index)]
