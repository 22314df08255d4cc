"""The main figures of a study, as the worklist and a later report of the patient show them."""

import datetime as dt

from msgspec import Struct

from sleepviewer.core.study import AgeGroup, StudyType


class StudySummary(Struct, frozen=True, omit_defaults=True):
    """Figures go by their JSON names; one that is missing is n/a."""

    date: dt.date | None
    type: StudyType
    age_group: AgeGroup
    hypopnea_rule: str
    values: dict[str, float] = {}
    provisional: tuple[str, ...] = ()
    severity: str | None = None  # of a split night, the diagnostic period's
    is_split: bool = False
    is_incomplete: bool = False  # not every epoch between the lights was scored
    has_figures: bool = True  # review format 1 kept none with a signature
