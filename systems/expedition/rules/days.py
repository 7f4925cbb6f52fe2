"""The day: its morning, whether it is a dark one, and ending it."""

import esper

from components import Checkpoint, Daylight, Document, Rules, TurnEnded
from components.expedition import DayRule, EndDay, Happened, Morning, Today
from components.expedition.events import SetOut
from systems import emit, end_turn, inbox, is_during, resource, rules, set_resource, stream
from systems.actors import refill
from systems.expedition.rules.queries import party_mover, party_stat, refuses, the_party


class DaySystem(esper.Processor):
    """Reads EndDay, SetOut and TurnEnded. Writes Today, the party's movement, Daylight, Morning and Checkpoint."""

    def process(self, dt: float) -> None:
        if inbox(EndDay) and not refuses():
            end_turn()
        if not inbox(SetOut, TurnEnded):
            return
        rule = rules().table(DayRule)
        today = resource(Today)
        today.day += 1
        slots = party_stat("movement_slots", rule.movement_slots)
        today.roll = tuple(stream("movement").random() < rule.movement_chance for _ in range(slots))
        party_mover().speed = rule.movement + sum(today.roll)
        refresh_party()
        set_resource(Daylight(rule.night_color) if is_night() else Daylight())
        if today.day > 1 and is_night() and not is_night(-1):
            emit(Happened("The dark days begin. Monsters grow bold."))
        emit(Morning())
        emit(Checkpoint())


def refresh_party() -> None:
    """Gives the party its movement, its heroes' moves and its planting back."""
    resource(Today).planted = False
    refill(the_party())


def is_night(days_on: int = 0) -> bool:
    """Whether it is one of the dark days."""
    day = resource(Today).day + days_on
    return day > 0 and is_during("night", turn=day)


def day_and_night(rules: Rules) -> Document:
    """The bright and the dark days as periods, so that a change can name them."""
    rule = rules.table(DayRule)
    every = rule.days + rule.nights
    turns = {"day": [1, rule.days], "night": [rule.days + 1, every]}
    return {"period": {name: {"every": every, "turns": span} for name, span in turns.items() if span[0] <= every}}


def usual_movement() -> int:
    """The points that an average morning brings, before any boon or condition."""
    rule = rules().table(DayRule)
    return max(1, round(rule.movement + rule.movement_slots * rule.movement_chance))


def daily_movement() -> int:
    """The points that an average morning brings this party."""
    return max(1, party_stat("movement", usual_movement()))


def time_spent_today() -> float:
    """How much of a day's movement is gone, as `travel_from` counts time."""
    mover = party_mover()
    return 0 if mover.rested else daily_movement() - mover.points
