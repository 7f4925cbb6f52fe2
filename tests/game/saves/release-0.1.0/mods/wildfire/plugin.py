"""Wildfire: F sets a tile alight, and each turn the fire spreads."""

from dataclasses import dataclass

import esper

from components import Chance, Command, HexPos, Marker, Notice, Table, TerrainId, Tint, TurnEnded
from systems import App, emit, inbox, neighbor_tiles, rules, set_terrain, stream, terrain_rule_at, tile_at


class WildfireRule(Table):
    turns: int = 2
    leaves: TerrainId | None = None


class Fuel(Table):
    flammability: Chance = 0


@dataclass(frozen=True)
class Ignite(Command):
    pos: HexPos


@dataclass
class Burning:
    turns: int = 0


class WildfireSystem(esper.Processor):
    """Reads Ignite and TurnEnded. Writes Burning, its looks, and Terrain."""

    def process(self, dt: float) -> None:
        for command in inbox(Ignite):
            if not ignite(command.pos, luck=0):
                emit(Notice("Nothing there will catch fire."))
        for _ in inbox(TurnEnded):
            rule = rules().table(WildfireRule)
            for tile, (pos, burning) in sorted(esper.get_components(HexPos, Burning)):
                for near in neighbor_tiles(pos):
                    ignite(near, luck=stream("wildfire").random())
                burning.turns += 1
                if burning.turns >= rule.turns:
                    for kind in (Burning, Tint, Marker):
                        esper.try_remove_component(tile, kind)
                    if rule.leaves:
                        set_terrain(pos, rule.leaves)


def ignite(pos: HexPos, luck: float) -> bool:
    tile = tile_at(pos)
    if tile is None or esper.has_component(tile, Burning) or luck >= terrain_rule_at(pos).own(Fuel).flammability:
        return False
    for component in (Burning(), Tint("#ff5a1f", 0.45), Marker("flames")):
        esper.add_component(tile, component)
    return True


def build(app: App) -> None:
    app.add_table("wildfire", WildfireRule)
    app.add_keys("terrain", Fuel)
    app.add_system(WildfireSystem())
    app.bind_key("ignite", "F", "Set the hovered tile on fire", on_tile=Ignite)
    app.add_tooltip(lambda pos: "Can burn" if terrain_rule_at(pos).own(Fuel).flammability else None)
