"""The plugin "actors": adds the actors' tables, effects and systems to a game, and animates their fights."""

import esper

from components import HexPos, Marker
from components.actors import Acted, ActionRule, Collided, ConditionRule, Damaged, Died, Kind, Moved, Use, parts
from components.ui.view_state import Notices
from systems import App, inbox, resource, rules, terrain_rule_at
from systems.actors.conditions import ConditionEffect, ConditionSystem, CountdownSystem, CureEffect
from systems.actors.effects import EffectSystem
from systems.actors.fog_systems import FactionSightSystem, FogSystem, SightSystem
from systems.actors.health import DeathSystem, HealthEffect, HealthSystem, WoundEffect, health_share
from systems.actors.movement import MovementEffect
from systems.actors.pushes import PushEffect, RetreatEffect
from systems.actors.queries import body_of, position_of, rule_of
from systems.actors.walking import WalkingSystem
from systems.view.presentation import start_animation

# An actor that a push has slain flies at the obstacle for this long, and rises this many hexes on the way.
_THROW_SECONDS = 0.45
_THROW_ARC = 0.35


def build(app: App) -> None:
    app.declare(parts)
    app.add_entries("condition", ConditionRule)
    app.add_entries("action", ActionRule)
    for effect in (HealthEffect, WoundEffect, MovementEffect, CureEffect, ConditionEffect, PushEffect, RetreatEffect):
        app.add_effect(effect)
    app.add_stage("rest")
    # SightSystem runs before the systems that can move an actor, so it uses the hexes on which the last frame ended.
    app.add_system(SightSystem(), after="RulesSystem")
    for system in (HealthSystem, EffectSystem, ConditionSystem, WalkingSystem):
        app.add_system(system(), after="SightSystem")
    app.add_system(CountdownSystem(), after="ConditionSystem")
    app.add_system(DeathSystem(), "generation")
    app.add_system(FactionSightSystem(), "generation", after=("DeathSystem", "GenerationSystem"))
    app.add_system(FogSystem(), "generation", after="FactionSightSystem")
    if app.has_window:
        app.add_system(ActorAnimationSystem(), "render", before="AnimationSystem")


class ActorAnimationSystem(esper.Processor):
    """Starts the animations of combat moves, pushes, wounds and deaths.

    Reads Acted, Collided, Moved, Damaged and Died.
    """

    def process(self, dt: float) -> None:
        collided = {event.entity for event in inbox(Collided)}
        for event in inbox(object):
            if isinstance(event, Acted):
                _animate_action(event)
            elif isinstance(event, Collided) and esper.entity_exists(event.entity):
                _animate_collision(event)
            elif isinstance(event, Damaged | Died) and esper.entity_exists(event.entity):
                # The animation of a collision shows a death too.
                has_died = isinstance(event, Died) and event.entity not in collided
                _animate_damage(event.entity, has_died)


def _animate_action(acted: Acted) -> None:
    """Starts the animation of a combat move. If every die failed, the burst, ring and shake of a hit are left out."""
    use = acted.use
    name = rules().entries(ActionRule)[use.action].animation or _default_animation(use)
    animation = start_animation(name, use.pos, use.origin)
    if animation is None:
        return
    body = body_of(use.actor)
    # When a member of a group acts, such as a hero in a party, only that member's picture lunges, not the whole group.
    member_prop = getattr(rule_of(use.actor), "prop", None) if body != use.actor else None
    animation.actor = (body, member_prop)
    resource(Notices).impact = animation.impact
    has_missed = acted.roll and not any(acted.roll.slots)
    if has_missed:
        animation.rule = animation.rule.model_copy(update={"burst": None, "ring": 0, "shake": False})


def _animate_collision(collided: Collided) -> None:
    """Throws a pushed actor's figure at the obstacle. A survivor bounces back, and a slain actor stays there."""
    is_water = terrain_rule_at(collided.obstacle).shore
    origins = (moved.came_from for moved in inbox(Moved) if moved.entity == collided.entity)
    origin = next(origins, None) or position_of(collided.entity)
    animation = start_animation("plunge" if is_water else "crash", collided.obstacle, origin)
    if animation is None:
        return
    marker = esper.try_component(collided.entity, Marker)
    if marker and not health_share(collided.entity):
        animation.rule = animation.rule.model_copy(update={"missile": marker.prop, "arc": _THROW_ARC})
        animation.impact = animation.start + _THROW_SECONDS
        animation.is_upright = True
    else:
        animation.actor = (collided.entity, None)
    resource(Notices).impact = animation.impact


def _default_animation(use: Use) -> str:
    """Returns the id of the animation for a combat move whose rule names none, chosen by the distance to the target."""
    distance = use.origin.distance(use.pos)
    if distance == 0:
        return "change"
    return "melee" if distance == 1 else "ranged"


def _animate_damage(entity: int, has_died: bool) -> None:
    """Starts the animation of a wound or a death on an actor's hex. A dead actor's picture fades out there."""
    pos = esper.try_component(body_of(entity), HexPos)
    if pos is None:
        return
    animation = start_animation("death" if has_died else "harm", pos)
    marker = esper.try_component(entity, Marker)
    if animation and has_died and marker and esper.has_component(entity, Kind):
        animation.fallen = marker.prop
