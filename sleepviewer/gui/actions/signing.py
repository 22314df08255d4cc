"""From the notes to the signed report."""

from dataclasses import replace
from functools import partial

from sleepviewer.core import Event, Pass
from sleepviewer.gui import choosers, outbox
from sleepviewer.gui.actions.report_contents import CONTENT_COMMANDS, LAYOUT_COMMAND
from sleepviewer.gui.actions.study import fill_study_menu
from sleepviewer.gui.commands import SEPARATOR, Command, Submenu
from sleepviewer.gui.context import Context
from sleepviewer.gui.reports import start_writing
from sleepviewer.gui.threads import BackgroundJob
from sleepviewer.review import event_edits
from sleepviewer.viewing.passes import PASS_NAMES, toggle_pass


def _toggle_pass(context: Context, which: Pass) -> None:
    toggle_pass(context.state, which)


def _is_complete(context: Context, which: Pass) -> bool:
    return which in context.review.manual.entries.completed


def write_report(context: Context) -> None:
    from sleepviewer.report import night
    from sleepviewer.report.formats import NIGHT_FORMATS, descriptions

    recording, review = context.state.recording, context.review
    proposal = recording.path.with_name(f"{recording.path.stem}_report{'' if review.signed else '_unsigned'}.pdf")
    path = choosers.file_to_write(context.widget, "Write the report", proposal, descriptions(NIGHT_FORMATS))
    if path:
        review.take_details()
        review.require_current()
        work = partial(night.write_report, review.scoring(), review.analysis, path, context.settings.report_style)
        start_writing(context, work, path)


def _drop_failing_hypopneas(context: Context) -> None:
    from sleepviewer.indices.checks import failing_hypopneas
    from sleepviewer.indices.timeline import Timeline

    state, review = context.state, context.review
    review.require_writable()
    scoring, events, study = review.scoring(), review.events, review.study

    def find(monitor: object) -> list[Event]:
        return failing_hypopneas(Timeline(review.analysis.settled(scoring), review.analysis.signals()))

    def drop(hypopneas: list[Event]) -> None:
        summary = f"Dropped {len(hypopneas)} of the hypopneas for failing rule {study.rules.hypopnea_rule}"
        edit = replace(event_edits.delete_events(review, hypopneas), summary=summary)
        if (events, study) != (review.events, review.study):
            context.attempt(_drop_failing_hypopneas, context)
        elif not hypopneas:
            context.say(f"No hypopnea that a person scored fails rule {study.rules.hypopnea_rule}.")
        elif state.edit(edit):
            context.say(f"{edit.summary}. {context.keys_of('undo')} takes that back.")

    context.services.jobs.start("hypopneas", BackgroundJob(find, drop, context.say))


def _show_details_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.details import DetailsDialog

    DetailsDialog(context).show()


def _show_notes_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.signing import NotesDialog

    NotesDialog(context).show()


def _show_sign_off_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.signing import SignOffDialog

    SignOffDialog(context).show()


def _show_amend_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.signing import AmendDialog

    AmendDialog(context).show()


def _show_log_dialog(context: Context) -> None:
    from sleepviewer.gui.dialogs.signing import LogDialog

    LogDialog(context).show()


MENU = Submenu(
    "&Report",
    (
        Submenu("Type of study and rules", fill=fill_study_menu),
        Command("details", "Patient and study details…", _show_details_dialog, ("Ctrl+Shift+D",), reveals=True),
        Command("notes", "Notes…", _show_notes_dialog, ("Ctrl+N",)),
        *CONTENT_COMMANDS,
        *(
            Command(
                f"complete_{which}",
                f"{name} complete",
                partial(_toggle_pass, which=which),
                checked=partial(_is_complete, which=which),
            )
            for which, name in PASS_NAMES.items()
        ),
        SEPARATOR,
        Command("sign", "Check and sign…", _show_sign_off_dialog, ("Ctrl+K",)),
        Command("drop_hypopneas", "Drop hypopneas that fail the rule", _drop_failing_hypopneas, ("Ctrl+Shift+H",)),
        Command("report", "Write the report…", write_report, ("Ctrl+R",), reveals=True),
        Command("send", "Send to the medical record", outbox.send, reveals=True),
        SEPARATOR,
        Command(
            "reading",
            "Physician's reading",
            lambda context: context.toggle_reading(),
            ("Ctrl+Shift+K",),
            reveals=True,
            checked=lambda context: context.is_reading,
        ),
        Command("amend", "Amend…", _show_amend_dialog),
        Command("log", "Log…", _show_log_dialog),
        LAYOUT_COMMAND,
    ),
)
