"""When each of an oximeter's readings was taken."""

import datetime as dt
import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sleepviewer.core import Floats, FormatError, Start
from sleepviewer.core.date_digits import compact_date
from sleepviewer.core.recording import DAY_S
from sleepviewer.formats.oximeter.table import CALENDAR_COLUMNS, OximeterTable
from sleepviewer.formats.scorings.clock_changes import clocks_may_change
from sleepviewer.formats.scorings.clock_times import DATE_ORDERS, Dates, Moment, elapsed, moment, start_at
from sleepviewer.formats.scorings.numbers import number
from sleepviewer.formats.scorings.options import ChoiceNeeded
from sleepviewer.formats.scorings.tables import SECONDS_PER_UNIT, Role, unit_of

_TIME_THEN_DATE = re.compile(r"(\d\d?:\d\d:\d\d(?:\.\d+)?(?: ?[ap]m)?),? +(\S.{5,19})", re.IGNORECASE)
_UNIX_S = (1e9, 4e9)  # the years 2001 to 2096
_HOUR_S = 3600
_CLOCKS_CHANGE_BEFORE_S = 4.1 * _HOUR_S
_JITTER_S = 2


class ReadingTimes(NamedTuple):
    onsets_s: Floats  # one for each row, from the earliest
    start: Start
    notices: tuple[str, ...] = ()


def usual_step_s(onsets_s: Floats) -> float:
    """Return how far apart most readings are; zero where all share one time."""
    steps_s = np.diff(np.unique(onsets_s))
    return float(np.sort(steps_s)[(len(steps_s) - 1) // 2]) if len(steps_s) else 0


def reading_times(table: OximeterTable, file_name: str) -> ReadingTimes:
    """A clock is trusted over a count of seconds. The file's name may settle whether 03/04 is in March or in April."""
    clock = _clock_cells(table)
    if clock:
        return _by_clock(table, _moments(table, clock), file_name)
    if not table.time_columns:
        raise FormatError("its readings have no times; export them with the time of each")
    return _by_count(table, table.time_columns[0])


def _clock_cells(table: OximeterTable) -> list[str]:
    calendar = [table.column([name]) for name in CALENDAR_COLUMNS]
    if None not in calendar:
        rows = zip(*(table.cells(column) for column in calendar if column is not None), strict=True)
        return ["{:0>4}-{}-{} {}:{:0>2}:{:0>2}".format(_full_year(year), *rest) for year, *rest in rows]
    date = table.column(Role.DATE.value.split())
    for column in table.time_columns if date is None else [*table.time_columns, date]:
        if ":" in table.lines[0].cells[column] or moment(table.lines[0].cells[column]):
            times = table.cells(column)
            if date is None or date == column or (_moment(times[0]) or Moment("", 0)).date:
                return times
            return [f"{day} {time}" for day, time in zip(table.cells(date), times, strict=True)]
    return []


def _full_year(year: str) -> str:
    return f"20{year}" if len(year) == 2 else year


def _moment(cell: str) -> Moment | None:
    cell = " ".join(cell.split())
    swapped = _TIME_THEN_DATE.fullmatch(cell)
    return moment(f"{swapped[2]} {swapped[1]}" if swapped else cell)


def _moments(table: OximeterTable, cells: list[str]) -> list[Moment]:
    moments = []
    for line, cell in zip(table.lines, cells, strict=True):
        found = _moment(cell)
        if not found:
            raise FormatError(f"line {line.number} has {cell[:40]!r} where a time such as 22:30:00 is expected")
        moments.append(found)
    return moments


def _by_clock(table: OximeterTable, moments: list[Moment], file_name: str) -> ReadingTimes:
    clock_steps_s = np.diff([each.time_s for each in moments])
    order = -1 if np.count_nonzero(clock_steps_s < 0) > np.count_nonzero(clock_steps_s > 0) else 1
    onsets_s, start, notices = _dated(moments[::order], file_name)
    steps_s = np.diff(onsets_s)
    step_s = usual_step_s(onsets_s)
    for row in np.flatnonzero((steps_s < -_JITTER_S) | (steps_s > _HOUR_S / 2)):
        clock_s = (start.time_of_day_s + onsets_s[row] + step_s) % DAY_S
        is_on_the_hour = clock_s < _CLOCKS_CHANGE_BEFORE_S and clock_s % _HOUR_S <= step_s + _JITTER_S
        is_an_hour = abs(abs(steps_s[row] - step_s) - _HOUR_S) <= _JITTER_S
        day = start_at(start.real_date, start.time_of_day_s + onsets_s[row] + step_s).date
        if is_an_hour and (steps_s[row] < 0 or (is_on_the_hour and clocks_may_change(day))):
            steps_s[row] -= np.sign(steps_s[row]) * _HOUR_S
            notices += (f"The clock changes by an hour at {start.clock(onsets_s[row] + step_s)}; the old one is kept.",)
        elif steps_s[row] < 0:
            raise _steps_back(table.lines[::order][row + 1].number)
    return ReadingTimes(np.cumsum([0, *steps_s]).clip(0)[::order], start, notices)


def _dated(moments: list[Moment], file_name: str) -> ReadingTimes:
    def in_order(date_order: str) -> ReadingTimes:
        onsets_s, start = elapsed(moments, [True] + [False] * (len(moments) - 1), Dates(date_order))[:2]
        return ReadingTimes(np.array(onsets_s), start)

    with suppress(ChoiceNeeded):
        return in_order("")
    readings = [in_order(date_order) for date_order in DATE_ORDERS]
    for times in readings:
        if times.start.date and compact_date(times.start.date) in re.sub(r"[-_.]", "", file_name):
            return times
    notice = f"The date {moments[0].date} may have the day or the month first, so the date is left unknown."
    return ReadingTimes(readings[0].onsets_s, Start(None, readings[0].start.time), (notice,))


def _by_count(table: OximeterTable, column: int) -> ReadingTimes:
    counts = []
    for line in table.lines:
        count = number(line.cells[column])
        if count is None:
            raise FormatError(f"line {line.number} has {line.cells[column][:40]!r} where a time is expected")
        counts.append(count)
    is_unix_ms = _UNIX_S[0] < counts[0] / 1000 < _UNIX_S[1]
    times_s = np.array(counts) * (1e-3 if is_unix_ms else SECONDS_PER_UNIT.get(unit_of(table.header[column]), 1))
    steps_s = np.diff(times_s) * (1 if times_s[-1] >= times_s[0] else -1)
    if (steps_s < -_JITTER_S).any():
        raise _steps_back(table.lines[int(np.argmax(steps_s < -_JITTER_S)) + 1].number)
    first_s = float(times_s.min())
    if _UNIX_S[0] < first_s < _UNIX_S[1]:
        notice = "The file gives its times in UTC, which may not be the patient's clock."
        return ReadingTimes(times_s - first_s, start_at(dt.date(1970, 1, 1), first_s), (notice,))
    return ReadingTimes(times_s - first_s, Start(), ("The file has no start time, so the clock shows elapsed time.",))


def _steps_back(line_number: int) -> FormatError:
    return FormatError(f"the time steps back on line {line_number}; give each recording a file of its own")
