"""How saving, loading and `map` grow with the world."""

import io
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from game import Game
from game.cli.map_command import draw_map
from tests.benchmarks.measuring import Figure, in_turns, traced
from tests.support.worlds import explore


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
