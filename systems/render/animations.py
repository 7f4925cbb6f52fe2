"""Plays the rules' animations: their missiles, bursts and rings, and the lunges and shakes of markers."""

import math
from collections.abc import Iterator
from random import Random

import esper

from components import Animate, Clock, HexPos, LandChanged, Layout, Line, Marker, Place, Shape, Wash
from components.errors import suggestion
from components.grid import Point
from components.rules import AnimationRule
from components.ui.looks import Decal
from components.ui.view_state import Notices, Tweens
from systems import inbox, resource, rules, sound, surface
from systems.view.notifications import LUNGE_SECONDS, ActiveAnimation, Animations, is_in_view, start_animation, tell

_SHAKE_SECONDS = 0.3
# In world pixels.
_LUNGE, _SHAKE, _CHEST = 95, 14, 55
# More at once could not be told apart.
_MAX_PER_CHANGE = 24
_RING_POINTS = 48


class AnimationSystem(esper.Processor):
    """Reads Animate, LandChanged and the Notices. Writes the Animations, sounds, and the Glides' nudges."""

    def process(self, dt: float) -> None:
        for event in inbox(Animate):
            if event.name not in rules().animation:
                tell(f'There is no animation "{event.name}". {suggestion(event.name, rules().animation)}')
            start_animation(event.name, event.place, event.source)
        for change in inbox(LandChanged):
            shown = [pos for pos in change.hexes[:2000] if is_in_view(pos)]
            for pos in shown[:_MAX_PER_CHANGE]:
                start_animation(rules().change[change.rule].animation or "change", pos)
        queued = resource(Notices).animations
        for delay, event in queued:
            start_animation(event.name, event.place, delay=delay)
        queued.clear()
        _advance(resource(Animations), resource(Clock))


def animation_shapes() -> Iterator[Shape]:
    now = resource(Clock).now
    for playing in resource(Animations).playing:
        age = (now - playing.impact) / playing.rule.seconds
        x, y = surface(playing.place)
        if playing.fallen:
            yield Decal((x, y + _CHEST), playing.fallen, alpha=min(1, max(0, 1 - 2.5 * age)))
        if playing.rule.missile and playing.source and playing.start <= now < playing.impact:
            yield _missile(playing, surface(playing.source), (x, y), now)
        if age >= 0 and playing.rule.ring:
            yield from _ring(playing.rule, playing.place, age)
        if age >= 0 and playing.rule.burst:
            yield from _burst(playing, (x, y + _CHEST), age)


def _advance(animations: Animations, clock: Clock) -> None:
    nudges = resource(Tweens).nudges
    nudges.clear()
    for playing in animations.playing:
        if clock.now >= playing.start and not playing.heard:
            playing.heard = True
            if playing.rule.sound:
                sound(playing.rule.sound)
        nudges |= _nudges(playing, clock.now)
        clock.stay_awake(0.2)
    animations.playing = [each for each in animations.playing if clock.now < each.impact + each.rule.seconds]


def _nudges(each: ActiveAnimation, now: float) -> dict[tuple[int, str | None], Point]:
    found = {}
    if each.rule.lunge and each.actor and each.source and 0 <= (done := (now - each.start) / LUNGE_SECONDS) < 2.5:
        (x, y), (to_x, to_y) = surface(each.source), surface(each.place)
        reach = _LUNGE * (done**2 if done < 1 else (2.5 - done) / 1.5) / max(1, math.hypot(to_x - x, to_y - y))
        found[each.actor] = (to_x - x) * reach, (to_y - y) * reach
    if each.rule.shake and 0 <= (done := (now - each.impact) / _SHAKE_SECONDS) < 1:
        there = (entity for entity, (pos, _) in esper.get_components(HexPos, Marker) if pos == each.place)
        found |= {(entity, None): (_SHAKE * (1 - done) * math.cos(done * 20), 0) for entity in there}
    return found


def _missile(each: ActiveAnimation, start: Point, end: Point, now: float) -> Decal:
    done, height = (now - each.start) / (each.impact - each.start), each.rule.arc * resource(Layout).height
    dx, dy = end[0] - start[0], end[1] - start[1]
    point = start[0] + dx * done, start[1] + dy * done + _CHEST + 4 * height * done * (1 - done)
    return Decal(point, each.rule.missile or "", size=1.2, turn=math.atan2(dy + 4 * height * (1 - 2 * done), dx))


def _burst(each: ActiveAnimation, middle: Point, age: float) -> Iterator[Decal]:
    rule, rng, hex_width = each.rule, Random(hash((each.place, each.start))), resource(Layout).width
    for piece in range(rule.count):
        angle, share = math.tau * (piece + rng.random()) / rule.count, rng.uniform(0.5, 1)
        out = rule.spread * hex_width * share * (1 - (1 - age) ** 3)
        up = out * math.sin(angle) * 0.7 + rule.rise * hex_width * age * rng.uniform(0.5, 1)
        point, size = (middle[0] + out * math.cos(angle), middle[1] + up), rule.size * (1.4 - share * age)
        yield Decal(point, rule.burst or "", rule.color, size, min(1, 2.2 * (1 - age)))


def _ring(rule: AnimationRule, place: Place, age: float) -> Iterator[Shape]:
    (x, y), layout, radius = surface(place), resource(Layout), rule.ring * age
    across, up = (radius * math.dist((0, 0), layout.center(HexPos(1, 0))) * share for share in (1, 0.87))
    angles = (math.tau * step / _RING_POINTS for step in range(_RING_POINTS))
    if isinstance(place, HexPos) and rule.ring > 2:
        for ring in range(max(0, int(radius) - 2), int(radius) + 1):
            yield Wash(place.ring(ring), rule.color, 0.75 * (1 - age**2) * (1 - (radius - ring) / 3))
    points = [(x + across * math.cos(angle), y + up * math.sin(angle)) for angle in angles]
    yield Line(points, rule.color, 1 + 7 * (1 - age), closed=True)
