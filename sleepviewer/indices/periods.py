"""The figures of one period: the whole night, or half of a split night."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from sleepviewer.core import MODEL_STAGES, POSITIONS, Flags, Floats, Stage, Status
from sleepviewer.indices.classes import valid_for_breathing
from sleepviewer.indices.figure import Figure, Part
from sleepviewer.indices.positions import POSITION_ORDER, UNKNOWN_POSITION
from sleepviewer.indices.sleep import REM, SleepSummary
from sleepviewer.indices.tally import Tally
from sleepviewer.indices.timeline import Timeline

# Each index with its label, and the key and label of its count.
BREATHING_INDICES = {
    "ahi": ("{index} ({rule})", "apnea_hypopnea_count", "Apneas and hypopneas"),
    "ahi_1a": ("{index}, rule 1A", "", ""),
    "ahi_1b": ("{index}, rule 1B", "", ""),
    "oahi": ("Obstructive {index}", "", ""),
    "rdi": ("RDI", "", ""),
    "ai": ("Apnea index", "apnea_count", "Apneas"),
    "oai": ("Obstructive apnea index", "obstructive_apnea_count", "Obstructive apneas"),
    "cai": ("Central apnea index", "central_apnea_count", "Central apneas"),
    "mai": ("Mixed apnea index", "mixed_apnea_count", "Mixed apneas"),
    "uai": ("Index of apneas without a type", "untyped_apnea_count", "Apneas without a type"),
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
_PART_INDICES = ("ahi", "oahi", "ahi_1b", "oai", "cai", "hi", "odi3", "ari", "plmi")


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
        is_staged = self.timeline.is_staged
        if not is_staged:
            sleep = sleep.without_stages()
        staged = sleep.tst_min is not None
        why = "there is no sleep" if staged else "nothing is staged" if is_staged else "a home test has no stages"
        asleep = "N, N1, N2, N3 and R" if sleep.stage_min[Stage.N] else "N1, N2, N3 and R"
        rows: list[tuple[str, str, float | None, str, str]] = [
            ("tst_min", "Total sleep time", sleep.tst_min, "min", f"{asleep} within {span}"),
            ("se_pct", "Sleep efficiency", sleep.se_pct, "%", f"of {sleep.trt_min or 0:.1f} min of recording time"),
            ("sl_min", "Sleep latency", sleep.sl_min, "min", "from the start of recording time to the first sleep"),
            ("rem_latency_min", "REM latency", sleep.rem_latency_min, "min", "from sleep onset to the first R"),
            ("waso_min", "Wake after sleep onset", sleep.waso_min, "min", "the final wake included"),
            ("awakening_count", "Awakenings", sleep.awakening_count, "", "changes from sleep to W"),
        ]
        for stage in sleep.stage_min:
            minutes = sleep.known_min(stage)
            known = staged or (minutes and self.timeline.is_staged)
            rows.append((f"{stage.lower()}_min", f"Stage {stage}", minutes if known else None, "min", span))
        for stage in (*MODEL_STAGES[1:], Stage.N):
            minutes = sleep.known_min(stage)
            share = 100 * minutes / sleep.tst_min if sleep.tst_min and minutes is not None else None
            rows.append((f"{stage.lower()}_pct", f"Stage {stage}", share, "%", "of total sleep time"))
        not_scored = sleep.not_scored_min if is_staged else None
        rows.append(("not_scored_min", "Not scored", not_scored, "min", span))
        recording_time = self.figure("trt_min", "Total recording time", sleep.trt_min, "min", span)
        yield "trt_min", structs.replace(recording_time, provisional=False)
        for name, label, value, unit, words in rows:
            reason = why
            if sleep.tst_min:
                reason = "there is no R" if name == "rem_latency_min" else "NREM is scored as stage N, and not divided"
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
        yield self._checked_index()

    def index(self, name: str) -> Figure:
        time, time_name = self.time, self.time_name
        if name.startswith("odi") and self.timeline.spo2 is not None:
            time, time_name = time & np.isfinite(self.timeline.spo2), f"{time_name} with valid oximetry"
        return self._rate(self._renamed(name), self._worded(_INDICES[name][0]), self.tallies[name], time, time_name)

    def rate(self, name: str, label: str, tally: Tally) -> Figure:
        """Return any tally's events per hour of this time."""
        return self._rate(name, label, tally, self.time, self.time_name)

    def oximetry_figures(self) -> Iterator[tuple[str, Figure]]:
        spo2, pulse = self.timeline.spo2, self.timeline.pulse
        rows: list[tuple[str, str, Floats | None, Callable[[Floats], float], str]] = [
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
            yield name, self.statistic(name, label, readings, statistic, unit)

    def named(self, figures: Iterable[Figure]) -> Iterator[tuple[str, Figure]]:
        """Yield figures that were made elsewhere, with this period's name in their keys and labels."""
        for figure in figures:
            key, label = self.key_format.format(figure.key), self.label_format.format(figure.label)
            yield figure.key, structs.replace(figure, key=key, label=label)

    def time_figure(self) -> tuple[str, Figure]:
        name = "tst_min" if self.timeline.is_staged else "monitoring_min"
        minutes = _minutes(self.time) if self.timeline.has_time else None
        return name, self.figure(name, self.timeline.study.time_name.capitalize(), minutes, "min", self.time_name)

    def by_stage(self) -> tuple[Part, ...]:
        if not self.timeline.is_staged:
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

    def setting_figures(self, label: str, key: str, seconds: Flags) -> dict[str, Figure]:
        """Return the figures that any part has, and the leak."""
        leak = self.within(label, key, seconds).statistic("leak", "Median leak", self.timeline.leak, np.median, "")
        return self._part(label, key, seconds).figures | {"leak": leak}

    def sensor_figures(self, asleep: Flags) -> Iterator[tuple[str, Figure]]:
        """Yield how much sleep lacks airflow or oximetry, and the breathing index over the time that has them."""
        timeline, index_name = self.timeline, self.timeline.study.index_name
        known = timeline.signals is not None and timeline.has_time
        subject = "Sleep" if timeline.is_staged else "Time"
        words = "between the lights" if known else "it needs the recording and its stages"
        losses = (
            ("flow_lost_min", "airflow", timeline.valid_flow),
            ("oximetry_lost_min", "oximetry", timeline.valid_oximetry),
        )
        for name, sensor, valid in losses:
            lost_min = _minutes(asleep & ~valid) if known and valid is not None else None
            yield name, self.figure(name, f"{subject} without {sensor}", lost_min, "min", words)
        variants = (
            ("ahi_valid_flow", "airflow", timeline.valid_flow),
            ("ahi_valid_signals", "airflow and oximetry", valid_for_breathing(timeline)),
        )
        for name, sensors, valid in variants:
            time, tally = self.time & (False if valid is None else valid), self.tallies["ahi"]
            tally = tally.where(time[tally.seconds].tolist(), f"no valid {sensors}").unless(not known, words)
            label, time_name = f"{index_name} over valid {sensors}", f"{self.time_name} with valid {sensors}"
            yield self._renamed(name), self._rate(self._renamed(name), label, tally, time, time_name)

    def within(self, label: str, key: str, seconds: Flags) -> "FigureMaker":
        """Return the maker for a part of this time, whose figures end in `key`."""
        return replace(
            self,
            time=self.time & seconds,
            time_name=f"{self.time_name} ({label})",
            key_format=self.key_format.format(f"{{}}_{key}"),
            label_format=self.label_format.format(f"{{}}, {label}"),
            span_s=None,
        )

    def _part(self, label: str, key: str, seconds: Flags) -> Part:
        timeline, part = self.timeline, self.within(label, key, seconds)
        figures = dict([part.time_figure()]) | {self._renamed(name): part.index(name) for name in _PART_INDICES}
        name = "spo2_lowest_pct"
        figures[name] = part.statistic(name, "Lowest SpO2", timeline.spo2, np.min, "%")
        return Part(label, figures)

    def _checked_index(self) -> tuple[str, Figure]:
        tally, name = self.tallies["ahi"], self._renamed("ahi_checked")
        checked = tally.where([event.status is not Status.SUGGESTED for event in tally.events], "only suggested")
        none_checked = tally.provisional and not checked.events
        checked = replace(checked, provisional=False).unless(none_checked, "none is checked")
        return name, self._rate(name, self._worded("{index}, checked events only"), checked, self.time, self.time_name)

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

    def statistic(
        self, name: str, label: str, readings: Floats | None, statistic: Callable[[Floats], float], unit: str
    ) -> Figure:
        """Return a statistic of the valid readings in this time."""
        seconds = np.empty(0, np.intp) if readings is None else np.flatnonzero(self.time & np.isfinite(readings))
        if readings is None or not len(seconds):
            why = f"there are no valid readings in {self.time_name}"
            return self.figure(name, label, None, unit, why if self.timeline.signals else "it needs the recording")
        values = readings[seconds]
        value = float(statistic(values))
        figure = self.figure(
            name, label, value, unit, f"{len(values) / 60:.1f} min of {self.time_name} with valid readings"
        )
        if statistic in (np.min, np.max):
            return structs.replace(figure, at_s=float(seconds[np.argmax(values == value)]))
        return figure

    def _renamed(self, name: str) -> str:
        return name.replace("ahi", self.timeline.study.index_name.lower()) if name.startswith("ahi") else name

    def _worded(self, label: str) -> str:
        rules = self.timeline.study.rules
        return label.format(
            index=self.timeline.study.index_name,
            rule=rules.hypopnea_rule,
            shallow=rules.desaturation_1a_pct,
            deep=rules.desaturation_1b_pct,
        )


def _minutes(seconds: Flags) -> float:
    return int(np.count_nonzero(seconds)) / 60
