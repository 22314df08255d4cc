"""Whether the signals can bear a severity class, and which."""

from collections.abc import Mapping

import numpy as np

from sleepviewer.core import BREATHING_EVENTS, FLOW_KINDS, Flags, Kind, Status
from sleepviewer.core.ages import is_infant, is_minor
from sleepviewer.core.study import severity
from sleepviewer.indices.figure import Figure
from sleepviewer.indices.tally import placed
from sleepviewer.indices.timeline import Timeline


def mostly_lost(valid: Flags | None, time: Flags) -> bool:
    """Whether a sensor works for under half of some time. Without the recording that is not known to be so."""
    return valid is not None and bool(2 * (valid & time).sum() < time.sum())


def valid_for_breathing(timeline: Timeline) -> Flags | None:
    """Flag the seconds with both airflow and oximetry; None without the recording.

    Whoever made an imported scoring may have had a sensor that this copy of the recording lacks.
    """
    signals = timeline.signals
    if signals is None or timeline.valid_flow is None or timeline.valid_oximetry is None:
        return None
    is_imported = {event.status for event in timeline.events_of(BREATHING_EVENTS)} == {Status.IMPORTED}
    valid = np.ones(timeline.length, bool)
    for kinds, seconds in ((FLOW_KINDS, timeline.valid_flow), ({Kind.SPO2}, timeline.valid_oximetry)):
        if signals.of_kinds(kinds) or not is_imported:
            valid &= seconds
    return valid


def severity_class(timeline: Timeline, figures: Mapping[str, Figure], asleep: Flags) -> tuple[str | None, str]:
    """Return the class of a period's breathing index, or else None and the reason why it is withheld."""
    study = timeline.study
    key = study.index_name.lower()
    index, over_valid = figures[key], figures[f"{key}_valid_signals"]
    if index.value is None:
        return None, ""
    if study.why_no_classes:
        return None, study.why_no_classes
    if timeline.scoring.is_signed_without_figures and is_minor(timeline.scoring.patient, timeline.scoring.start):
        return None, "a child's study was signed under the rules for adults"
    valid = valid_for_breathing(timeline)
    if valid is not None and 2 * np.count_nonzero(valid & asleep) < np.count_nonzero(asleep):
        return None, f"under half of the {'sleep' if study.type.is_staged else 'night'} has both airflow and oximetry"
    if study.is_child:
        return _child_class(timeline, figures, valid, asleep)
    if over_valid.value is not None and severity(over_valid.value) != severity(index.value):
        return None, (
            f"the {study.index_name} is {severity(index.value)} over all {study.time_name}, "
            f"and {severity(over_valid.value)} where both airflow and oximetry work"
        )
    return severity(index.value), ""


def _child_class(
    timeline: Timeline, figures: Mapping[str, Figure], valid: Flags | None, asleep: Flags
) -> tuple[str | None, str]:
    study, index = timeline.study, figures["oahi"]
    if is_infant(timeline.scoring.patient, timeline.scoring.start):
        return None, "the children's classes do not hold under one year"
    if index.value is None:
        return None, index.denominator
    found = severity(index.value, study.severity_limits)
    if severity(index.value + (figures["uai"].value or 0), study.severity_limits) != found:
        return None, "it hangs on apneas whose type is not known"
    time = timeline.counted & asleep & (False if valid is None else valid)
    if time.any():
        per_hour = 3600 * len(placed(index.events, timeline).during(time)) / int(time.sum())
        over_valid = severity(per_hour, study.severity_limits)
        if over_valid != found:
            return None, (
                f"the {study.classified_name} is {found} over all {study.time_name}, "
                f"and {over_valid} where both airflow and oximetry work"
            )
    return found, ""
