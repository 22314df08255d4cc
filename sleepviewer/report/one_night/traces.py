"""The pages of traces that the scorer chose, as figures."""

from collections.abc import Iterator

from sleepviewer.analysis.results import NightResults
from sleepviewer.core import EPOCH_S, SleepviewerError
from sleepviewer.core.chosen_pages import ChosenPage
from sleepviewer.lanes.chosen import restored_lane
from sleepviewer.report.layout.document import Block, Heading, Text
from sleepviewer.report.one_night.trace_chart import trace_chart
from sleepviewer.report.one_night.wording import clock


def trace_figures(results: NightResults) -> Iterator[Block]:
    """Yield each page under its caption, with the stages and events as they are now."""
    for number, page in enumerate(results.scoring.chosen_pages, 1):
        yield Heading(f"Figure {number}. {page.caption}" if page.caption else f"Figure {number}")
        yield from _charts(page, results)


def _charts(page: ChosenPage, results: NightResults) -> Iterator[Block]:
    recording = results.recording
    if not recording:
        yield Text("Not drawn, since it needs the recording.", small=True)
        return
    missing, panes = [], []
    sentences = [f"Epoch {int(page.centre_s // EPOCH_S) + 1}, {clock(results.scoring, page.centre_s)}."]
    for pane in page.panes:
        lanes = []
        for kept in pane.lanes:
            try:
                lanes.append(restored_lane(kept, recording))
            except SleepviewerError:
                missing.append(kept.trace.label)
        if lanes:
            panes.append((pane, lanes))
    if panes:
        yield trace_chart(recording, results.timeline, panes)
    kept_lanes = [kept for pane in page.panes for kept in pane.lanes]
    if len(page.panes) > 1 and page.panes[0].length_s != page.panes[1].length_s:
        sentences.append("The dashed lines mark the shorter page in the longer one.")
    if any(kept.trace.inverted for kept in kept_lanes):
        sentences.append("↑− means that negative is up.")
    sentences.append("A trace without a scale is fitted to its lane.")
    if missing:
        sentences.append(f"Not drawn, since the recording has no such channel now: {', '.join(missing)}.")
    yield Text(" ".join(sentences), small=True)
