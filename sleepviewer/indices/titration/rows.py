"""The figures of each PAP setting in a period."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from sleepviewer.core import Flags
from sleepviewer.core.pap.entries import entered_baselines
from sleepviewer.core.pap.setting import OFF, PapSetting, Source
from sleepviewer.indices.breakdowns import by_position, supine_r_time
from sleepviewer.indices.figure import Figure, Grade, Part, PeriodFigures, SettingRow
from sleepviewer.indices.periods import FigureMaker
from sleepviewer.indices.positions import SUPINE, UNKNOWN_POSITION
from sleepviewer.indices.sleep import REM
from sleepviewer.indices.timeline import Timeline
from sleepviewer.indices.titration.grades import graded

_SHORTEST_WAKING_S = 300  # without sleep, anything briefer is a step of a ramp
_MORE_INDICES = ("mai", "uai", "rera_index", "rdi")


class _Use(NamedTuple):
    seconds: Flags
    sources: list[Source]


def with_settings(period: PeriodFigures, maker: FigureMaker, diagnostic: PeriodFigures | None) -> PeriodFigures:
    """Add a part for each setting. Settings that share their pressures are also counted together."""
    uses = _uses(maker.timeline, maker.timeline.seconds_of(period.sleep.lights), maker.time)
    if not any(setting.level not in (None, OFF) for setting in uses):
        return period
    index_name = "ahi" if maker.tallies["rdi"].missing else "rdi"
    baseline = _baseline(maker, diagnostic, index_name)
    shared = [key for key, count in Counter(setting.pressure_key for setting in uses).items() if count > 1]
    parts = []
    for setting, (seconds, sources) in uses.items():
        key = setting.full_key if setting.pressure_key in shared else setting.pressure_key
        grade = _grade(maker, setting, seconds, index_name, baseline)
        row = SettingRow(maker.key_format.format(f"{{}}_{key}"), ", ".join(sources), grade)
        parts.append(Part(setting.label, _figures(maker, setting.label, key, seconds), row))
    figures = period.figures | {"baseline_index": baseline}
    for key in shared:
        alike = [setting for setting in uses if setting.pressure_key == key]
        seconds = np.logical_or.reduce([uses[setting].seconds for setting in alike])
        together = _figures(maker, f"all at {key}", key, seconds)
        figures |= {f"{name}_{key}": figure for name, figure in together.items()}
    return structs.replace(period, figures=figures, by_pressure=tuple(parts))


def _uses(timeline: Timeline, within: Flags, asleep: Flags) -> dict[PapSetting, _Use]:
    """Return the settings of a period: CPAP before bilevel, and the lowest first."""
    uses: dict[PapSetting, _Use] = {}
    for span in timeline.pap_settings:
        during = slice(span.start_s, span.stop_s)
        if within[during].any():
            if span.setting not in uses:
                uses[span.setting] = _Use(np.zeros(timeline.length, bool), [])
            seconds, sources = uses[span.setting]
            seconds[during] = within[during]
            sources.extend(source for source in span.sources if source not in sources)
    kept = [
        setting
        for setting, use in uses.items()
        if (use.seconds & asleep).any()
        or (setting.level != OFF and np.count_nonzero(use.seconds) >= _SHORTEST_WAKING_S)
    ]
    kept.sort(key=lambda setting: ((setting.level or OFF).is_bilevel, setting.level or OFF))
    return {setting: uses[setting] for setting in kept}


def _baseline(maker: FigureMaker, diagnostic: PeriodFigures | None, index_name: str) -> Figure:
    key, label = maker.key_format.format("baseline_index"), "Baseline index"
    entered = set(entered_baselines(maker.timeline.scoring.events).values())
    if len(entered) == 1:
        return Figure(key, label, entered.pop(), "/h", "entered by the technician")
    if diagnostic and not entered and maker.timeline.is_staged:
        index = diagnostic.figures[index_name]
        words = index.denominator if index.value is None else f"the {index_name.upper()} of the diagnostic period"
        return Figure(key, label, index.value, "/h", words, index.provisional)
    return Figure(key, label, None, "/h", "several were entered" if entered else "none was entered")


def _grade(maker: FigureMaker, setting: PapSetting, seconds: Flags, index_name: str, baseline: Figure) -> Grade:
    if setting.level in (None, OFF):
        return Grade(None, "")
    provisional = by_position(maker).time_suggested
    return graded(maker.timeline, maker.time & seconds, maker.tallies[index_name], baseline, provisional=provisional)


def _figures(maker: FigureMaker, label: str, key: str, seconds: Flags) -> dict[str, Figure]:
    timeline, part = maker.timeline, maker.within(label, key, seconds)
    figures = maker.setting_figures(label, key, seconds) | {name: part.index(name) for name in _MORE_INDICES}
    in_r, supine = part.time & (timeline.codes == REM), timeline.positions == SUPINE
    known = timeline.positions != UNKNOWN_POSITION
    r_min = _minutes(in_r) if timeline.is_staged and timeline.has_time else None
    supine_min = _minutes(part.time & supine) if (part.time & known).any() else None
    unknown = "the position is not known"
    return figures | {
        "pap_min": replace(part, time_suggested=False).figure("pap_min", "Time", _minutes(seconds), "min"),
        "r_min": part.figure("r_min", "Stage R", r_min, "min"),
        "supine_r_min": supine_r_time(part),
        "supine_min": by_position(part).figure(
            "supine_min", "Supine", supine_min, "min", unknown if supine_min is None else ""
        ),
    }


def _minutes(seconds: Flags) -> float:
    return int(np.count_nonzero(seconds)) / 60
