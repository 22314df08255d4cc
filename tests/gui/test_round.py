from sleepviewer.core import EventType, Pass, Stage
from sleepviewer.review.rounds.document import read_round
from tests.rounds import do_round, do_sample, lab_folder, stage_all


def test_a_round_through_two_scorers(technician, tmp_path):
    lab, person = lab_folder(tmp_path / "lab"), technician()
    person.run("round")
    person.click("Draw a new round")
    drawing = person.dialog
    drawing.folder.line.setText(str(lab))
    drawing.scorers.setPlainText("<b>cd")
    person.click("Draw the samples")
    person.wait(lambda: person.dialog is not drawing)
    path = person.dialog.results.round.path
    person.dialog.close()
    do_round(path, "ab", events=[(3, EventType.HYPOPNEA)])
    for number in (2, 3):
        do_sample(path, number, "<b>cd")

    person.window.set_scorer("<b>cd")
    person.window.folder = lab / "march"
    person.run("round")
    listing = person.dialog
    assert listing.samples.rows[0].left_to_do == "Left: 200 of 200 epochs, arousals, breathing, limbs"
    assert {each.sample_number for each in listing.disagreements.rows} == {2, 3}
    person.click_row(listing.samples, 0)
    person.settle()
    assert "score epochs 3 to 202" in person.banners and not any(person.review.stages) and not person.review.events
    assert not any(person.window.action(name).isEnabled() for name in ("export", "report", "import", "compare", "sign"))
    person.press("Left", "W")
    assert "outside the sample" in person.said
    person.press("Right", "R")
    person.window.reopen()
    assert person.review.is_sample and person.review.stage_of(2) is Stage.R

    person.click("Finish the sample", person.scoring_view.banners)
    for name in ("Arousals", "Breathing", "Limbs", "Finish it"):
        person.click(name)
    assert "199 epochs left" in person.dialog.problem.text()
    stage_all(person.review, wake=1)
    person.click("Finish it")
    assert "is finished" in person.banners

    person.click("The round", person.scoring_view.banners)
    assert person.dialog.scorers.rows[0].verdict == "Pass"
    assert not person.dialog.measures.geometry().intersects(person.dialog.disagreements.geometry())
    person.click_row(person.dialog.disagreements, 1)
    assert "Reference, ab: Hypopnea.   <b>cd: None." in person.banners
    assert (person.state.position.epoch, person.state.display.current_pass) == (5, Pass.BREATHING)
    person.window.grab()
    person.click("Previous", person.scoring_view.banners)
    assert "Reference, ab: N2.   <b>cd: W." in person.banners and person.state.position.epoch == 2

    person.run("scorer")
    person.dialog.name.setText("ab")
    person.confirm()
    person.run("round")
    person.click("Sign")
    person.dialog.corrective_actions.setPlainText("Go through the hypopneas")
    person.click("Sign")
    assert read_round(path).document.signature.corrective_actions == "Go through the hypopneas"
    assert "Signed on" in person.dialog.about.text()
    assert not list(lab.rglob("*.review.json")) and not person.window.settings.recent_files
