"""The main figures, each of which leads to its events."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from sleepviewer.gui.context import Context
from sleepviewer.gui.plain import as_tooltip, label
from sleepviewer.gui.table import TextTable
from sleepviewer.indices.figure import Figure
from sleepviewer.viewing.figure_places import Place, figures_to_read, places_of, show_place


class FigureList(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._analysis = context, context.services.analysis
        self._figure: Figure | None = None
        self._places: list[Place] = []
        self._at = 0
        self.table = TextTable[Figure](
            {"Figure": lambda figure: figure.label, "Value": self._value}, stretch=0, titles=False, right_aligned=(1,)
        )
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.chosen.connect(self._choose)
        self.place = label("Counting…")
        self.place.setMinimumWidth(1)
        self.previous, self.next, self.list = QToolButton(), QToolButton(), QToolButton()
        self.previous.clicked.connect(lambda: self._go(self._at - 1))
        self.next.clicked.connect(lambda: self._go(self._at + 1))
        self.list.clicked.connect(self._show_list)
        steps = QHBoxLayout()
        steps.addWidget(self.place, 1)
        for button, text in ((self.previous, "Back"), (self.next, "Next"), (self.list, "List…")):
            button.setText(text)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setEnabled(False)
            steps.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self.table, 1)
        layout.addLayout(steps)
        context.services.analysis.figures_changed.connect(self._show_figures)
        self._show_figures()

    def _value(self, figure: Figure) -> str:
        figures = self._analysis.figures
        text = f"{figure.text}*" if figure.provisional else figure.text
        for period in figures.breathing_periods if figures and not figures.study.type.has_naps else ():
            if figures and figure.value is not None and figure.key == period.figures[figures.study.classified_key].key:
                return f"{period.severity or 'no class'}, {text}"
        return text

    def _show_figures(self) -> None:
        figures = self._analysis.figures
        rows = figures_to_read(figures) if figures else []
        if figures and rows != self.table.rows:
            self.table.set_rows(rows)
            self.place.setText("* Provisional" if figures.provisional else "Click a figure to see its events")

    def _choose(self, figure: Figure) -> None:
        figures = self._analysis.figures
        self._figure = figure
        self._places = places_of(figure, figures, self._context.review.hypnogram()) if figures else []
        self.list.setEnabled(True)
        self._go(0)

    def _go(self, at: int) -> None:
        self._at = at
        self.previous.setEnabled(at > 0)
        self.next.setEnabled(at + 1 < len(self._places))
        if self._places:
            show_place(self._context.state, self._places[at])
            self._context.take_back_focus()
            self.place.setText(f"{at + 1} of {len(self._places)}: {self._places[at].text}")
        elif self._figure:
            words = self._figure.denominator
            self.place.setText(f"n/a: {words}" if self._figure.value is None else "No event or epoch to show")
        self.place.setToolTip(as_tooltip(self.place.text()))

    def _show_list(self) -> None:
        from sleepviewer.gui.dialogs.figure import FigureDialog

        if self._figure:
            FigureDialog(self._context, self._figure).show()
