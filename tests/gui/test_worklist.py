import shutil

from PySide6.QtTest import QTest

from sleepviewer.formats.recordings import open_recording
from sleepviewer.gui import worklist
from sleepviewer.review.review import Review
from tests.studies import signed_study, small_study


def files(page):
    return [study.entry.file for study in page.table.rows]


def test_the_worklist_is_searched_sorted_narrowed_and_opened_by_keys(technician, tmp_path):
    signed_study(tmp_path / "2023" / "a.edf", year=2023)
    small_study(tmp_path / "2024" / "b.edf", seed=1, year=2024, code="P2")
    small_study(tmp_path / "2025" / "c.edf", seed=2, year=2025)
    at = technician(tmp_path, stage_on_opening=False)
    page = at.window.centralWidget()
    at.wait(lambda: page.summary.text() == "2 new, 1 scored")
    assert files(page) == ["2025/c.edf", "2024/b.edf", "2023/a.edf"]
    at.press("Ctrl+L")
    assert files(page) == ["2025/c.edf", "2023/a.edf"]
    at.press("Esc", "Alt+1")
    assert files(page) == ["2023/a.edf", "2024/b.edf", "2025/c.edf"]
    page.filters.state.setCurrentText("New")
    QTest.keyClicks(page.filters.first_date, "2025")
    at.wait(lambda: page.summary.text() == "1 of 3: 1 new")
    at.press("Esc", "P", "2")
    at.wait(lambda: files(page) == ["2024/b.edf"])
    at.press("Down", "Return")
    at.wait(lambda: at.window.has_review)
    assert at.state.recording.path.name == "b.edf"

    at.press("Ctrl+W")
    page = at.window.centralWidget()
    at.wait(lambda: page.summary.text() == "1 of 3: 1 new")
    (tmp_path / "2025" / "c.edf").unlink()
    at.press("Esc", "F5")
    at.wait(lambda: files(page) == ["2023/a.edf", "2024/b.edf"])


def test_a_long_list_is_finished_apart_from_the_window(technician, tmp_path, monkeypatch):
    monkeypatch.setattr(worklist, "_FIRST_ROWS", 2)
    night = small_study(tmp_path / "a.edf")
    for number in range(4):
        shutil.copy(night, tmp_path / f"{number}.edf")
    at = technician(tmp_path)
    at.wait(lambda: at.window.centralWidget().summary.text() == "5 new")
    assert len(files(at.window.centralWidget())) == 5


def test_the_index_goes_when_a_blind_scorer_takes_the_seat(technician, tmp_path):
    night = signed_study(tmp_path / "a.edf")
    with Review(open_recording(night), "blind scorer", blind=True) as review:
        review.set_stage(0, "W")
    at = technician(tmp_path)

    def indices():
        return [study.index and study.index.figure.value for study in at.window.centralWidget().table.rows]

    at.wait(lambda: indices() == [6])
    at.window.set_scorer("blind scorer")
    at.wait(lambda: indices() == [None])
