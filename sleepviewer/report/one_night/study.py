"""All that a night's report says, and its flat fields."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from sleepviewer import __version__
from sleepviewer.core import SILENT, Monitor, Pass, Recording, Scoring, Status
from sleepviewer.indices.figure import Figures
from sleepviewer.indices.figures import night_figures
from sleepviewer.indices.signals import read_signals
from sleepviewer.indices.timeline import Timeline, build_timeline

Field = str | float | bool | None
# These are in every JSON report, so that a table of many nights has the same columns.
_ALWAYS = ("ahi", "rei", "ahi_rem", "ahi_nrem", "ahi_supine", "ahi_non_supine", "diagnostic_ahi", "treatment_ahi")


class Estimate(NamedTuple):
    """What one sensor suggests about breathing."""

    per_hour: float
    severity: str
    sensors: str  # in words, such as "SpO2"


@dataclass(frozen=True)
class Study:
    scoring: Scoring
    figures: Figures
    timeline: Timeline
    file_name: str
    notices: tuple[str, ...]
    estimate: Estimate | None

    @property
    def statuses(self) -> tuple[Status, ...]:
        """Those of the epochs between the lights."""
        epochs = self.figures.night.sleep.epochs
        return self.scoring.statuses[epochs.start : epochs.stop]

    @property
    def reviewed_count(self) -> int:
        return sum(status.by_person for status in self.statuses)

    @property
    def pending_event_count(self) -> int:
        return sum(event.status is Status.SUGGESTED for event in self.scoring.events)

    @property
    def scorers(self) -> str:
        return ", ".join(filter(None, (self.scoring.scorer, *self.scoring.earlier_scorers)))

    def fields(self) -> dict[str, Field]:
        """Return the JSON report: no field holds a list or an object, and one that is undefined is None."""
        figures, values = self.figures, {figure.key: figure.value for figure in self.figures}
        return {
            **self._identity(),
            **dict.fromkeys(_ALWAYS),
            **{key: None if value is None else round(value, 4) for key, value in values.items()},
            "index_name": figures.index_name,
            "hypopnea_rule": figures.hypopnea_rule,
            "severity": figures.night.severity,
            **{f"{period.label.lower()}_severity": period.severity for period in figures.split},
            "split_night": bool(figures.split),
            "incomplete": figures.incomplete,
            "provisional": figures.provisional,
            "provisional_figures": " ".join(figure.key for figure in figures if figure.provisional),
            "caveats": "\n".join(figures.caveats),
            **self._findings(),
            **self._provenance(),
        }

    def _identity(self) -> dict[str, Field]:
        patient, start, lights = self.scoring.patient, self.scoring.start, self.scoring.lights
        return {
            "file": self.file_name or None,
            "patient_name": patient.name or None,
            "patient_id": patient.identifier or None,
            "sex": patient.sex or None,
            "birth_date": patient.birth_date.isoformat() if patient.birth_date else None,
            "age_years": self.figures.age_years,
            "start_date": start.date.isoformat() if start.date else None,
            "start_time": start.clock(0) if start.time else None,
            "lights_off_s": lights.off_s,
            "lights_on_s": lights.on_s,
            "treatment_start_s": self.scoring.treatment_start_s,
        }

    def _findings(self) -> dict[str, Field]:
        alpha, estimate = self.scoring.alpha, self.estimate
        return {
            "estimated_index": round(estimate.per_hour, 1) if estimate else None,
            "estimated_severity": estimate.severity if estimate and self.figures.is_adult else None,
            "estimated_from": estimate.sensors if estimate else None,
            "alpha_rhythm": alpha.has_rhythm if alpha else None,
            "alpha_peak_hz": alpha.peak_hz if alpha else None,
            "notes": self.scoring.notes,
        }

    def _provenance(self) -> dict[str, Field]:
        scoring, signature = self.scoring, self.scoring.signature
        return {
            "scorer": self.scorers or None,
            "model": scoring.model or None,
            "blind": scoring.blind,
            "epochs": len(self.statuses),
            "reviewed_epochs": self.reviewed_count,
            "suggested_epochs": self.statuses.count(Status.SUGGESTED),
            "reviewed_pct": round(100 * self.reviewed_count / len(self.statuses), 4) if self.statuses else None,
            "pending_events": self.pending_event_count,
            **{f"{scoring_pass}_complete": scoring_pass in scoring.completed for scoring_pass in Pass},
            "signed_by": signature.scorer if signature else None,
            "signed_at": signature.time.isoformat(timespec="seconds") if signature else None,
            "amendments": "\n".join(scoring.amendments),
            "notices": "\n".join(self.notices),
            "software": f"Sleepviewer {__version__}",
        }


def study_of(
    scoring: Scoring, recording: Recording | None, monitor: Monitor = SILENT, estimate: Estimate | None = None
) -> Study:
    """Gather the report of a scoring that is aligned to the recording, whose patient and start then count.

    Only where airflow does not work has it an estimate: the one given, or else one made here.
    """
    signals, notices = None, scoring.notices
    if recording:
        signals, notices = read_signals(recording, monitor.part(0, 0.5)), (*recording.notices, *notices)
        named = recording.patient.name or recording.patient.identifier or recording.patient.birth_date
        scoring = replace(scoring, patient=recording.patient if named else scoring.patient, start=recording.start)
    timeline = build_timeline(scoring, signals)
    if _airflow_works(timeline):
        estimate = None
    elif recording and not estimate:
        estimate = _one_sensor_estimate(recording, scoring, monitor.part(0.5, 1))
    file_name = recording.path.name if recording else ""
    return Study(scoring, night_figures(scoring, signals), timeline, file_name, notices, estimate)


def _airflow_works(timeline: Timeline) -> bool:
    """Whether a flow sensor worked for at least half of the recording time."""
    if timeline.valid_flow is None:
        return False
    valid = timeline.valid_flow[timeline.between_lights] if timeline.between_lights.any() else timeline.valid_flow
    return bool(valid.mean() >= 0.5)


def _one_sensor_estimate(recording: Recording, scoring: Scoring, monitor: Monitor) -> Estimate | None:
    from sleepviewer.detection.apnea_minutes import apnea_minutes

    found = apnea_minutes(recording, scoring, monitor)
    if not found or found.estimated_index is None or not found.estimated_severity:
        return None
    return Estimate(found.estimated_index, found.estimated_severity, " and ".join(found.sensors))
