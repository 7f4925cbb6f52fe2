"""The cycle of the day: the morning's movement, dark days, eating and camping."""

import esper

from components import Checkpoint, Daylight, Document, HexPos, Rules, TurnEnded
from components.expedition import Camp, Camped, DayRule, EndDay, Happened, Morning, Today
from components.expedition.events import SetOut
from components.expedition.run_state import Foraged
from systems import cell_at, emit, end_turn, in_stage, inbox, resource, rules, set_resource, stream, tile_at
from systems.actors import heal, hurt, refill
from systems.expedition.rules.queries import (
    here,
    is_day_unspent,
    is_night,
    party_mover,
    party_stat,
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


def refresh_party() -> None:
    """Lets the party walk, fight and plant again, as on a new day."""
    resource(Today).planted = False
    refill(the_party())


def derive_day_periods(rules: Rules) -> Document:
    """Returns the periods "day" and "night", made from `[day]`, so that a `[change]` can name them."""
    rule = rules.table(DayRule)
    cycle = rule.days + rule.nights
    periods = {"day": {"every": cycle, "turns": [1, rule.days]}}
    if rule.nights:
        periods["night"] = {"every": cycle, "turns": [rule.days + 1, cycle]}
    return {"period": periods}


def base_daily_movement() -> int:
    """Returns the movement points of an average morning, without any boon or condition."""
    rule = rules().table(DayRule)
    return max(1, round(rule.movement + rule.movement_slots * rule.movement_chance))


def daily_movement() -> int:
    """Returns the movement points that this party gets on an average morning."""
    return max(1, party_stat("movement", base_daily_movement()))


def time_spent_today() -> float:
    """Returns the movement points that the party has used today, which is its current time in a `TravelTimes`."""
    mover = party_mover()
    return 0 if mover.rested else daily_movement() - mover.points


class HungerSystem(esper.Processor):
    """Has the party eat each night, and hurts the heroes if there is too little food.

    Reads the stage "hunger". Writes the supplies and the heroes' Health.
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
    """Spends the day on foraging and healing.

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
    return None if is_day_unspent() else "Camping takes a whole day, and this one is begun. End it first."


def forage_at(pos: HexPos) -> int:
    """Returns the supplies that the party would find by camping on a hex."""
    tile = tile_at(pos)
    if tile is None or esper.has_component(tile, Foraged) or is_blighted(pos):
        return 0
    found = ground_values(cell_at(pos)).forage
    return party_stat("forage", found, pos) if found > 0 else 0
