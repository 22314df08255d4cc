"""The slow waves of the current epoch, marked under the EEG that N3 is judged on."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from sleepviewer.core import EPOCH_S, Kind, Recording
from sleepviewer.core.waves import WaveKind, WaveTrack
from sleepviewer.detection.waves.search import slow_waves_of_epoch
from sleepviewer.gui.painting import RIGHT, draw_text
from sleepviewer.gui.theme import font
from sleepviewer.gui.traces.page import Page

_N3_S = 6


def draw_slow_waves(painter: QPainter, recording: Recording, page: Page) -> None:
    epoch = page.slow_waves_in
    if epoch is None or not any(lane.kind == Kind.EEG for lane in page.lanes):
        return
    track = _track(recording, page, epoch)
    if not track:
        return
    start_s, channel = epoch * EPOCH_S, track.channel_at(epoch)
    lane = page.lane_labelled(channel)
    if lane:
        box = page.boxes[lane]
        half = min(abs(page.px_per_unit(lane)) * page.rules.slow_wave_uv / 2, box.height() / 2)
        band = QRectF(0, box.center().y() - half, 0, 2 * half)
        for first_s, last_s in track.within(start_s, start_s + EPOCH_S).clip(start_s, start_s + EPOCH_S).tolist():
            painter.fillRect(page.between(first_s, last_s, band), page.theme.hue("blue", 38))
    total_s = float(track.seconds()[epoch])
    if total_s == 0:
        return
    text = f"Slow waves {total_s:.1f} s"
    if not track.measured[epoch]:
        text = "Slow waves not measured"
    elif track.is_stand_in:
        text += f" on {channel} (not frontal)"
    elif not lane or channel != track.channel:
        text += f" on {channel}"
    # In the strip of labels, where it covers no trace.
    corner = page.between(start_s, start_s + EPOCH_S, page.top_strip).adjusted(-page.width, 0, -6, 0)
    draw_text(painter, corner, text, page.theme.hue("blue"), font(11, bold=total_s >= _N3_S), RIGHT)


def _track(recording: Recording, page: Page, epoch: int) -> WaveTrack | None:
    """Return the night's slow waves, which the checks of N3 go by; until those are found, this epoch's."""
    found = page.waves.tracks.get(WaveKind.SLOW_WAVE) if page.waves else None
    if found and epoch < len(found.measured) and found.measured[epoch]:
        return found
    return slow_waves_of_epoch(recording, epoch, page.rules)
