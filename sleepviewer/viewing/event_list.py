"""The events that are listed, which are also those that the keys step through."""

from collections.abc import Callable, Iterable, Iterator

from sleepviewer.core import BREATHING_EVENTS, POSITIONS, Event, EventType, Status
from sleepviewer.core.event_index import EventIndex
from sleepviewer.core.events import WAVE_EVENTS, event_order
from sleepviewer.core.stages import PENDING_STATUSES
from sleepviewer.review.review import Review
from sleepviewer.viewing.notifier import Notifier
from sleepviewer.viewing.placing import CARDIAC_EVENTS

WAVES_FILTER = "Spindles and other waves"
_POSSIBLE_MISSES = "Possible misses"
_OWN_FILTER = "Own type: "  # before the name, which may be that of another filter
EVENT_FILTERS: dict[str, Callable[[Event], bool]] = {
    "All events": lambda event: not _is_wave_from_file(event),
    "Suggestions": lambda event: event.awaits_review,
    _POSSIBLE_MISSES: lambda event: True,
    "Breathing": lambda event: event.type in BREATHING_EVENTS,
    "Desaturations": lambda event: event.type == EventType.DESATURATION,
    "Arousals": lambda event: event.type == EventType.AROUSAL,
    "Limb movements": lambda event: event.type in (EventType.LIMB_MOVEMENT, EventType.PLMS),
    "Periodic breathing": lambda event: event.type == EventType.PERIODIC_BREATHING,
    "Snoring": lambda event: event.type == EventType.SNORING,
    "Cheyne-Stokes breathing": lambda event: event.type == EventType.CHEYNE_STOKES,
    "R without atonia": lambda event: event.type == EventType.R_WITHOUT_ATONIA,
    WAVES_FILTER: lambda event: event.type in WAVE_EVENTS,
    "Cardiac": lambda event: event.type in CARDIAC_EVENTS,
    "Positions": lambda event: event.type in POSITIONS,
    "Bad signal": lambda event: event.type == EventType.BAD_SIGNAL,
    "Comments": lambda event: event.type == EventType.COMMENT,
}


def _is_wave_from_file(event: Event) -> bool:
    """Thousands of them would bury the events that need a look."""
    return event.type in WAVE_EVENTS and event.status in (Status.SUGGESTED, Status.IMPORTED)


class EventList:
    """The review's events that pass one of EVENT_FILTERS and hold the words searched for."""

    def __init__(self, review: Review) -> None:
        self.filter_changed = Notifier[()]()
        self.filter_name = "All events"
        self.words = ""
        self._review = review
        self._lab_types: tuple[str, ...] = ()
        self._listed_from: object = None
        self._listed: list[Event] = []

    @property
    def events(self) -> list[Event]:
        """In order of time. It is the same list for as long as nothing changes."""
        source = self._unfiltered, self.filter_name, self.words
        if source != self._listed_from:
            self._listed_from, self._listed = source, list(self._filtered(self._unfiltered.events))
        return self._listed

    @property
    def own_types(self) -> list[str]:
        """The lab's own types, and those that the review has brought from elsewhere."""
        in_review = {event.own_type for event in self._review.counting.standing.of_types([EventType.OWN])} - {""}
        return [*self._lab_types, *sorted(in_review.difference(self._lab_types))]

    @property
    def filter_names(self) -> list[str]:
        """What `set_filter` takes."""
        return list(dict.fromkeys((*EVENT_FILTERS, *(_OWN_FILTER + name for name in self.own_types), self.filter_name)))

    def set_lab_types(self, names: tuple[str, ...]) -> None:
        """Take the lab's own types from the settings."""
        if names != self._lab_types:
            self._lab_types = names
            self.filter_changed.notify()

    def set_filter(self, name: str) -> None:
        """List only the events that pass the filter of this name."""
        self.filter_name = name
        self.filter_changed.notify()

    def search(self, words: str) -> None:
        """List only the events with these words in their type, channel or text."""
        self.words = words
        self.filter_changed.notify()

    def beyond(self, start: Event | float, direction: int, *, suggested_only: bool = False) -> Iterator[Event]:
        """Yield the listed events that follow (1) or precede (-1) an event or a time in seconds, the nearest first."""
        index = self._unfiltered
        here = event_order(start) if isinstance(start, Event) else (start,)
        onsets_s = index.columns.onsets_s
        flags = index.columns.has_status(PENDING_STATUSES if suggested_only else Status)
        flags &= onsets_s >= here[0] if direction > 0 else onsets_s <= here[0]
        near = index.walk(flags, direction)
        return self._filtered(one for one in near if one != start and (event_order(one) > here) == (direction > 0))

    @property
    def _unfiltered(self) -> EventIndex:
        counting = self._review.counting
        return counting.possible_misses if self.filter_name == _POSSIBLE_MISSES else counting.standing

    def _filtered(self, events: Iterable[Event]) -> Iterator[Event]:
        passed = filter(EVENT_FILTERS.get(self.filter_name, self._is_of_own_type), events)
        return filter(self._holds_words, passed) if self.words else passed

    def _is_of_own_type(self, event: Event) -> bool:
        return event.own_type == self.filter_name.removeprefix(_OWN_FILTER)

    def _holds_words(self, event: Event) -> bool:
        return self.words.casefold() in f"{event.type_name} {event.channel} {event.text}".casefold()
