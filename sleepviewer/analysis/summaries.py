"""A study in a few figures, and the one among them that it is known by."""

import datetime as dt
from typing import NamedTuple

from sleepviewer.core import AgeGroup, Rules, Study, StudyType
from sleepviewer.core.scoring import SignedFigures
from sleepviewer.core.summary import StudySummary
from sleepviewer.indices.figure import Figure

# By JSON name: the label and the unit.
_OF_BREATHING = {
    "ahi": ("AHI", "/h"),
    "rei": ("REI", "/h"),
    "oahi": ("Obstructive index", "/h"),
    "cai": ("Central apnea index", "/h"),
    "odi3": ("ODI 3%", "/h"),
    "spo2_lowest_pct": ("Lowest SpO2", "%"),
    "t90_min": ("SpO2 below 90%", "min"),
}
_OF_THE_WHOLE = {
    "tst_min": ("Total sleep time", "min"),
    "monitoring_min": ("Monitoring time", "min"),
    "se_pct": ("Sleep efficiency", "%"),
    "ari": ("Arousal index", "/h"),
    "plmi": ("PLM index", "/h"),
    "mean_sleep_latency_min": ("Mean sleep latency", "min"),
    "soremp_count": ("SOREMPs", ""),
}
_NAMES = _OF_BREATHING | _OF_THE_WHOLE
_ANY_RULES = Rules()  # they have no say in which index is the main one
SUMMARY_FIGURES = tuple(_NAMES)
_KEPT = (*_NAMES, *(f"{period}_{name}" for period in ("diagnostic", "treatment") for name in _OF_BREATHING))


class MainIndex(NamedTuple):
    name: str
    figure: Figure


def summary_of(study: Study, date: dt.date | None, signed: SignedFigures | None) -> StudySummary:
    """Keep the main figures of all that a signature holds."""
    rule = study.rules.hypopnea_rule
    if not signed:
        return StudySummary(date, study.type, study.age_group, rule, has_figures=False)
    is_split = signed.split_s is not None
    severity, _ = signed.classes.get("Diagnostic" if is_split else "Whole night", (None, ""))
    values = {key: signed.values[key] for key in _KEPT if key in signed.values}
    provisional = tuple(key for key in values if key in signed.provisional)
    return StudySummary(
        date, study.type, study.age_group, rule, values, provisional, severity, is_split, signed.incomplete
    )


def summary_figures(summary: StudySummary, name: str) -> list[Figure]:
    """Return a figure as the study has it: once, for each period of a split night, or not at all."""
    if not _applies(summary, name):
        return []
    by_period = summary.is_split and name in _OF_BREATHING
    keys = [f"diagnostic_{name}", f"treatment_{name}"] if by_period else [name]
    label, unit = _NAMES[name]
    return [Figure(key, label, summary.values.get(key), unit, provisional=key in summary.provisional) for key in keys]


def main_index(summary: StudySummary) -> MainIndex:
    """Return the figure that a study is known by. Its value is None where it was withheld."""
    if summary.type.has_naps:
        return MainIndex("Mean latency", summary_figures(summary, "mean_sleep_latency_min")[0])
    study = Study(type=summary.type, age_group=summary.age_group, rules=_ANY_RULES)
    name = study.classified_name[0].upper() + study.classified_name[1:]
    if summary.is_split:
        name += " before PAP"
    elif summary.type is StudyType.TITRATION:
        name += " on PAP"
    return MainIndex(name, summary_figures(summary, study.classified_key)[0])


def _applies(summary: StudySummary, name: str) -> bool:
    if name == "soremp_count":
        return summary.type is StudyType.MSLT
    if summary.type.has_naps or name == "mean_sleep_latency_min":
        return summary.type.has_naps and name == "mean_sleep_latency_min"
    if name in ("rei", "monitoring_min"):
        return not summary.type.is_staged
    if name in ("ahi", "tst_min", "se_pct", "ari", "plmi"):
        return summary.type.is_staged
    return name != "oahi" or summary.age_group is AgeGroup.CHILD
