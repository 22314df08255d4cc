"""The figures that a physician reads first, and the places in the night that each rests on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sleepviewer.core import EPOCH_S, SLEEP_STAGES, Event, Stage
from sleepviewer.core.events import PASS_TYPES, Pass
from sleepviewer.indices.figure import Figure, Figures
from sleepviewer.indices.naps import is_soremp
from sleepviewer.viewing.state import ViewState

_MORE_KEYS = ("oai", "cai", "hi", "t90_min")
_STAGE_KEYS = {f"{stage.lower()}_pct": stage for stage in (Stage.N1, Stage.N2, Stage.N3, Stage.R)}


class Place(NamedTuple):
    onset_s: float
    text: str
    event: Event | None = None


def figures_to_read(figures: Figures) -> list[Figure]:
    """Return the main figures, then the kinds of events and their stages and positions, the settings and the stages."""
    rows = list(figures.main)
    if figures.study.type.has_naps:
        return rows
    index_key = figures.study.index_name.lower()
    rows.sort(key=lambda figure: (figure.value is None, figure.unit != "/h" and figure.at_s is None))
    for period in figures.breathing_periods:
        parts = (*period.by_stage, *period.by_position[:1], period.non_supine, *period.by_pressure)
        rows += [period.figures[key] for key in _MORE_KEYS]
        rows += [part.figures[index_key] for part in parts if part]
    if figures.study.type.is_staged:
        rows += [figures[key] for key in _STAGE_KEYS]
    return list({figure.key: figure for figure in rows}.values())


def places_of(figure: Figure, figures: Figures, stages: Sequence[Stage | None]) -> list[Place]:
    """Return a figure's events, its reading or its epochs, in the order of time."""
    if figure.value is None:
        return []
    if figure.at_s is not None:
        return [Place(figure.at_s, figure.text)]
    events = figure.events
    if figure.key.endswith("t90_min") and figure.value:
        events = figures[figure.key.replace("t90_min", "odi3")].events
    if events:
        return [Place(event.onset_s, event.type.value, event) for event in sorted(events, key=lambda one: one.onset_s)]
    epochs = _nap_epochs(figure.key, figures) if figures.study.type.has_naps else _epochs(figure.key, figures, stages)
    return [Place(epoch * EPOCH_S, text) for text, epoch in epochs if epoch is not None]


def show_place(state: ViewState, place: Place) -> None:
    """Go there, in the layout that shows it best."""
    event = place.event
    which = next((which for which, types in PASS_TYPES.items() if event and event.type in types), None)
    is_epoch = not event and place.onset_s % EPOCH_S == 0 and state.review.study.type.is_staged
    which = which or (Pass.STAGES if is_epoch else Pass.BREATHING)
    if which is not state.display.current_pass:
        state.display.set_pass(which)
    if event:
        state.show_event(event)
    else:
        state.position.go_to_time(place.onset_s)


def _epochs(key: str, figures: Figures, stages: Sequence[Stage | None]) -> Iterator[tuple[str, int | None]]:
    sleep = figures.night.sleep
    if key == "sl_min":
        yield "Sleep onset", sleep.sleep_onset
    elif key == "rem_latency_min":
        yield "The first R epoch", sleep.first_rem
    for epoch in sleep.epochs:
        stage, before = stages[epoch], stages[epoch - 1] if epoch - 1 in sleep.epochs else None
        if key == "waso_min" and stage is Stage.W and before in SLEEP_STAGES:
            yield "Awakening", epoch
        elif key in ("tst_min", "se_pct") and stage in SLEEP_STAGES and before not in SLEEP_STAGES:
            yield "Start of sleep", epoch
        elif key in _STAGE_KEYS and stage is _STAGE_KEYS[key] and before is not stage:
            yield f"Start of {stage}", epoch


def _nap_epochs(key: str, figures: Figures) -> Iterator[tuple[str, int | None]]:
    for number, nap in enumerate(figures.periods, 1):
        lights_off = next(iter(nap.epochs), None)
        rem = figures.night.figures.get(f"nap{number}_rem_latency_min")
        is_early = rem is not None and is_soremp(rem.value, figures.study.rules)
        if key == "nap_count":
            yield "Lights off", lights_off
        elif key in ("mean_sleep_latency_min", f"nap{number}_sleep_latency_min"):
            yield ("No sleep", lights_off) if nap.sleep_onset is None else ("Sleep onset", nap.sleep_onset)
        elif key == f"nap{number}_rem_latency_min" or (key.startswith("soremp") and is_early):
            yield "The first R epoch", nap.first_rem
