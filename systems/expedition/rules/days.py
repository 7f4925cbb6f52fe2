"""The course of a day: its morning, the party's meal, and camping."""

import esper

from components import Checkpoint, Daylight, Document, HexPos, Rules, TurnEnded
from components.actors import Spent
from components.expedition import Camp, Camped, DayRule, EndDay, Happened, Morning, Today
from components.expedition.events import SetOut
from components.expedition.run_state import Foraged
from systems import cell_at, emit, end_turn, in_stage, inbox, resource, rules, set_resource, stream, tile_at
from systems.actors import heal, hurt
from systems.expedition.rules.queries import (
    here,
    heroes,
    is_night,
    party_mover,
    party_stat,
    refresh_party,
    refuses,
    stores,
    the_party,
)
from systems.expedition.rules.stats import ground_values
from systems.expedition.rules.veins import is_blighted


class DaySystem(esper.Processor):
    """Ends the day when the player asks, and begins the next day.

    Reads EndDay, SetOut and TurnEnded. Writes Today, the party's movement, Daylight, Morning and Checkpoint.
    """

    def process(self, dt: float) -> None:
        if inbox(EndDay) and not refuses():
            end_turn()
        if inbox(SetOut, TurnEnded):
            _begin_day()


def _begin_day() -> None:
    """Advances the day's number, gives the party its movement points and combat moves, and announces the morning."""
    rule = rules().table(DayRule)
    today = resource(Today)
    today.day += 1
    slots = party_stat("movement_slots", rule.movement_slots)
    today.roll = tuple(stream("movement").random() < rule.movement_chance for _ in range(slots))
    party_mover().speed = rule.movement + sum(today.roll)
    refresh_party()
    set_resource(Daylight(rule.night_color) if is_night() else Daylight())
    if today.day > 1 and is_night() and not is_night(days_on=-1):
        emit(Happened("The dark days begin. Monsters grow bold."))
    emit(Morning())
    emit(Checkpoint())


def derive_day_periods(rules: Rules) -> Document:
    """Returns the `[period]` entries "day" and "night" as parsed TOML, worked out from the table `[day]`.

    With these entries, a terrain-change rule can be limited to bright days or to dark days.
    """
    rule = rules.table(DayRule)
    cycle = rule.days + rule.nights
    periods = {"day": {"every": cycle, "turns": [1, rule.days]}}
    if rule.nights:
        periods["night"] = {"every": cycle, "turns": [rule.days + 1, cycle]}
    return {"period": periods}


class HungerSystem(esper.Processor):
    """Has the party eat each night, and hurts the heroes if there is too little food.

    Reads the night's stage "hunger". Writes the supplies and the heroes' Health.
    """

    def process(self, dt: float) -> None:
        if not in_stage("hunger"):
            return
        rule = rules().table(DayRule)
        if stores().supplies < rule.eats:
            emit(Happened(f"No food: each hero loses {rule.hunger} health."))
            hurt(the_party(), rule.hunger, "hunger")
        stores().supplies = max(0, stores().supplies - rule.eats)


class CampSystem(esper.Processor):
    """Carries out the command Camp, by which the party spends a whole day on finding food and healing.

    Reads Camp. Writes the supplies, Foraged, the heroes' Health and Camped, and ends the turn.
    """

    def process(self, dt: float) -> None:
        if not inbox(Camp) or refuses(why_not_camp()):
            return
        rule = rules().table(DayRule)
        found = forage_at(here())
        stores().supplies += found
        tile = tile_at(here())
        if found and tile:
            esper.add_component(tile, Foraged())
        if stores().supplies >= rule.eats:
            heal(the_party(), party_stat("camp_heals", rule.camp_heals))
        emit(Happened(f"Camp: {found or 'no'} supplies found."))
        emit(Camped(found))
        end_turn()


def why_not_camp() -> str | None:
    """Returns the reason that the party cannot camp now, or None if it can."""
    if not rules().table(DayRule).eats:
        return 'The party needs no food, and makes no camp. The mod "survival" brings both.'
    return None if _is_day_unspent() else "Camping takes a whole day, and this one is begun. End it first."


def _is_day_unspent() -> bool:
    """Returns whether the party has neither walked nor fought today."""
    return party_mover().rested and not any(esper.has_component(hero, Spent) for hero in heroes())


def forage_at(pos: HexPos) -> int:
    """Returns the supplies that the party would find by camping on a hex."""
    tile = tile_at(pos)
    if tile is None or esper.has_component(tile, Foraged) or is_blighted(pos):
        return 0
    found = ground_values(cell_at(pos)).forage
    return party_stat("forage", found, pos) if found > 0 else 0
