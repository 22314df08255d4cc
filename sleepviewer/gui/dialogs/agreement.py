"""An agreement study over folders of scorings."""

from functools import partial
from pathlib import Path

from sleepviewer.core import SleepviewerError
from sleepviewer.formats.scorings.options import ReadOptions
from sleepviewer.gui import choosers
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import FolderField, Form, codes_choice, tick
from sleepviewer.gui.reports import start_writing
from sleepviewer.report.agreement import write_agreement_report
from sleepviewer.report.formats import REPORT_FORMATS, descriptions


class AgreementDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Agreement study", "Write the report…", width=640)
        self.add_text("Each folder holds one scorer's scorings or reviews. Files of the same name are the same night.")
        self.scorers: list[FolderField] = []
        self.auto, self.clinical = FolderField(placeholder="Optional"), FolderField(placeholder="Optional")
        self.codes = codes_choice()
        self.rows.addRow("Automatic scorings", self.auto)
        self.rows.addRow("Clinical scorings", self.clinical)
        self.rows.addRow("Stages given as numbers", self.codes)
        self.same_patient = tick("Compare files of one name even where they name different patients or nights", False)
        self.rows.addRow(self.same_patient)
        for _ in range(3):
            self._add_scorer()
        self.first_field = self.scorers[0].line
        self.add_button("Another scorer", self._add_scorer)

    def confirm(self) -> bool:
        folders = [field.path for field in self.scorers if field.path]
        if not folders:
            raise SleepviewerError("Choose the scorers' folders")
        proposal = Path(folders[0]).parent / "agreement.pdf"
        path = choosers.file_to_write(self, "Write the report", proposal, descriptions(REPORT_FORMATS))
        if path:
            work = partial(
                write_agreement_report,
                folders,
                path,
                auto=self.auto.path,
                clinical=self.clinical.path,
                options=ReadOptions(self.codes.currentData(), same_patient=self.same_patient.isChecked()),
                heading=self.context.settings.lab_heading,
            )
            start_writing(self.context, work, path, lambda outcome: [*outcome.summary, *outcome.notices[:5]])
        return bool(path)

    def _add_scorer(self) -> None:
        self.scorers.append(FolderField())
        self.rows.insertRow(len(self.scorers), f"Scorer {len(self.scorers)}", self.scorers[-1])
