"""Lighting a fire. How it runs and what it leaves are the land's own rules."""

import esper

from components import HexPos
from components.expedition import Burn, Happened, Kindled, ShapingRule
from components.expedition.run_state import BURNING, PLANTED
from components.rules import Document, Rules
from systems import emit, inbox, is_known, rules, set_state, words_at
from systems.actors import end_turn
from systems.expedition.party import day_is_fresh, here, refuses


class BurningSystem(esper.Processor):
    """Reads Burn. Writes a tile's state and Kindled, and ends the turn."""

    def process(self, dt: float) -> None:
        for burn in inbox(Burn):
            pos = burn.pos or next(iter(kindling()), here())
            if not refuses(why_not_burn(pos)):
                set_state([pos], BURNING)
                emit(Kindled((pos,)))
                emit(Happened("The wood catches fire."))
                end_turn()


def kindling() -> list[HexPos]:
    """The hexes that the party could set alight, the nearest first."""
    rule = rules().table(ShapingRule)
    near = filter(is_known, here().spiral(rule.fire_reach)[1:]) if BURNING in rules().state else ()
    return [pos for pos in near if BURNING not in (words := words_at(pos)) and not words.isdisjoint(rule.burns)]


def why_not_burn(pos: HexPos) -> str | None:
    if pos not in kindling():
        return "There is no wood to burn there, or it is too far."
    return None if day_is_fresh() else "A fire takes a whole day, and this one is begun. End it first."


def fire_rules(rules: Rules) -> Document:
    """The keys of `[shaping]` fill in the state and the change that are the fire."""
    rule = rules.table(ShapingRule)
    ash = next((name for name in rule.leaves if rules.terrains_named(name)), None)
    fire = {BURNING: {"lasts": rule.fire_turns, "leaves": ash}} if BURNING in rules.state else {}
    spreading = {"fire_spreads": {"on": rule.burns}} if "fire_spreads" in rules.change else {}
    # No mod can take `planted` away, since it is what keeps the party from walling itself in.
    return {"state": {PLANTED: {}, **fire}, "change": spreading}
