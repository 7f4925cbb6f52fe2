"""Makes a marker hop after its entity when the entity moves."""

import math

import esper

from components import Marker
from components.grid.borders import hexes_of, middle_of
from components.ui.settings import Settings
from components.ui.view_state import Clock, Tween, Tweens
from systems import cached_until_change, resource
from systems.core.messages import MessageQueue
from systems.view.relief import lift_at
from systems.view.shown_entities import shown_markers

# A marker normally hops after its entity. If it falls more than this many hexes behind, as when the player skips a
# walk's animation, it is put on the entity's hex at once.
_MAX_TWEEN_DISTANCE = 2.5


class TweenSystem(esper.Processor):
    """Moves each marker's drawn position (in `Tweens`) towards its entity. Gameplay waits while a marker moves.

    A hidden marker has no drawn position. A unit that crosses the fog's border therefore appears or vanishes at once,
    and no hop shows where it came from or where it went.
    """

    def process(self, dt: float) -> None:
        tweens = resource(Tweens)
        goals = _tween_goals()
        if tweens.places == goals:
            return
        previous = tweens.places
        tweens.places = {}
        for entity, goal in goals.items():
            step = esper.component_for_entity(entity, Marker).speed * dt
            tweens.places[entity] = _step_towards(previous.get(entity, goal), goal, step)


@cached_until_change
def _tween_goals() -> dict[int, Tween]:
    """Returns where the marker of each entity that the viewer sees comes to rest."""
    return {
        entity: Tween(*middle_of(place), hop=0, lift=max(map(lift_at, hexes_of(place))))
        for entity, (place, _) in shown_markers()
    }


def _step_towards(current: Tween, goal: Tween, step: float) -> Tween:
    """Returns a marker's position after it has moved `step` hexes towards its goal, with one hop for each hex."""
    dq = goal.q - current.q
    dr = goal.r - current.r
    distance = math.sqrt(dq * dq + dq * dr + dr * dr)
    if distance <= step or distance > _MAX_TWEEN_DISTANCE:
        return goal
    resource(Clock).stay_awake(0.2)
    # Gameplay waits for the marker, but resumes two frames early, so that a walk of several hexes has no pauses.
    if distance > 2 * step:
        resource(MessageQueue).animating = True
    share = step / distance
    hop = 0 if resource(Settings).reduced_motion else abs(math.sin(math.pi * (distance - step)))
    return Tween(current.q + dq * share, current.r + dr * share, hop, current.lift + (goal.lift - current.lift) * share)
