"""Wildfire: the key F sets a tile alight. The fire then spreads and burns out by the rules in rules.toml."""

from dataclasses import dataclass

import esper

from components import Chance, Command, Document, HexPos, Notice, Rules, Table, TerrainId
from systems import App, emit, inbox, set_state, terrain_rule_at, tile_at


class WildfireRule(Table):
    """The table [wildfire]: for how many turns a tile burns, and which terrain the fire leaves."""

    turns: int = 2
    leaves: TerrainId | None = None


class Fuel(Table):
    """An extra key for every [terrain.ID]: the chance in each turn of catching fire from a burning neighbour."""

    flammability: Chance = 0


@dataclass(frozen=True)
class Ignite(Command):
    """The command to set the tile on `pos` alight."""

    pos: HexPos


def can_burn(pos: HexPos) -> bool:
    return terrain_rule_at(pos).own(Fuel).flammability > 0


class WildfireSystem(esper.Processor):
    """Reads Ignite, and sets the tile state "burning" on the command's hex if its terrain can burn."""

    def process(self, dt: float) -> None:
        for command in inbox(Ignite):
            if tile_at(command.pos) and can_burn(command.pos):
                set_state([command.pos], "burning")
            else:
                emit(Notice("Nothing there will catch fire."))


def derive_burning_state(rules: Rules) -> Document:
    """Returns extra rules that copy [wildfire]'s `turns` and `leaves` into [state.burning], shaped like parsed TOML."""
    rule = rules.table(WildfireRule)
    return {"state": {"burning": {"lasts": max(1, rule.turns), "leaves": rule.leaves}}}


def build(app: App) -> None:
    app.add_table("wildfire", WildfireRule)
    app.add_keys("terrain", Fuel)
    app.derive_rules(derive_burning_state)
    app.add_system(WildfireSystem())
    app.bind_key("ignite", "F", "Set the hovered tile on fire", on_tile=Ignite)
    app.add_tooltip(lambda pos: "Can burn" if can_burn(pos) else None)
