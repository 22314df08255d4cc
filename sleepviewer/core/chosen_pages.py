"""Pages of traces that a scorer has put in the report. They name the signals and hold no samples."""

from typing import Annotated

from msgspec import Meta, Struct

from sleepviewer.core.montage import Trace

_Positive = Annotated[float, Meta(gt=0)]


class ChosenLane(Struct, frozen=True):
    """A trace at the size that it had on the screen."""

    trace: Trace
    fit: tuple[float, float]  # the middle and the span of its values
    weight: _Positive
    shrinkage: _Positive
    gains: tuple[tuple[int, _Positive], ...]  # from which second on a full breath has which size


class ChosenPane(Struct, frozen=True):
    start_s: float
    length_s: Annotated[float, Meta(ge=1, le=10_000_000)]
    lanes: tuple[ChosenLane, ...]

    @property
    def stop_s(self) -> float:
        return self.start_s + self.length_s


class ChosenPage(Struct, frozen=True):
    centre_s: float
    caption: str
    panes: tuple[ChosenPane, ...]
