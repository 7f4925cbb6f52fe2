"""How the view speaks to the player. Play emits the events Notice, Sound, FloatingText and Animate.
Starts the rules' animations. The renderer draws them."""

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

_SECONDS = 2.5
_SECONDS_PER_LETTER = 0.04


def tell(text: str) -> None:
    """Show a line for as long as it takes to read."""
    passing = resource(Notices).passing
    passing.pop(text, None)
    passing[text] = resource(Clock).now + _SECONDS + _SECONDS_PER_LETTER * min(len(text), 300)
    resource(Clock).stay_awake(0.1)


def sound(name: str) -> None:
    """Play a file from a folder `sounds`."""
    resource(Notices).sounds.append(name)


def animate(name: str, place: Place, delay: float = 0) -> None:
    """Play an `[animation.ID]`, if the rules have it."""
    resource(Notices).animations.append((delay, Animate(name, place)))


def drawn_at(entity: int) -> Point:
    """Where an entity's marker is in this frame, in world pixels, while it glides too."""
    glide = resource(Tweens).places.get(entity)
    return glide.point(resource(Layout)) if glide else surface(esper.component_for_entity(entity, HexPos))


def float_text(text: FloatingText) -> None:
    """It waits for whatever is in flight to land."""
    resource(Notices).floating.append((max(resource(Clock).now, resource(Notices).impact), text))


LUNGE_SECONDS = 0.16
_FLIGHT_SECONDS = 0.3
# More animations at once could not be told apart.
_MAX_PLAYING = 48


@dataclass
class ActiveAnimation:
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


@dataclass
class Animations:
    playing: list[ActiveAnimation] = field(default_factory=list)


def start_animation(name: str, place: Place, source: Place | None = None, delay: float = 0) -> ActiveAnimation | None:
    """Returns None if the rules lack the animation, if it is out of view, or if only its sound is played."""
    if not (name in rules().animation and (is_in_view(place) or (source and is_in_view(source)))):
        return None
    rule = rules().animation[name]
    playing = resource(Animations).playing
    if resource(Settings).reduced_motion or len(playing) >= _MAX_PLAYING:
        resource(Notices).sounds += [rule.sound] * bool(rule.sound)
        return None
    start = max(resource(Clock).now, resource(Notices).impact) + delay
    flight = (_FLIGHT_SECONDS if rule.missile else LUNGE_SECONDS * rule.lunge) if source else 0
    # Of the animations that begin together, only the first is heard.
    heard = any(other.rule is rule and abs(other.start - start) < 0.8 * bool(delay) + 0.05 for other in playing)
    playing.append(ActiveAnimation(rule, place, source, start, start + flight, heard=heard))
    return playing[-1]


def is_in_view(place: Place) -> bool:
    fog, camera = try_resource(Fog), resource(Camera)
    in_view = any(pos in fog.in_view if fog else is_known(pos) for pos in hexes_of(place))
    return in_view and camera.view.grown(camera.width / camera.zoom / 2).holds(surface(place))
