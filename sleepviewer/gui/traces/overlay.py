"""What is scored, drawn over a page's picture."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, reduce
from itertools import groupby, pairwise
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from sleepviewer.core import BREATHING_EVENTS, EPOCH_S, POSITIONS, Event, EventType, Kind, Pass, Status
from sleepviewer.gui.painting import CENTRE, draw_text, text_width
from sleepviewer.gui.theme import Theme, font
from sleepviewer.gui.traces.labels import Caption
from sleepviewer.gui.traces.page import AXIS_PX, Page
from sleepviewer.lanes.lane import Lane
from sleepviewer.viewing.findings import Findings
from sleepviewer.viewing.placing import lane_of
from sleepviewer.viewing.state import ViewState

# A hypopnea is judged with its arousal in view, and the other way round.
_ECHOED_TYPES = BREATHING_EVENTS | {EventType.AROUSAL}
_SHORT_NAMES = {
    EventType.OBSTRUCTIVE_APNEA: "OA",
    EventType.CENTRAL_APNEA: "CA",
    EventType.MIXED_APNEA: "MA",
    EventType.HYPOPNEA: "Hyp",
    EventType.OBSTRUCTIVE_HYPOPNEA: "OH",
    EventType.CENTRAL_HYPOPNEA: "CH",
    EventType.DESATURATION: "Desat",
    EventType.AROUSAL: "Ar",
    EventType.LIMB_MOVEMENT: "LM",
}
_LEAST_WIDTH_PX = 3
_RIBBON_PX = 6
_TALL_PX = 100
_MOST_DETAILED = 300
_GAIN_LABEL_REACH_PX = 60
_LONGEST_NOTE = 45  # letters


class Placed(NamedTuple):
    event: Event
    box: QRectF
    echo: bool  # its lane is not in this pane, and it shows here as a thin bar
    strip: QRectF  # the stretch of a strip of labels that lies over it


def place_events(events: Sequence[Event], page: Page, all_lanes: Sequence[Lane]) -> Iterator[Placed]:
    """Yield the place of each event that a page shows, given the lanes of the whole montage."""
    homes: dict[tuple[EventType, str], tuple[QRectF, bool, QRectF]] = {}
    for event in events:
        key = (event.type, event.channel)
        if key not in homes:
            homes[key] = _rows_of(*key, page, all_lanes)
        rows, echo, strip = homes[key]
        if echo and (event.type not in _ECHOED_TYPES or event.status == Status.POSSIBLE_MISS):
            continue
        box = page.between(event.onset_s, event.end_s, rows)
        width = max(box.width(), _LEAST_WIDTH_PX)
        box.setWidth(width)
        yield Placed(event, box, echo, strip.adjusted(box.left(), 0, box.left() + width, 0))


def _rows_of(event_type: EventType, channel: str, page: Page, all_lanes: Sequence[Lane]) -> tuple[QRectF, bool, QRectF]:
    """Return the rows that such events cover, whether they only echo there, and the rows of their labels."""
    lane, echo = _home(event_type, channel, page, all_lanes)
    below_labels = page.area.adjusted(0, page.top_strip.height(), 0, 0)
    rows = QRectF(0, AXIS_PX + 1, 0, 4) if echo else QRectF(page.boxes[lane]) if lane else below_labels
    if lane and lane.kind == Kind.EEG and event_type == EventType.AROUSAL:
        rows = QRectF(reduce(QRectF.united, (box for each, box in page.boxes.items() if each.kind == Kind.EEG)))
    if lane is not None and rows.top() == page.boxes[page.lanes[0]].top():
        rows.setTop(page.top_strip.bottom())
    return rows, echo, page.label_room(lane, 0, 0)


def _home(event_type: EventType, channel: str, page: Page, all_lanes: Sequence[Lane]) -> tuple[Lane | None, bool]:
    """Return an event's lane on this page, and whether it belongs somewhere else."""
    home = lane_of(event_type, channel, all_lanes)
    if not home:
        return None, False
    for lane in page.lanes:
        if lane.position == home.position:
            return lane, False
    # A pass may show one EEG in place of several.
    alike = [lane for lane in page.lanes if (lane.kind, lane.trace.pane) == (home.kind, home.trace.pane)]
    stand_in = lane_of(event_type, "", alike)
    return stand_in, stand_in is None


def event_name(event: Event) -> str:
    return event.text if event.type == EventType.COMMENT and event.text else event.type_name


def short_name(event: Event) -> str:
    return _SHORT_NAMES.get(event.type) or event_name(event)


def event_size(event: Event, findings: Findings) -> str:
    parts = [_length(event)] if event.duration_s else []
    depth = event_depth(event, findings)
    return ", ".join([*parts, depth] if depth else parts)


def event_depth(event: Event, findings: Findings) -> str:
    """Return the fall in SpO2 that goes with an event; empty where there is none."""
    depth_pct = findings.depth_pct(event)
    return f"−{depth_pct:.0f}%" if depth_pct else ""


def draw_events(painter: QPainter, placed: Sequence[Placed], selected: Event | None, theme: Theme) -> None:
    """Draw a person's events as solid boxes, suggestions dashed, and possible misses as mere brackets."""
    is_crowded = len(placed) > _MOST_DETAILED
    for event, box, echo, strip in placed:
        pending = event.status.is_pending
        if pending and event.status is Status.POSSIBLE_MISS:
            _draw_possible_miss(painter, box, strip, theme, is_selected=event == selected)
        elif echo or is_crowded:
            painter.fillRect(box, theme.of_event(event.type, 80 if pending else 170))
        else:
            # Over many traces, a strong tint would dull the whole page.
            painter.fillRect(box, theme.of_event(event.type, 18 if pending else 48 if box.height() < _TALL_PX else 30))
            painter.setPen(_outline_pen(theme, event.type, pending, event == selected))
            painter.drawRect(box.toRect().adjusted(0, 0, 0, -2))
    # Among several like events, the one that the next key decides must be found at a glance.
    for event, box, echo, _ in placed:
        if event == selected and not echo:
            painter.setPen(QPen(theme.ink, 2))
            painter.drawRect(box.toRect().adjusted(-3, 0, 3, -2))


@cache
def _outline_pen(theme: Theme, event_type: EventType, is_pending: bool, is_selected: bool) -> QPen:
    style = Qt.PenStyle.DashLine if is_pending else Qt.PenStyle.SolidLine
    return QPen(theme.of_event(event_type), 2 if is_selected else 0, style)


def _draw_possible_miss(painter: QPainter, box: QRectF, strip: QRectF, theme: Theme, *, is_selected: bool) -> None:
    painter.fillRect(box, theme.hue("grey", 26 if is_selected else 12))
    if is_selected:
        painter.setPen(QPen(theme.muted, 2, Qt.PenStyle.DotLine))
        painter.drawRect(box.toRect().adjusted(0, 0, 0, -2))
        return
    grey = theme.hue("grey", 120)
    painter.fillRect(QRectF(strip.left(), strip.bottom(), strip.width(), 1), grey)
    for x in (strip.left(), strip.right() - 1):
        painter.fillRect(QRectF(x, strip.bottom() + 1, 1, 4), grey)


def captions(placed: Sequence[Placed], page: Page, state: ViewState, selected: Event | None) -> list[Caption]:
    """Return what is to be written on a page, the most important first."""
    found = []
    for text, time_s in _marks_on(page, state):
        stretch = page.label_room(None, page.x(time_s) + 1, page.width)
        found.append(Caption(stretch, (text,), page.theme.hue("amber")))
    own = [each for each in placed if not each.echo and (len(placed) <= _MOST_DETAILED or each.event == selected)]
    for event, _, _, strip in sorted(own, key=lambda each: _rank(each.event)):
        texts = _texts(event, event_depth(event, state.findings), event == selected)
        found.append(Caption(strip, texts, page.theme.of_event(event.type), event))
    for lane, x, factor in _gain_changes(page):
        size = f"×{factor:.1f}" if factor > 1 else f"÷{1 / factor:.1f}"
        stretch = page.label_room(lane, x + 1, _GAIN_LABEL_REACH_PX)
        found.append(Caption(stretch, (f"{lane.derivation.label} drawn {size}", size), page.theme.muted))
    for span in state.findings.pap_settings_within(*page.span):
        if span.sources or not span.setting.level:
            left, right = page.x(max(span.start_s, page.span.start_s)), page.x(min(span.stop_s, page.span.stop_s))
            words = (span.label, span.setting.label, span.setting.label.partition(",")[0])
            found.append(Caption(page.label_room(None, left + 1, right), words, page.theme.hue("blue")))
    return found


def draw_gain_changes(painter: QPainter, page: Page) -> None:
    """Mark where a trace's scale changes, since breaths on the two sides cannot be compared."""
    painter.setPen(QPen(page.theme.ink, 0, Qt.PenStyle.DashDotLine))
    for lane, x, _ in _gain_changes(page):
        painter.drawLine(QLineF(x, page.boxes[lane].top(), x, page.boxes[lane].bottom()))


def _gain_changes(page: Page) -> Iterator[tuple[Lane, float, float]]:
    for lane, steps in zip(page.lanes, page.gains, strict=False):
        for before, after in pairwise(steps if lane.trace.fitted else ()):
            yield lane, page.x(after.start_s), before.breath_size / after.breath_size


def _rank(event: Event) -> tuple[bool, bool, bool]:
    return event.type not in _ECHOED_TYPES, event.type == EventType.SNORING, event.status == Status.POSSIBLE_MISS


@lru_cache(maxsize=2048)
def _texts(event: Event, depth: str, is_selected: bool) -> tuple[str, ...]:
    """The desaturation decides whether a hypopnea counts, so the seconds give way first."""
    doubt = "?" if event.status == Status.SUGGESTED else ""
    if not event.duration_s or event.type == EventType.COMMENT or event.type in POSITIONS:
        name = " ".join(event_name(event).split())
        return tuple(name + doubt if len(name) <= most else f"{name[:most]}…" for most in (_LONGEST_NOTE, 20, 8))
    long, short = event_name(event) + doubt, short_name(event) + doubt
    length = f"{event.duration_s:.0f} s" if 10 <= event.duration_s < 300 else _length(event)
    forms = [(long, depth, _length(event)), (short, depth, length), (short, depth), (short,)]
    if event.status == Status.POSSIBLE_MISS:
        named = [(f"Possible miss: {long}", depth, length), (f"Missed {short}?", depth, length), (f"{short}?", depth)]
        forms = [*(named if is_selected else ()), (depth,), ()]
    return tuple("  ".join(filter(None, form)) for form in forms)


def _length(event: Event) -> str:
    return f"{event.duration_s:.1f} s" if event.duration_s < 300 else f"{event.duration_s / 60:.0f} min"


def draw_tag(painter: QPainter, box: QRectF, text: str, colour: QColor, theme: Theme, most_px: float) -> None:
    """Write in a box's upper left corner, on a backing that keeps the words clear of the trace."""
    width = min(text_width(text, font(10, bold=True)) + 8, most_px - 2)
    tag = QRectF(min(box.left() + 1, painter.window().width() - width), box.top() + 1, width, 12)
    backing = QColor(theme.paper)
    backing.setAlpha(205)
    painter.fillRect(tag, backing)
    draw_text(painter, tag.adjusted(3, 0, 0, 0), text, colour, font(10, bold=True))


def draw_epochs(painter: QPainter, page: Page, state: ViewState) -> None:
    """Draw the stages along the top, the lights, and which epoch is the current one."""
    review, theme, area = state.review, page.theme, page.area
    first = max(int(page.span.start_s // EPOCH_S), 0)
    epochs = range(first, min(int(page.span.stop_s // EPOCH_S) + 1, state.recording.epoch_count))
    ribbon = QRectF(0, AXIS_PX - _RIBBON_PX, 0, _RIBBON_PX)
    for stage, run in groupby(epochs, review.stage_of):
        stretch = list(run)
        box = page.between(stretch[0] * EPOCH_S, (stretch[-1] + 1) * EPOCH_S, ribbon)
        painter.fillRect(box, theme.of_stage(stage))
    if page.px_per_s * EPOCH_S > 200:
        for epoch in epochs:
            box = page.between(epoch * EPOCH_S, (epoch + 1) * EPOCH_S, QRectF(0, 0, 0, AXIS_PX - _RIBBON_PX))
            if box.width() > 180 if page.span.length_s >= 2 * EPOCH_S else epoch < state.position.epoch:
                draw_text(painter, box, review.stage_of(epoch) or "", theme.ink, font(11, bold=True), CENTRE)

    start_s, stop_s = float(state.position.epoch * EPOCH_S), float((state.position.epoch + 1) * EPOCH_S)
    check = state.event_queue.spot_check
    if check:
        start_s, stop_s = check.start_s, check.stop_s
        painter.setPen(QPen(theme.hue("blue"), 2))
        painter.drawRect(page.between(start_s, stop_s, area).adjusted(1, 1, -1, -1))
    if check or (page.span.length_s < 2 * EPOCH_S and not state.position.is_between_pages):
        for outside in (page.between(page.span.start_s, start_s, area), page.between(stop_s, page.span.stop_s, area)):
            painter.fillRect(outside, theme.hue("grey", 30))
    else:
        current = page.between(start_s, stop_s, area)
        # The lines tell where a short page lies. Without one they would only pass for the edges of events.
        is_marked = state.display.current_pass is Pass.STAGES or state.display.page_s("upper") <= EPOCH_S
        for x in (current.left(), current.right()) if is_marked else ():
            painter.fillRect(QRectF(round(x), area.top(), 1, area.height()), theme.hue("blue"))
        painter.fillRect(QRectF(current.left(), area.bottom() - 3, current.width(), 3), theme.hue("blue"))

    for stretch_off in state.findings.taken_off_within(*page.span):
        painter.fillRect(page.between(stretch_off.start_s, stretch_off.stop_s, area), theme.hue("grey", 45))
    for _, time_s in _marks_on(page, state):
        painter.fillRect(QRectF(page.x(time_s) - 1, area.top(), 2, area.height()), theme.hue("amber"))


def _marks_on(page: Page, state: ViewState) -> list[tuple[str, float]]:
    start_s, stop_s = page.span
    return [(text, time_s) for text, time_s in _marks(state) if time_s is not None and start_s <= time_s <= stop_s]


def _marks(state: ViewState) -> Iterator[tuple[str, float | None]]:
    study = state.review.study
    if state.review.is_sample:
        yield from (("Sample starts", study.lights.off_s), ("Sample ends", study.lights.on_s))
        return
    for number, period in enumerate(study.lights.periods, 1):
        nap = f", nap {number}" if study.type.has_naps else ""
        yield f"Lights off{nap}", period.off_s
        yield f"Lights on{nap}", period.on_s
    if state.treatment_mark:
        yield state.treatment_mark
