"""The turn: whether it is night, how far it goes, and whether the party may act."""

from components import Notice
from components.expedition.run_state import Encounter, Ending, Today
from components.expedition.tables import DayRule
from systems import emit, has_resource, resource, rules


def is_night(days_on: int = 0) -> bool:
    rule = rules().table(DayRule)
    return (resource(Today).day + days_on - 1) % (rule.days + rule.nights) >= rule.days


def usual_movement(extra_slots: int = 0) -> float:
    rule = rules().table(DayRule)
    return rule.movement + max(0, rule.movement_slots + extra_slots) * rule.movement_chance


def refuses(reason: str | None = None) -> bool:
    """Whether an action on the map cannot be taken now, for `reason` or any other. The player is told why."""
    if has_resource(Ending):
        reason = "The expedition is over."
    elif has_resource(Encounter):
        reason = "Make your choice here first."
    if reason:
        emit(Notice(reason))
    return reason is not None
