"""`uv run python -m tests.pictures` remakes the pictures of the README and the modding tutorial from the real game.

With a folder and a size, such as `shots 1024 640 1` (the last is the pixel ratio), it takes every screen instead.
"""

import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

from components import Home
from components.expedition import Encounter, Today
from components.expedition.entries import HintRule
from components.expedition.run_view import Reveal
from components.ui.menu import NewGame
from components.ui.raw_input import PointerMoved
from components.ui.settings import Settings
from components.world.editing import PlaceState
from game import Game
from game.storage.folders import user_folder
from game.window.screens.requests import LoadGame
from systems import has_resource, resource, rules, set_resource, words_at
from systems.core.bots import new_bot
from systems.core.mail import Mail
from systems.expedition import here, next_beacon
from tests.benchmarks.measuring import own_screen_and_home
from tests.support.stage import Stage, tour

PICTURES = Path(__file__).parents[1] / "docs/pictures"
SEED, DAY, POSTER_SEED = 23, 7, 2
FRAMES, FRAME_SECONDS = 150, 0.08


def open_window(size):
    import arcade

    return arcade.Window(*size, antialiasing=False)


def readme_pictures(seed=SEED, day=DAY, frames=FRAMES):
    with Game(seed) as game:
        bot = new_bot("careful")
        while resource(Today).day < day or has_resource(Encounter):
            game.play(bot())
        save = game.save()
    stage = Stage(open_window((1280, 720)), first=LoadGame(save))
    set_resource(Settings(volume=0, hints_seen=tuple(rules().entries(HintRule))))
    stage.press("H")
    stage.do(PointerMoved(*stage.point_of(here().line_to(next_beacon())[:4][-1])))
    stage.rest()
    stage.picture().save(PICTURES / "screenshot.png", optimize=True)

    film, waited = [], 0
    stage.do(PointerMoved(640, 700))
    for _ in range(frames):
        waited = waited + 1 if resource(Mail).settled and not resource(Reveal).rolling else 0
        if waited > (14 if has_resource(Encounter) else 5):
            stage.host.game.send(bot())
            waited = 0
        stage.host.frame(FRAME_SECONDS)
        film.append(stage.picture().resize((800, 450), Image.Resampling.LANCZOS))
    film[0].save(
        PICTURES / "play.webp", save_all=True, append_images=film[1:], duration=round(1000 * FRAME_SECONDS), quality=60
    )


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
        film.append(stage.picture().resize((800, 450), Image.Resampling.LANCZOS))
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
            readme_pictures()
            tutorial_film()
            poster()
