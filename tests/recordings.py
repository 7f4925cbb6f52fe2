"""Shows that a change to the code alters neither play nor the picture.

`uv run python -m tests.recordings before` records twenty bot games and every screen into the folder `before`.
`uv run python -m tests.recordings after before` records them again, and lists the files that differ.
Name `games` or `screens` last to record only those. Pictures can be compared only on one machine.
"""

import filecmp
import random
import sys
from pathlib import Path

import esper

from components import HexPos, Home, PassTurn, Road, Site, States, Terrain
from components.actors import Conditions, Health, Inventory, Kind, Mover
from components.sandbox import Grow, GrowFrontier, Paint, PlaceSite, PlaceState, Undo
from game import Game
from systems import resource
from tests.benchmarks.measuring import own_screen_and_home
from tests.support.stage import Stage, tour

GAMES = [
    *((seed, None) for seed in range(1, 14)),
    *enumerate(["survival", "seasons", "storms", "volcanic", "harsh", "settlers", "island"], 14),
]
MAX_COMMANDS = 400
PARTS = (HexPos, Terrain, Site, Road, States, Kind, Health, Mover, Inventory, Conditions)
# These screens show a temporary folder, the time of day or the speed of the machine.
UNSTEADY_SCREENS = {"mods", "export", "open", "some saves", "inspector"}


def record_game(seed, mod):
    """Returns the commands, the ending, and each entity's final land or figure."""
    lines = []
    with Game(seed, [mod] if mod else []) as game:
        play = game.play
        game.play = lambda *commands: (lines.extend(map(repr, commands)), play(*commands))
        lines.append(repr(game.play_bot(most=MAX_COMMANDS)))
        for entity in sorted(esper.get_entities()):
            lines.append(f"{entity}: {describe(entity)}")
    return "\n".join(lines)


def record_editing():
    """Returns the land that a fixed series of the editor's commands leaves."""
    with Game(3, ["wildfire"], "sandbox") as game:
        home = resource(Home).pos
        game.play(Grow(home), *[GrowFrontier()] * 12, Paint(home, "forest", 2), PlaceState(home, "burning"))
        game.play(PlaceSite(home + HexPos(4, 0), "village"), Paint(home + HexPos(5, 0), None, 1), Undo())
        game.play(PassTurn(), PassTurn(), Paint(home + HexPos(0, 6), None, 2), GrowFrontier(), GrowFrontier())
        tiles = sorted((pos, tile) for tile, (pos, _) in esper.get_components(HexPos, Terrain))
        return "\n".join(describe(tile) for _, tile in tiles)


def describe(entity):
    parts = [esper.try_component(entity, kind) for kind in PARTS]
    return str([part for part in parts if part is not None])


def record_games(folder):
    (folder / "editing.txt").write_text(record_editing(), "utf-8")
    for seed, mod in GAMES:
        (folder / f"game {seed}.txt").write_text(record_game(seed, mod), "utf-8")


def record_screens(folder):
    import arcade

    # The title's world has a random seed.
    random.seed(1)
    stage = Stage(arcade.Window(1280, 720, antialiasing=False))
    for name in tour(stage):
        stage.rest()
        if name not in UNSTEADY_SCREENS:
            stage.picture().save(folder / f"{name}.png")


def main(arguments):
    recorders = {"games": record_games, "screens": record_screens}
    chosen = [arguments.pop()] if arguments[-1] in recorders else recorders
    folder, *earlier = map(Path, arguments)
    folder.mkdir(parents=True, exist_ok=True)
    for name in chosen:
        recorders[name](folder)
    for other in earlier:
        names = sorted(path.name for path in folder.iterdir())
        same, differing, missing = filecmp.cmpfiles(folder, other, names, shallow=False)
        print(f"{len(same)} files are the same. These differ: {', '.join(differing + missing) or 'none'}.")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with own_screen_and_home():
        main(sys.argv[1:])
