"""The page on the screen, as the report will draw it."""

from sleepviewer.core.chosen_pages import ChosenPage, ChosenPane
from sleepviewer.core.montage import Pane
from sleepviewer.lanes.chosen import kept_lane
from sleepviewer.viewing.state import ViewState


def page_on_screen(state: ViewState, caption: str) -> ChosenPage:
    """Return the panes that are in view, with their channels, filters, gains and lengths."""
    panes = tuple(_pane(state, pane) for pane in state.display.shown_panes if state.display.lanes_in(pane))
    return ChosenPage(float(state.position.centre_s), " ".join(caption.split()), panes)


def _pane(state: ViewState, pane: Pane) -> ChosenPane:
    span, findings = state.position.span(pane), state.findings
    lanes = tuple(
        kept_lane(findings.refitted(lane), findings.gains_within(lane.derivation, *span) if lane.trace.fitted else ())
        for lane in state.display.lanes_in(pane)
    )
    return ChosenPane(float(span.start_s), max(float(span.length_s), 1), lanes)
