"""The figures of one period: the whole night, or half of a split night."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from sleepviewer.core import MODEL_STAGES, POSITIONS, Flags, Floats, Status
from sleepviewer.indices.figure import Figure, Part
from sleepviewer.indices.positions import POSITION_ORDER, UNKNOWN_POSITION
from sleepviewer.indices.pressure import pressure_levels
from sleepviewer.indices.sleep import REM, SleepSummary
from sleepviewer.indices.tallies import Tally
from sleepviewer.indices.timeline import Timeline

# Each index with its label, and the key and label of its count.
BREATHING_INDICES = {
    "ahi": ("{index} ({rule})", "apnea_hypopnea_count", "Apneas and hypopneas"),
    "ahi_1a": ("{index}, rule 1A", "", ""),
    "ahi_1b": ("{index}, rule 1B", "", ""),
    "rdi": ("RDI", "", ""),
    "ai": ("Apnea index", "apnea_count", "Apneas"),
    "oai": ("Obstructive apnea index", "obstructive_apnea_count", "Obstructive apneas"),
    "cai": ("Central apnea index", "central_apnea_count", "Central apneas"),
    "mai": ("Mixed apnea index", "mixed_apnea_count", "Mixed apneas"),
    "hi": ("Hypopnea index", "hypopnea_count", "Hypopneas"),
    "rera_index": ("RERA index", "rera_count", "RERAs"),
    "odi3": ("ODI {shallow:g}%", "desaturation3_count", "Desaturations of {shallow:g}%"),
    "odi4": ("ODI {deep:g}%", "desaturation4_count", "Desaturations of {deep:g}%"),
}
_INDICES = BREATHING_INDICES | {
    "ari": ("Arousal index", "arousal_count", "Arousals"),
    "lmi": ("Limb movement index", "limb_movement_count", "Limb movements"),
    "plmi": ("PLM index", "plm_count", "Periodic limb movements"),
    "plm_arousal_index": ("PLM-arousal index", "plm_arousal_count", "PLMs with an arousal"),
}
_PART_INDICES = ("ahi", "ahi_1b", "oai", "cai", "hi", "odi3", "ari", "plmi")
NO_PRESSURE = "No pressure"


@dataclass(frozen=True, eq=False)
class FigureMaker:
    """Makes the figures for some of the night's sleep."""

    timeline: Timeline
    tallies: dict[str, Tally]
    time: Flags  # the seconds of sleep
    time_name: str
    key_format: str = "{}"
    label_format: str = "{}"
    span_s: tuple[float, float] | None = None  # where left-out events are listed; None for no list
    time_suggested: bool = False  # which seconds these are rests on unchecked stages or positions

    def figure(self, name: str, label: str, value: float | None, unit: str, words: str = "") -> Figure:
        provisional = value is not None and self.time_suggested
        return Figure(self.key_format.format(name), self.label_format.format(label), value, unit, words, provisional)

    def sleep_figures(self, sleep: SleepSummary) -> Iterator[tuple[str, Figure]]:
        lights = self.timeline.scoring.lights
        span = "the scored span" if None in (lights.off_s, lights.on_s) else "lights off to lights on"
        staged = sleep.tst_min is not None
        why = "there is no sleep" if staged else "there is no EEG" if self.timeline.without_eeg else "nothing is staged"
        rows: list[tuple[str, str, float | None, str, str]] = [
            ("tst_min", "Total sleep time", sleep.tst_min, "min", f"N1, N2, N3 and R within {span}"),
            ("se_pct", "Sleep efficiency", sleep.se_pct, "%", f"of {sleep.trt_min or 0:.1f} min of recording time"),
            ("sl_min", "Sleep latency", sleep.sl_min, "min", "from the start of recording time to the first sleep"),
            ("rem_latency_min", "REM latency", sleep.rem_latency_min, "min", "from sleep onset to the first R"),
            ("waso_min", "Wake after sleep onset", sleep.waso_min, "min", "the final wake included"),
            ("awakening_count", "Awakenings", sleep.awakening_count, "", "changes from sleep to W"),
        ]
        for stage, minutes in sleep.stage_min.items():
            known = staged or (minutes and not self.timeline.without_eeg)
            rows.append((f"{stage.lower()}_min", f"Stage {stage}", minutes if known else None, "min", span))
        for stage in MODEL_STAGES[1:]:
            share = 100 * sleep.stage_min[stage] / sleep.tst_min if sleep.tst_min else None
            rows.append((f"{stage.lower()}_pct", f"Stage {stage}", share, "%", "of total sleep time"))
        not_scored = None if self.timeline.without_eeg else sleep.not_scored_min
        rows.append(("not_scored_min", "Not scored", not_scored, "min", span))
        recording_time = self.figure("trt_min", "Total recording time", sleep.trt_min, "min", span)
        yield "trt_min", structs.replace(recording_time, provisional=False)
        for name, label, value, unit, words in rows:
            reason = "there is no R" if name == "rem_latency_min" and sleep.tst_min else why
            yield name, self.figure(name, label, value, unit, reason if value is None else words)

    def event_figures(self) -> Iterator[tuple[str, Figure]]:
        """Yield each index with its count, and the breathing index in its variants."""
        for name, (_, count_name, count_label) in _INDICES.items():
            index = self.index(name)
            yield self._renamed(name), index
            if count_name:
                count = None if index.value is None else len(index.events)
                key, label = self.key_format.format(count_name), self.label_format.format(self._worded(count_label))
                words = index.denominator if count is None else f"in {self.time_name}"
                yield count_name, Figure(key, label, count, "", words, index.provisional, index.events, index.left_out)
        yield from self._variants()

    def index(self, name: str) -> Figure:
        time, time_name = self.time, self.time_name
        if name.startswith("odi") and self.timeline.spo2 is not None:
            time, time_name = time & np.isfinite(self.timeline.spo2), f"{time_name} with valid oximetry"
        return self._rate(self._renamed(name), self._worded(_INDICES[name][0]), self.tallies[name], time, time_name)

    def oximetry_figures(self) -> Iterator[tuple[str, Figure]]:
        spo2, pulse = self._readings(self.timeline.spo2), self._readings(self.timeline.pulse)
        rows: list[tuple[str, str, Floats, Callable[[Floats], float], str]] = [
            ("spo2_mean_pct", "Mean SpO2", spo2, np.mean, "%"),
            ("spo2_lowest_pct", "Lowest SpO2", spo2, np.min, "%"),
            ("t90_min", "SpO2 below 90%", spo2, lambda values: _minutes(values < 90), "min"),
            ("t90_pct", "SpO2 below 90%", spo2, lambda values: 100 * np.mean(values < 90), "%"),
            ("t88_min", "SpO2 at or below 88%", spo2, lambda values: _minutes(values <= 88), "min"),
            ("t88_pct", "SpO2 at or below 88%", spo2, lambda values: 100 * np.mean(values <= 88), "%"),
            ("valid_oximetry_min", "Valid oximetry", spo2, lambda values: len(values) / 60, "min"),
            ("heart_rate_mean_bpm", "Mean heart rate", pulse, np.mean, "bpm"),
            ("heart_rate_highest_bpm", "Highest heart rate", pulse, np.max, "bpm"),
            ("heart_rate_lowest_bpm", "Lowest heart rate", pulse, np.min, "bpm"),
        ]
        for name, label, readings, statistic, unit in rows:
            yield name, self._statistic(name, label, readings, statistic, unit)

    def time_figure(self) -> tuple[str, Figure]:
        name = "monitoring_min" if self.timeline.without_eeg else "tst_min"
        minutes = _minutes(self.time) if self.timeline.has_time else None
        return name, self.figure(name, self.timeline.time_name.capitalize(), minutes, "min", self.time_name)

    def by_stage(self) -> tuple[Part, ...]:
        if self.timeline.without_eeg:
            return ()
        in_rem = self.timeline.codes == REM
        return self._part("NREM", "nrem", ~in_rem), self._part("REM", "rem", in_rem)

    def by_position(self) -> tuple[tuple[Part, ...], Part | None]:
        """Return a part for supine and for each other position that occurs, and one for all but supine."""
        positions = self.timeline.positions
        present = np.bincount(positions[self.time] - UNKNOWN_POSITION, minlength=len(POSITION_ORDER) + 1)
        if not present[1:].any():
            return (), None
        events = self.timeline.scoring.events
        pending = any(event.type in POSITIONS and event.status is Status.SUGGESTED for event in events)
        maker = replace(self, time_suggested=self.time_suggested or pending)
        parts = [
            maker._part(position, position.lower(), positions == code)
            for code, position in enumerate(POSITION_ORDER)
            if present[code + 1] or not code
        ]
        if present[0]:
            parts.append(maker._part("Position unknown", "position_unknown", positions == UNKNOWN_POSITION))
        return tuple(parts), maker._part("Non-supine", "non_supine", positions > 0)

    def by_pressure(self) -> tuple[Part, ...]:
        levels = pressure_levels(self.timeline.pressure, self.time)
        if levels is None:
            return ()
        parts = []
        for level in np.unique(levels[self.time]).tolist():
            label, key = (f"{level:g} cmH2O", f"{level:g}cmh2o") if level else (NO_PRESSURE, "no_pressure")
            parts.append(self._part(label, key, levels == level, on_pap=True))
        return tuple(parts)

    def _part(self, label: str, key: str, seconds: Flags, on_pap: bool = False) -> Part:
        timeline = self.timeline
        part = replace(
            self,
            time=self.time & seconds,
            time_name=f"{self.time_name} ({label})",
            key_format=self.key_format.format(f"{{}}_{key}"),
            label_format=self.label_format.format(f"{{}}, {label}"),
            span_s=None,
        )
        figures = dict([part.time_figure()]) | {self._renamed(name): part.index(name) for name in _PART_INDICES}
        name = "spo2_lowest_pct"
        figures[name] = part._statistic(name, "Lowest SpO2", part._readings(timeline.spo2), np.min, "%")
        if on_pap:
            rem_min = None if timeline.without_eeg else _minutes(part.time & (timeline.codes == REM))
            supine = timeline.positions[part.time]
            supine_min = _minutes(supine == 0) if (supine != UNKNOWN_POSITION).any() else None
            figures["r_min"] = part.figure("r_min", "Stage R", rem_min, "min")
            figures["supine_min"] = part.figure("supine_min", "Supine", supine_min, "min")
            figures["leak"] = part._statistic("leak", "Median leak", part._readings(timeline.leak), np.median, "")
        return Part(label, figures)

    def _variants(self) -> Iterator[tuple[str, Figure]]:
        tally, valid_flow, label = self.tallies["ahi"], self.timeline.valid_flow, self._worded("{index}")
        checked = tally.where([event.status is not Status.SUGGESTED for event in tally.events], "only suggested")
        checked = replace(checked, provisional=False).unless(
            tally.provisional and not checked.events, "none is checked"
        )
        name = self._renamed("ahi_checked")
        yield name, self._rate(name, f"{label}, checked events only", checked, self.time, self.time_name)
        if self.timeline.without_eeg:
            return
        known = self.timeline.has_recording and self.timeline.has_time
        working = self.time & (False if valid_flow is None else valid_flow)
        lost_min = _minutes(self.time & ~working) if known else None
        words = "of sleep" if known else "it needs the recording and its stages"
        yield "flow_lost_min", self.figure("flow_lost_min", "Sleep without airflow signal", lost_min, "min", words)
        with_flow = tally.where(working[tally.seconds].tolist(), "no working flow sensor").unless(not known, words)
        name, time_name = "ahi_valid_flow", f"{self.time_name} with a working flow sensor"
        yield name, self._rate(name, "AHI over valid airflow", with_flow, working, time_name)

    def _rate(self, name: str, label: str, tally: Tally, time: Flags, time_name: str) -> Figure:
        key, label, minutes = self.key_format.format(name), self.label_format.format(label), _minutes(time)
        start_s, stop_s = self.span_s or (0, 0)
        left_out = (
            tuple([out for out in tally.left_out if start_s <= out.event.onset_s < stop_s]) if self.span_s else ()
        )
        if tally.missing or not minutes:
            return Figure(key, label, None, "/h", tally.missing or f"there is no {time_name}", left_out=left_out)
        events, provisional = tally.during(time), tally.provisional or self.time_suggested
        words = f"{minutes:.1f} min of {time_name}"
        return Figure(key, label, 60 * len(events) / minutes, "/h", words, provisional, events, left_out)

    def _readings(self, values: Floats | None) -> Floats:
        readings = np.empty(0) if values is None else values[self.time]
        return readings[np.isfinite(readings)]

    def _statistic(
        self, name: str, label: str, values: Floats, statistic: Callable[[Floats], float], unit: str
    ) -> Figure:
        if not len(values):
            why = f"there are no valid readings in {self.time_name}"
            return self.figure(
                name, label, None, unit, why if self.timeline.has_recording else "it needs the recording"
            )
        words = f"{len(values) / 60:.1f} min of {self.time_name} with valid readings"
        return self.figure(name, label, float(statistic(values)), unit, words)

    def _renamed(self, name: str) -> str:
        return name.replace("ahi", "rei") if self.timeline.without_eeg else name

    def _worded(self, label: str) -> str:
        rules = self.timeline.scoring.rules
        return label.format(
            index="REI" if self.timeline.without_eeg else "AHI",
            rule=rules.hypopnea_rule,
            shallow=rules.desaturation_1a_pct,
            deep=rules.desaturation_1b_pct,
        )


def _minutes(seconds: Flags) -> float:
    return int(np.count_nonzero(seconds)) / 60
