"""The smallest game: it starts with one tile, and clicks grow more. Run it with `hexfarer --mod minimal`."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper

from components import Command, Growing, HexPos, Label, Line, Panel, Shape, SpawnPoint, Start, TileGrown
from systems import App, inbox, tile_at


@dataclass(frozen=True)
class Grow(Command):
    """The picking system sends this command with the hex that was clicked."""

    pos: HexPos


class GrowOnClickSystem(esper.Processor):
    """Tags clicked spawn points (bare hexes) as Growing. The engine's GenerationSystem then turns them into tiles."""

    def process(self, dt: float) -> None:
        # Start is the first command of every new game.
        if inbox(Start):
            esper.create_entity(HexPos(0, 0), SpawnPoint(), Growing())
        for command in inbox(Grow):
            for entity, (pos, _) in esper.get_components(HexPos, SpawnPoint):
                if pos == command.pos:
                    esper.add_component(entity, Growing())
        for event in inbox(TileGrown):
            add_spawn_points(event.pos)


def add_spawn_points(parent: HexPos) -> None:
    """Puts a spawn point on each bare hex beside the new tile `parent`. Tiles that grow there may copy its terrain."""
    waiting = {pos for _, (pos, _) in esper.get_components(HexPos, SpawnPoint)}
    for pos in parent.neighbors():
        if pos not in waiting and tile_at(pos) is None:
            esper.create_entity(pos, SpawnPoint(parent))


def spawn_point_dots() -> Iterator[Shape]:
    for _, (pos, _) in esper.get_components(HexPos, SpawnPoint):
        # A line through one point is a dot.
        yield Line([pos], "accent", width=14)


def instructions() -> Panel:
    return Panel(Label("Click a dot to grow a tile there."), "top")


def build(app: App) -> None:
    if app.mode != "minimal":
        return
    # Remove the optional plugins, so that only the engine's core (input, picking, generation and render) runs.
    for plugin in ("actors", "land", "ui", "debug", "sandbox", "expedition"):
        app.remove_plugin(plugin)
    app.add_system(GrowOnClickSystem(), "rules")
    # A click sends the command Grow(hex). Without `anywhere`, clicks on hexes that have no tile would be ignored.
    app.bind_key("grow", "Click", "Grow a tile there", on_tile=Grow, anywhere=True)
    app.add_overlay(spawn_point_dots)
    app.add_panel(instructions)
