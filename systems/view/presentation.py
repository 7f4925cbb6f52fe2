"""Functions with which view systems and panels show notices and key buttons, play sounds and start animations.

The renderer carries out the notices, sounds and animations. A system in the phase "rules" also runs without a window,
so it emits `Notice`, `FloatingText`, `Sound` or `Animate` instead.
"""

from dataclasses import dataclass, field
from typing import TypeVar

import esper

from components import Animate, Camera, Clock, FloatingText, Fog, HexPos, Layout, Place
from components.grid import Point
from components.grid.borders import hexes_of
from components.rules import AnimationRule
from components.ui.input import Bindings
from components.ui.settings import Settings
from components.ui.view_state import Menu, Notices, Tweens
from components.ui.widgets import Button, Gap, Label, Row, ScrollPage, row
from systems.core.resources import resource, rules, try_resource
from systems.terrain.tile_access import is_known
from systems.view.relief import surface

T = TypeVar("T")

# A notice is shown for a fixed time, plus some time for each of its first letters.
_NOTICE_SECONDS = 2.5
_NOTICE_SECONDS_PER_LETTER = 0.04
_MAX_NOTICE_LETTERS_TIMED = 300

LUNGE_SECONDS = 0.16
_MISSILE_SECONDS = 0.3
# The player could not tell more animations than this apart.
_MAX_ANIMATIONS = 48
# Animations of one kind that start within this time share one sound. A series of delayed ones gets the extra time.
_SHARED_SOUND_SECONDS = 0.05
_SHARED_SOUND_EXTRA_IF_DELAYED = 0.8


def tell(text: str) -> None:
    """Shows a line at the top of the window, for as long as it takes to read.

    Call this only from a view system. A `"rules"` system emits `Notice(text)` instead.
    """
    passing = resource(Notices).short_lived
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
    # The marker that lunges or shakes, as a key of `Tweens.nudges`.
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


def key_button(
    name: str, text: str, *, enabled: bool = True, selected: bool = False, hint: str | None = None
) -> Button:
    """Returns a button that does what the key binding `name` does, and that shows the player's key beside `text`.

    With `enabled=False` the text is faded, but a click still asks for the binding. `selected` highlights the button.
    `hint` is shown while the pointer is on the button, and is the binding's description unless you give another.
    """
    binding = resource(Bindings).by_name.get(name)
    description = binding.description if binding else None
    content = row(Label(text, color=None if enabled else "faint", lines=1), key_label(name))
    return Button(content, name, selected=selected, hint=hint or description)


def key_label(name: str) -> Label | None:
    """Returns a label with the player's key for the key binding `name`, or None if that binding has no key."""
    key = resource(Bindings).first_key(name)
    return Label(short_key_name(key), "key") if key else None


def short_key_name(key: str) -> str:
    """Returns a key's name as the player reads it."""
    return key.replace("Escape", "Esc").replace("RightClick", "Right click")


def paged(items: list[T], most: int) -> tuple[list[T], Row | None]:
    """Splits a long list into pages of `most` items. Returns the items to show now, and buttons that turn the page.

        shown, pager = paged(names, 10)
        content = column(*shown, pager)

    If all items fit, the row of buttons is None. `Menu.scroll` holds the position, so use one such list on a page.
    """
    if len(items) <= most:
        return items, None
    position = max(0, min(resource(Menu).scroll, len(items) - 1))
    start = position // most * most
    end = min(start + most, len(items))
    earlier = _scroll_button("Earlier", "earlier entries", start - most, enabled=start > 0)
    later = _scroll_button(f"More ({end} of {len(items)})", "more entries", end, enabled=end < len(items))
    return items[start:end], row(earlier, later)


def _scroll_button(text: str, binding_name: str, position: int, enabled: bool) -> Button:
    content = row(Label(text, lines=1), Gap(), key_label(binding_name))
    return Button(content, ScrollPage(position), enabled=enabled, key=binding_name)
