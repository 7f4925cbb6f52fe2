"""Wildfire: F sets a tile alight. How the fire spreads and burns out is all in rules.toml."""

from dataclasses import dataclass

import esper

from components import Chance, Command, Document, HexPos, Notice, Rules, Table, TerrainId
from systems import App, emit, inbox, set_state, terrain_rule_at, tile_at


class WildfireRule(Table):
    turns: int = 2
    leaves: TerrainId | None = None


class Fuel(Table):
    flammability: Chance = 0


@dataclass(frozen=True)
class Ignite(Command):
    pos: HexPos


class WildfireSystem(esper.Processor):
    """Reads Ignite. Writes the state "burning"."""

    def process(self, dt: float) -> None:
        for command in inbox(Ignite):
            if tile_at(command.pos) and terrain_rule_at(command.pos).own(Fuel).flammability:
                set_state([command.pos], "burning")
            else:
                emit(Notice("Nothing there will catch fire."))


def burning(rules: Rules) -> Document:
    rule = rules.table(WildfireRule)
    return {"state": {"burning": {"lasts": max(1, rule.turns), "leaves": rule.leaves}}}


def build(app: App) -> None:
    app.add_table("wildfire", WildfireRule)
    app.add_keys("terrain", Fuel)
    app.derive_rules(burning)
    app.add_system(WildfireSystem())
    app.bind_key("ignite", "F", "Set the hovered tile on fire", on_tile=Ignite)
    app.add_tooltip(lambda pos: "Can burn" if terrain_rule_at(pos).own(Fuel).flammability else None)
