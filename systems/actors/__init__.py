"""Functions and effects for actors: the heroes, monsters and units of any game.

An actor is an entity made of the components in `components.actors`. This package works in every mode, and knows
nothing of any particular game. The bundled mod `skirmish` is a whole game that is built on it.

    class Beast(ActorRule):  # Reads tables such as [beast.goat] in rules.toml.
        bite: int = 1

    # In build(app):
    app.add_entries("beast", Beast)

    # In a system:
    goat = spawn(Beast, "goat", HexPos(2, 0), Faction("wild"))
    refill(goat)
    move_to(goat, max(moves_of(goat)))
    hurt(goat, rule_of(goat).bite, "thorns")

These words have a fixed meaning here:

- An actor's *entry* is the table of the rules from which the actor was spawned, such as `[beast.goat]`.
- A *group*, such as a party, is an entity that stands on the map for its *members*, which have `MemberOf`.
- A *perk* is an entry whose numbers are added to an actor's stats, such as an item or a status condition.
- A *combat move* is an `[action]` entry, such as an attack. Names in the code call it an action.
- A *dice slot* is one die in the roll of a combat move. Each slot passes or fails by chance.
- *Worth* is the value that a bot puts on something, measured in gold coins.
"""

from systems.actors.actions import (
    ActionContext,
    ActionResult,
    action_range,
    actions_of,
    attempt,
    expected_worth,
    foreseen,
    perform,
    results_of,
    triggered_effects,
    useful_focus,
    uses_of,
)
from systems.actors.conditions import ConditionEffect, CureEffect, conditions_of, describe_condition
from systems.actors.effects import (
    TURN_WORTH,
    applicable_effects,
    are_unwelcome,
    describe,
    roll_effects,
    signed,
    worth_of,
)
from systems.actors.fog import actors_seen_by, fog_of, remembered_cells, reveal
from systems.actors.health import (
    LIFE_WORTH,
    HealthEffect,
    WoundEffect,
    heal,
    health_share,
    health_worth,
    hurt,
    revive,
    spawn,
    wound,
)
from systems.actors.land_view import Exit, LandView
from systems.actors.movement import (
    MovementEffect,
    can_enter,
    move_to,
    nearest_free_hex,
    refill,
)
from systems.actors.orders import add_unit_orders, attacks_of
from systems.actors.protections import prevented_by, protections_of
from systems.actors.pushes import PushEffect, PushResult, RetreatEffect, chained_hit
from systems.actors.queries import (
    actors_at,
    faction_of,
    is_occupied,
    kind_name,
    members,
    perks_of,
    position_of,
    rule_of,
    standing,
    stat,
)
from systems.actors.step_costs import StepCost, step_cost
from systems.actors.vision import can_see, sight_of
from systems.actors.walking import enemies_seen_by, moves_of, route_to, units_of, walk
from systems.core.turns import end_turn, in_stage
from systems.view.presentation import view_as

__all__ = [
    "LIFE_WORTH",
    "TURN_WORTH",
    "ActionContext",
    "ActionResult",
    "ConditionEffect",
    "CureEffect",
    "Exit",
    "HealthEffect",
    "LandView",
    "MovementEffect",
    "PushEffect",
    "PushResult",
    "RetreatEffect",
    "StepCost",
    "WoundEffect",
    "action_range",
    "actions_of",
    "actors_at",
    "actors_seen_by",
    "add_unit_orders",
    "applicable_effects",
    "are_unwelcome",
    "attacks_of",
    "attempt",
    "can_enter",
    "can_see",
    "chained_hit",
    "conditions_of",
    "describe",
    "describe_condition",
    "end_turn",
    "enemies_seen_by",
    "expected_worth",
    "faction_of",
    "fog_of",
    "foreseen",
    "heal",
    "health_share",
    "health_worth",
    "hurt",
    "in_stage",
    "is_occupied",
    "kind_name",
    "members",
    "move_to",
    "moves_of",
    "nearest_free_hex",
    "perform",
    "perks_of",
    "position_of",
    "prevented_by",
    "protections_of",
    "refill",
    "remembered_cells",
    "results_of",
    "reveal",
    "revive",
    "roll_effects",
    "route_to",
    "rule_of",
    "sight_of",
    "signed",
    "spawn",
    "standing",
    "stat",
    "step_cost",
    "triggered_effects",
    "units_of",
    "useful_focus",
    "uses_of",
    "view_as",
    "walk",
    "worth_of",
    "wound",
]
