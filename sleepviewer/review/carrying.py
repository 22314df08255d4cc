"""The work that was done on the parts of a night, taken into the review of the whole."""

from msgspec.structs import replace

from sleepviewer.core import EPOCH_S, Lights, Recording, Scoring, SleepviewerError, Status
from sleepviewer.core.errors import describe
from sleepviewer.formats.joining.placing import PlacedFile
from sleepviewer.formats.joining.samples import parts_of
from sleepviewer.formats.spelling import DECIMALS
from sleepviewer.review import edits
from sleepviewer.review.document import ReviewDocument
from sleepviewer.review.importing import import_scoring
from sleepviewer.review.manual import Decision, Edit
from sleepviewer.review.precedence import holds_work
from sleepviewer.review.progress import work_on_parts
from sleepviewer.review.recognising import is_review_of
from sleepviewer.review.review import Review
from sleepviewer.review.saved import saved_and_unreadable
from sleepviewer.review.videos import carry_videos

_SAME_EPOCHS_WITHIN_S = 1  # start times are cut to the second


def carry_over(recording: Recording, earlier: Recording | None = None) -> list[str]:
    """Copy each scorer's work on the parts into their review of the joined night, and say what became of it.

    `earlier` is the night as it was joined before. Its reviews are copied too, where they no longer fit.
    """
    outgrown = _outgrown_work(recording, earlier) if earlier else []
    notices = []
    if earlier and outgrown and not _lie_alike(recording, earlier):
        outgrown = []
        notices.append("The work on the earlier join was not carried over, since its files now lie at other times.")
    notices += [_carried_over(recording, part, document, "the earlier join") for part, document in outgrown]
    copied = {(document.scorer, entry.text) for _, document in outgrown for entry in document.log}
    for part, document in work_on_parts(recording):
        if (document.scorer, _summary(part.name, document)) not in copied:
            notices.append(_carried_over(recording, part, document, part.name))
    for part in parts_of(recording):
        notices += [f"Not carried over: {error}." for error in saved_and_unreadable(part.recording)[1].values()]
    return notices


def _outgrown_work(recording: Recording, earlier: Recording) -> list[tuple[PlacedFile, ReviewDocument]]:
    """A file that comes before the others, or brings new channels, makes the night another recording."""
    before = parts_of(earlier)[0]
    now = next(part for part in parts_of(recording) if part.name == before.name)
    place = PlacedFile(earlier, round(now.onset_s - before.onset_s, DECIMALS))
    documents = filter(holds_work, saved_and_unreadable(earlier)[0])
    return [(place, document) for document in documents if not is_review_of(document.recording, recording)]


def _lie_alike(recording: Recording, earlier: Recording) -> bool:
    """Another answer about the clock moves some files, and not the others."""
    onsets_s = {part.name: part.onset_s for part in parts_of(recording)}
    shifts_s = [onsets_s[part.name] - part.onset_s for part in parts_of(earlier)]
    return max(shifts_s) - min(shifts_s) < _SAME_EPOCHS_WITHIN_S


def _summary(origin: str, document: ReviewDocument) -> str:
    return f"Carried over the work on {origin}, as of its change {document.revision}"


def _carried_over(recording: Recording, part: PlacedFile, document: ReviewDocument, origin: str) -> str:
    whose, summary = f"The work of {document.scorer} on {origin}", _summary(origin, document)
    try:
        with Review(recording, document.scorer, blind=document.blind) as review:
            # A second copy would bring back what has been deleted since the first.
            if all(entry.text != summary for entry in review.log):
                review.adopt_recording_marks()
                review.take_details(document.detail_changes)
                review.apply(_shifted_entries(review, part, document))
                review.apply(carry_videos(review, document.entries.videos, part.onset_s))
                review.apply(_shifted_nap(review, part, document))
                review.apply(_shifted_decisions(review, part, document, summary))
    except (SleepviewerError, OSError) as error:
        return f"{whose} was not carried over, and stays where it is: {describe(error)}."
    notice = f"{whose} was carried over."
    if document.decisions and not _has_same_epochs(part):
        notice += " Its epochs begin between those of the whole night, so its stages are suggestions there."
    if document.signed:
        notice += " Its signature was not."
    return notice


def _shifted_nap(review: Review, part: PlacedFile, document: ReviewDocument) -> Edit:
    """Where a part is one nap of several, its scorer's lights marks take the place of the file's ends."""
    periods = list(review.study.lights.periods)
    marked = document.entries.study.lights.shifted(part.onset_s)
    own = [place for place, one in enumerate(periods) if part.onset_s <= (one.off_s or 0) < part.end_s]
    if len(periods) > 1 and len(own) == 1 and not marked.breaks_s:
        nap = marked.filled_from(periods[own[0]])
        if nap.off_s is not None and nap.on_s is not None:
            periods[own[0]] = nap
    return edits.set_study(review, f"Took the lights of {part.name}", lights=Lights.from_periods(periods))


def _first_epoch(part: PlacedFile) -> int:
    return round(part.onset_s / EPOCH_S)


def _has_same_epochs(part: PlacedFile) -> bool:
    return abs(part.onset_s - _first_epoch(part) * EPOCH_S) <= _SAME_EPOCHS_WITHIN_S


def _shifted_decisions(review: Review, part: PlacedFile, document: ReviewDocument, summary: str) -> Edit:
    """What has been decided on the whole night stays."""
    decisions: dict[int, Decision | None] = {}
    for own_epoch, decision in document.decisions.items():
        epoch = own_epoch + _first_epoch(part)
        if _has_same_epochs(part) and epoch < review.recording.epoch_count and epoch not in review.manual.decisions:
            decisions[epoch] = decision
    events = (replace(event, onset_s=round(event.onset_s + part.onset_s, DECIMALS)) for event in document.events)
    taken = {(event.onset_s, event.type) for event in review.manual.events}
    added = frozenset(event for event in events if (event.onset_s, event.type) not in taken)
    return Edit(summary, decisions=decisions, added=added)


def _shifted_entries(review: Review, part: PlacedFile, document: ReviewDocument) -> Edit:
    """A part's lights would cut the night short, unless that part begins or ends it."""
    study = document.entries.study

    def shifted(time_s: float | None) -> float | None:
        return None if time_s is None else time_s + part.onset_s

    off_s = shifted(study.lights.off_s) if part.onset_s < EPOCH_S else None
    on_s = shifted(study.lights.on_s) if part.end_s > review.recording.duration_s - EPOCH_S else None
    decided = {} if _has_same_epochs(part) else document.decisions
    own_epochs = (epoch - _first_epoch(part) for epoch in range(review.recording.epoch_count))
    stages = tuple(decided[epoch].stage if epoch in decided else None for epoch in own_epochs)
    scoring = Scoring(
        stages,
        (Status.SUGGESTED,) * len(stages),
        lights=Lights(off_s, on_s),
        treatment_start_s=shifted(study.treatment_start_s),
        notes=document.entries.notes,
    )
    return import_scoring(review, scoring, f"the review of {part.name}")
