"""What the night will do to the party besides the monsters: hunger, the Blight, conditions and the ground."""

from typing import NamedTuple

from components import HexPos
from components.actors import ChanceEffects, ConditionRule
from components.expedition import DayRule
from systems import rules
from systems.actors import HealthEffect, WoundEffect, are_unwelcome, conditions_of, signed
from systems.actors.health import healths
from systems.core.tiles import cell_at
from systems.expedition.blight import blight_burn, days_until_blight
from systems.expedition.party import stores, the_party
from systems.land.land_view import effects_in_words


class Toll(NamedTuple):
    """One thing that the night brings. `health` is for each hero, and it and `wounds` are 0 unless they are certain."""

    text: str
    is_harmful: bool
    health: int
    wounds: int = 0


def tolls_at(pos: HexPos) -> list[Toll]:
    """For a party that ends its day on this hex, in the order in which they come."""
    tolls = []
    day = rules().table(DayRule)
    if stores().supplies < day.eats and day.hunger:
        tolls.append(Toll(f"Hunger: {signed(-day.hunger, 'health each')}", True, -day.hunger))
    burn = blight_burn(the_party())
    if burn and days_until_blight(pos) in (0, 1):
        tolls.append(Toll(f"The Blight: {signed(-burn, 'health each')}", True, -burn))
    conditions = rules().entries(ConditionRule)
    for name in conditions_of(the_party()):
        effects = conditions[name].each_turn
        if effects:
            tolls.append(_toll_of(conditions.name_of(name), effects))
    for _, effects in cell_at(pos).effects(rules(), "on_rest"):
        tolls.append(_toll_of("The ground", effects))
    return tolls


def are_fatal(tolls: list[Toll]) -> bool:
    """Whether no hero would be left standing after them."""
    heroes = [(health.current, health.most) for _, health in healths(the_party())]
    for toll in tolls:
        heroes = sorted((min(most, current + toll.health), most) for current, most in heroes if current > 0)
        if heroes:
            current, most = heroes[-1]
            heroes[-1] = (current - toll.wounds, most)
    return all(current <= 0 for current, _ in heroes)


def _toll_of(cause: str, effects: ChanceEffects) -> Toll:
    health = effects.find(HealthEffect)
    wound = effects.find(WoundEffect)
    is_certain = effects.chance >= 1
    return Toll(
        text=f"{cause}: {effects_in_words(effects)}",
        is_harmful=are_unwelcome(effects),
        health=health.health if health and is_certain else 0,
        wounds=wound.wounds if wound and is_certain else 0,
    )
