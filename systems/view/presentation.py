"""Functions that the interface uses to show notices and key buttons, to play sounds and to start animations.

Call these only from panels, and from systems that draw or take input. A system in the phase "rules" also runs without a
window, so it must emit `Notice`, `FloatingText`, `Sound` or `Animate` instead.
"""

from dataclasses import dataclass, field
from typing import TypeVar

import esper

from components import Animate, Camera, Clock, Controls, FloatingText, HexPos, Layout, Place
from components.grid import Point
from components.grid.borders import hexes_of
from components.rules import AnimationRule
from components.ui.input import Bindings
from components.ui.settings import Settings
from components.ui.view_state import Menu, Notices, Pointer, Tweens, Viewer
from components.ui.widgets import Button, Gap, Label, Row, ScrollPage, row, short_key_name
from systems.core.registries import Displays
from systems.core.resources import has_resource, resource, rules, set_resource, try_resource
from systems.view.relief import surface
from systems.view.viewer import NOWHERE, hiding_fog, viewed_fog, viewer_knows, viewer_sees

T = TypeVar("T")

# A notice stays on screen for a fixed time, plus a little for each letter, up to a limit on the letters counted.
_NOTICE_SECONDS = 2.5
_NOTICE_SECONDS_PER_LETTER = 0.04
_MAX_NOTICE_LETTERS_TIMED = 300

LUNGE_SECONDS = 0.16
_MISSILE_SECONDS = 0.3
# At most this many animations play at once, because the player could not follow more.
_MAX_ANIMATIONS = 48
# When several animations of one kind start within _SHARED_SOUND_SECONDS of each other, their sound is played only once.
# For an animation that starts with a delay, that span is longer by _SHARED_SOUND_EXTRA_IF_DELAYED seconds.
_SHARED_SOUND_SECONDS = 0.05
_SHARED_SOUND_EXTRA_IF_DELAYED = 0.8


def view_as(faction: str | None) -> None:
    """Makes the window show only what this faction knows, or everything if `faction` is None.

    A name that no `Explorer` has ever had, such as "", sees nothing in a game whose factions have fogs. Until this is
    first called, the window shows the resource `Fog`, or everything if the game has no such resource.

    A game with sides makes this choice by itself. In any other game, call this in every frame from a system that takes
    input, because the choice is not saved. It has no effect on play. A change of faction ends all notices, animations
    and floating texts.
    """
    viewer = Viewer(faction)
    if try_resource(Viewer) == viewer:
        return
    is_first_choice = not has_resource(Viewer)
    set_resource(viewer)
    if not has_resource(Notices):
        return
    notices = resource(Notices)
    # The notices from before the first choice are about the program, such as the notes on a save that was just loaded.
    kept_notices = notices.short_lived if is_first_choice else {}
    set_resource(Notices(kept_notices, notices.problems, notices.hidden))
    set_resource(Animations())
    set_resource(Tweens())
    resource(Pointer).cursor = None


def tell(text: str) -> None:
    """Shows a notice: a line of text at the top of the window, which stays for as long as it takes to read.

    Call this only from a system that draws or takes input. A `"rules"` system emits `Notice(text)` instead.
    """
    notices = resource(Notices).short_lived
    # A repeated notice moves to the end of the list.
    notices.pop(text, None)
    reading_time = _NOTICE_SECONDS_PER_LETTER * min(len(text), _MAX_NOTICE_LETTERS_TIMED)
    notices[text] = resource(Clock).now + _NOTICE_SECONDS + reading_time
    resource(Clock).stay_awake(0.1)


def sound(name: str) -> None:
    """Plays a sound at the player's volume. `sound("bell")` plays `sounds/bell.wav` from the game's or a mod's folder.

    Call this only from a system that draws or takes input. A `"rules"` system emits `Sound(name)` instead.
    """
    resource(Notices).sounds.append(name)


def float_text(text: FloatingText) -> None:
    """Shows text that rises from a place and fades. The text waits until any attack animation has hit its target.

    Nothing is shown if fog hides the place. Call this only from a system that draws or takes input. A `"rules"` system
    emits the `FloatingText` instead.
    """
    if viewer_sees(text.place):
        resource(Notices).floating.append((_time_after_last_impact(), text))


def animate(name: str, place: Place, delay: float = 0) -> None:
    """Plays the rules' `[animation.ID]` with this name on a hex, an edge or a corner, after `delay` seconds.

    Nothing happens if the rules lack the animation, or if the place is out of view. With the setting for reduced
    motion, only the sound is played. Call this only from a system that draws or takes input. A `"rules"` system emits
    `Animate(name, place)` instead.
    """
    resource(Notices).animations.append((delay, Animate(name, place)))


def drawn_at(entity: int) -> Point:
    """Returns the point at which an entity's `Marker` is drawn in this frame, in world pixels.

    After an entity has moved, its marker takes time to follow. Use this for an overlay that must move with the marker.
    If fog hides the entity, the point lies so far away that no shape which uses it is drawn.
    """
    tween = resource(Tweens).places.get(entity)
    if tween:
        return tween.point(resource(Layout))
    if hiding_fog() and not viewer_sees(entity):
        return NOWHERE
    return surface(esper.component_for_entity(entity, HexPos))


@dataclass
class ActiveAnimation:
    """An animation that is playing. It leaves `source` at the time `start`, and lands on `place` at `impact`."""

    rule: AnimationRule
    place: Place
    source: Place | None
    start: float
    impact: float
    # The actor whose figure lunges or shakes, as (entity, one prop of its marker or None for the whole marker). This is
    # a key of `Tweens.nudges`.
    actor: tuple[int, str | None] | None = None
    # If an actor has died, the id of the prop (the picture) that showed it. That prop fades out at `place`.
    fallen: str | None = None
    # True if the missile is a figure, which stays upright instead of pointing along its path.
    is_upright: bool = False
    # True if this animation's sound has been played already, or if another animation plays the sound for both.
    sound_played: bool = False


@dataclass
class Animations:
    """The resource that lists all animations that are playing."""

    playing: list[ActiveAnimation] = field(default_factory=list)


def start_animation(name: str, place: Place, source: Place | None = None, delay: float = 0) -> ActiveAnimation | None:
    """Starts the rules' `[animation]` called `name` at `place`, and returns it.

    Returns None if the rules lack the animation or it is out of view. It also returns None, and plays only the sound,
    if the player has chosen reduced motion or too many animations are playing.
    """
    if name not in rules().animation:
        return None
    # A missile or a lunge that crossed the fog's border would point at whoever stands in the fog.
    if hiding_fog() and not viewer_sees(place):
        return None
    if hiding_fog() and source and not viewer_sees(source):
        source = None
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
    fog = viewed_fog()
    is_visible = fog.in_view.__contains__ if fog else viewer_knows
    if not any(map(is_visible, hexes_of(place))):
        return False
    camera = resource(Camera)
    return camera.view.grown(camera.width / camera.zoom / 2).holds(surface(place))


def _flight_seconds(rule: AnimationRule) -> float:
    """Returns how long an attack animation takes to reach its target, which is 0 if it has no missile and no lunge."""
    if rule.missile:
        return _MISSILE_SECONDS
    return LUNGE_SECONDS if rule.lunge else 0


def _time_after_last_impact() -> float:
    """Returns the Clock time at which the latest attack animation hits its target, or now if it has hit already."""
    return max(resource(Clock).now, resource(Notices).impact)


def shows_details() -> bool:
    """Returns False while the screen should be brief: the game has called `App.summarize_tooltip`, and I is off."""
    return not resource(Displays).tooltip_summaries or "details" in resource(Controls).switched_on


def key_button(
    name: str, text: str, *, enabled: bool = True, selected: bool = False, hint: str | None = None
) -> Button:
    """Returns a button that does what the key binding `name` does, and that shows the player's key beside `text`.

    With `enabled=False` the button is faded and takes no click, but the key still works. `selected` highlights the
    button. `hint` is shown while the pointer is on the button, and is the binding's description by default.
    """
    binding = resource(Bindings).by_name.get(name)
    description = binding.description if binding else None
    content = row(Label(text, lines=1), key_label(name))
    return Button(content, name, enabled=enabled, selected=selected, hint=hint or description)


def key_label(name: str) -> Label | None:
    """Returns a label with the player's key for the key binding `name`, or None if that binding has no key."""
    key = resource(Bindings).first_key(name)
    return Label(short_key_name(key), "key") if key else None


def paged(items: list[T], most: int) -> tuple[list[T], Row | None]:
    """Splits a long list into pages of `most` items. Returns the items to show now, and buttons that turn the page.

        shown, pager = paged(names, 10)
        content = column(*shown, pager)

    If all items fit, None is returned in place of the buttons. The scroll position is kept in the single value
    `Menu.scroll`, so a menu page can have only one such list.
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
    """Returns a button that scrolls a paged list to the item at `position`, and that shows its key."""
    content = row(Label(text, lines=1), Gap(), key_label(binding_name))
    return Button(content, ScrollPage(position), enabled=enabled, key=binding_name)
