"""Colours and fonts. The hues follow Okabe and Ito, and differ in lightness too, so they survive colour blindness."""

from dataclasses import dataclass
from functools import cache

from PySide6.QtGui import QColor, QFont, QPalette, qGray

from sleepviewer.core import EFFORT_KINDS, FLOW_KINDS, EventType, Kind, Stage
from sleepviewer.core.event_colours import EVENT_COLOURS
from sleepviewer.viewing.display import Display

_KIND_HUES = {
    Kind.EEG: "ink",
    Kind.EOG: "blue",
    **dict.fromkeys((Kind.EMG_CHIN, Kind.EMG_LEG, Kind.EMG_OTHER), "green"),
    **dict.fromkeys((Kind.ECG, Kind.HEART_RATE), "red"),
    **dict.fromkeys(FLOW_KINDS, "blue"),
    **dict.fromkeys((*EFFORT_KINDS, Kind.FLOW_RIP), "brown"),
    Kind.SPO2: "purple",
}


@cache
def _colour(code: str, alpha: int) -> QColor:
    colour = QColor(code)
    colour.setAlpha(alpha)
    return colour


@dataclass(frozen=True, eq=False)
class Theme:
    """Its colours are made once and shared, so copy one before changing it."""

    paper: str
    panel: str
    field: str  # behind what is typed or ticked
    line: str
    grid: str
    hues: dict[str, str]
    stages: dict[Stage, str]
    events: dict[EventType, str]

    def hue(self, name: str, alpha: int = 255) -> QColor:
        return _colour(self.hues[name], alpha)

    @property
    def ink(self) -> QColor:
        return self.hue("ink")

    @property
    def muted(self) -> QColor:
        return self.hue("grey")

    def of_kind(self, kind: Kind) -> QColor:
        return self.hue(_KIND_HUES.get(kind, "grey"))

    def of_event(self, event_type: EventType, alpha: int = 255) -> QColor:
        return _colour(self.events.get(event_type, self.hues["grey"]), alpha)

    def of_stage(self, stage: Stage | None) -> QColor:
        return _colour(self.stages[stage] if stage else self.line, 255)

    def on_stage(self, stage: Stage | None) -> QColor:
        """Return the colour of text on a stage's colour."""
        return QColor("#10141a" if self.of_stage(stage).valueF() > 0.75 else "#ffffff")

    def on_colour(self, colour: QColor) -> QColor:
        """Return the colour of text on another colour."""
        return QColor("#10141a" if qGray(colour.rgb()) > 130 else "#ffffff")

    def palette(self) -> QPalette:
        palette = QPalette(QColor(self.panel), QColor(self.panel))
        role = QPalette.ColorRole
        for roles, colour in (
            ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), self.ink),
            ((role.Base, role.ToolTipBase), QColor(self.field)),
            ((role.HighlightedText,), QColor(self.paper)),
            ((role.AlternateBase,), QColor(self.panel)),
            ((role.Highlight, role.Link, role.Accent), self.hue("blue")),
            ((role.PlaceholderText,), self.muted),
        ):
            for each in roles:
                palette.setColor(each, colour)
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, self.hue("grey", 170))
        return palette


LIGHT = Theme(
    paper="#ffffff",
    panel="#f3f5f8",
    field="#ffffff",
    line="#cfd5de",
    grid="#eceff3",
    hues={
        "ink": "#1b222c",
        "grey": "#626d7c",
        "blue": "#0a64a8",
        "green": "#087a5c",
        "red": "#c44400",
        "amber": "#b07400",
        "brown": "#80601c",
        "purple": "#9c3f86",
    },
    stages={
        Stage.W: "#eeb02e",
        Stage.N1: "#8ccdf0",
        Stage.N2: "#2a7fbd",
        Stage.N3: "#24306f",
        Stage.R: "#dc7fb0",
        Stage.U: "#70767e",
        Stage.N: "#b4c6e6",
    },
    events={event_type: colour.on_light for event_type, colour in EVENT_COLOURS.items()},
)
DARK = Theme(
    paper="#12161c",
    panel="#1d232c",
    field="#2f3947",
    line="#3a4452",
    grid="#1f2630",
    hues={
        "ink": "#dfe5ee",
        "grey": "#96a1b1",
        "blue": "#62b4f0",
        "green": "#45c7a0",
        "red": "#ff8f5e",
        "amber": "#f0c04a",
        "brown": "#d2b77c",
        "purple": "#e592cd",
    },
    stages={**LIGHT.stages, Stage.N1: "#a5daf7", Stage.N2: "#3086bd", Stage.N3: "#5a4fb8", Stage.U: "#858b94"},
    events={event_type: colour.on_dark for event_type, colour in EVENT_COLOURS.items()},
)
THEMES = {"light": LIGHT, "dark": DARK}


@cache
def font(pixels: int, *, bold: bool = False) -> QFont:
    made = QFont()
    made.setPixelSize(pixels)
    made.setBold(bold)
    return made


def theme_of(display: Display) -> Theme:
    """Return the colours that a review is shown in."""
    return THEMES[display.theme_name]
