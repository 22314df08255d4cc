"""What each arousal goes with: a breathing event, or else a limb movement, or else nothing that was scored.

Every cause needs scored breathing, and airflow for half the sleep. The last two also need scored limbs.
"""

from dataclasses import replace

from sleepviewer.core import BREATHING_EVENTS
from sleepviewer.indices.classes import mostly_lost
from sleepviewer.indices.limbs import limb_movements
from sleepviewer.indices.links import linked_movements
from sleepviewer.indices.tally import Tally, any_suggested
from sleepviewer.indices.timeline import Timeline

CAUSE_LABELS = {
    "respiratory_ari": "Respiratory arousal index",
    "limb_ari": "Limb movement arousal index",
    "spontaneous_ari": "Spontaneous arousal index",
}


def arousals_by_cause(timeline: Timeline, tallies: dict[str, Tally]) -> dict[str, Tally]:
    """Return tallies that add up to the arousal index. A cause is withheld unless those before it were looked for."""
    arousals = replace(tallies["ari"], left_out=())
    movements = limb_movements(timeline.scoring.events, timeline.study.rules)
    respiratory = {links.arousal for links in timeline.links.values()}
    with_limb = {arousals.events[place] for place in linked_movements(arousals.events, movements)} - respiratory

    no_breathing = tallies["ai"].missing
    if not no_breathing and mostly_lost(timeline.valid_flow, timeline.counted):
        no_breathing = f"airflow works for under half of the {timeline.study.time_name}"
    after_breathing = replace(
        arousals.unless(no_breathing, no_breathing),
        provisional=arousals.provisional or any_suggested(timeline.events_of(BREATHING_EVENTS)),
    )
    after_limbs = replace(
        after_breathing.unless(tallies["lmi"].missing, tallies["lmi"].missing),
        provisional=after_breathing.provisional or any_suggested(movements),
    )
    events, caused = arousals.events, respiratory | with_limb
    return {
        "respiratory_ari": after_breathing.where([one in respiratory for one in events], "without a breathing event"),
        "limb_ari": after_limbs.where([one in with_limb for one in events], "respiratory or spontaneous"),
        "spontaneous_ari": after_limbs.where([one not in caused for one in events], "it has a cause"),
    }
