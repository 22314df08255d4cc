"""All that a night's report says, and its flat fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from sleepviewer import __version__
from sleepviewer.core import SILENT, Monitor, Pass, Recording, Scoring, Status
from sleepviewer.indices.figure import Figure, Figures, Period
from sleepviewer.indices.figures import timeline_figures
from sleepviewer.indices.signals import read_signals
from sleepviewer.indices.timeline import Timeline, build_timeline
from sleepviewer.report.one_night.measurements import Estimate, automatic_odi, ecg_heart_rate, one_sensor_estimate

AUTOMATIC = ", automatic"
Field = str | float | bool | None
# These are in every JSON report, so that a table of many nights has the same columns.
_ALWAYS = (
    *("ahi", "ahi_1a", "ahi_1b", "rei", "rei_1a", "rei_1b", "ahi_rem", "ahi_nrem", "ahi_supine", "ahi_non_supine"),
    *("diagnostic_ahi", "treatment_ahi", "odi3_automatic", "odi4_automatic"),
)


@dataclass(frozen=True)
class Study:
    timeline: Timeline
    figures: Figures
    file_name: str
    notices: tuple[str, ...]
    heart_rate_from_ecg: bool = False
    automatic_odi: Mapping[str, Figure] = field(default_factory=dict)  # by the keys of the scored ODIs
    estimate: Estimate | None = None

    @property
    def scoring(self) -> Scoring:
        return self.timeline.scoring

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

    def shown_odi(self, period: Period) -> list[Figure]:
        """Return the period's two ODIs as they were scored. The automatic one stands in for one that was not."""
        shown = []
        for scored in (period.figures["odi3"], period.figures["odi4"]):
            figure = self.automatic_odi.get(scored.key, scored) if scored.value is None else scored
            label = period.plain_label(scored) + AUTOMATIC * (figure is not scored)
            shown.append(structs.replace(figure, label=label))
        return shown

    def fields(self) -> dict[str, Field]:
        """Return the JSON report: no field holds a list or an object, and one that is undefined is None."""
        figures, values = self.figures, {figure.key: figure.value for figure in self.figures}
        values |= {f"{key}_automatic": figure.value for key, figure in self.automatic_odi.items()}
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
            "treatment_start_s": self.timeline.treatment_start_s,
        }

    def _findings(self) -> dict[str, Field]:
        alpha, estimate = self.scoring.alpha, self.estimate
        return {
            "estimated_index": round(estimate.per_hour, 1) if estimate else None,
            "estimated_severity": estimate.severity if estimate and self.figures.is_adult else None,
            "estimated_from": estimate.sensors if estimate else None,
            "heart_rate_from_ecg": self.heart_rate_from_ecg,
            "alpha_rhythm": alpha.has_rhythm if alpha else None,
            "alpha_peak_hz": alpha.peak_hz if alpha else None,
            "notes": self.scoring.notes,
        }

    def _provenance(self) -> dict[str, Field]:
        scoring, signature = self.scoring, self.scoring.signature
        return {
            "scorer": scoring.scorer or None,
            "earlier_scorers": ", ".join(scoring.earlier_scorers) or None,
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


def study_of(scoring: Scoring, recording: Recording | None, monitor: Monitor = SILENT) -> Study:
    """Gather the report of a scoring that is aligned to the recording, whose patient and start then count."""
    if not recording:
        timeline = build_timeline(scoring, None)
        return Study(timeline, timeline_figures(timeline), "", scoring.notices)
    named = recording.patient.name or recording.patient.identifier or recording.patient.birth_date
    scoring = replace(scoring, patient=recording.patient if named else scoring.patient, start=recording.start)
    signals = read_signals(recording, monitor.part(0, 0.4))
    has_pulse = signals.pulse is not None and np.isfinite(signals.pulse.values).any()
    ecg_rate = None if has_pulse else ecg_heart_rate(recording, signals.second_count, monitor.part(0.4, 0.6))
    timeline = build_timeline(scoring, structs.replace(signals, pulse=ecg_rate or signals.pulse))
    return Study(
        timeline,
        timeline_figures(timeline),
        recording.path.name,
        (*recording.notices, *scoring.notices),
        heart_rate_from_ecg=ecg_rate is not None,
        automatic_odi=automatic_odi(timeline),
        estimate=one_sensor_estimate(recording, timeline, monitor.part(0.6, 1)),
    )
