"""Nothing that one side is shown depends on what that side has not seen.

Two games get the same deeds wherever red can see, and different random deeds everywhere else. Red's pixels, panels and
sounds must then be the same throughout. The last test breaks one guard at a time, to show that each leak is found.
"""

from itertools import groupby
from random import Random
from typing import NamedTuple
from zlib import crc32

import pytest

from components import HexPos
from components.ui.input import KeyDown, KeyUp, PointerMoved, RawInput
from game import Game
from systems import is_settled, resource, view_as
from systems.actors import actors_at, fog_of, walking
from systems.core.tiles import Tiles
from systems.debug import explanation
from systems.land import land_view
from systems.render import decor, markers, overlay_system, panel_system, speaker
from systems.ui import minimap, tooltip
from systems.view import presentation, shown_entities
from tests.support.desk import VIEW, Desk
from tests.support.duel import BOARD, RED_START, Deed, Do, write_duel
from tests.support.marks import slow_after

pytestmark = pytest.mark.pixels

SIZE = (800, 520)
STEPS = 6
FRAMES_PER_STEP = 6
SECONDS_PER_FRAME = 0.08
SECRETS_PER_STEP = 14
SIGHT = 2
WORDS_BY_DEED = {
    "terrain": ("mesa", "mesa", "desert", "swamp"),
    "state": ("burning",),
    "site": ("Ashford", "Oakham"),
    "flag": ("#ff0000", "#3060ff"),
    "recruit": ("blue",),
    "whisper": ("blue",),
    "shout": ("gain", "splash", "fall", "rumble"),
    **dict.fromkeys(("raze", "sink", "move", "hurt", "kill"), ("",)),
}


class Step(NamedTuple):
    deeds: tuple[Deed, ...]
    pointed_at: HexPos


class Recording(NamedTuple):
    """All that the player gets: a checksum of each new picture, each new list of panels, and each sound."""

    pixels: list
    panels: list
    sounds: list


def random_deed(rng, hexes, kinds=tuple(WORDS_BY_DEED)):
    kind = rng.choice(kinds)
    return Deed(kind, rng.choice(hexes), rng.choice(hexes), rng.choice(WORDS_BY_DEED[kind]))


def script(seed, secret_seed):
    """Returns the steps of a game. `seed` decides what red sees, and `secret_seed` decides everything else.

    Red walks east. A secret deed happens only on hexes that red does not see then, and will not see later.
    """
    public = Random(seed)
    secret = Random(f"{seed} {secret_seed}")
    path = [RED_START + HexPos(1, 0) * ((number + 1) // 2) for number in range(STEPS + 1)]
    steps = []
    for number in range(STEPS):
        here = path[number]
        seen_from_now = {pos for stop in path[number:] for pos in stop.spiral(SIGHT)}
        hidden = [pos for pos in BOARD if pos not in seen_from_now]
        close = [pos for pos in hidden if pos.distance(here) <= SIGHT + 1]
        visible = [pos for pos in here.spiral(SIGHT) if pos not in path]
        left_behind = [pos for pos in close if pos.distance(RED_START) <= SIGHT] or close

        deeds = [random_deed(public, visible, ("terrain", "site", "flag", "shout")) for _ in range(3)]
        deeds += [random_deed(secret, secret.choice((hidden, close, left_behind))) for _ in range(SECRETS_PER_STEP)]
        # A raider comes out of the fog, or shoots from it, or slips back into it, from or to a secret hex.
        gate = here + HexPos(0, SIGHT)
        lair = secret.choice([pos for pos in gate.neighbors() if pos in hidden])
        if number % 3 == 1:
            refuge = secret.choice(close)
            deeds += [Deed("dismiss", refuge), Deed("move", path[number - 1] + HexPos(0, SIGHT), refuge)]
        deeds += [Deed("dismiss", lair), Deed("recruit", lair, word="blue")]
        deeds += [Deed("throw", lair, here), Deed("throw", here, lair)]
        if number % 3 == 0:
            deeds += [Deed("move", lair, gate)]
        deeds += [Deed("move", here, path[number + 1])]
        pointed_at = public.choice(left_behind if number % 2 else visible)
        steps.append(Step(tuple(deeds), pointed_at))
        if number % 3 == 2:
            # A secret fire at the fog's border would drop ash where red can see it, which would be no leak.
            border = [pos for pos in hidden if not seen_from_now.isdisjoint(pos.neighbors())]
            steps.append(Step((*(Deed("douse", pos) for pos in border), Deed("end turn")), pointed_at))
    return steps


def record(window, duel, steps, monkeypatch):
    """Plays the steps in a window that shows red's fog, and returns what red sees and hears."""
    pixels, panels, sounds = [], [], []
    monkeypatch.setattr(speaker, "_try_load_sound", lambda name, volume: sounds.append(name))
    desk = Desk([duel], "duel", view=VIEW)
    view_as("red")
    desk.resize(*SIZE)

    def run_frame(seconds):
        desk.frame(seconds)
        pixels.append(crc32(window.ctx.screen.read(viewport=(0, 0, *SIZE), components=3)))
        panels.append(desk.panels())

    for number, step in enumerate(steps):
        desk.game.send(Do(step.deeds))
        resource(RawInput).events.append(PointerMoved(*desk.point_of(step.pointed_at)))
        if number == len(steps) // 2:
            resource(RawInput).events += [KeyDown("X"), KeyUp("X")]
        # The secret deeds can take a frame more in one game than in the other, so the deeds' frames take no time.
        run_frame(0)
        while not is_settled():
            run_frame(0)
        for _ in range(FRAMES_PER_STEP):
            run_frame(SECONDS_PER_FRAME)
    assert desk.problems() == {}
    desk.game.close()
    return Recording(without_repeats(pixels), without_repeats(panels), sounds)


def without_repeats(values):
    return [value for value, _ in groupby(values)]


def leaks(window, duel, seed, monkeypatch):
    """Returns the parts of a recording, such as "pixels", that differ between two games that look alike to red."""
    first, second = (record(window, duel, script(seed, secrets), monkeypatch) for secrets in (1, 2))
    assert len(first.pixels) > STEPS * FRAMES_PER_STEP, "The picture hardly moved."
    assert first.sounds
    return [part for part in Recording._fields if getattr(first, part) != getattr(second, part)]


@pytest.mark.parametrize("seed", slow_after(1, range(6)))
def test_nothing_shown_to_one_side_depends_on_what_it_has_not_seen(window, tmp_path, monkeypatch, seed):
    assert leaks(window, write_duel(tmp_path), seed, monkeypatch) == []


def test_the_two_games_differ_in_much_but_not_in_what_red_has_seen(tmp_path):
    fogs = []
    for secrets in (1, 2):
        with Game(1, [write_duel(tmp_path)]) as game:
            game.play(*(Do(step.deeds) for step in script(0, secrets)))
            fogs.append((fog_of("red"), fog_of("blue")))
    (red, blue), (other_red, other_blue) = fogs
    assert (red.known, red.in_view, red.landmarks) == (other_red.known, other_red.in_view, other_red.landmarks)
    assert red.tiles
    assert red.landmarks
    assert blue.in_view != other_blue.in_view


def always(value):
    return lambda *arguments: value


BROKEN_GUARDS = {
    "markers": (shown_entities, "shows_entity", always(True)),
    "memory of tiles": (Tiles, "_remember", always(None)),
    "tints": (shown_entities, "hiding_fog", always(None)),
    "overlays": (overlay_system, "without_hidden_shapes", list),
    "animations": (presentation, "hiding_fog", always(None)),
    "floating text": (presentation, "viewer_sees", always(True)),
    "notices": (panel_system, "is_for_viewer", always(True)),
    "sounds": (speaker, "is_for_viewer", always(True)),
    "tooltips": (tooltip, "is_secret", always(False)),
    "minimap": (minimap, "shown_markers", lambda: shown_entities._entities_on_map(markers.Marker)),
    "edges": (decor, "shown_edge", land_view.shown_edge.__globals__["edge_between"]),
    "forecast": (land_view, "_expected_cells", lambda fog: land_view.changes_around(sorted(fog.in_view), 0, {})),
    "explanation": (explanation, "is_only_remembered", always(False)),
    "pictures of markers": (markers, "faction_fog", always(None)),
    "range of moves": (walking, "actors_seen_by", lambda faction: actors_at()),
}


@pytest.mark.slow
@pytest.mark.parametrize("guard", BROKEN_GUARDS)
def test_a_broken_guard_is_found(window, tmp_path, monkeypatch, guard):
    monkeypatch.setattr(*BROKEN_GUARDS[guard])
    assert any(leaks(window, write_duel(tmp_path), seed, monkeypatch) for seed in range(6))
