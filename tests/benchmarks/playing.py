"""The frames of a real run: the careful bot's commands, each pointed at and previewed first, as a player would."""

from contextlib import ExitStack, contextmanager, nullcontext
from unittest.mock import patch

import numpy as np

from components import Ending
from components.expedition import Act, Plant
from components.expedition.entries import HintRule
from components.expedition.view_state import Aim, HeroMove
from components.ui.camera import FURTHEST_ZOOM, PLAY_ZOOM
from components.ui.input import PointerMoved, RawInput
from components.ui.settings import Settings
from components.ui.widgets import NewGame
from game import Game
from game.window.host import Host
from systems import has_resource, resource, rules, set_resource, surface
from systems.core.bots import new_bot
from systems.core.messages import MessageQueue
from tests.benchmarks.frames import DT, Ours, Plain, window
from tests.benchmarks.measuring import Figure, milliseconds
from tests.support.user import to_screen

SEED = "7"
COMMANDS = 90
# The player points at the target before each command, and watches the result after it.
FRAMES_OF_POINTING = 8
FRAMES_OF_WATCHING = 16
FRAMES_OVER_LARGE_MAP = 600
DRAWING = ("glDrawArraysInstanced", "glBlitFramebuffer", "glClear")


def bots_commands(seed, most):
    with Game(seed) as game:
        bot = new_bot("careful")
        commands = []
        while len(commands) < most and not has_resource(Ending):
            command = bot()
            game.play(command)
            commands.append(command)
    assert {Act, Plant} <= set(map(type, commands))
    return commands


def frames_of(commands, seed):
    """Yields the host before each frame, and None between two commands."""
    host = Host(Settings(volume=0), [])
    host.begin(NewGame("expedition", seed))
    set_resource(Settings(volume=0, hints_seen=tuple(rules().entries(HintRule))))
    for _ in range(60):
        host.frame(DT)
    for command in commands:
        yield None
        host.game.activate()
        if isinstance(command, Plant):
            set_resource(Aim(command.seed, command.turns))
        elif isinstance(command, Act):
            set_resource(Aim(move=HeroMove(command.hero, command.action)))
        pos = getattr(command, "pos", None) or getattr(command, "goal", None)
        if pos:
            resource(RawInput).events.append(PointerMoved(*to_screen(*surface(pos))))
        yield from [host] * FRAMES_OF_POINTING
        host.game.send(command)
        while resource(MessageQueue).commands or not resource(MessageQueue).settled:
            yield host
        yield from [host] * FRAMES_OF_WATCHING
    assert host.game.slot.path.exists()
    host.close()


@contextmanager
def nothing_drawn():
    """Skips OpenGL's drawing calls, which leaves the work that the processor would do beside a real graphics card."""
    from pyglet import gl

    with ExitStack() as stack:
        for name in DRAWING:
            stack.enter_context(patch.object(gl, name, lambda *_: None))
        yield


def frame(host):
    host.poll()
    host.frame(DT)
    window().ctx.finish()
    window().ctx.gc()


def playing(seed=SEED):
    commands = bots_commands(seed, COMMANDS)
    plain = Plain(2_500, PLAY_ZOOM)
    plains = []

    def run(way):
        times = []
        for host in frames_of(commands, seed):
            if host is None:
                plains.extend(milliseconds(plain.panning_frame) for _ in range(3))
                continue
            with way():
                times.append(milliseconds(lambda host=host: frame(host)))
        return times

    # The first run meets every font, picture and word for the first time.
    pythons = run(nothing_drawn)
    whole = run(nullcontext)
    other = np.median(plains)
    yield Figure("Python's part of a real run's median frame, against plain", np.median(pythons), other, 0.08)
    yield Figure("The same: the 99th percentile", np.percentile(pythons, 99), other, 0.4)
    yield Figure("The same: the worst frame", max(pythons), other, 1)
    far = Ours(100_000, FURTHEST_ZOOM)
    for name, far_frame in (("panning", far.panning_frame), ("zooming", far.zooming_frame)):
        with nothing_drawn():
            times = [milliseconds(far_frame) for _ in range(FRAMES_OVER_LARGE_MAP)]
        yield Figure(f"Python's part of a frame while {name} over 100,000 tiles", np.median(times), other, 0.07)
    far.host.close()
    yield Figure("The whole median frame of a real run", np.median(whole), other, 1.1)
    yield Figure("The same: the 99th percentile", np.percentile(whole, 99), other, None)
    yield Figure("The same: the worst frame", max(whole), other, None)
