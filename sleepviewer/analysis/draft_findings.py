"""A draft of a study's findings. Each statement repeats a figure, a class or a caveat; none is a diagnosis."""

from collections.abc import Iterable, Iterator, Sequence

from sleepviewer.core import StudyType
from sleepviewer.core.estimate import OneSensorEstimate
from sleepviewer.indices.figure import Figure, Figures, PeriodFigures
from sleepviewer.indices.home import adequacy_sentence
from sleepviewer.indices.naps import allowed_min

_SLEEP = ("tst_min", "se_pct", "sl_min", "rem_latency_min", "waso_min")
_STAGES = ("n1_pct", "n2_pct", "n3_pct", "r_pct")
_COUNTS = ("obstructive_apnea_count", "central_apnea_count", "mixed_apnea_count", "hypopnea_count")
_OXIMETRY = ("odi3", "spo2_mean_pct", "spo2_lowest_pct", "t90_min")
_NIGHT_BEFORE = {
    "night_before_tst_min": "total sleep time",
    "night_before_rem_latency_min": "REM latency",
    "soremp_total_count": "number of SOREMPs with those of the naps",
}
# In place of the labels that do not fit into a sentence.
_NAMES = _NIGHT_BEFORE | {
    "t90_min": "time with SpO2 below 90%",
    "co2_above_50_pct": "share of sleep with CO2 above 50 mmHg",
    "rswa_pct": "share of R with any chin activity",
    "cheyne_stokes_min": "time in Cheyne-Stokes breathing",
    "periodic_breathing_pct": "share of periodic breathing",
    "soremp_count": "number of SOREMPs",
    "recording_min": "recording time",
}


def draft_findings(figures: Figures, estimate: OneSensorEstimate | None = None) -> str:
    """Return paragraphs for a physician to edit. A figure that is n/a or provisional is named as such."""
    paragraphs = [_opening(figures)]
    if figures.study.type.has_naps:
        paragraphs += _naps(figures)
    else:
        paragraphs.append(_sleep(figures) if figures.study.type.is_staged else _monitoring(figures))
        for period in figures.breathing_periods:
            paragraphs += [_breathing(figures, period), _settings(figures, period)]
        paragraphs.append(_others(figures))
    if estimate:
        paragraphs.append([f"Estimate from {estimate.sensors} alone, not a scored index: {estimate.text}."])
    paragraphs.append(list(figures.caveats))
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs if sentences)


def _opening(figures: Figures) -> list[str]:
    study = figures.study
    kind = "Split night" if figures.split else study.type.label
    rule = "" if study.type.has_naps else f" and hypopnea rule {study.rules.hypopnea_rule}"
    sentences = [f"{kind}, scored under {study.age_group} rules{rule}."]
    if figures.incomplete:
        sentences.append("The scoring is incomplete: not every epoch between the lights is scored.")
    if figures.provisional:
        sentences.append("Figures marked as provisional rest on suggestions that nobody has checked.")
    return sentences


def _sleep(figures: Figures) -> list[str]:
    night = figures.night
    stages = [night.figures[key] for key in _STAGES]
    sentences = list(_stated(night, _SLEEP))
    shares = [f"{figure.label.removeprefix('Stage ')} {_value(figure)}" for figure in _known(stages)]
    if shares:
        sentences.append(f"Of that sleep, the stages took: {_listed(shares)}.")
    names = [(f"share of {figure.label.removeprefix('Stage ')}", figure) for figure in stages]
    return [*sentences, *_unavailable(names)]


def _monitoring(figures: Figures) -> list[str]:
    adequacy = adequacy_sentence(figures)
    return [*_stated(figures.night, ("recording_min", "monitoring_min")), *([f"{adequacy}."] if adequacy else [])]


def _breathing(figures: Figures, period: PeriodFigures) -> list[str]:
    study = figures.study
    index_key = study.index_name.lower()
    sentences = []
    if figures.split:
        sentences += [f"{period.label} period:", *_stated(period, ("tst_min",))]
    sentences += _stated(period, dict.fromkeys((study.classified_key, index_key)))
    classified = period.figures[study.classified_key]
    if period.severity:
        mark = " (provisional)" if classified.provisional else ""
        sentences.append(f"By the {_name(period, study.classified_key)}, the class is {period.severity}{mark}.")
    elif period.why_no_severity:
        sentences.append(f"The severity class is withheld, since {period.why_no_severity}.")
    if period.figures[index_key].value is not None:
        counts = _known(period.figures[key] for key in _COUNTS)
        untyped = [figure for figure in [period.figures["untyped_apnea_count"]] if figure.value]
        counted = [f"{_lowered(period.plain_label(figure))} {_value(figure)}" for figure in (*counts, *untyped)]
        sentences += [f"Counted: {_listed(counted)}."] if counted else []
        sentences += _by_part(study.index_name, index_key, period)
    sentences += _stated(period, _OXIMETRY)
    sentences += _stated(period, _found(period, "cheyne_stokes_min", "periodic_breathing_pct"))
    if period.figures["co2_valid_min"].value is not None or study.is_child:
        sentences += _stated(period, ("co2_peak_mmhg", "co2_above_50_pct"))
    return sentences


def _by_part(index_name: str, index_key: str, period: PeriodFigures) -> Iterator[str]:
    supine_or_not = (period.by_position[0], period.non_supine) if period.by_position and period.non_supine else ()
    parts = [(f"in {part.label}", part.figures[index_key]) for part in period.by_stage]
    parts += [(part.label.lower(), part.figures[index_key]) for part in supine_or_not]
    values = [f"{_value(figure)} {where}" for where, figure in parts if figure.value is not None]
    if values:
        yield f"The {index_name} was {_listed(values)}."
    yield from _unavailable([(f"{index_name} {where}", figure) for where, figure in parts])


def _settings(figures: Figures, period: PeriodFigures) -> list[str]:
    """Which setting to prescribe is the physician's to say."""
    sentences = []
    time_key = "tst_min" if figures.study.type.is_staged else "monitoring_min"
    for part in period.by_pressure:
        index, time = part.figures[figures.study.index_name.lower()], part.figures[time_key]
        result = f"{figures.study.index_name} {_value(index)} in {_value(time)} of {figures.study.time_name}"
        if index.value is None:
            result = f"the {figures.study.index_name} is n/a ({index.denominator})"
        grade = part.setting.grade if part.setting else None
        if grade and grade.name:
            result += f", graded {grade.name}{' (provisional)' if grade.provisional else ''}"
        elif grade and grade.reason and index.value is not None:
            result += f", not graded ({grade.reason})"
        sentences.append(f"{part.label}: {result}.")
    return sentences


def _others(figures: Figures) -> list[str]:
    night = figures.night
    keys = ["ari", "plmi"] if figures.study.type.is_staged else _found(night, "plmi")
    return list(_stated(night, [*keys, *_found(night, "rswa_pct"), "heart_rate_mean_bpm"]))


def _naps(figures: Figures) -> list[list[str]]:
    night, is_mslt = figures.night, figures.study.type is StudyType.MSLT
    numbers = range(1, len(figures.periods) + 1)
    count, mean = night.figures["nap_count"], night.figures["mean_sleep_latency_min"]
    summary = [f"{count.label}: {count.text}.", *_stated(night, (mean.key, "soremp_count") if is_mslt else (mean.key,))]
    if mean.value is not None and any(_is_sleepless(figures, number) for number in numbers):
        summary.append(f"In that mean, {mean.denominator}.")
    each = []
    for number in numbers:
        sleep, rem = (night.figures.get(f"nap{number}_{name}_latency_min") for name in ("sleep", "rem"))
        if sleep is None:
            continue
        result = f"sleep latency {_value(sleep)}"
        if sleep.value is None:
            result = f"the sleep latency is n/a ({sleep.denominator})"
        elif _is_sleepless(figures, number):
            result = f"no sleep in the time allowed, counted as {_value(sleep)}"
        elif rem:
            result += ", no R" if rem.value is None else f", REM latency {_value(rem)}"
        each.append(f"{sleep.label.partition(',')[0]}: {result}.")
    before = list(_stated(night, [key for key in _NIGHT_BEFORE if key in night.figures]))
    if before:
        return [summary, each, ["The night before:", *before]]
    return [summary, each, ["No night before is linked to this test."] if is_mslt else []]


def _is_sleepless(figures: Figures, number: int) -> bool:
    latency = figures.night.figures.get(f"nap{number}_sleep_latency_min")
    return latency is not None and latency.value == allowed_min(figures.study)


def _found(period: PeriodFigures, *keys: str) -> list[str]:
    """Return the keys of the rarer findings that the study has."""
    return [key for key in keys if key in period.figures and period.figures[key].value]


def _stated(period: PeriodFigures, keys: Iterable[str]) -> Iterator[str]:
    named = [(_name(period, key), period.figures[key]) for key in keys]
    known = [(name, figure) for name, figure in named if figure.value is not None]
    if known:
        (first_name, first), *others = known
        clauses = [f"The {first_name} was {_value(first)}", *(f"the {name} {_value(one)}" for name, one in others)]
        yield f"{_listed(clauses)}."
    yield from _unavailable(named)


def _unavailable(named: Sequence[tuple[str, Figure]]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, figure in named:
        if figure.value is None:
            by_reason.setdefault(figure.denominator, []).append(name)
    for reason, names in by_reason.items():
        why = f" ({reason})" if reason else ""
        yield f"The {_listed(names)} {'is' if len(names) == 1 else 'are'} n/a{why}."


def _known(figures: Iterable[Figure]) -> list[Figure]:
    return [figure for figure in figures if figure.value is not None]


def _name(period: PeriodFigures, key: str) -> str:
    return _NAMES.get(key) or _lowered(period.plain_label(period.figures[key]))


def _lowered(label: str) -> str:
    """An abbreviation keeps its capitals."""
    return label[0].lower() + label[1:] if label.split()[0][1:].islower() else label


def _value(figure: Figure) -> str:
    return f"{figure.text} (provisional)" if figure.provisional else figure.text


def _listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
