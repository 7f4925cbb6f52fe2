"""Press L on a tile to plant a sapling. After some turns, the tile changes to another terrain."""

from dataclasses import dataclass

import esper

from components import Command, HexPos, Marker, Table, TerrainId, TurnEnded
from systems import App, inbox, rules, set_terrain, tile_at


class SaplingRule(Table):
    """The [sapling] table of rules.toml."""

    turns: int = 3
    grows_into: TerrainId | None = None


@dataclass(frozen=True)
class PlantSapling(Command):
    """The command to plant a sapling. Tests and replays play the game by sending the same commands as a player."""

    pos: HexPos


@dataclass
class Sapling:
    """A component for a tile with a sapling. Any dataclass in this file is saved and loaded with the game."""

    age: int = 0


class SaplingSystem(esper.Processor):
    """Reads PlantSapling and TurnEnded. Writes Sapling, Marker and Terrain."""

    def process(self, dt: float) -> None:
        for command in inbox(PlantSapling):
            tile = tile_at(command.pos)
            if tile:
                esper.add_component(tile, Sapling())
                esper.add_component(tile, Marker("pine"))

        for _ in inbox(TurnEnded):
            rule = rules().table(SaplingRule)
            # The query is sorted, because esper's own order can differ after loading a save.
            for tile, (pos, sapling) in sorted(esper.get_components(HexPos, Sapling)):
                sapling.age += 1
                if sapling.age >= rule.turns and rule.grows_into:
                    esper.remove_component(tile, Sapling)
                    esper.try_remove_component(tile, Marker)
                    set_terrain(pos, rule.grows_into)


def build(app: App) -> None:
    app.add_table("sapling", SaplingRule)
    app.add_system(SaplingSystem())
    app.bind_key("plant sapling", "L", "Plant a sapling on the hovered tile", on_tile=PlantSapling)
