"""`uv run python -m tests.pictures` remakes the README's screenshot and animation from the real game.

With a folder and a size, such as `shots 1024 640 1` (the last is the pixel ratio), it takes every screen instead.
"""

import sys
from pathlib import Path

from PIL import Image

from components.expedition import Encounter, Today
from components.expedition.entries import HintRule
from components.expedition.run_view import Reveal
from components.playtest import Playtest
from components.ui.raw_input import PointerMoved
from components.ui.settings import Settings
from game import Game
from game.window.screens.requests import LoadGame
from systems import has_resource, resource, rules, set_resource
from systems.core.mail import Mail
from systems.expedition import here, next_beacon
from tests.benchmarks.measuring import own_screen_and_home
from tests.support.stage import Stage, tour

PICTURES = Path(__file__).parents[1] / "docs/pictures"
SEED, DAY = 19, 7
FRAMES, FRAME_SECONDS = 150, 0.08


def open_window(size):
    import arcade

    return arcade.Window(*size, antialiasing=False)


def readme_pictures(seed=SEED, day=DAY, frames=FRAMES):
    with Game(seed) as game:
        bot = resource(Playtest).bots["careful"]()
        while resource(Today).day < day or has_resource(Encounter):
            game.play(bot())
        save = game.save()
    stage = Stage(open_window((1280, 720)), first=LoadGame(save))
    set_resource(Settings(volume=0, hints_seen=tuple(rules().entries(HintRule))))
    stage.press("H")
    stage.do(PointerMoved(*stage.point_of(here().line_to(next_beacon())[3])))
    stage.rest()
    stage.picture().save(PICTURES / "screenshot.png", optimize=True)

    film, waited = [], 0
    stage.do(PointerMoved(640, 700))
    for _ in range(frames):
        waited = waited + 1 if resource(Mail).settled and not resource(Reveal).rolling else 0
        if waited > (14 if has_resource(Encounter) else 3):
            stage.host.game.send(bot())
            waited = 0
        stage.host.frame(FRAME_SECONDS)
        film.append(stage.picture().resize((800, 450), Image.Resampling.LANCZOS))
    film[0].save(
        PICTURES / "play.webp", save_all=True, append_images=film[1:], duration=round(1000 * FRAME_SECONDS), quality=60
    )


def every_screen(folder, width, height, ratio):
    folder.mkdir(parents=True, exist_ok=True)
    stage = Stage(open_window((width * ratio, height * ratio)), (width, height), ratio)
    for name in tour(stage):
        stage.picture().save(folder / f"{name}.png")


if __name__ == "__main__":
    with own_screen_and_home():
        if sys.argv[1:]:
            every_screen(Path(sys.argv[1]), *map(int, sys.argv[2:]))
        else:
            readme_pictures()
