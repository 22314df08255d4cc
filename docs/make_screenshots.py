"""Make the guide's pictures, by taking the demo night from opening to signing in the real window.

python docs/make_screenshots.py [FOLDER]
"""

import datetime as dt
import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from sleepviewer import open_review
from sleepviewer.core import EPOCH_S, EventType, Scoring, Stage, Status
from sleepviewer.core.events import PASS_TYPES
from sleepviewer.gui.application import style_application
from sleepviewer.gui.window import Window
from sleepviewer.review import edits, event_edits
from sleepviewer.review.importing import import_scoring
from sleepviewer.review.manual import Decision, Edit
from sleepviewer.review.rounds.drawing import draw_round
from sleepviewer.review.rounds.sample_review import SampleReview
from sleepviewer.simulation.child import write_simulated_child
from sleepviewer.simulation.findings import write_findings_night
from sleepviewer.simulation.home import write_simulated_home_test
from sleepviewer.simulation.naps import write_simulated_mslt
from sleepviewer.simulation.night import write_simulated_night
from sleepviewer.simulation.titration import write_simulated_titration
from sleepviewer.simulation.video import write_night_with_video
from sleepviewer.viewing.monitoring import mark_span
from sleepviewer.viewing.spans import Span
from sleepviewer.viewing.state import ViewState


class Tour:
    def __init__(self, pictures: Path) -> None:
        self.pictures = pictures
        self.window = Window()
        self.window.set_scorer("demo")
        self.window.resize(1680, 1000)
        self.window.show()

    def wait(self, condition: Callable[[], object] = lambda: True) -> None:
        """Wait for the condition, and then for the views that follow by a moment."""
        quiet_since = time.monotonic()
        while time.monotonic() - quiet_since < 1.2:
            QApplication.processEvents()
            time.sleep(0.01)
            if not condition():
                quiet_since = time.monotonic()

    def open_detected(self, path: Path, size: tuple[int, int] = (1366, 768)) -> ViewState:
        """Open a study, and wait for its suggested events."""
        self.window.resize(*size)
        self.window.open_path(path)
        state = self.window.state
        self.wait(lambda: state.review.detections and not self.window.services.jobs.shown)
        return state

    def run(self, *commands: str) -> None:
        for command in commands:
            self.window.menus.actions[command].trigger()

    def shoot(self, name: str, widget: QWidget | None = None) -> None:
        self.wait()
        (widget or self.window).grab().save(str(self.pictures / f"{name}.png"))

    def shoot_small(self, name: str) -> None:
        """Save the window in 256 colours, which makes a small file."""
        self.shoot(name)
        path = self.pictures / f"{name}.png"
        Image.open(path).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)

    def shoot_dialog(self, command: str, name: str) -> QDialog:
        self.run(command)
        dialog = [each for each in self.window.findChildren(QDialog) if each.isVisible()][-1]
        self.shoot(name, dialog)
        return dialog


def stage(tour: Tour, truth: Scoring) -> None:
    state = tour.window.state
    tour.wait(lambda: state.review.detections and not tour.window.services.jobs.shown)
    state.position.go_to_time(truth.lights.off_s)
    tour.run("lights_off")
    while truth.stages[state.position.epoch] != Stage.N3:
        tour.run(f"stage_{truth.stages[state.position.epoch]}")
    apneas = [event for event in truth.events if event.type == EventType.OBSTRUCTIVE_APNEA]
    state.position.go_to_time(
        next(
            event.onset_s
            for event in apneas
            if truth.stages[int(event.onset_s // EPOCH_S)] == Stage.N2 and event.onset_s > state.position.centre_s
        )
        + 10
    )
    tour.shoot("window")
    decisions = dict(state.review.manual.decisions)
    tour.run("queue")
    while len(state.review.manual.decisions) < len(decisions) + 12:
        tour.run(f"stage_{truth.stages[state.position.epoch]}")
    tour.run("panes", "wave_marks")
    tour.shoot_small("reasons")
    tour.run("queue", "comparison", "wave_marks", "panes", "panes")


def score_events(tour: Tour) -> None:
    side = tour.window.scoring_view.side
    side.tabs.setCurrentWidget(side.events_tab)
    side.events.kinds.setCurrentText("Breathing")
    tour.run("dark", "pass_breathing", "next_suggestion")
    for _ in range(2):
        tour.wait()  # a key decides nothing until the page stands
        tour.run("accept_event")
    tour.shoot("events")
    tour.run("dark")
    side.events.kinds.setCurrentIndex(0)


def show_gallery(tour: Tour) -> None:
    dialog = tour.shoot_dialog("gallery", "gallery")
    dialog.gallery.point_at(6)
    dialog.gallery.toggle()
    dialog.gallery.point_at(9)
    tour.shoot("gallery", dialog)
    dialog.close()
    tour.run("pass_stages")


def show_import(tour: Tour, path: Path, truth: Scoring) -> None:
    """Import a table in a layout that no reader knows, with a label that is not understood."""
    rows = [(epoch * EPOCH_S, EPOCH_S, f"Stage {stage}") for epoch, stage in enumerate(truth.stages)]
    labels = {EventType.OBSTRUCTIVE_APNEA: "Obstr. apnea", EventType.HYPOPNEA: "Type 2", EventType.AROUSAL: "Arousal"}
    rows += [(event.onset_s, event.duration_s, labels[event.type]) for event in truth.events if event.type in labels]
    lines = (f"{onset_s * 1000:.0f};{duration_s * 1000:.0f};{text}" for onset_s, duration_s, text in sorted(rows))
    path.write_text("\n".join(["From;For;Finding", *lines]))
    tour.window.services.analysis.scorings_beside.append(path)
    dialog = tour.shoot_dialog("import", "import")
    for box, role in zip(dialog.columns.boxes, ("onset", "duration", "label"), strict=True):
        box.setCurrentIndex(box.findData(role))
    dialog.columns.unit.setCurrentText("milliseconds")
    tour.shoot("import", dialog)
    dialog.close()


def compare(tour: Tour, path: Path, truth: Scoring) -> None:
    with open_review(path, "simulation") as other:
        other.apply(import_scoring(other, truth, "the simulation"))
    review = tour.window.state.review
    review.apply(edits.accept_range(review, review.counted_epochs))
    for which in PASS_TYPES:
        review.apply(event_edits.accept_the_rest(review, which))
    tour.shoot_dialog("compare", "compare").close()


def sign(tour: Tour) -> None:
    tour.window.review.set_details(
        name="Demo patient", birth_date=dt.date(1968, 5, 6), height_cm=176, weight_kg=94, epworth_score=13
    )
    dialog = tour.shoot_dialog("sign", "sign-off")
    tour.wait(dialog.sign.isEnabled)
    tour.shoot("sign-off", dialog)
    dialog.name.setText("demo")
    dialog.sign.click()
    tour.wait(lambda: tour.window.review.signed and not tour.window.review.is_writer)


def show_reading(tour: Tour, path: Path) -> None:
    """Read the signed night under another name."""
    window = tour.window
    window.set_scorer("Demo physician")
    tour.open_detected(path)
    if not window.scoring_view.reading:
        tour.run("reading")
    panel = window.scoring_view.reading
    tour.wait(lambda: window.services.analysis.sensors_judged)
    panel.figures.table.selectRow(0)
    panel.figures.table.chosen.emit(panel.figures.table.rows[0])
    panel.figures.next.click()
    tour.shoot_small("reading")
    tour.run("reading")
    window.set_scorer("demo")


def show_worklist(tour: Tour, folder: Path) -> None:
    """List short simulated studies of five patients, in every state."""
    studies = (
        (1, "2025-11-03", "final"),
        (2, "2026-02-16", "final"),
        (3, "2026-02-17", "returned"),
        (1, "2026-02-24", "scored"),
        (4, "2026-03-02", "in review"),
        (5, "2026-03-03", "new"),
    )
    for seed, (patient, day, state) in enumerate(studies):
        path = folder / day[:7] / f"study-{seed + 1}.edf"
        path.parent.mkdir(parents=True, exist_ok=True)
        if state == "new":
            write_simulated_home_test(path)
        else:
            truth = write_simulated_night(path, hours=2 + seed / 2, seed=seed)
        date = dt.date.fromisoformat(day)
        with path.open("r+b") as file:
            who, long_date = f"D-10{patient} X X Demo_patient_{patient}", f"{date:%d-%b-%Y}".upper()
            file.write(f"{'0':8}{who:80}{f'Startdate {long_date} X X X':80}{date:%d.%m.%y}".encode())
        if state == "new":
            continue
        with open_review(path, "demo") as review:
            review.apply(import_scoring(review, truth, "the simulation"))
            if state != "in review":
                review.sign()
            if state == "final":
                review.countersign("Demo physician", "A simulated study.")
            if state == "returned":
                review.return_to_scorer("Demo physician", "Look at the first hour again")
    tour.window.show_worklist(folder)
    tour.window.resize(1366, 400)
    table = tour.window.centralWidget().table
    tour.wait(lambda: len(table.rows) == len(studies))
    table.selectRow(2)
    tour.shoot_small("worklist")


def show_child(tour: Tour, folder: Path) -> None:
    truth = write_simulated_child(path := folder / "simulated-child.edf")
    state = tour.open_detected(path)
    tour.run("pass_breathing")
    spell = next(event for event in truth.events if event.type == EventType.PERIODIC_BREATHING)
    state.position.go_to_time(spell.onset_s + spell.duration_s / 2)
    tour.wait(lambda: tour.window.services.analysis.sensors_judged)
    tour.shoot_small("child")


def show_titration(tour: Tour, folder: Path) -> None:
    truth = write_simulated_titration(path := folder / "simulated-titration.edf")
    state = tour.open_detected(path)
    tour.run("pass_breathing")
    state.position.go_to_time(next(event.onset_s for event in truth.events if event.text.startswith("increased")))
    tour.shoot_small("titration")


def show_video(tour: Tour, folder: Path) -> None:
    truth = write_night_with_video(path := folder / "simulated-video.edf")
    state = tour.open_detected(path)
    tour.run("pass_limbs")
    kick = [event for event in truth.events if event.type == EventType.LIMB_MOVEMENT][6]
    state.position.go_to_time(kick.onset_s)
    tour.window.services.video.playhead.point_at(kick.onset_s + kick.duration_s / 2)
    tour.shoot_small("video")


def show_home_test(tour: Tour, folder: Path) -> None:
    write_simulated_home_test(path := folder / "simulated-home.edf")
    state = tour.open_detected(path, (1120, 540))
    state.position.go_to_time(900)
    tour.run("lights_off")
    mark_span(state, Span(7500, 8420), EventType.AWAKE)
    state.position.go_to_time(8440)
    tour.shoot("home")


def show_naps(tour: Tour, folder: Path) -> None:
    write_simulated_mslt(path := folder / "simulated-mslt.edf")
    tour.window.resize(1366, 768)
    tour.window.open_path(path)
    tour.wait(lambda: tour.window.state.review.is_staged and not tour.window.services.jobs.shown)
    tour.run("next_doubtful")
    tour.shoot_small("naps")


def show_findings(tour: Tour, folder: Path) -> None:
    write_findings_night(path := folder / "simulated-findings.edf")
    state = tour.open_detected(path)
    side = tour.window.scoring_view.side
    tour.run("pass_breathing")
    side.tabs.setCurrentWidget(side.events_tab)
    side.events.kinds.setCurrentText("Cheyne-Stokes breathing")
    episode = state.event_list.events[0]
    state.show_event(episode)
    state.position.go_to_time(episode.onset_s + 170)
    tour.shoot_small("findings")


def show_round(tour: Tour, folder: Path) -> None:
    """Take simulated scorers, who change some of the truth at random, through a round."""
    folder.mkdir()
    truths = {f"{seed}.edf": write_simulated_night(folder / f"{seed}.edf", hours=2.2, seed=seed) for seed in (1, 2, 3)}
    drawn, chance = draw_round(folder, "ab", ["cd", "ef"], name="Example", seed=1), random.Random(1)
    for scorer, error_share, sample_count in (("ab", 0, 3), ("cd", 0.12, 3), ("ef", 0.3, 2)):
        for sample in drawn.document.samples[:sample_count]:
            truth = truths[sample.path]
            with SampleReview(drawn.path, sample.number, scorer) as review:
                stages = {at: Stage.N1 if chance.random() < error_share else truth.stages[at] for at in sample.epochs}
                decisions = {at: Decision(stage, Status.SCORED, scorer) for at, stage in stages.items()}
                inside = [event for event in truth.events if event.onset_s // EPOCH_S in sample.epochs]
                events = frozenset(event for event in inside if chance.random() >= error_share)
                review.apply(Edit("Scored", decisions=decisions, added=events))
                review.apply(edits.set_entries(review, "Complete", completed=frozenset(sample.passes)))
                review.sign()
    tour.window.resize(1366, 768)
    tour.window.show_welcome()
    tour.window.folder = folder
    tour.window.set_scorer("cd")
    tour.shoot_dialog("round", "round")


def main() -> None:
    pictures = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("images")
    folder = Path(tempfile.mkdtemp()) / "Studies"
    folder.mkdir()
    os.environ.update(SLEEPVIEWER_HOME=str(folder.parent), QT_QPA_PLATFORM="offscreen")
    style_application(QApplication())
    truth = write_simulated_night(path := folder / "simulated-night.edf")
    write_simulated_night(folder / "simulated-nap.edf", hours=0.5, seed=1)
    tour = Tour(pictures)
    tour.window.open_path(path)
    stage(tour, truth)
    score_events(tour)
    show_gallery(tour)
    for command in ("traces", "biocalibration"):
        tour.shoot_dialog(command, command).close()
    show_import(tour, folder / "simulated-night_lab.csv", truth)
    compare(tour, path, truth)
    sign(tour)
    show_reading(tour, path)
    show_worklist(tour, folder.parent / "Lab" / "Studies")
    show_child(tour, folder)
    show_home_test(tour, folder)
    show_naps(tour, folder)
    show_findings(tour, folder)
    show_titration(tour, folder)
    show_video(tour, folder)
    show_round(tour, folder / "Round")
    tour.window.close()
    shutil.rmtree(folder.parent)


if __name__ == "__main__":
    main()
