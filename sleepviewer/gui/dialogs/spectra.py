"""Spectra: of the ruler's span, and of the biocalibration."""

from functools import partial

import numpy as np
import pyqtgraph

from sleepviewer.core import EPOCH_S, AlphaFinding, Floats, Kind, SleepviewerError
from sleepviewer.dsp.spectra import band_power, power_spectrum
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import Form
from sleepviewer.gui.plain import ask, label
from sleepviewer.gui.theme import Theme
from sleepviewer.lanes.lane import BRAIN_KINDS
from sleepviewer.review import edits
from sleepviewer.viewing.selection import Measurement

_BANDS_HZ = {"Delta": (0.5, 4), "Theta": (4, 8), "Alpha": (8, 12), "Sigma": (12, 16), "Beta": (16, 30)}
_HIGHEST_EEG_HZ = 35


class SpectrumPlot(pyqtgraph.PlotWidget):  # type: ignore[misc]
    def __init__(self, theme: Theme) -> None:
        super().__init__(background=theme.paper, enableMenu=False)
        self._theme = theme
        self.setMinimumHeight(300)
        self.setMouseEnabled(y=False)
        self.showGrid(x=True, y=True, alpha=0.15)
        self.addLegend(offset=(-10, 10), labelTextColor=theme.ink)
        for side, title in (("bottom", "Frequency, Hz"), ("left", "Power, dB")):
            self.getAxis(side).setTextPen(theme.muted)
            self.setLabel(side, title)

    def add_spectrum(self, frequencies_hz: Floats, density: Floats, hue: str, name: str | None = None) -> None:
        decibels = 10 * np.log10(np.maximum(density, 1e-12))
        self.plot(
            frequencies_hz, decibels, pen=pyqtgraph.mkPen(self._theme.hue(hue), width=2), name=name, antialias=True
        )

    def mark(self, frequency_hz: float) -> None:
        self.addLine(x=frequency_hz, pen=pyqtgraph.mkPen(self._theme.hue("red")))


class SpectrumDialog(Form):
    def __init__(self, context: Context) -> None:
        state = context.state
        lanes = [lane for lane in state.display.lanes if lane.kind == Kind.EEG] or state.display.lanes
        if not lanes:
            raise SleepviewerError("No trace is shown")
        start_s = float(state.position.epoch * EPOCH_S)
        _, derivation, start_s, stop_s = state.selection.measurement or Measurement(
            *lanes[0][:2], start_s, start_s + EPOCH_S
        )
        samples = state.recording.read_derivation(derivation, start_s, stop_s)
        if len(samples) < 8 or not np.isfinite(samples).all():
            raise SleepviewerError("This span is too short for a spectrum, or has a gap. Shift and drag marks another.")
        super().__init__(context, "Spectrum", width=640)
        is_brain = derivation.kind in BRAIN_KINDS
        frequencies_hz, density = power_spectrum(samples, derivation.rate_hz, 4 if derivation.rate_hz >= 100 else 30)
        shown = (frequencies_hz > 0) & (frequencies_hz <= (_HIGHEST_EEG_HZ if is_brain else np.inf))
        self.plot = SpectrumPlot(context.theme)
        self.plot.add_spectrum(frequencies_hz[shown], density[shown], "blue")
        where = f"{derivation.label}, unfiltered: {stop_s - start_s:.1f} s from {state.recording.start.clock(start_s)}"
        self.rows.addRow(label(where, bold=True))
        self.rows.addRow(self.plot)
        powers = {band: float(band_power(frequencies_hz, density, *limits)) for band, limits in _BANDS_HZ.items()}
        total = sum(powers.values())
        if is_brain and total:
            self.add_text("     ".join(f"{band} {power / total:.0%}" for band, power in powers.items()))


class BiocalibrationDialog(Form):
    def __init__(self, context: Context) -> None:
        from sleepviewer.detection.eyes.alpha import biocalibration

        state = context.state
        found = biocalibration(state.recording, state.review.events)
        if not found:
            raise SleepviewerError(
                "First mark when the eyes were open and when closed, each for some seconds on working EEG: "
                "Shift and drag over the span, then choose Events > Add > Biocalibration."
            )
        super().__init__(context, "Biocalibration", width=640)
        self.plot = SpectrumPlot(context.theme)
        self.plot.add_spectrum(found.frequencies_hz, found.open_density, "amber", "Eyes open")
        self.plot.add_spectrum(found.frequencies_hz, found.closed_density, "blue", "Eyes closed")
        if found.finding.has_rhythm and found.finding.peak_hz:
            self.plot.mark(found.finding.peak_hz)
        self.verdict = label(_verdict(found.finding), wrap=True, bold=True)
        self.rows.addRow(self.verdict)
        self.rows.addRow(self.plot)
        if not state.review.read_only:
            state.edit(edits.set_entries(state.review, "Judged the biocalibration", alpha=found.finding))
            self.add_text("The finding goes into the report.")
        if not state.review.blind:
            self.add_button("Fit the eyes track to this patient", self._fit_eyes)

    def _fit_eyes(self) -> None:
        self.context.services.analysis.judge_eyes(partial(ask, self.context.widget, "Eyes"))


def _verdict(finding: AlphaFinding) -> str:
    change = (
        f"With the eyes closed, its power on {finding.channel} is {finding.closed_to_open_ratio:.1f} times as high."
    )
    if finding.has_rhythm:
        return f"This patient has an alpha rhythm at {finding.peak_hz:.1f} Hz. {change}"
    return f"Closing the eyes brings no clear alpha rhythm on {finding.channel}: tell W from N1 by other signs."
