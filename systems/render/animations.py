"""Short effects on the map: the `[animation.ID]` entries of the rules, and text that floats up from a hex."""

import math
from collections import Counter
from collections.abc import Iterator
from random import Random

import esper

from components import (
    Animate,
    Badge,
    Clock,
    FloatingText,
    HexPos,
    LandChanged,
    Layout,
    Line,
    Marker,
    Place,
    Shape,
    Wash,
)
from components.errors import suggestion
from components.grid import Point
from components.rules import AnimationRule
from components.ui.looks import Decal
from components.ui.settings import Settings
from components.ui.view_state import Notices, Tweens
from systems import cached_until_change, inbox, resource, rules, sound, surface
from systems.render.gpu import Batch, shaders
from systems.render.markers import PropQuad, decal_quad, prop_batches
from systems.view.presentation import (
    LUNGE_SECONDS,
    ActiveAnimation,
    Animations,
    float_text,
    is_in_view,
    start_animation,
    tell,
)
from systems.view.viewer import hiding_fog

# These three distances are in world pixels. Missiles and particle bursts are drawn at a character's chest height.
_LUNGE_DISTANCE = 95
_SHAKE_DISTANCE = 14
_CHEST_HEIGHT = 55
_SHAKE_SECONDS = 0.3
_RING_POINTS = 48
# One `[change]` rule can alter any number of hexes at once. Only this many of them are animated, because the player
# could not follow more.
_MAX_ANIMATIONS_PER_CHANGE = 24
_MAX_HEXES_CHECKED_PER_CHANGE = 2000

_FLOATING_TEXT_SECONDS = 1.4
# Each floating text, such as a damage number, needs its own texture. The player could not read more than this many.
_MAX_FLOATING_TEXTS = 60


class AnimationSystem(esper.Processor):
    """Starts an animation for each `Animate` and `LandChanged` event, and for each one queued in `Notices`.

    It also plays the animations' sounds, and sets the offsets in `Tweens.nudges` that make units lunge and shake.
    """

    def process(self, dt: float) -> None:
        for event in inbox(Animate):
            if event.name not in rules().animation:
                tell(f'There is no animation "{event.name}". {suggestion(event.name, rules().animation)}')
            start_animation(event.name, event.place, event.source)
        for change in inbox(LandChanged):
            fog = hiding_fog()
            hexes = [pos for pos in change.hexes if pos in fog.in_view] if fog else change.hexes
            in_view = [pos for pos in hexes[:_MAX_HEXES_CHECKED_PER_CHANGE] if is_in_view(pos)]
            for pos in in_view[:_MAX_ANIMATIONS_PER_CHANGE]:
                start_animation(rules().change[change.rule].animation or "change", pos)
        queued = resource(Notices).animations
        for delay, event in queued:
            start_animation(event.name, event.place, delay=delay)
        queued.clear()
        _advance_animations(resource(Animations), resource(Clock))


def _advance_animations(animations: Animations, clock: Clock) -> None:
    """Plays the sounds, lunges and shakes of the running animations for this frame, and drops the finished ones."""
    resource(Tweens).nudges.clear()
    unfinished = []
    for animation in animations.playing:
        if clock.now >= animation.start and not animation.sound_played:
            animation.sound_played = True
            if animation.rule.sound:
                sound(animation.rule.sound)
        if animation.rule.lunge:
            _lunge_actor(animation, clock.now)
        if animation.rule.shake:
            _shake_targets(animation, clock.now)
        if clock.now < animation.impact + animation.rule.seconds:
            unfinished.append(animation)
        clock.stay_awake(0.2)
    animations.playing = unfinished


def _lunge_actor(animation: ActiveAnimation, now: float) -> None:
    """Nudges the attacker's marker towards its target and back. The way back takes 1.5 times as long."""
    progress = (now - animation.start) / LUNGE_SECONDS
    if not (animation.actor and animation.source and 0 <= progress < 2.5):
        return
    extension = progress**2 if progress < 1 else (2.5 - progress) / 1.5
    dx, dy = _displacement(animation.source, animation.place)
    share = _LUNGE_DISTANCE * extension / max(1, math.hypot(dx, dy))
    resource(Tweens).nudges[animation.actor] = dx * share, dy * share


def _shake_targets(animation: ActiveAnimation, now: float) -> None:
    """Shakes every marker on the animation's hex from side to side, for a moment after the impact."""
    progress = (now - animation.impact) / _SHAKE_SECONDS
    if not 0 <= progress < 1:
        return
    dx = _SHAKE_DISTANCE * (1 - progress) * math.cos(progress * 20)
    for entity, (pos, _) in esper.get_components(HexPos, Marker):
        if pos == animation.place:
            resource(Tweens).nudges[entity, None] = dx, 0


def _displacement(source: Place, target: Place) -> Point:
    """Returns the vector, in world pixels, from the place `source` on the map to the place `target`."""
    source_x, source_y = surface(source)
    target_x, target_y = surface(target)
    return target_x - source_x, target_y - source_y


def animation_shapes() -> Iterator[Shape]:
    """Yields this frame's missiles and rings, and the fading pictures of figures that have just died."""
    now = resource(Clock).now
    for animation in resource(Animations).playing:
        rule = animation.rule
        # The progress is negative until the impact, and reaches 1 when the animation ends.
        progress = (now - animation.impact) / rule.seconds
        if animation.fallen:
            yield Decal(_chest_at(animation.place), animation.fallen, alpha=min(1, max(0, 1 - 2.5 * progress)))
        if rule.missile and animation.source and animation.start <= now < animation.impact:
            yield _missile_decal(animation, animation.source, now)
        if progress >= 0 and rule.ring:
            yield from _ring_shapes(rule, animation.place, progress)


def _missile_decal(animation: ActiveAnimation, source: Place, now: float) -> Decal:
    """Returns a missile on a parabola from `source` to its target, rotated to point along its path."""
    progress = (now - animation.start) / (animation.impact - animation.start)
    arc_height = animation.rule.arc * resource(Layout).height
    x, y = surface(source)
    dx, dy = _displacement(source, animation.place)
    point = x + dx * progress, y + dy * progress + _CHEST_HEIGHT + 4 * arc_height * progress * (1 - progress)
    heading = math.atan2(dy + 4 * arc_height * (1 - 2 * progress), dx)
    return Decal(point, animation.rule.missile or "", size=1.2, rotation=0 if animation.is_upright else heading)


def _chest_at(place: Place) -> Point:
    x, y = surface(place)
    return x, y + _CHEST_HEIGHT


def burst_batches(scale: float) -> list[Batch]:
    """Returns the particles of all animations, as they are in this frame."""
    bursts = [animation for animation in resource(Animations).playing if animation.rule.burst]
    batches = _burst_batches(bursts, scale)
    for batch in batches:
        batch.uniforms["now"] = resource(Clock).now - bursts[0].impact
    return batches


@cached_until_change
def _burst_batches(bursts: list[ActiveAnimation], scale: float) -> list[Batch]:
    """Returns the rows for the shader `particles`, whose times count from the first burst's impact."""
    hex_width = resource(Layout).width
    particles = []
    for animation in bursts:
        rule = animation.rule
        picture = decal_quad(Decal(_chest_at(animation.place), rule.burst or "", rule.color, rule.size))
        if picture is None:
            continue
        start = animation.impact - bursts[0].impact
        # The random seed is always the same, so each particle keeps its direction and speed.
        rng = Random(hash((animation.place, animation.start)))
        for particle in range(rule.count):
            angle = math.tau * (particle + rng.random()) / rule.count
            speed = rng.uniform(0.5, 1)
            distance = rule.spread * hex_width * speed
            rise = rule.rise * hex_width * rng.uniform(0.5, 1)
            flight = distance * math.cos(angle), distance * math.sin(angle) * 0.7
            instance = (*picture.instance, *flight, rise, speed, start, start + rule.seconds)
            particles.append(PropQuad(picture.catalog_index, 0, instance))
    return list(prop_batches(shaders().particles, {0: particles}, scale))


def _ring_shapes(rule: AnimationRule, place: Place, progress: float) -> Iterator[Shape]:
    """Yields an animation's expanding ring, as an ellipse. A large ring also tints the hexes just inside it."""
    radius_in_hexes = rule.ring * progress
    if isinstance(place, HexPos) and rule.ring > 2:
        for ring in range(max(0, int(radius_in_hexes) - 2), int(radius_in_hexes) + 1):
            strength = 0.75 * (1 - progress**2) * (1 - (radius_in_hexes - ring) / 3)
            yield Wash(place.ring(ring), rule.color, strength)
    x, y = surface(place)
    x_radius = radius_in_hexes * math.hypot(*resource(Layout).center(HexPos(1, 0)))
    y_radius = x_radius * 0.87
    angles = (math.tau * step / _RING_POINTS for step in range(_RING_POINTS))
    points = [(x + x_radius * math.cos(angle), y + y_radius * math.sin(angle)) for angle in angles]
    yield Line(points, rule.color, width=1 + 7 * (1 - progress), closed=True)


class FloatingTextSystem(esper.Processor):
    """Adds each `FloatingText` event to `Notices` if the player can see its place, and drops the expired texts."""

    def process(self, dt: float) -> None:
        for event in inbox(FloatingText):
            float_text(event)
        notices = resource(Notices)
        if notices.floating:
            clock = resource(Clock)
            newest = notices.floating[-_MAX_FLOATING_TEXTS:]
            notices.floating = [(start, text) for start, text in newest if clock.now < start + _FLOATING_TEXT_SECONDS]
            clock.stay_awake(0.1)


def floating_badges() -> Iterator[Badge]:
    """Yields a `Badge` for each floating text. A newer text pushes older ones at the same place upwards."""
    newer_at_place = Counter[Place]()
    for start, floating in reversed(resource(Notices).floating):
        age = resource(Clock).now - start
        if age < 0:
            continue
        # These heights are fractions of a hex's height. At 0.45, a text starts on the head of the figure that it is
        # about.
        risen = 0 if resource(Settings).reduced_motion else 0.2 * age
        height = 0.45 + risen + 0.3 * newer_at_place[floating.place]
        yield Badge(floating.place, str(floating.text), floating.color, drop=-resource(Layout).height * height)
        newer_at_place[floating.place] += 1
