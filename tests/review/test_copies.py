"""No copy of a review is replaced or removed while it holds work that no other has."""

import errno
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest

from sleepviewer import open_recording, open_review
from sleepviewer.core import ReviewError
from sleepviewer.review import edits
from sleepviewer.review.document import read_document
from sleepviewer.review.listing.entry import State
from sleepviewer.review.listing.scanning import list_studies
from sleepviewer.review.saved import saved_documents
from tests.faults import failing_writes
from tests.review.test_following import decided, score

pytestmark = pytest.mark.filterwarnings("ignore:The review is saved as")


def all_work(path):
    return sorted(sorted(each.decisions) for each in saved_documents(open_recording(path)))


def test_a_copy_that_cannot_be_set_aside_is_not_written_over(night):
    copy = Path(shutil.copy(night, night.with_name("copy.edf")))
    score(night, [0])
    score(copy, [1])
    copy.unlink()
    write = Path.write_bytes

    def refuse_rivals(path, content):
        if b"(copy of" in content:
            raise OSError(errno.ENAMETOOLONG, "File name too long")
        return write(path, content)

    with mock.patch.object(Path, "write_bytes", refuse_rivals):
        score(night, [2])
    assert list(decided(night)) == [1, 2]
    assert list(read_document(night.with_name("night.edf.ab.review.json")).decisions) == [0]


def test_the_spare_of_a_copy_in_another_folder_is_not_written_over(night, tmp_path):
    (tmp_path / "other").mkdir()
    copy = Path(shutil.copy(night, tmp_path / "other"))
    with mock.patch.dict(os.environ, SLEEPVIEWER_HOME=str(tmp_path / "another computer")):
        score(copy, [1])
        with open_review(copy, "ab") as review:
            review.sign()
    with failing_writes(errno.EROFS, night.parent):
        score(night, [0])
    with failing_writes(errno.EROFS, copy.parent), open_review(copy, "ab") as review:
        review.amend("A second look")
    assert [0] in all_work(night)


def test_two_names_of_one_file_are_not_two_copies(night, needs_links):
    """A link stands for a disk that ignores letter case."""
    score(night, [0])
    renamed = night.rename(night.with_name("renamed.edf"))
    for name in ("{}.ab.review.json", ".{}.ab.review.json.lock"):
        night.with_name(name.format(renamed.name)).symlink_to(name.format(night.name))
    with open_review(renamed, "ab") as review:
        assert not review.read_only and review.stages[0] == "N2"
    assert decided(renamed) == {0: "N2"}


def test_notes_that_only_the_spare_has_outlast_more_work_on_another_computer(review, night, tmp_path):
    review.apply(edits.set_entries(review, "Notes", notes="P"), merge=True)
    with failing_writes(errno.EROFS, night.parent):
        review.apply(edits.set_entries(review, "Notes", notes="Poor signal"), merge=True)
        review.close()
    with mock.patch.dict(os.environ, SLEEPVIEWER_HOME=str(tmp_path / "another computer")):
        score(night, range(3))
    decided(night)
    assert {each.entries.notes for each in saved_documents(open_recording(night))} == {"P", "Poor signal"}


def test_a_full_disk_leaves_another_computers_work_where_it_is(review, night):
    review.set_stage(0, "W")
    theirs = review.store.home.read_text().replace("Epoch 1: W scored", "From another computer")
    review.store.home.write_text(theirs)
    with failing_writes(errno.ENOSPC), pytest.raises(ReviewError, match="No space"):
        review.set_stage(1, "N1")
    assert review.store.home.read_text() == theirs


def test_a_signed_copy_that_lost_does_not_count_as_signed_during_an_amendment(night):
    copy = Path(shutil.copy(night, night.with_name("copy.edf")))
    for epoch, path in enumerate((copy, night)):
        with open_review(path, "ab") as review:
            review.set_stage(epoch, "N2")
            review.sign()
    copy.unlink()
    with open_review(night, "ab") as review:
        review.amend("A second look")
    documents = saved_documents(open_recording(night))
    assert [(list(each.decisions), each.signed) for each in documents] == [([1], False), ([0], False)]


def test_someone_elses_empty_file_does_not_hide_from_the_worklist_that_a_night_is_signed(review, night):
    night.with_name("night.edf.cd.review.json").touch()
    assert list_studies(night.parent)[0].state is State.DAMAGED
    review.sign()
    (study,) = list_studies(night.parent)
    assert study.state is State.SCORED and "night.edf.cd.review.json is damaged" in study.detail


def test_a_final_copy_counts_before_one_that_was_signed_later_apart_from_it(night, tmp_path):
    with open_review(night, "ab") as review:
        review.sign()
    apart = shutil.copytree(night.parent, tmp_path / "laptop") / night.name
    with open_review(night, "ab") as review:
        review.countersign("Dr Read", "Normal.")
    with open_review(apart, "ab") as other:
        other.amend("A slip")
        other.set_stage(3, "R")
        other.sign()
    shutil.copy(other.store.path, night.with_name("old name.edf.ab.review.json"))
    with open_review(night, "ab") as review:
        assert review.countersignature
    assert all_work(night) == [[], [3]]
