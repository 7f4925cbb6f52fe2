"""`uv run python -m tests.pictures` remakes the pictures of the README and the modding tutorial from the real game.

Name any of `clip`, `fire` and `poster` to remake only those.
With a folder and a size, such as `shots 1024 640 1` (the last is the pixel ratio), it takes every screen instead.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from components import Camera, Command, Ending, Home
from components.expedition import Act, Choose, EndDay, Plant, TakeBoon, WalkTo
from components.expedition.entries import HintRule
from components.expedition.view_state import Aim, HeroMove, HintState
from components.sandbox import PlaceState
from components.ui.input import PointerLeft, PointerMoved, RawInput
from components.ui.settings import Settings
from components.ui.widgets import NewGame
from game import Game
from game.bots import new_bot
from game.storage import user_folder
from game.window.dialogs import LoadGame
from systems import has_resource, resource, rules, set_resource, surface, words_at
from systems.core.messages import MessageQueue
from systems.expedition import next_beacon, villages
from systems.expedition.rules.queries import beacons_lit
from systems.expedition.rules.veins import nights_left
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.preview import preview_of
from tests.benchmarks.measuring import own_screen_and_home
from tests.support.stage import Stage, tour

PICTURES = Path(__file__).parents[1] / "docs/pictures"
SEEDS = range(1, 13)
POSTER_SEED = 2
CLOSE_ZOOM = 0.32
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


def fight_score(command):
    """A fight is best shown where a push does most harm, among many monsters."""
    if not isinstance(command, Act):
        return 0
    now = WhatIf()
    preview = preview_of(command, now)
    after = preview.after
    if preview.night.is_lost or not all(now.health[hero] for hero in now.heroes):
        return 0
    wounds = sum(now.health[monster] - after.health[monster] for monster in now.monsters)
    is_push = any(body != now.party for body, _ in after.paths)
    near = sum(pos.distance(now.here) <= 3 for pos in now.monsters.values())
    return wounds + 3 * is_push + 2 * min(near, 3) - beacons_lit()


def beacon_score(command):
    if not (isinstance(command, WalkTo) and command.goal == next_beacon()):
        return 0
    return 1 + sum(village.fate == "threatened" for village in villages().values()) - beacons_lit()


def best_moments():
    """Searches the careful bot's runs, so that the clip survives a change of the rules."""
    # Each kind of moment is shown until this many nights have passed.
    scorers = {lake_score: 0, fight_score: 1, beacon_score: 0}
    moments = {scorer: [] for scorer in scorers}
    for seed in SEEDS:
        commands = []
        scores = []
        with Game(seed) as game:
            bot = new_bot("careful")
            while not has_resource(Ending):
                commands.append(bot())
                scores.append({scorer: scorer(commands[-1]) for scorer in scorers})
                game.play(commands[-1])
        for index, by_scorer in enumerate(scores):
            for scorer, nights in scorers.items():
                shown = through_nights(commands[index:], nights)
                is_interrupted = any(isinstance(command, Choose | TakeBoon) for command in shown)
                is_mid_fight = isinstance(shown[0], Act) and isinstance(commands[index - 1], Act)
                if by_scorer[scorer] > 0 and not (is_interrupted or is_mid_fight):
                    score = by_scorer[scorer] - abs(len(shown) - 4)
                    moments[scorer].append(Moment(score, seed, commands[:index], shown))
    return [max(found, key=lambda moment: moment.score) for found in moments.values()]


def through_nights(commands, nights):
    """Returns the first command, and those that follow it until `nights` days have ended."""
    for count in range(1, len(commands) + 1):
        if commands[:count].count(EndDay()) == nights:
            return commands[:count]
    return commands


def record(stage, seconds):
    """Returns pictures of the next `seconds`, and of any further time until the game has settled."""
    frames = []
    while len(frames) * FRAME_SECONDS < seconds or not resource(MessageQueue).settled:
        for _ in range(3):
            stage.host.frame(FRAME_SECONDS / 3)
        frames.append(stage.picture().resize((960, 540), Image.Resampling.HAMMING))
    return frames


def aim_at(stage, command):
    """Shows a command's preview, as a player would before the click."""
    if isinstance(command, Plant):
        set_resource(Aim(command.seed, command.turns))
    elif isinstance(command, Act):
        set_resource(Aim(move=HeroMove(command.hero, command.action)))
    pos = command.goal if isinstance(command, WalkTo) else command.pos
    resource(RawInput).events.append(PointerMoved(*stage.point_of(pos)))


def film_of(moment, window, is_close):
    with Game(moment.seed) as game:
        game.play(*moment.before)
        save = game.save()
    stage = Stage(window, first=LoadGame(save))
    set_resource(Settings(volume=0, hints_seen=tuple(rules().entries(HintRule))))
    set_resource(HintState())
    stage.rest()
    if is_close:
        resource(Camera).goal = surface(moment.shown[0].pos)
        resource(Camera).goal_zoom = CLOSE_ZOOM
    stage.rest()
    stage.rest()
    frames = []
    for index, command in enumerate(moment.shown):
        if command != EndDay():
            aim_at(stage, command)
            frames += record(stage, 0.35 if index else 1.2)
        stage.host.game.send(command)
        resource(RawInput).events.append(PointerLeft())
        frames += record(stage, 0.7)
    frames += record(stage, 0.7)
    stage.host.close()
    return frames


def clip():
    """Makes the README's clip, which shows a lake that stops a vein, a fight, and a beacon being lit."""
    lake, fight, beacon = best_moments()
    lake.shown[1:] = [EndDay()] * NIGHTS_AT_THE_LAKE
    window = open_window((1280, 720))
    film = [*film_of(lake, window, True), *film_of(fight, window, True), *film_of(beacon, window, False)]
    duration = round(1000 * FRAME_SECONDS)
    film[0].save(PICTURES / "play.webp", save_all=True, append_images=film[1:], duration=duration, quality=50)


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


MAKERS = {"clip": clip, "fire": tutorial_film, "poster": poster}

if __name__ == "__main__":
    with own_screen_and_home():
        if set(sys.argv[1:]) <= set(MAKERS):
            for name in sys.argv[1:] or MAKERS:
                MAKERS[name]()
        elif len(sys.argv) == 5:
            every_screen(Path(sys.argv[1]), *map(int, sys.argv[2:]))
        else:
            sys.exit(__doc__)
