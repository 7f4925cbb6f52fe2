"""The day: its morning's roll, whether it is night, and ending it."""

from collections.abc import Iterable

import esper

from components import Checkpoint, TurnEnded
from components.expedition import DayRule, EndDay, Happened, Hurry, Morning, Today
from components.expedition.events import SetOut
from components.rules import Document, Rules
from components.world.world_state import Daylight
from systems import emit, inbox, resource, rules, set_resource, stream
from systems.actors import end_turn, refill
from systems.expedition.party import party_mover, party_stat, refuses, stores, the_party
from systems.land.changes import in_period


class DaySystem(esper.Processor):
    """Reads EndDay, Hurry, SetOut and TurnEnded.

    Writes Today, the party's movement and Focus, Daylight, Morning and Checkpoint.
    """

    def process(self, dt: float) -> None:
        if inbox(EndDay) and not refuses():
            end_turn()
        for _ in inbox(Hurry):
            if not refuses(why_not_hurry()):
                _hurry(resource(Today))
        if not inbox(SetOut, TurnEnded):
            return
        today, rule = resource(Today), rules().table(DayRule)
        today.day += 1
        slots = party_stat("movement_slots", rule.movement_slots)
        today.roll = tuple(stream("movement").random() < rule.movement_chance for _ in range(slots))
        party_mover().speed = rule.movement + sum(today.roll)
        refill(the_party())
        set_resource(Daylight(rule.night_color) if is_night() else Daylight())
        if today.day > 1 and is_night() and not is_night(-1):
            emit(Happened("The dark days begin. Monsters grow bold."))
        emit(Morning())
        emit(Checkpoint())


def why_not_hurry() -> str | None:
    if all(resource(Today).roll):
        return "Every slot of this morning's roll has passed."
    return None if stores().focus else "Hurrying takes a Focus."


def _hurry(today: Today) -> None:
    place = today.roll.index(False)
    today.roll = (*today.roll[:place], True, *today.roll[place + 1 :])
    stores().focus -= 1
    party_mover().points += 1
    emit(Happened("You hurry on, for a Focus."))


def is_night(days_on: int = 0) -> bool:
    day = resource(Today).day + days_on
    return day > 0 and in_period(rules(), ["night"], day)


def day_and_night(rules: Rules) -> Document:
    """As periods, so that a change can name them."""
    rule = rules.table(DayRule)
    every = rule.days + rule.nights
    turns = {"day": [1, rule.days], "night": [rule.days + 1, every]}
    return {"period": {name: {"every": every, "turns": span} for name, span in turns.items() if span[0] <= every}}


def usual_movement(*, with_perks: bool = True) -> float:
    rule = rules().table(DayRule)
    slots = party_stat("movement_slots", rule.movement_slots) if with_perks else rule.movement_slots
    return rule.movement + slots * rule.movement_chance


def days_along(costs: Iterable[float], movement: float, rested: bool, usual: float) -> list[int]:
    """For each step, in how many turns it is taken, if each morning brings the usual movement."""
    days, day = [], 0
    for cost in costs:
        if cost > movement and not rested:
            day, movement = day + 1, usual
        movement, rested = max(0, movement - cost), False
        days.append(day)
    return days
