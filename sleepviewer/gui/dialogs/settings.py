"""The settings, and the lab's scoring rules."""

import getpass
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QWidget,
)

from sleepviewer.core import Rules, SleepviewerError
from sleepviewer.core.lab_folder import named_lab_folder
from sleepviewer.formats.scorings.own_types import checked_name
from sleepviewer.gui.context import Context
from sleepviewer.gui.dialogs.form import FolderField, Form, choice, number, tick
from sleepviewer.gui.lab_folder import ask_to_leave, choose_lab_folder
from sleepviewer.gui.plain import label
from sleepviewer.gui.rule_texts import hypopnea_rule_texts
from sleepviewer.indices.positions import POSITION_ORDER
from sleepviewer.report.formats import NIGHT_FORMATS
from sleepviewer.review import edits
from sleepviewer.review.settings import OutboxEnding

_THRESHOLDS = {
    "breathing_event_min_s": ("Shortest apnea or hypopnea", "s"),
    "apnea_fall_pct": ("Fall in flow for an apnea", "%"),
    "hypopnea_fall_pct": ("Fall in flow for a hypopnea", "%"),
    "desaturation_1a_pct": ("Desaturation for rule 1A", "%"),
    "desaturation_1b_pct": ("Desaturation for rule 1B", "%"),
    "desaturation_lag_s": ("Usual lag from an event's end to its nadir", "s"),
    "arousal_min_s": ("Shortest arousal", "s"),
    "arousal_prior_sleep_s": ("Sleep needed before an arousal", "s"),
    "arousal_lag_s": ("Latest arousal after an event", "s"),
    "limb_min_s": ("Shortest limb movement", "s"),
    "limb_max_s": ("Longest limb movement", "s"),
    "limb_onset_uv": ("A movement starts above rest by", "µV"),
    "limb_end_uv": ("A movement ends within", "µV"),
    "plm_min_interval_s": ("Shortest interval in a PLM series", "s"),
    "plm_max_interval_s": ("Longest interval in a PLM series", "s"),
    "plm_min_count": ("Fewest movements in a PLM series", ""),
    "mslt_nap_min": ("MSLT: a nap waits for sleep", "min"),
    "soremp_within_min": ("MSLT: a SOREMP is R within", "min"),
    "mslt_short_latency_min": ("MSLT: a short mean latency is at most", "min"),
    "mwt_trial_min": ("MWT: a trial lasts", "min"),
    "mwt_n1_count": ("MWT: N1 epochs in a row that end a trial", ""),
    "adequate_home_test_h": ("Good airflow and oximetry in an adequate home test", "h"),
    "cheyne_stokes_min_count": ("Cheyne-Stokes: fewest central events in a row", ""),
    "cheyne_stokes_min_cycle_s": ("Cheyne-Stokes: shortest cycle", "s"),
    "cheyne_stokes_min_per_h": ("Cheyne-Stokes: fewest central events", "/h"),
    "cheyne_stokes_min_time_min": ("Cheyne-Stokes: shortest study", "min"),
    "rswa_tone_ratio": ("R without atonia: chin EMG over its atonic level", "times"),
    "rswa_phasic_max_s": ("R without atonia: longest phasic burst", "s"),
    "rswa_cutoff_pct": ("R without atonia: cut-off for any activity", "%"),
    "slow_wave_uv": ("Slow waves, peak to peak", "µV"),
    "titration_optimal_per_hour": ("An optimal PAP setting has an index under", "/h"),
    "titration_good_per_hour": ("A good PAP setting has an index of at most", "/h"),
    "titration_sleep_min": ("Sleep needed to grade a PAP setting", "min"),
    "titration_supine_r_min": ("Unbroken supine R at a PAP setting", "min"),
    "adult_rules_from_years": ("Adult rules from the age of", "years"),
    "child_event_breaths": ("Child: shortest apnea or hypopnea", "breaths"),
    "child_central_apnea_s": ("Child: a central apnea counts by itself from", "s"),
    "child_plm_index_limit": ("Child: the PLM index is raised above", "/h"),
    "periodic_pause_s": ("Periodic breathing: pauses over", "s"),
    "periodic_gap_s": ("Periodic breathing: at most between pauses", "s"),
    "child_co2_mmhg": ("Child's hypoventilation: CO2 above", "mmHg"),
    "child_co2_sleep_pct": ("Child's hypoventilation: share of sleep over", "%"),
    "adult_co2_mmhg": ("Adult's hypoventilation: CO2 above", "mmHg"),
    "adult_co2_rise_mmhg": ("Adult's hypoventilation: or a rise from wake of", "mmHg"),
    "adult_co2_min": ("Adult's hypoventilation: for at least", "min"),
}
_OWN_TYPES_HINT = (
    "One name a line. They are offered beside the standard types, and counted under Other findings in the report. "
    "They enter no index."
)
_SHARED_HINT = "All tabs but Personal are the lab's: a change holds on every workstation."
_OUTBOX_HINT = "Each countersigned study is written to the outbox. Whoever may read that folder may read the results."


class SettingsDialog(Form):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Settings", "Save", width=660)
        settings = context.settings
        self.scorer = QLineEdit(settings.scorer, placeholderText=f"{getpass.getuser()} (the login name)")
        self.heading = QPlainTextEdit(placeholderText="The lab's name", tabChangesFocus=True)
        self.heading.setMaximumHeight(70)
        self.heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.heading.setPlainText(settings.lab_heading)
        self.theme = choice({"light": "Light", "dark": "Dark"}, settings.theme)
        self.mains = choice({50: "50 Hz", 60: "60 Hz"}, settings.mains_hz)
        self.paging = number(settings.paging_s, 0.2, 30, "s a page", 1)
        self.model = FolderField(settings.model_folder, "The model that ships")
        self.staging = tick("Stage a night when it is opened", settings.stage_on_opening)
        self.detecting = tick("Then suggest events", settings.detect_after_staging)
        self.rule = choice(hypopnea_rule_texts(settings.rules), settings.rules.hypopnea_rule)
        self.reras = tick("The lab scores RERAs", settings.rules.scores_reras)
        self.typed_hypopneas = tick("Obstructive or central", settings.rules.types_hypopneas)
        self.own_types = QPlainTextEdit(placeholderText="Mask leak\nSleep talking", tabChangesFocus=True)
        self.own_types.setPlainText("\n".join(settings.own_event_types))
        self.thresholds = {
            name: number(
                getattr(settings.rules, name), 0.1 if unit else 2, 100 if unit == "%" else 300, unit, bool(unit)
            )
            for name, (_, unit) in _THRESHOLDS.items()
        }
        self.thresholds["adult_rules_from_years"].setDecimals(0)
        self.thresholds["adult_rules_from_years"].setRange(13, 18)
        self.thresholds["adult_rules_from_years"].setToolTip("For new reviews. The study's button changes the open one")
        self.thresholds["desaturation_lag_s"].setToolTip("A nadir up to twice as late still counts")
        self.codes = {
            position: QLineEdit(
                " ".join(f"{code:g}" for code, name in settings.rules.position_codes if name == position)
            )
            for position in POSITION_ORDER
        }
        self.pass_mark = number(settings.pass_mark_pct, 1, 100, "%", decimals=1)
        self.outbox = FolderField(settings.outbox_folder, "None: nothing is sent")
        self.outbox_ticks = {
            ending: tick(NIGHT_FORMATS[ending].description, ending in settings.outbox_endings)
            for ending in get_args(OutboxEnding)
        }
        self.tabs = QTabWidget()
        personal = {
            "Scorer at start": self.scorer,
            "Theme": self.theme,
            "Mains": self.mains,
            "Automatic paging": self.paging,
            "Suggestions": self.staging,
            " ": self.detecting,
        }
        rules = {
            "Hypopnea rule": self.rule,
            "RERAs": self.reras,
            "Types of hypopnea": self.typed_hypopneas,
            **{_THRESHOLDS[name][0]: box for name, box in self.thresholds.items()},
        }
        codes_hint = "Devices differ. Type the values of the position channel for each position, with spaces between."
        signals = context.services.analysis.signals if context.has_review else None
        if signals and signals.position:
            found = np.unique(signals.position.values[np.isfinite(signals.position.values)].round(1))
            codes_hint += f" This night has {' '.join(f'{code:g}' for code in found[:12])}"
            if len(found) > 12:
                codes_hint += " …"
        lab = {
            "Report heading": self.heading,
            "Lab model": self.model,
            "Reliability pass mark": self.pass_mark,
            "Outbox": self.outbox,
        }
        lab |= dict(zip(("Results go as", " "), self.outbox_ticks.values(), strict=True))
        self._add_tab("Personal", personal, "These, your keys and your recent files stay with your login.")
        self._add_tab("Lab", lab, _OUTBOX_HINT)
        self._add_tab(
            "Scoring rules", rules, "New reviews take these rules, and so does the open one unless it is signed."
        )
        self._add_tab("Own event types", {"Names": self.own_types}, _OWN_TYPES_HINT)
        self._add_tab("Position sensor", {str(position): line for position, line in self.codes.items()}, codes_hint)
        self.first_field = self.scorer
        self._add_lab_folder()
        self.rows.addRow(self.tabs)
        self.add_button("Keys…", context.action("shortcuts").trigger)

    def confirm(self) -> None:
        context, rules = self.context, self._rules()
        folder = self.model.path
        if folder and not folder.is_dir():
            raise SleepviewerError(f"There is no model folder {folder}")
        outbox = self.outbox.path
        endings = tuple(ending for ending, box in self.outbox_ticks.items() if box.isChecked())
        if outbox and outbox != Path(context.settings.outbox_folder) and not outbox.is_dir():
            raise SleepviewerError(f"There is no outbox folder {outbox}")
        if outbox and not endings:
            raise SleepviewerError("Tick a format for the outbox")
        own_types = [checked_name(line) for line in self.own_types.toPlainText().splitlines() if line.strip()]
        rules_changed = rules != context.settings.rules
        context.change_settings(
            scorer=self.scorer.text().strip(),
            lab_heading=self.heading.toPlainText().strip(),
            theme=self.theme.currentData(),
            mains_hz=self.mains.currentData(),
            paging_s=self.paging.value(),
            model_folder=str(folder.absolute()) if folder else "",
            outbox_folder=str(outbox.absolute()) if outbox else "",
            outbox_endings=endings,
            pass_mark_pct=self.pass_mark.value(),
            stage_on_opening=self.staging.isChecked(),
            detect_after_staging=self.detecting.isChecked(),
            rules=rules,
            own_event_types=tuple(dict.fromkeys(own_types)),
        )
        if rules_changed and context.has_review and not context.review.read_only:
            saved = context.settings.rules  # with what a colleague has changed meanwhile
            context.review.apply(edits.set_study(context.review, "Changed the scoring rules", rules=saved))

    def _add_lab_folder(self) -> None:
        folder = named_lab_folder()
        self.lab_folder = QLineEdit(str(folder or ""), readOnly=True, placeholderText="None")
        button = QPushButton("Leave…" if folder else "Join a lab's folder…", autoDefault=False)
        button.clicked.connect(lambda: self.attempt(partial(self._ask, ask_to_leave if folder else choose_lab_folder)))
        row = QHBoxLayout()
        row.setSpacing(6)
        row.addWidget(self.lab_folder, 1)
        row.addWidget(button)
        self.rows.addRow("Lab's folder", row)
        self.rows.addRow(label(_SHARED_HINT if folder else "These settings are this login's alone."))

    def _ask(self, question: Callable[[QWidget, Callable[[], object]], None]) -> None:
        if not named_lab_folder():
            self.confirm()  # what has been typed is not lost, and goes into a new lab's folder
        question(self, self._show_anew)

    def _show_anew(self) -> None:
        self.close()
        self.context.action("settings").trigger()

    def _rules(self) -> Rules:
        codes = [
            (code.replace(",", "."), name)
            for name, line in self.codes.items()
            for code in line.text().replace(", ", " ").split()
        ]
        fields = {name: box.value() for name, box in self.thresholds.items()}
        try:
            rules = msgspec.convert(
                {
                    **msgspec.structs.asdict(self.context.settings.rules),
                    **fields,
                    "scores_reras": self.reras.isChecked(),
                    "types_hypopneas": self.typed_hypopneas.isChecked(),
                    "hypopnea_rule": self.rule.currentData(),
                    "position_codes": [(code, name.value) for code, name in codes],
                },
                Rules,
                strict=False,
            )
        except msgspec.ValidationError as error:
            raise SleepviewerError("A position's values must be numbers with spaces between, such as 1 5") from error
        if len(dict(rules.position_codes)) < len(rules.position_codes):
            raise SleepviewerError("A value of the position sensor stands twice")
        return rules

    def _add_tab(self, title: str, fields: Mapping[str, QWidget], hint: str = "") -> None:
        page = QWidget()
        form = QFormLayout(page, verticalSpacing=4)
        if hint:
            form.addRow(label(hint, wrap=True))
        for name, field in fields.items():
            form.addRow(name, field)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QScrollArea.Shape.NoFrame)
        scroller.setWidget(page)
        self.tabs.addTab(scroller, title)
