"""`uv run python -m tests.pictures` remakes the pictures of the README and the modding tutorial from the real game.

With a folder and a size, such as `shots 1024 640 1` (the last is the pixel ratio), it takes every screen instead.
"""

import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

from components import Ending, Home
from components.expedition import Act, Plant
from components.expedition.entries import HintRule
from components.ui.menu import NewGame
from components.ui.settings import Settings
from components.world.editing import PlaceState
from game import Game
from game.storage.folders import user_folder
from game.window.screens.requests import LoadGame
from systems import has_resource, resource, rules, set_resource, terrain_at, words_at
from systems.core.bots import new_bot
from systems.core.mail import Mail
from systems.expedition import here
from systems.expedition.beacons import unlit_beacons
from systems.expedition.blight import is_blighted
from systems.expedition.days import is_night
from systems.expedition.monsters import monsters_in_view
from tests.benchmarks.measuring import own_screen_and_home
from tests.support.stage import Stage, tour

PICTURES = Path(__file__).parents[1] / "docs/pictures"
SEED, POSTER_SEED = 23, 2
# Each with its seconds, and how many of the bot's commands it shows.
MOMENTS = {"planting": (3.4, 3), "fight": (3.8, 5), "beacon": (2.8, 1)}
FRAME_SECONDS = 0.06


def open_window(size):
    import arcade

    return arcade.Window(*size, antialiasing=False)


def clip():
    """The three best moments of one run of the careful bot's: a planting, a fight and a beacon."""
    commands, scores = [], {name: {} for name in MOMENTS}
    with Game(SEED) as game:
        bot = new_bot("careful")
        while not has_resource(Ending):
            command, lit, seen = bot(), len(unlit_beacons()), monsters_in_view().values()
            before = {pos: terrain_at(pos) for pos in here().spiral(3)}
            beside = sum(pos.distance(here()) == 1 for pos in seen)
            if isinstance(command, Act) and command.action != "hide" and not is_night():
                scores["fight"][len(commands)] = 2 * beside + len(seen) - 3 * isinstance(commands[-1], Act)
            game.play(command)
            if isinstance(command, Plant) and not (seen or is_night()):
                scores["planting"][len(commands)] = sum(terrain_at(pos) != was for pos, was in before.items())
            if len(unlit_beacons()) < lit:
                scores["beacon"][len(commands)] = sum(map(is_blighted, here().spiral(5))) - is_night()
            commands.append(command)
    moments = {name: max(each, key=each.get) for name, each in scores.items()}
    window, film = open_window((1280, 720)), []
    for name, (seconds, shown) in MOMENTS.items():
        with Game(SEED) as game:
            game.play(*commands[: moments[name]])
            save = game.save()
        stage = Stage(window, first=LoadGame(save))
        set_resource(Settings(volume=0, hints_seen=tuple(rules().entries(HintRule))))
        stage.rest()
        coming, waited = commands[moments[name] :][:shown], 4
        for _ in range(round(seconds / FRAME_SECONDS)):
            waited = waited + 1 if resource(Mail).settled else 0
            if coming and waited > (22 if name == "planting" and len(coming) == shown - 1 else 9):
                stage.host.game.send(coming.pop(0))
                waited = 0
            for _ in range(3):
                stage.host.frame(FRAME_SECONDS / 3)
            film.append(stage.picture().resize((960, 540), Image.Resampling.HAMMING))
        stage.host.close()
    duration = round(1000 * FRAME_SECONDS)
    film[0].save(PICTURES / "play.webp", save_all=True, append_images=film[1:], duration=duration, quality=62)


def tutorial_film(turns=44):
    """The tutorial's own fire.toml, on its own seed."""
    text = (PICTURES.parent / "modding.md").read_text("utf-8").partition("## Five more minutes")[2]
    mod, seed = user_folder("mods").parent / "fire.toml", re.search(r"--seed (\d+)", text)[1]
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


def poster():
    path = user_folder("maps").parent / "poster.png"
    arguments = ["map", "--art", "--seed", POSTER_SEED, "--radius", 14, "--hex-size", 64, "-o", path]
    subprocess.run([sys.executable, "-m", "game", *map(str, arguments)], check=True)
    Image.open(path).save(PICTURES / "poster.webp", quality=82)


def every_screen(folder, width, height, ratio):
    folder.mkdir(parents=True, exist_ok=True)
    stage = Stage(open_window((width * ratio, height * ratio)), (width, height), ratio)
    for name in tour(stage):
        stage.rest()
        stage.picture().save(folder / f"{name}.png")


if __name__ == "__main__":
    with own_screen_and_home():
        if sys.argv[1:]:
            every_screen(Path(sys.argv[1]), *map(int, sys.argv[2:]))
        else:
            clip()
            tutorial_film()
            poster()
