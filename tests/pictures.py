"""`uv run python -m tests.pictures` remakes the pictures of the README and the modding tutorial from the real game.

Name any of `clip`, `fire`, `poster` and `recipes` to remake only those.
With a folder and a size, such as `shots 1024 640 1` (the last is the pixel ratio), it takes every screen instead.
"""

import re
import subprocess
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from components import Camera, Command, Ending, Home
from components.expedition import Act, EndDay, Plant, WalkTo
from components.expedition.entries import HintRule
from components.expedition.view_state import HintState
from components.sandbox import PlaceState
from components.ui.input import PointerLeft, RawInput
from components.ui.settings import Settings
from components.ui.widgets import NewGame
from game import Game
from game.storage import user_folder
from game.window.dialogs import LoadGame
from systems import has_resource, resource, rules, set_resource, surface, words_at
from systems.core.bots import new_bot
from systems.core.messages import MessageQueue
from systems.expedition import here, next_beacon, shape_of, stores, villages
from systems.expedition.rules.queries import beacons_lit
from systems.expedition.rules.veins import nights_left
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.preview import preview_of
from tests.benchmarks.measuring import own_screen_and_home
from tests.support.guides import code_blocks
from tests.support.stage import Stage, tour

PICTURES = Path(__file__).parents[1] / "docs/pictures"
SEEDS = range(1, 25)
POSTER_SEED = 2
CLOSE_ZOOM = 0.4
NIGHTS_AT_THE_LAKE = 3
FRAME_SECONDS = 0.08


def open_window(size):
    import arcade

    return arcade.Window(*size, antialiasing=False)


class Moment(NamedTuple):
    """The commands of a run that lead up to something worth showing, and those that show it."""

    score: float
    seed: int
    before: list[Command]
    shown: list[Command]


def lake_score(command):
    """A lake is best shown where it gains most days, and the vein runs into it at once."""
    if not (isinstance(command, Plant) and command.seed == "moat"):
        return 0
    now = WhatIf()
    after = preview_of(command, now).after
    beacon_vein = next(iter(now.veins.values()))
    is_calm = all(pos.distance(now.here) > 4 for pos in now.monsters.values())
    if not is_calm or nights_left(beacon_vein, after.land) <= NIGHTS_AT_THE_LAKE:
        return 0
    scores = [0]
    for vein in now.veins.values():
        gain = nights_left(vein, after.land) - nights_left(vein, now.land)
        if gain > 0:
            hexes_to_lake = next(index for index, pos in enumerate(vein.ahead) if pos in after.land.cells)
            scores.append(10 + 2 * gain - 3 * abs(hexes_to_lake - 1))
    return max(scores)


def push_into_new_lake():
    """Returns a planting of a lake and a move that pushes a monster into that lake, or [] if there are none now."""
    now = WhatIf()
    if "moat" not in stores().seeds or not all(now.health[hero] for hero in now.heroes):
        return []
    options = []
    for pos, turns in product(now.here.spiral(2), range(6)):
        plant = Plant("moat", pos, turns)
        planted = preview_of(plant, now).after
        for target in now.monsters.values():
            shove = Act(0, "shove", target)
            pushed = preview_of(shove, planted).after
            if any(obstacle in planted.land.cells for _, obstacle in pushed.collisions):
                is_slain = len(pushed.monsters) < len(now.monsters)
                options.append(((is_slain, len(pushed.paths), len(planted.land.cells)), [plant, shove]))
    return max(options, key=lambda option: option[0])[1] if options else []


def moments_before(command):
    """Yields (kind, score, commands) for each thing that is worth showing in the position before a bot's command."""
    if beacons_lit() == 0 and lake_score(command):
        yield "lake", lake_score(command), [command, *[EndDay()] * NIGHTS_AT_THE_LAKE]
    if isinstance(command, Plant) and beacons_lit() == 0 and here().distance(next_beacon()) > 3:
        push = push_into_new_lake()
        if push:
            yield "push", len(shape_of("moat")), push
    if isinstance(command, WalkTo) and command.goal == next_beacon():
        yield "beacon", sum(village.fate == "threatened" for village in villages().values()) - beacons_lit(), [command]


def best_moments():
    """Searches the careful bot's runs, so that the clip survives a change of the rules."""
    moments = {"lake": [], "push": [], "beacon": []}
    for seed in SEEDS:
        commands = []
        with Game(seed) as game:
            bot = new_bot("careful")
            while not has_resource(Ending):
                command = bot()
                for kind, score, shown in moments_before(command):
                    moments[kind].append(Moment(score, seed, list(commands), shown))
                commands.append(command)
                game.play(command)
    return [max(found, key=lambda moment: moment.score) for found in moments.values()]


def record(stage, seconds):
    """Returns pictures of the next `seconds`, and of any further time until the game has settled."""
    frames = []
    while len(frames) * FRAME_SECONDS < seconds or not resource(MessageQueue).settled:
        for _ in range(3):
            stage.host.frame(FRAME_SECONDS / 3)
        frames.append(stage.picture().resize((960, 540), Image.Resampling.HAMMING))
    return frames


def film_of(moment, window):
    with Game(moment.seed) as game:
        game.play(*moment.before)
        save = game.save()
    stage = Stage(window, first=LoadGame(save))
    set_resource(Settings(volume=0, hints_seen=tuple(rules().entries(HintRule))))
    set_resource(HintState())
    stage.rest()
    if isinstance(moment.shown[0], Plant):
        resource(Camera).goal = surface(moment.shown[0].pos)
        resource(Camera).goal_zoom = CLOSE_ZOOM
    stage.rest()
    stage.rest()
    frames = []
    for command in moment.shown:
        if command != EndDay():
            stage.aim(command)
            frames += record(stage, 1.3)
        stage.host.game.send(command)
        resource(RawInput).events.append(PointerLeft())
        frames += record(stage, 2 if isinstance(command, Plant) and len(moment.shown) > 2 else 0.9)
    frames += record(stage, 0.7)
    stage.host.close()
    return frames


def clip():
    """Makes the README's clip: a lake stops a vein, a monster is pushed into a planted lake, and a beacon is lit."""
    window = open_window((1280, 720))
    film = [frame for moment in best_moments() for frame in film_of(moment, window)]
    duration = round(1000 * FRAME_SECONDS)
    film[0].save(PICTURES / "play.webp", save_all=True, append_images=film[1:], duration=duration, quality=42)


def tutorial_film(turns=44):
    """Makes the clip of the modding guide's forest fire, from the TOML and the seed that the guide shows."""
    text = (PICTURES.parent / "modding.md").read_text("utf-8").partition("## Five more minutes")[2]
    mod = user_folder("mods").parent / "fire.toml"
    seed = re.search(r"--seed (\d+)", text)[1]
    mod.write_text("".join(re.findall(r"```toml\n(.*?)```", text, re.DOTALL)[:2]))
    stage = Stage(open_window((1280, 720)), mods=[mod], first=NewGame("sandbox", seed))
    stage.press(*"G" * 12, "-", "-", "9")
    woods = [pos for pos in resource(Home).pos.spiral(5) if "wooded" in words_at(pos)]
    stage.play(PlaceState(woods[0], "burning"))
    stage.rest()
    film = []
    for _ in range(turns):
        film.append(stage.picture().resize((800, 450), Image.Resampling.HAMMING))
        stage.press("Space")
    film[0].save(PICTURES / "fire.webp", save_all=True, append_images=film[1:], duration=350, quality=55)


def draw_poster(*options):
    path = user_folder("maps").parent / "poster.png"
    arguments = ["map", "--art", *options, "-o", path]
    subprocess.run([sys.executable, "-m", "game", *map(str, arguments)], check=True)
    return Image.open(path)


def poster():
    draw_poster("--seed", POSTER_SEED, "--radius", 14, "--hex-size", 64).save(PICTURES / "poster.webp", quality=82)


def recipe_mod(heading):
    """Saves the TOML of one of the manual's recipes, and returns the file's path."""
    path = user_folder("mods").parent / f"{heading}.toml"
    path.write_text(code_blocks("recipes.md", "toml", heading)[0])
    return path


def recipes():
    """Makes a sheet with the middle of a poster of each recipe's world. The dunes come twice, two turns apart."""
    dunes = recipe_mod("Dunes that migrate")
    posters = [
        [dunes, "--seed", 3, "--radius", 9, "--center", "8,0", "--hex-size", 100],
        [dunes, "--seed", 3, "--radius", 9, "--center", "8,0", "--hex-size", 100, "--turns", 2],
        [recipe_mod("A volcano whose lava runs downhill"), "--seed", 3, "--hex-size", 80, "--turns", 16],
        [recipe_mod("A rain shadow"), "--seed", 7, "--radius", 32, "--center", "-10,22", "--hex-size", 30],
        [recipe_mod("Oases with a ring of palms"), "--seed", 3, "--radius", 15, "--center", "10,0", "--hex-size", 70],
        ["island", "--seed", 3, "--hex-size", 160],
        ["cave", "--seed", 3, "--hex-size", 28],
        ["kingdom", "--seed", 3, "--hex-size", 15],
    ]
    width, height = 480, 400
    sheet = Image.new("RGB", (4 * width, 2 * height))
    for index, options in enumerate(posters):
        poster = draw_poster("--mod", *options)
        x = poster.width / 2
        y = 0.47 * poster.height
        view = poster.resize((width - 4, height - 4), box=(x - 570, y - 475, x + 570, y + 475))
        sheet.paste(ImageOps.expand(view, 2), (index % 4 * width, index // 4 * height))
    sheet.save(PICTURES / "recipes.webp", quality=75)


def every_screen(folder, width, height, ratio):
    folder.mkdir(parents=True, exist_ok=True)
    stage = Stage(open_window((width * ratio, height * ratio)), (width, height), ratio)
    for name in tour(stage):
        stage.rest()
        stage.picture().save(folder / f"{name}.png")


MAKERS = {"clip": clip, "fire": tutorial_film, "poster": poster, "recipes": recipes}

if __name__ == "__main__":
    with own_screen_and_home():
        if set(sys.argv[1:]) <= set(MAKERS):
            for name in sys.argv[1:] or MAKERS:
                MAKERS[name]()
        elif len(sys.argv) == 5:
            every_screen(Path(sys.argv[1]), *map(int, sys.argv[2:]))
        else:
            sys.exit(__doc__)
