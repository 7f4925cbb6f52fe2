from components.actors import ActionRule, ConditionRule, parts
from systems import App
from systems.actors.animations import ActorAnimationSystem
from systems.actors.applying import EffectSystem, HealthEffect, MovementEffect
from systems.actors.blows import PushEffect, RetreatEffect, WoundEffect
from systems.actors.conditions import ConditionEffect, ConditionSystem, CureEffect
from systems.actors.from_rules import HealthSystem
from systems.actors.health import DeathSystem
from systems.actors.vision import FogSystem, SightSystem


def build(app: App) -> None:
    app.declare(parts)
    app.add_entries("condition", ConditionRule)
    app.add_entries("action", ActionRule)
    for effect in (HealthEffect, WoundEffect, MovementEffect, CureEffect, ConditionEffect, PushEffect, RetreatEffect):
        app.add_effect(effect)
    app.add_stage("rest")
    # Sight looks at what the last frame left, before anything moves again.
    app.add_system(SightSystem(), after="RulesSystem")
    for system in (HealthSystem, EffectSystem, ConditionSystem):
        app.add_system(system(), after="SightSystem")
    app.add_system(DeathSystem(), "generation")
    app.add_system(FogSystem(), "generation")
    if app.has_window:
        app.add_system(ActorAnimationSystem(), "render", before="AnimationSystem")
