"""Which rows a night's overview has, and what goes into them."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sleepviewer.core import (
    APNEAS,
    BREATHING_EVENTS,
    EPOCH_S,
    POSITIONS,
    Event,
    EventType,
    Floats,
    Kind,
    Pass,
    Rules,
    Stage,
    Status,
)
from sleepviewer.core.event_index import EventColumns
from sleepviewer.dsp.spectrogram import SPECTROGRAM_HZ
from sleepviewer.gui.analysis import BackgroundAnalysis
from sleepviewer.gui.overview import tracks
from sleepviewer.gui.overview.monitoring import MONITORING_LEGEND, MONITORING_ROW, monitoring_track
from sleepviewer.gui.overview.pap import PAP_LEGEND, draw_pap_settings
from sleepviewer.gui.overview.tracks import Canvas, Track
from sleepviewer.gui.theme import theme_of
from sleepviewer.indices.positions import body_positions
from sleepviewer.lanes.lane import BREATHING_KINDS
from sleepviewer.sensors.co2 import is_transcutaneous
from sleepviewer.sensors.signals import Signals, Trend
from sleepviewer.viewing.state import ViewState

if TYPE_CHECKING:
    from sleepviewer.detection.eyes.states import EyeStates

_ROW_PX, _CURRENT_ROW_PX = 10, 15
_TICKS = "Tall: yours. Low: suggested"


class _EventRow(NamedTuple):
    title: str
    types: frozenset[EventType]
    kinds: Collection[Kind]  # a study with none of these has the row only if it has such events


_AROUSALS = _EventRow("Arousals", frozenset({EventType.AROUSAL}), {Kind.EEG})
_BREATHING = _EventRow("Breathing", BREATHING_EVENTS, BREATHING_KINDS)
_LIMBS = _EventRow("Limb movements", frozenset({EventType.LIMB_MOVEMENT}), {Kind.EMG_LEG})
_ROWS_OF_PASS = {
    Pass.AROUSALS: (_AROUSALS,),
    Pass.BREATHING: (
        _EventRow("Apneas", APNEAS, BREATHING_KINDS),
        _EventRow("Hypopneas, RERAs", BREATHING_EVENTS - APNEAS, BREATHING_KINDS),
        _EventRow("Desaturations", frozenset({EventType.DESATURATION}), {Kind.SPO2}),
    ),
    Pass.LIMBS: (_LIMBS,),
}
_POSITION_HUES = ("red", "blue", "green", "purple", "amber")
LEGENDS = {
    "Reviewed": "Green: checked. Pale: accepted with a range. Text colour: corrected. Amber: changed by learning",
    MONITORING_ROW: MONITORING_LEGEND,
    "Eyes": "In wake: stronger where the eyes are closed",
    **dict.fromkeys(("Arousals", "Breathing", "Apneas", "Hypopneas, RERAs", "Desaturations", "Limb movements"), _TICKS),
    "Apnea, estimate": "From SpO2 or the ECG alone, by the minute: stronger where apnea is more likely",
    "PAP setting": PAP_LEGEND,
    "CO2, mmHg": "Green: end-tidal. Blue: transcutaneous. Grey: 50 mmHg",
    "Position": "Orange: supine. Blue: left. Green: right. Purple: prone. Amber: upright",
}


def night_tracks(state: ViewState, analysis: BackgroundAnalysis) -> Iterator[Track]:
    """A row that will fill in the background is there from the start, so that the traces never shift."""
    review, signals = state.review, analysis.signals
    kinds = {channel.kind for channel in state.recording.channels}
    stages = own_stages(state)
    which = state.display.current_pass
    is_staging = which is Pass.STAGES
    if not review.study.type.is_staged:
        yield monitoring_track(state)
    elif is_staging:
        yield hypnogram_track("Stages", stages)
        yield Track("Reviewed", 9, tracks.draw_strip, (_reviewed_colours(state), EPOCH_S))
    else:
        yield hypnogram_track("Stages", stages)._replace(height=40)
    if Kind.EEG in kinds and is_staging and not review.blind:
        yield Track("Probability", 14, _draw_probabilities, (review.suggestions.probabilities,))
    if Kind.EEG in kinds and which in (Pass.STAGES, Pass.AROUSALS):
        yield Track("Spectrum", 24, tracks.draw_spectrogram, (analysis.spectrogram, SPECTROGRAM_HZ[1]))
    if analysis.eye_states:
        yield Track("Eyes", 9, _draw_eyes, (analysis.eye_states, stages))
    yield from _event_tracks(review.counting.standing.columns, which, kinds)
    if Kind.SPO2 in kinds:
        yield Track("SpO2", 22, _draw_spo2, (signals and signals.spo2,))
    if Kind.CO2 in kinds:
        yield Track("CO2, mmHg", 22, _draw_co2, (signals and signals.co2,))
    is_estimated = kinds & {Kind.SPO2, Kind.ECG} and not (review.blind or review.study.type.has_naps)
    if is_estimated and which in (Pass.STAGES, Pass.BREATHING):
        minutes = review.detections and review.detections.minutes
        yield Track("Apnea, estimate", 9, _draw_apnea, (minutes and minutes.p_apnea,))
    marks = review.counting.standing.of_types({*POSITIONS, EventType.BAD_SIGNAL})
    if Kind.POSITION in kinds or any(event.type in POSITIONS for event in marks):
        yield Track("Position", 9, _draw_positions, (marks, signals, review.study.rules))
    if kinds & {Kind.PAP_PRESSURE, Kind.PAP_FLOW} or state.findings.pap_settings:
        yield Track("PAP setting", 22, draw_pap_settings, (state.findings.pap_settings,))
    if signals and signals.leak:
        yield Track("Leak", 18, _draw_from_zero, (signals.leak, "brown"))


def _event_tracks(events: EventColumns, current_pass: Pass, kinds: set[Kind]) -> Iterator[Track]:
    for which, summary in ((Pass.AROUSALS, _AROUSALS), (Pass.BREATHING, _BREATHING), (Pass.LIMBS, _LIMBS)):
        is_current = which is current_pass
        for row in _ROWS_OF_PASS[which] if is_current else (summary,):
            shown = events.at(np.flatnonzero(events.has_type(row.types)))
            if not kinds.isdisjoint(row.kinds) or len(shown.onsets_s):
                yield Track(row.title, _CURRENT_ROW_PX if is_current else _ROW_PX, tracks.draw_events, (shown,))


def own_stages(state: ViewState) -> tuple[Stage | None, ...]:
    return tuple(map(state.review.stage_of, range(state.recording.epoch_count)))


def hypnogram_track(title: str, stages: Sequence[Stage | None]) -> Track:
    return Track(title, 50, tracks.draw_hypnogram, (tuple(stages),))


def _reviewed_colours(state: ViewState) -> tuple[int, ...]:
    review, theme = state.review, theme_of(state.display)
    checked, changed = theme.hue("green").rgba(), theme.hue("amber").rgba()
    by_status = {Status.ACCEPTED_RANGE: theme.hue("green", 90).rgba(), Status.CORRECTED: theme.ink.rgba()}
    colours = [0] * state.recording.epoch_count
    model = review.suggestions.model
    if model:
        pairs = zip(review.suggestions.stages, model.first_answer, strict=True)
        colours = [changed if now and first and now != first else 0 for now, first in pairs]
    for epoch, decision in review.manual.decisions.items():
        colours[epoch] = by_status.get(decision.status, checked)
    return tuple(colours)


def _shades(canvas: Canvas, hue: str, shares: Floats) -> Sequence[int]:
    alphas = (np.nan_to_num(shares) * 255).astype(np.uint32)
    return (alphas << 24 | canvas.theme.hue(hue, 0).rgba()).tolist()


def _draw_probabilities(canvas: Canvas, probabilities: Floats | None) -> None:
    if probabilities is not None and len(probabilities):
        tracks.draw_probabilities(canvas, probabilities)


def _draw_apnea(canvas: Canvas, p_apnea: Floats | None) -> None:
    if p_apnea is not None:
        tracks.draw_strip(canvas, _shades(canvas, "red", p_apnea), 60)


def _draw_eyes(canvas: Canvas, states: "EyeStates", stages: Sequence[Stage | None]) -> None:
    awake = np.array([stage == Stage.W or stage is None for stage in (*stages, None)])
    epochs = np.minimum(np.asarray(states.onsets_s) // EPOCH_S, len(stages)).astype(np.intp)
    shares = np.where(awake[epochs], 0.12 + 0.88 * states.p_closed, 0)
    tracks.draw_strip(canvas, _shades(canvas, "ink", shares), states.duration_s)


def _draw_spo2(canvas: Canvas, spo2: Trend | None) -> None:
    if spo2 and np.isfinite(spo2.values).any():
        tracks.draw_trend(canvas, spo2.values, "purple", (min(float(np.nanmin(spo2.values)) // 5 * 5, 85), 100), 1)


def _draw_co2(canvas: Canvas, trends: Sequence[Trend] | None) -> None:
    shown = [trend for trend in trends or () if np.isfinite(trend.values).any()]
    if shown:
        highest = max(math.ceil(np.nanmax(trend.values) / 5) * 5 for trend in shown)
        limits = (30, max(highest, 60))
        tracks.draw_trend(canvas, np.full(len(shown[0].values), 50.0), "grey", limits, 1)
        for trend in shown:
            tracks.draw_trend(canvas, trend.values, "blue" if is_transcutaneous(trend.label) else "green", limits, 1)


def _draw_from_zero(canvas: Canvas, trend: Trend | None, hue: str) -> None:
    if trend and np.isfinite(trend.values).any():
        tracks.draw_trend(canvas, trend.values, hue, (0, max(math.ceil(np.nanpercentile(trend.values, 99.5)), 1)), 1)


def _draw_positions(canvas: Canvas, events: Sequence[Event], signals: Signals | None, rules: Rules) -> None:
    if signals:
        colours = np.array([*(canvas.theme.hue(hue, 190).rgba() for hue in _POSITION_HUES), 0], np.uint32)
        tracks.draw_strip(canvas, colours[body_positions(events, signals, rules, signals.second_count)].tolist(), 1)
