"""Lets view systems show notices and floating text, play sounds and start animations. The renderer carries them out.

A system in the phase "rules" cannot call these, because it also runs without a window. It emits `Notice`,
`FloatingText`, `Sound` or `Animate` instead.
"""

from dataclasses import dataclass, field

import esper

from components import Animate, Camera, Clock, FloatingText, Fog, HexPos, Layout, Place
from components.grid import Point
from components.grid.borders import hexes_of
from components.rules import AnimationRule
from components.ui.settings import Settings
from components.ui.view_state import Notices, Tweens
from systems.core.resources import resource, rules, try_resource
from systems.terrain.queries import is_known
from systems.view.relief import surface

# A notice is shown for a fixed time, plus some time for each of its first letters.
_NOTICE_SECONDS = 2.5
_NOTICE_SECONDS_PER_LETTER = 0.04
_MAX_NOTICE_LETTERS_TIMED = 300

LUNGE_SECONDS = 0.16
_MISSILE_SECONDS = 0.3
# The player could not tell more animations than this apart.
_MAX_ANIMATIONS = 48
# Animations of one kind that start within this time share one sound. Delayed ones come in waves, and get more time.
_SHARED_SOUND_SECONDS = 0.05
_SHARED_SOUND_EXTRA_IF_DELAYED = 0.8


def tell(text: str) -> None:
    """Shows a line at the top of the window, for as long as it takes to read.

    Call this only from a view system. A `"rules"` system emits `Notice(text)` instead.
    """
    passing = resource(Notices).passing
    # A repeated notice moves to the end of the list.
    passing.pop(text, None)
    reading_time = _NOTICE_SECONDS_PER_LETTER * min(len(text), _MAX_NOTICE_LETTERS_TIMED)
    passing[text] = resource(Clock).now + _NOTICE_SECONDS + reading_time
    resource(Clock).stay_awake(0.1)


def sound(name: str) -> None:
    """Plays a sound at the player's volume. `sound("bell")` plays `sounds/bell.wav` from the game's or a mod's folder.

    Call this only from a view system. A `"rules"` system emits `Sound(name)` instead.
    """
    resource(Notices).sounds.append(name)


def float_text(text: FloatingText) -> None:
    """Shows text that rises from a place and fades. The text waits until any attack animation has hit its target.

    Call this only from a view system. A `"rules"` system emits the `FloatingText` instead.
    """
    resource(Notices).floating.append((_time_after_last_impact(), text))


def animate(name: str, place: Place, delay: float = 0) -> None:
    """Plays the rules' `[animation.ID]` with this name on a hex, an edge or a corner, after `delay` seconds.

    Nothing happens if the rules lack the animation, or if the place is out of view. With reduced motion, only the
    sound is played. Call this only from a view system. A `"rules"` system emits `Animate(name, place)` instead.
    """
    resource(Notices).animations.append((delay, Animate(name, place)))


def drawn_at(entity: int) -> Point:
    """Returns the point at which an entity's `Marker` is drawn in this frame, in world pixels.

    After an entity has moved, its marker takes time to follow. Use this for an overlay that must move with the marker.
    """
    tween = resource(Tweens).places.get(entity)
    return tween.point(resource(Layout)) if tween else surface(esper.component_for_entity(entity, HexPos))


@dataclass
class ActiveAnimation:
    """An animation that is playing. It leaves `source` at the time `start`, and lands on `place` at `impact`."""

    rule: AnimationRule
    place: Place
    source: Place | None
    start: float
    impact: float
    # The marker that the animation moves, as a key of `Tweens.nudges`: an entity, and the prop of its rider or None.
    actor: tuple[int, str | None] | None = None
    # The prop of an actor that has died, which fades out at `place`.
    fallen: str | None = None
    # Whether its sound has been played already, or is shared with another animation.
    sound_played: bool = False


@dataclass
class Animations:
    """The resource that lists all animations that are playing."""

    playing: list[ActiveAnimation] = field(default_factory=list)


def start_animation(name: str, place: Place, source: Place | None = None, delay: float = 0) -> ActiveAnimation | None:
    """Starts and returns an animation. Returns None if it is undefined, is out of view, or only plays its sound."""
    if name not in rules().animation:
        return None
    if not (is_in_view(place) or (source and is_in_view(source))):
        return None
    rule = rules().animation[name]
    playing = resource(Animations).playing
    if resource(Settings).reduced_motion or len(playing) >= _MAX_ANIMATIONS:
        if rule.sound:
            sound(rule.sound)
        return None
    start = _time_after_last_impact() + delay
    impact = start + _flight_seconds(rule) if source else start
    sound_window = _SHARED_SOUND_SECONDS + (_SHARED_SOUND_EXTRA_IF_DELAYED if delay else 0)
    shares_sound = any(other.rule is rule and abs(other.start - start) < sound_window for other in playing)
    animation = ActiveAnimation(rule, place, source, start, impact, sound_played=shares_sound)
    playing.append(animation)
    return animation


def is_in_view(place: Place) -> bool:
    """Returns whether no fog hides a place, and it lies on the screen or within half a screen's width of it."""
    fog = try_resource(Fog)
    is_visible = fog.in_view.__contains__ if fog else is_known
    if not any(map(is_visible, hexes_of(place))):
        return False
    camera = resource(Camera)
    return camera.view.grown(camera.width / camera.zoom / 2).holds(surface(place))


def _flight_seconds(rule: AnimationRule) -> float:
    if rule.missile:
        return _MISSILE_SECONDS
    return LUNGE_SECONDS if rule.lunge else 0


def _time_after_last_impact() -> float:
    """Returns the time at which the last missile or lunge lands, or the present time if it has landed."""
    return max(resource(Clock).now, resource(Notices).impact)
