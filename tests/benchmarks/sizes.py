"""Memory, terrain, and how files grow with the world."""

import gc
import io
import tracemalloc
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from components import Fog, HexPos
from game import Game
from game.mods.loading import load
from game.subcommands.draw_map import draw_map
from systems import add_tile, request_tiles, resource
from systems.expedition.queries.figures import here
from systems.frame.registers import Passes
from systems.generation.climate import _noise
from systems.generation.endless import EndlessWorld
from tests.benchmarks.measuring import Figure, in_turns


def explore(game, tiles):
    """Grows about this many tiles around the party, and makes them known."""
    game.activate()
    hexes = here().spiral(round((tiles / 3) ** 0.5))
    request_tiles(hexes)
    resource(Fog).known.update(hexes)
    game.settle()
    return game


def traced(work):
    """The bytes that some work keeps, and the most that it holds at once."""
    gc.collect()
    tracemalloc.start()
    kept = work()
    sizes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del kept
    return sizes


def memory():
    import arcade
    import esper

    count, texture = 100_000, arcade.make_soft_square_texture(8, (0, 0, 0))
    with Game(1, mode="title") as game:

        def ours():
            for number in range(count):
                add_tile(HexPos(*divmod(number, 400)) + HexPos(300, 300), "grass")
            game.settle()
            game.step()

        def plain():
            sprites, index = arcade.SpriteList(), {}
            for number in range(count):
                pos, sprite = HexPos(*divmod(number, 400)), arcade.Sprite(texture, 1, number, number)
                sprites.append(sprite)
                index[pos] = esper.create_entity(pos, "grass", sprite)
            return sprites, index

        kept = traced(ours)[0] / count
        yield Figure("Memory per tile entity, against plain", kept, traced(plain)[0] / count, None, "B")
        yield Figure("The same, against 700 bytes", kept, 700, 1, "B")


def terrain():
    loadout = load()
    fields, passes = loadout.rules.field.values(), loadout.app.passes
    points = np.indices((1000, 1000), np.float32).reshape(2, -1)
    scaled = [points / np.float32(field.scale) for field in fields]

    def noise():
        return [_noise(1, field.detail, False, each) for field, each in zip(fields, scaled, strict=True)]

    def generate(passes):
        world = EndlessWorld("1", loadout.rules, passes)
        return lambda: [world.generate(HexPos(q, r), 500, 500) for q in (0, 500) for r in (0, 500)]

    ours, whole, alone = in_turns(
        generate(Passes({"inside": passes.by_name["inside"]})), generate(passes), noise, rounds=5
    )
    yield Figure("Terrain for a million hexes, against its noise alone", ours, alone, 4)
    yield Figure("The same with rivers and sites", whole, alone, None)


def files():
    with TemporaryDirectory() as folder:
        games = {Path(folder, f"{tiles}.json"): explore(Game(1), tiles) for tiles in (250_000, 25_000)}

        def mapping(radius, suffix):
            def draw():
                with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                    draw_map(Path(folder, f"map{suffix}"), "1", radius, None, [], None, None)

            return draw

        works = {
            "Saving 250,000 tiles, against 25,000": [
                lambda game=game, path=path: game.save(path) for path, game in games.items()
            ],
            "Loading them": [lambda path=path: Game.load(path).close() for path in games],
            "`map` of a million hexes as CSV, against 100,000": [mapping(577, ".csv"), mapping(182, ".csv")],
            "The same as PNG": [mapping(577, ".png"), mapping(182, ".png")],
        }
        for name, sides in works.items():
            yield Figure(f"{name}: time", *in_turns(*sides, rounds=3), 12)
            yield Figure(f"{name}: peak memory", *(traced(side)[1] / 1e6 for side in sides), 12, "MB")
        for game in games.values():
            game.close()
