"""Starts the rules' animations. The renderer draws them."""

from dataclasses import dataclass, field

from components import Camera, Clock, Fog, Place
from components.grid.borders import hexes_of
from components.rules import AnimationRule
from components.ui.settings import Settings
from components.ui.view_state import Notices
from systems.core.resources import resource, rules, try_resource
from systems.terrain.queries import is_known
from systems.view.relief import surface

LUNGE_SECONDS = 0.16
_FLIGHT_SECONDS = 0.3
# More animations at once could not be told apart.
_MAX_PLAYING = 48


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


@dataclass
class Animations:
    playing: list[Playing] = field(default_factory=list)


def start_animation(name: str, place: Place, source: Place | None = None, delay: float = 0) -> Playing | None:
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
    playing.append(Playing(rule, place, source, start, start + flight, heard=heard))
    return playing[-1]


def is_in_view(place: Place) -> bool:
    fog, camera = try_resource(Fog), resource(Camera)
    in_view = any(pos in fog.in_view if fog else is_known(pos) for pos in hexes_of(place))
    return in_view and camera.view.grown(camera.width / camera.zoom / 2).holds(surface(place))
