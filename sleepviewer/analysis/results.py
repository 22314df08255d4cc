"""All that a night's report says, and its flat fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from sleepviewer import __version__
from sleepviewer.analysis.measurements import automatic_odi, ecg_heart_rate, one_sensor_estimate
from sleepviewer.core import Monitor, Pass, Recording, Scoring, Status, Study
from sleepviewer.core.estimate import OneSensorEstimate
from sleepviewer.core.interpretation import Interpretation
from sleepviewer.core.recording import study_key
from sleepviewer.core.summary import StudySummary
from sleepviewer.indices.figure import Figure, Figures, PeriodFigures
from sleepviewer.indices.figures import timeline_figures
from sleepviewer.indices.home import HOME_FIELDS, is_adequate
from sleepviewer.indices.timeline import Timeline
from sleepviewer.sensors.signals import Signals

AUTOMATIC = ", automatic"
Field = str | float | bool | None
# These are in every JSON report, so that a table of many nights has the same columns.
_ALWAYS = (
    *HOME_FIELDS,
    *("ahi", "ahi_1a", "ahi_1b", "rei", "rei_1a", "rei_1b", "ahi_rem", "ahi_nrem", "ahi_supine", "ahi_non_supine"),
    "ahi_supine_r",
    *("diagnostic_ahi", "treatment_ahi", "odi3_automatic", "odi4_automatic"),
    *("oahi", "co2_above_50_pct"),
    *("nap_count", "mean_sleep_latency_min", "soremp_count"),
    *("night_before_tst_min", "night_before_rem_latency_min", "night_before_soremp_count", "soremp_total_count"),
)


@dataclass(frozen=True)
class NightResults:
    timeline: Timeline
    figures: Figures
    file_name: str
    notices: tuple[str, ...]
    heart_rate_from_ecg: bool = False
    automatic_odi: Mapping[str, Figure] = field(default_factory=dict)  # by the keys of the scored ODIs
    estimate: OneSensorEstimate | None = None
    device: str = ""
    earlier_studies: tuple[StudySummary, ...] = ()  # looked for only where pages are written
    study_key: str = ""  # of the recording
    recording: Recording | None = None

    @property
    def scoring(self) -> Scoring:
        return self.timeline.scoring

    @property
    def statuses(self) -> tuple[Status, ...]:
        """Those of the epochs that should have a stage."""
        return tuple(self.scoring.statuses[epoch] for epoch in self.timeline.due_epochs)

    @property
    def event_statuses(self) -> list[Status]:
        """Those of the scored and the suggested events."""
        return [event.status for event in self.scoring.events if event.counts_in_review]

    @property
    def study(self) -> Study:
        return self.timeline.study

    @property
    def age_years(self) -> int | None:
        return self.scoring.patient.age_years(self.scoring.start.real_date)

    @property
    def reviewed_count(self) -> int:
        return sum(status.by_person for status in self.statuses)

    @property
    def pending_event_count(self) -> int:
        return sum(event.awaits_review for event in self.scoring.events)

    @property
    def decided_event_count(self) -> int:
        """The events that a person accepted, changed or drew one by one."""
        return sum(status in (Status.ACCEPTED, Status.CORRECTED, Status.SCORED) for status in self.event_statuses)

    def shown_odi(self, period: PeriodFigures) -> list[Figure]:
        """Return the period's two ODIs as they were scored. The automatic one stands in for one that was not."""
        shown = []
        for scored in (period.figures["odi3"], period.figures["odi4"]):
            figure = self.automatic_odi.get(scored.key, scored) if scored.value is None else scored
            label = period.plain_label(scored) + ("" if figure is scored else AUTOMATIC)
            shown.append(structs.replace(figure, label=label))
        return shown

    def fields(self) -> dict[str, Field]:
        """Return the JSON report: no field holds a list or an object, and one that is undefined is None."""
        figures, values = self.figures, {figure.key: figure.value for figure in self.figures}
        if self.scoring.signature and self.scoring.signature.figures:
            values |= self.scoring.signature.figures.values  # with those for which a recount has no place
        values |= {f"{key}_automatic": figure.value for key, figure in self.automatic_odi.items()}
        return {
            **self._identity(),
            **dict.fromkeys(_ALWAYS),
            **{key: _rounded(value) for key, value in values.items()},
            "study": self.study.type.value,
            "rules": self.study.age_group.value,
            "index_name": self.study.index_name,
            "hypopnea_rule": self.study.rules.hypopnea_rule,
            "severity": figures.night.severity,
            "severity_withheld": figures.night.why_no_severity or None,
            **self._periods(),
            **self._pap_settings(),
            **{f"{period.label.lower()}_severity": period.severity for period in figures.split},
            "split_night": bool(figures.split),
            "incomplete": figures.incomplete,
            "provisional": figures.provisional,
            "provisional_figures": " ".join(figure.key for figure in figures if figure.provisional),
            "caveats": "\n".join(figures.caveats),
            **self._findings(),
            **self._provenance(),
        }

    def _periods(self) -> dict[str, Field]:
        periods = self.figures.periods
        fields: dict[str, Field] = {"period_count": len(periods)}
        if len(periods) > 1:
            for number, sleep in enumerate(periods, 1):
                values = {"lights_off_s": sleep.start_s, "lights_on_s": sleep.stop_s, "trt_min": sleep.trt_min}
                values |= {"tst_min": sleep.tst_min, "sl_min": sleep.sl_min, "rem_latency_min": sleep.rem_latency_min}
                fields |= {f"period{number}_{key}": _rounded(value) for key, value in values.items()}
        return fields

    def _pap_settings(self) -> dict[str, Field]:
        fields: dict[str, Field] = {}
        for part in self.figures.breathing_periods[-1].by_pressure:
            row = part.setting
            if row:
                words = {"setting": part.label, "setting_source": row.sources}
                said = {**words, "grade": row.grade.name, "grade_reason": row.grade.reason}
                fields |= {row.key_format.format(name): text or None for name, text in said.items()}
        return fields

    def _identity(self) -> dict[str, Field]:
        patient, start, lights = self.scoring.patient, self.scoring.start, self.scoring.lights
        details = self.scoring.details
        return {
            "file": self.file_name or None,
            "patient_name": patient.name or None,
            "patient_id": patient.identifier or None,
            "sex": patient.sex or None,
            "birth_date": patient.birth_date.isoformat() if patient.birth_date else None,
            "age_years": self.age_years,
            "height_cm": details.height_cm,
            "weight_kg": details.weight_kg,
            "bmi": _rounded(details.bmi),
            "epworth_score": details.epworth_score,
            "indication": details.indication or None,
            "medication": details.medication or None,
            "referrer": details.referrer or None,
            "order_number": details.order_number or None,
            "start_date": start.date.isoformat() if start.date else None,
            "start_time": start.clock(0) if start.time else None,
            "lights_off_s": lights.off_s,
            "lights_on_s": lights.on_s,
            "treatment_start_s": self.timeline.split_s
            if self.scoring.treatment_start_s is None
            else self.scoring.treatment_start_s,
        }

    def _findings(self) -> dict[str, Field]:
        alpha, estimate = self.scoring.alpha, self.estimate
        interval = estimate.interval if estimate else None
        return {
            "estimated_index": round(estimate.per_hour, 1) if estimate else None,
            "estimated_index_low": interval[0] if interval else None,
            "estimated_index_high": interval[1] if interval else None,
            "estimated_severity": (estimate.severity or None) if estimate else None,
            "estimated_from": estimate.sensors if estimate else None,
            "adequate": is_adequate(self.figures),
            "device": self.device or None,
            "heart_rate_from_ecg": self.heart_rate_from_ecg,
            "alpha_rhythm": alpha.has_rhythm if alpha else None,
            "alpha_peak_hz": alpha.peak_hz if alpha else None,
            "notes": self.scoring.notes,
            "other_arrhythmia_name": self.scoring.arrhythmias.other_name or None,
        }

    def _interpretation(self) -> dict[str, Field]:
        countersignature = self.scoring.countersignature
        written = countersignature.interpretation if countersignature else Interpretation()
        return {
            "interpreted_by": countersignature.physician if countersignature else None,
            "interpreted_at": countersignature.time.isoformat(timespec="seconds") if countersignature else None,
            "interpretation": written.text or None,
            "diagnosis": written.diagnosis or None,
            "recommendation": written.recommendation or None,
            "result_status": self.scoring.result_status.value,
        }

    def _provenance(self) -> dict[str, Field]:
        scoring, signature = self.scoring, self.scoring.signature
        return {
            "scorer": scoring.scorer or None,
            "earlier_scorers": ", ".join(scoring.earlier_scorers) or None,
            "model": scoring.model or None,
            "event_model": scoring.event_model or None,
            "blind": scoring.blind,
            "epochs": len(self.statuses),
            "reviewed_epochs": self.reviewed_count,
            "suggested_epochs": self.statuses.count(Status.SUGGESTED),
            "reviewed_pct": round(100 * self.reviewed_count / len(self.statuses), 4) if self.statuses else None,
            "epochs_accepted_at_once": self.statuses.count(Status.ACCEPTED_RANGE),
            "events_accepted_at_once": self.event_statuses.count(Status.ACCEPTED_RANGE),
            "events_decided_one_by_one": self.decided_event_count,
            "events_rejected": scoring.rejected_event_count,
            "stretches_spot_checked": scoring.spot_check_count,
            "pending_events": self.pending_event_count,
            **{f"{scoring_pass}_complete": scoring_pass in scoring.completed for scoring_pass in Pass},
            "signed_by": signature.scorer if signature else None,
            "signed_at": signature.time.isoformat(timespec="seconds") if signature else None,
            **self._interpretation(),
            "amendments": "\n".join(scoring.amendments),
            "notices": "\n".join(self.notices),
            "software": f"Sleepviewer {__version__}",
        }


def scoring_results(scoring: Scoring) -> NightResults:
    """Gather the report of a settled scoring whose recording is not at hand."""
    timeline = Timeline(scoring, None)
    return NightResults(timeline, timeline_figures(timeline), "", scoring.notices)


def night_results(scoring: Scoring, recording: Recording, signals: Signals, monitor: Monitor) -> NightResults:
    """Gather the report of a settled scoring that is aligned to the recording."""
    has_pulse = signals.pulse is not None and np.isfinite(signals.pulse.values).any()
    ecg_rate = None if has_pulse else ecg_heart_rate(recording, signals.second_count, monitor.part(0, 0.3))
    timeline = Timeline(scoring, replace(signals, pulse=ecg_rate) if ecg_rate else signals)
    return NightResults(
        timeline,
        timeline_figures(timeline),
        recording.path.name,
        (*recording.notices, *scoring.notices),
        device=recording.device,
        study_key=study_key(recording.fingerprint, recording.patient),
        recording=recording,
        heart_rate_from_ecg=ecg_rate is not None,
        automatic_odi=automatic_odi(timeline),
        estimate=one_sensor_estimate(recording, timeline, monitor.part(0.3, 1)),
    )


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 4)
