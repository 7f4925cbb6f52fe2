"""Plays the rules' animations: for moves, harm, deaths and the land's changes, and for whoever asks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import esper

from components import Animate, Clock, Fog, HexPos, LandChanged, Layout, Line, Marker, Place, Shape, Wash
from components.actors import Acted, ActionRule, Damaged, Died, Kind
from components.errors import suggestion
from components.grid import Point
from components.grid.borders import hexes_of
from components.rules import AnimationRule
from components.ui.camera import Camera
from components.ui.looks import Decal
from components.ui.settings import Settings
from components.ui.view_state import Glides, Notices
from systems import inbox, is_known, resource, rules, sound, surface, try_resource
from systems.actors import rule_of
from systems.actors.roster import body_of
from systems.core.telling import tell

_LUNGE_SECONDS, _FLIGHT_SECONDS, _SHAKE_SECONDS = 0.16, 0.3, 0.3
# In world pixels.
_LUNGE, _SHAKE, _CHEST = 95, 14, 55
# More at once could not be told apart.
_MOST = 24
_RING_POINTS = 48


@dataclass
class Playing:
    """It leaves `source` at `start`, and lands at `impact`. `actor` is a key of the Glides' nudges."""

    rule: AnimationRule
    place: Place
    source: Place | None
    start: float
    impact: float
    actor: tuple[int, str | None] | None = None
    # The prop of one who has fallen, which fades there.
    fallen: str | None = None
    heard: bool = False


class AnimationSystem(esper.Processor):
    """Reads Animate, Acted, Damaged, Died, LandChanged and the Notices. Writes sounds, and the Glides' nudges."""

    def __init__(self) -> None:
        self._playing: list[Playing] = []

    def process(self, dt: float) -> None:
        board, clock, nudges = resource(Notices), resource(Clock), resource(Glides).nudges
        for event in inbox(Animate, Acted, Damaged, Died, LandChanged):
            self._take(event)
        for delay, asked in board.animations:
            self._play(asked.name, asked.place, delay=delay)
        board.animations.clear()
        nudges.clear()
        for each in self._playing:
            if clock.now >= each.start and not each.heard:
                each.heard = True
                if each.rule.sound:
                    sound(each.rule.sound)
            nudges |= _nudges(each, clock.now)
            clock.stay_awake(0.2)
        self._playing = [each for each in self._playing if clock.now < each.impact + each.rule.seconds]

    def shapes(self) -> Iterator[Shape]:
        now = resource(Clock).now
        for each in self._playing:
            age, (x, y) = (now - each.impact) / each.rule.seconds, surface(each.place)
            if each.fallen:
                yield Decal((x, y + _CHEST), each.fallen, alpha=min(1, max(0, 1 - 2.5 * age)))
            if each.rule.missile and each.source and each.start <= now < each.impact:
                yield _missile(each, surface(each.source), (x, y), now)
            if age >= 0:
                yield from _ring(each.rule, each.place, age) if each.rule.ring else ()
                yield from _burst(each, (x, y + _CHEST), age) if each.rule.burst else ()

    def _take(self, event: object) -> None:
        if isinstance(event, Animate):
            if event.name not in rules().animation:
                tell(f'There is no animation "{event.name}". {suggestion(event.name, rules().animation)}')
            self._play(event.name, event.place, event.source)
        elif isinstance(event, LandChanged):
            for pos in [pos for pos in event.hexes[:2000] if _shows(pos)][:_MOST]:
                self._play(rules().change[event.rule].animation or "change", pos)
        elif isinstance(event, Acted):
            use, actor = event.use, event.use.actor
            usual = "ranged" if use.origin.distance(use.pos) > 1 else "melee" if use.origin != use.pos else "change"
            name, body = rules().entries(ActionRule)[use.action].animation or usual, body_of(actor)
            if playing := self._play(name, use.pos, use.origin):
                playing.actor = body, getattr(rule_of(actor), "prop", None) if body != actor else None
                resource(Notices).impact = playing.impact
                if event.roll and not any(event.roll.slots):
                    playing.rule = playing.rule.model_copy(update={"burst": None, "ring": 0, "shake": False})
        elif isinstance(event, Damaged | Died) and esper.entity_exists(event.entity):
            at, has_died = esper.try_component(body_of(event.entity), HexPos), isinstance(event, Died)
            if at and (playing := self._play("death" if has_died else "harm", at)) and has_died:
                marker = esper.try_component(event.entity, Marker)
                playing.fallen = marker.prop if marker and esper.has_component(event.entity, Kind) else None

    def _play(self, name: str, place: Place, source: Place | None = None, delay: float = 0) -> Playing | None:
        if not (name in rules().animation and (_shows(place) or (source and _shows(source)))):
            return None
        rule, start = rules().animation[name], max(resource(Clock).now, resource(Notices).impact) + delay
        if resource(Settings).reduced_motion or len(self._playing) >= 2 * _MOST:
            resource(Notices).sounds += [rule.sound] * bool(rule.sound)
            return None
        flight = (_FLIGHT_SECONDS if rule.missile else _LUNGE_SECONDS * rule.lunge) if source else 0
        # Of those that begin together, only the first is heard.
        heard = any(each.rule is rule and abs(each.start - start) < 0.8 * bool(delay) + 0.05 for each in self._playing)
        self._playing.append(playing := Playing(rule, place, source, start, start + flight, heard=heard))
        return playing


def _shows(place: Place) -> bool:
    fog, camera = try_resource(Fog), resource(Camera)
    in_view = any(pos in fog.in_view if fog else is_known(pos) for pos in hexes_of(place))
    return in_view and camera.view.grown(camera.width / camera.zoom / 2).holds(surface(place))


def _nudges(each: Playing, now: float) -> dict[tuple[int, str | None], Point]:
    found = {}
    if each.rule.lunge and each.actor and each.source and 0 <= (done := (now - each.start) / _LUNGE_SECONDS) < 2.5:
        (x, y), (to_x, to_y) = surface(each.source), surface(each.place)
        reach = _LUNGE * (done**2 if done < 1 else (2.5 - done) / 1.5) / max(1, math.hypot(to_x - x, to_y - y))
        found[each.actor] = (to_x - x) * reach, (to_y - y) * reach
    if each.rule.shake and 0 <= (done := (now - each.impact) / _SHAKE_SECONDS) < 1:
        there = (entity for entity, (pos, _) in esper.get_components(HexPos, Marker) if pos == each.place)
        found |= {(entity, None): (_SHAKE * (1 - done) * math.cos(done * 20), 0) for entity in there}
    return found


def _missile(each: Playing, start: Point, end: Point, now: float) -> Decal:
    done, height = (now - each.start) / (each.impact - each.start), each.rule.arc * resource(Layout).height
    dx, dy = end[0] - start[0], end[1] - start[1]
    point = start[0] + dx * done, start[1] + dy * done + _CHEST + 4 * height * done * (1 - done)
    return Decal(point, each.rule.missile or "", size=1.2, turn=math.atan2(dy + 4 * height * (1 - 2 * done), dx))


def _burst(each: Playing, middle: Point, age: float) -> Iterator[Decal]:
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
