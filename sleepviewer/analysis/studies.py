"""What kind of study a scoring belongs to, where nobody has said."""

import dataclasses

from msgspec.structs import replace

from sleepviewer.analysis.lab import Lab, StudyChoice
from sleepviewer.core import (
    BREATHING_EVENTS,
    MODEL_STAGES,
    SLEEP_STAGES,
    AgeGroup,
    Event,
    EventType,
    Kind,
    Patient,
    Recording,
    ReviewError,
    Rules,
    Scoring,
    Stage,
    Start,
    Status,
    Study,
    StudyType,
)
from sleepviewer.core.ages import age_for_rules
from sleepviewer.core.study import names_mwt
from sleepviewer.sensors.signals import Signals

_WHOLLY_STAGED, _LEAST_IMPORTED = 0.9, 0.1


def age_group_of(patient: Patient, start: Start, rules: Rules) -> AgeGroup:
    """Return whose rules the age picks. Without a birth date, the patient is an adult."""
    age_years = age_for_rules(patient, start)
    return AgeGroup.CHILD if age_years is not None and age_years < rules.adult_rules_from_years else AgeGroup.ADULT


def age_group_after(age_group: AgeGroup, before: Patient, after: Patient, start: Start, rules: Rules) -> AgeGroup:
    """Return whose rules hold once a birth date is corrected. Those that were chosen against the age stay."""
    return age_group_of(after, start, rules) if age_group is age_group_of(before, start, rules) else age_group


def tells_of_study(event: Event) -> bool:
    """Whether one of the night's notes bears on the type of study, or on its periods."""
    from sleepviewer.indices.treatment import is_treatment_note

    return is_treatment_note(event) or names_mwt(event)


def study_of(scoring: Scoring, lab: Lab, recording: Recording | None, signals: Signals | None = None) -> Study:
    """Return the study that a scoring states, with the rest from the lab and from what the recording shows."""
    study_type, age_group, rules = scoring.study_type or StudyType.NIGHT, _age_group(scoring, lab), _rules(scoring, lab)
    study = dataclasses.replace(scoring, study_type=study_type, age_group=age_group, rules=rules).study
    if study.type_chosen:
        return study
    return replace(study, type=_inferred_type(scoring.with_study(study), scoring.study_type, recording, signals))


def expected_type(recording: Recording, lab: Lab) -> StudyType:
    """Return the type of a study that nobody has staged, from its channels, its marks and its PAP pressure."""
    marks = Scoring()
    if recording.annotations or recording.gaps:
        from sleepviewer.formats.scorings.reading import night_marks

        marks = night_marks(recording)
    count = recording.epoch_count
    unstaged = dataclasses.replace(marks, stages=(None,) * count, statuses=(Status.NOT_SCORED,) * count)
    study = study_of(unstaged, lab, recording)
    has_pressure = any(channel.kind is Kind.PAP_PRESSURE for channel in recording.channels)
    if study.type is not StudyType.NIGHT or not (has_pressure or any(map(tells_of_study, marks.events))):
        return study.type
    from sleepviewer.sensors.reading import read_pressure

    # Where even unbroken sleep would leave no diagnostic period before PAP, no staging can.
    asleep = dataclasses.replace(marks, stages=(Stage.N2,) * count, statuses=(Status.SUGGESTED,) * count)
    return study_of(asleep, lab, recording, read_pressure(recording)).type


def chosen(study: Study, choice: StudyChoice) -> Study:
    if choice.type:
        study = replace(study, type=choice.type, type_chosen=True)
    return replace(study, age_group=choice.age_group or study.age_group)


def settled(
    scoring: Scoring, lab: Lab, choice: StudyChoice, recording: Recording | None = None, signals: Signals | None = None
) -> Scoring:
    """Return a scoring with its study filled in, ready to be counted. No choice overrules a signed one's."""
    study = study_of(scoring, lab, recording, signals)
    wanted = chosen(study, choice)
    if scoring.signature and (wanted.type, wanted.age_group) != (study.type, study.age_group):
        raise ReviewError(
            f"the scoring was signed as study {study.type} under {study.age_group} rules; amend it to change that"
        )
    return scoring.with_study(wanted)


def _age_group(scoring: Scoring, lab: Lab) -> AgeGroup:
    if scoring.is_signed_without_figures:
        return AgeGroup.ADULT  # that version had no other rules; an amendment brings the children's
    return scoring.age_group or age_group_of(scoring.patient, scoring.start, _rules(scoring, lab))


def _rules(scoring: Scoring, lab: Lab) -> Rules:
    """The position codes describe the lab's sensor, so they also serve a scoring that was made before they were set."""
    if scoring.rules is None:
        return lab.rules
    if scoring.signature or scoring.rules.position_codes:
        return scoring.rules
    return replace(scoring.rules, position_codes=lab.rules.position_codes)


def _inferred_type(
    scoring: Scoring, earlier: StudyType | None, recording: Recording | None, signals: Signals | None
) -> StudyType:
    """What only the signals can show stays as it was inferred `earlier`, until they have been read again."""
    if not _has_hypnogram(scoring) and _lacks_eeg(scoring, earlier, recording, signals):
        return StudyType.HOME
    if scoring.lights.are_naps:
        is_mwt = earlier is StudyType.MWT or any(names_mwt(event) for event in scoring.events)
        return StudyType.MWT if is_mwt else StudyType.MSLT
    if signals is None and earlier is StudyType.TITRATION:
        return earlier
    if signals is None and not scoring.events and scoring.treatment_start_s is None:
        return StudyType.NIGHT  # nothing could tell of PAP, and the first page need not load the indices
    from sleepviewer.indices.timeline import Timeline

    timeline = Timeline(scoring.with_study(replace(scoring.study, type=StudyType.NIGHT)), signals)
    treatment = timeline.treatment
    if treatment and timeline.has_time and timeline.split_s is None and treatment.at_s < timeline.sleep.stop_s:
        return StudyType.TITRATION
    return StudyType.NIGHT


def _has_hypnogram(scoring: Scoring) -> bool:
    """A few epochs marked by hand, as wake is in a home test, are no hypnogram."""
    if not SLEEP_STAGES.intersection(scoring.stages):
        return False
    due = scoring.lights.epochs(len(scoring.stages))
    by_hand = set(scoring.statuses) <= {Status.SCORED, Status.NOT_SCORED}
    least = _WHOLLY_STAGED if by_hand else _LEAST_IMPORTED
    return sum(scoring.stages[epoch] is not None for epoch in due) >= least * len(due)


def _lacks_eeg(
    scoring: Scoring, earlier: StudyType | None, recording: Recording | None, signals: Signals | None
) -> bool:
    if signals:
        return not signals.has_eeg
    if recording and not any(channel.kind is Kind.EEG for channel in recording.channels):
        return True
    if recording or earlier:
        return earlier is StudyType.HOME
    # Without its recording, a scoring with no stages tells its length only by its lights.
    has_breathing = any(event.type in BREATHING_EVENTS | {EventType.DESATURATION} for event in scoring.events)
    has_lights = None not in (scoring.lights.off_s, scoring.lights.on_s)
    return has_breathing and has_lights and not set(MODEL_STAGES).intersection(scoring.stages)
