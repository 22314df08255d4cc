"""What the ruler reads from a stretch of one trace."""

import numpy as np

from sleepviewer.core import Kind, Recording
from sleepviewer.dsp.spectra import power_spectrum
from sleepviewer.lanes.lane import read_trace
from sleepviewer.sensors.oximetry import largest_falls, whole_pct
from sleepviewer.viewing.findings import Findings
from sleepviewer.viewing.selection import Measurement

_LEAST_SAMPLES = 8


def ruler_text(recording: Recording, measurement: Measurement, findings: Findings) -> str:
    """Return a stretch's duration with the fall in breathing or SpO2, or else its amplitude and strongest frequency."""
    fall = _fall_text(measurement, findings)
    parts = [f"{measurement.stop_s - measurement.start_s:.2f} s", *([fall] if fall else [])]
    samples, derivation = read_trace(recording, *measurement), measurement.derivation
    if len(samples) > 1 and np.isfinite(samples).all() and derivation.kind != Kind.SPO2:
        unit = "" if derivation.unit in ("", "unknown") else f" {derivation.unit.replace('uV', 'µV')}"
        parts.append(f"{np.ptp(samples):.4g}{unit} peak to peak")
        if len(samples) >= _LEAST_SAMPLES and np.ptp(samples):
            # Zeros around a short stretch resolve its peak finely.
            padded = np.pad(samples - samples.mean(), 2 * len(samples))
            frequencies_hz, density = power_spectrum(padded, derivation.rate_hz, len(padded) / derivation.rate_hz)
            parts.append(f"{frequencies_hz[density.argmax()]:.3g} Hz")
    return "   ".join(parts)


def _fall_text(measurement: Measurement, findings: Findings) -> str:
    signals, (_, derivation, start_s, stop_s) = findings.signals, measurement
    if not signals:
        return ""
    sensor = findings.excursion_of(derivation)
    is_oximeter = signals.spo2 is not None and signals.spo2.label == derivation.label
    if not sensor and not is_oximeter:
        return ""
    fall_pct = np.nan
    if not any(stretch.label == derivation.label for stretch in findings.invalid_within(start_s, stop_s)):
        if sensor:
            fall_pct = 100 * (1 - sensor.usual_share(start_s, stop_s))
        elif signals.spo2:
            fall_pct = whole_pct(largest_falls(signals.spo2.values, np.array([start_s]), np.array([stop_s])))[0]
    if np.isnan(fall_pct):
        return "no fall measured: the signal does not count here"
    if is_oximeter:
        return f"SpO2 falls {fall_pct:.0f}%"
    return f"{abs(fall_pct):.0f}% {'below' if fall_pct >= 0 else 'above'} baseline"
