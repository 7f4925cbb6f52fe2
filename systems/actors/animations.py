"""Chooses the animations for moves, wounds and deaths."""

import esper

from components import HexPos, Marker
from components.actors import Acted, ActionRule, Damaged, Died, Kind
from components.ui.view_state import Notices
from systems import inbox, resource, rules
from systems.actors.roster import body_of, rule_of
from systems.view.notifications import start_animation


class ActorAnimationSystem(esper.Processor):
    """Reads Acted, Damaged and Died. Starts their animations."""

    def process(self, dt: float) -> None:
        for event in inbox(object):
            if isinstance(event, Acted):
                _animate_move(event)
            elif isinstance(event, Damaged | Died) and esper.entity_exists(event.entity):
                _animate_harm(event.entity, has_died=isinstance(event, Died))


def _animate_move(acted: Acted) -> None:
    use = acted.use
    distance = use.origin.distance(use.pos)
    usual = "ranged" if distance > 1 else "melee" if distance else "change"
    name = rules().entries(ActionRule)[use.action].animation or usual
    playing = start_animation(name, use.pos, use.origin)
    if playing is None:
        return
    body = body_of(use.actor)
    rider = getattr(rule_of(use.actor), "prop", None) if body != use.actor else None
    playing.actor = body, rider
    resource(Notices).impact = playing.impact
    if acted.roll and not any(acted.roll.slots):
        playing.rule = playing.rule.model_copy(update={"burst": None, "ring": 0, "shake": False})


def _animate_harm(entity: int, has_died: bool) -> None:
    pos = esper.try_component(body_of(entity), HexPos)
    playing = start_animation("death" if has_died else "harm", pos) if pos else None
    marker = esper.try_component(entity, Marker)
    if playing and has_died and marker and esper.has_component(entity, Kind):
        playing.fallen = marker.prop
