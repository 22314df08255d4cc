"""What one index is made of."""

from typing import TYPE_CHECKING

from sleepviewer.core import Event, Status
from sleepviewer.gui.dialogs.form import Form
from sleepviewer.gui.plain import label
from sleepviewer.gui.table import Table
from sleepviewer.gui.theme import font
from sleepviewer.indices.figure import Figure

if TYPE_CHECKING:
    from sleepviewer.gui.window import Window


class FigureDialog(Form):
    def __init__(self, window: "Window", figure: Figure) -> None:
        super().__init__(window, figure.label, width=520)
        self._key, self._title, self._basis = figure.key, label(), label(wrap=True)
        self._title.setFont(font(20, bold=True))
        self.table = Table[tuple[Event, str]](
            {
                "Time": lambda row: window.night.recording.start.clock(row[0].onset_s),
                "Event": lambda row: row[0].type.value,
                "Duration": lambda row: f"{row[0].duration_s:.1f} s",
                "Counts": lambda row: row[1],
            }
        )
        self.table.setMinimumHeight(170)
        self.table.chosen.connect(lambda row: window.night.select(row[0], show=True))
        self.table.chosen.connect(self.hand_back_keys)
        for widget in (self._title, self._basis, self.table):
            self.rows.addRow(widget)
        self._show(figure)
        window.desk.analysis.figures_changed.connect(self._follow)

    def _follow(self) -> None:
        figures = self.main.desk.analysis.figures
        if figure := next((each for each in figures or () if each.key == self._key), None):
            self._show(figure)

    def _show(self, figure: Figure) -> None:
        self._title.setText(f"{figure.label}: {figure.text}" + "  (provisional)" * figure.provisional)
        counts = f"{len(figure.events)} events counted, {len(figure.left_out)} left out.\n"
        has_events = bool(figure.events or figure.left_out)
        lead = "Not available: " if figure.value is None else "Based on "
        self._basis.setText(counts * has_events + f"{lead}{figure.denominator}." * bool(figure.denominator))
        counted = [
            (event, "Yes, as a suggestion" if event.status == Status.SUGGESTED else "Yes") for event in figure.events
        ]
        rows = [*counted, *((event, f"No: {reason}") for event, reason in figure.left_out)]
        self.table.set_rows(sorted(rows, key=lambda row: row[0].onset_s))
        self.table.setVisible(has_events)
