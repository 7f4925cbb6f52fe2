"""Frames of 1280 x 720 with the real art and HUD, each timed until the drawing has finished."""

import math
from functools import cache
from itertools import count, cycle
from statistics import mean

import esper
import numpy as np
from PIL import Image, ImageDraw

from components import HexPos, Layout
from components.expedition import Choose, Encounter, EndDay, WalkTo
from components.ui.camera import FURTHEST_ZOOM, LAYOUTS, PLAY_ZOOM, Camera
from components.ui.input import RawInput, Scrolled
from components.ui.settings import Settings
from components.ui.widgets import NewGame
from game.storage import user_folder
from game.window.host import Host
from systems import has_resource, resource
from systems.actors import StepCost
from systems.core.esper_internals import raw_create_entity
from systems.core.messages import MessageQueue
from systems.core.tiles import Tiles
from systems.expedition import here, the_party
from systems.expedition.rules.queries import party_state
from systems.expedition.rules.veins import advance_veins
from tests.benchmarks.measuring import Figure, in_turns, milliseconds
from tests.support.worlds import explore

DT = 1 / 60
FRAMES_PER_CIRCLE = 60
FRAMES_PER_NOTCH = 4
# The walk must outlast any real game, so no monster or event stops it, and the veins wait for NIGHTS_OF_GRACE nights.
LONG_MARCH = """
blight.damage = 0
beacons.guardians = []
leg = { groups = 0, groups_added = 0, events = 0 }
class.scout.costs = { peak = 1, water = 1 }
"""
NIGHTS_OF_GRACE = 100_000


@cache
def window():
    import arcade

    return arcade.Window(1280, 720, antialiasing=False, vsync=False)


def pans():
    """Yields camera moves of six pixels a frame, in a circle so small that a zoomed-out map stays in view."""
    angles = (math.tau * frame / FRAMES_PER_CIRCLE for frame in count())
    return ((6 * math.cos(angle), 6 * math.sin(angle)) for angle in angles)


def zooms(zoom):
    return cycle([zoom * 1.02, zoom * 1.04, zoom * 1.02, zoom])


def look_at(pos, zoom):
    camera = resource(Camera)
    camera.x, camera.y = resource(Layout).center(pos)
    camera.goal = None
    camera.zoom = camera.goal_zoom = zoom


class Ours:
    """Our side of the comparison: an expedition in a window, in which the party knows about `tiles` tiles."""

    def __init__(self, tiles, zoom=PLAY_ZOOM):
        march = user_folder("march.toml")
        march.write_text(LONG_MARCH)
        self.host = Host(Settings(volume=0), [str(march)])
        self.host.begin(NewGame("expedition", "3"))
        self.host.game.reschedule(view=False)
        advance_veins(-NIGHTS_OF_GRACE)
        explore(self.host.game, tiles).reschedule(view=True)
        # The first frame turns the camera to the whole leg.
        self.frame()
        look_at(here(), zoom)
        self._pans = pans()
        self._zooms = zooms(zoom)
        for _ in range(FRAMES_PER_CIRCLE):
            self.panning_frame()

    def frame(self, dt=DT):
        self.host.game.activate()
        self.host.poll()
        self.host.frame(dt)
        window().ctx.finish()
        window().ctx.gc()

    def panning_frame(self):
        self.host.game.activate()
        resource(Camera).pan(*next(self._pans))
        self.frame()

    def zooming_frame(self):
        self.host.game.activate()
        resource(Camera).zoom = resource(Camera).goal_zoom = next(self._zooms)
        self.frame()

    def sweep(self, way):
        """Returns each frame's time while the wheel turns, and the time from then until a sharp picture."""
        times = []
        for number in range(5 * FRAMES_PER_NOTCH + 1):
            self.host.game.activate()
            if number % FRAMES_PER_NOTCH == 0:
                resource(RawInput).events.append(Scrolled(640, 360, way))
            times.append(milliseconds(self.frame))
        waits = [times[-1]]
        before = None
        while before != resource(Camera).zoom:
            before = resource(Camera).zoom
            waits.append(max(1000 * DT, milliseconds(lambda: self.frame(waits[-1] / 1000))))
        return times, sum(waits)

    def step(self):
        """Walks the party to a neighbouring hex, and draws every frame of that. Every few steps include a night."""
        self.host.game.activate()
        trail = party_state().trail
        cost = StepCost.of(the_party())
        back = trail[-2] if len(trail) > 1 else min(here().neighbors(), key=cost)
        self.host.game.send(WalkTo(back))
        self.host.game.settle()
        assert here() == back
        window().ctx.finish()


class Plain:
    """The plain side of the comparison: an esper entity and an arcade.Sprite for each tile, in one SpriteList."""

    def __init__(self, tiles, zoom):
        import arcade

        layout = LAYOUTS["pointy"]
        image = Image.new("RGBA", (96, 96))
        corners = Layout("pointy", 96, 96).corners(HexPos(0, 0))
        ImageDraw.Draw(image).polygon([(x + 48, y + 48) for x, y in corners], "#93c25e")
        texture = arcade.Texture(image)
        self._sprites = arcade.SpriteList()
        esper.switch_world("plain")
        esper.clear_database()
        for pos in HexPos(0, 0).spiral(round((tiles / 3) ** 0.5)):
            sprite = arcade.Sprite(texture, 2.5, *layout.center(pos))
            self._sprites.append(sprite)
            raw_create_entity(pos, sprite)
        self._camera = arcade.Camera2D(position=(0, 0), zoom=zoom)
        self._pans = pans()
        self._zooms = zooms(zoom)

    def panning_frame(self):
        self._camera.position += tuple(pixels / self._camera.zoom for pixels in next(self._pans))
        self._draw()

    def zooming_frame(self):
        self._camera.zoom = next(self._zooms)
        self._draw()

    def _draw(self):
        window().clear()
        self._camera.use()
        self._sprites.draw()
        window().ctx.finish()


def frames():
    large = Ours(250_000)
    small = Ours(2_500)
    sides = (large.panning_frame, small.panning_frame, Plain(2_500, PLAY_ZOOM).panning_frame)
    of_large, of_small, plain = in_turns(*sides, rounds=60, calls_per_round=5)
    yield Figure("A frame with 250,000 tiles alive, against 2,500", of_large, of_small, 1.2)
    # A median would leave out the steps that include a night.
    yield Figure("A party's step, likewise", *in_turns(large.step, small.step, rounds=72, average=mean), 1.2)
    # Drawing is most of a step's time, and could hide a rule of play that slows with the world.
    for side in (large, small):
        side.host.game.reschedule(view=False)
    steps = [lambda side=side: [side.step() for _ in range(6)] for side in (large, small)]
    yield Figure("The same without drawing", *(six / 6 for six in in_turns(*steps, rounds=60)), 1.2)
    turns = in_turns(*(lambda side=side: side.host.game.play(EndDay()) for side in (large, small)), rounds=30)
    yield Figure("A turn of the base game, likewise", *turns, 2)
    yield Figure("A frame at play zoom, against plain's bare tiles", of_small, plain, 1.25)
    for side in (large, small):
        side.host.close()
    far = Ours(100_000, FURTHEST_ZOOM)
    times = in_turns(far.panning_frame, Plain(100_000, FURTHEST_ZOOM).panning_frame, rounds=24, calls_per_round=5)
    yield Figure("A frame zoomed out over 100,000 tiles, against plain", *times, 1 / 5)
    far.host.close()


def zooming():
    cases = (2_500, PLAY_ZOOM, "near play zoom", 1.25), (100_000, FURTHEST_ZOOM, "over 100,000 tiles", 0.25)
    for tiles, zoom, where, target in cases:
        ours = Ours(tiles, zoom)
        plain = Plain(tiles, zoom)
        times = in_turns(ours.zooming_frame, plain.zooming_frame, rounds=10, calls_per_round=4)
        yield Figure(f"A frame while zooming {where}, against plain", *times, target)
        sweeps = [ours.sweep(way) for way in (1, -1) * 3]
        turning = mean(time for times, _ in sweeps for time in times)
        sharpening = max(wait for _, wait in sweeps)
        yield Figure("The same with the wheel, six notches in and out: the mean frame", turning, times[1], None)
        yield Figure("From the last notch until it is sharp, at worst, against a third of a second", sharpening, 333, 1)
        ours.host.close()


def walking_times(frames=2000):
    ours = Ours(10_000)
    edge = HexPos(max(pos.q for pos in resource(Tiles).at if pos.r == here().r) - 2, here().r)
    esper.add_component(the_party(), edge)
    look_at(edge, PLAY_ZOOM)
    headings = cycle([HexPos(9, 0), HexPos(6, 3), HexPos(9, -3)])
    times = []
    before = len(resource(Tiles).at)
    for _ in range(frames + 30):
        if resource(MessageQueue).settled and not resource(MessageQueue).commands:
            ours.host.game.send(Choose("leave") if has_resource(Encounter) else WalkTo(here() + next(headings)))
        times.append(milliseconds(ours.frame))
    assert len(resource(Tiles).at) - before > frames / 4
    assert ours.host.game.slot.path.exists()
    ours.host.close()
    return np.array(times[30:])


def walking():
    times = walking_times()
    yield Figure(
        "Walking into new land: 99th percentile against the median", np.percentile(times, 99), np.median(times), 2
    )
    yield Figure("The same: the worst frame", times.max(), np.median(times), 4)
