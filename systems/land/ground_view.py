"""Tells the player what the ground does to actors, with `on_enter` and `on_rest`, and what protects from it."""

from collections.abc import Iterator

import esper

from components.actors import ChanceEffects, Explorer
from components.cell import Cell
from components.rules import StateRule, TerrainRule
from components.ui.widgets import Label
from systems import rules
from systems.actors import are_unwelcome, describe, prevented_by
from systems.actors.protections import describe_exceptions, protection_name
from systems.core.turns import turn_word


def ground_effect_lines(cell: Cell) -> Iterator[Label]:
    """Yields lines that say what happens to the player's actors if they enter a hex, or end a turn on it."""
    for trigger, when in _triggers().items():
        for _, effects in cell.effects(rules(), trigger):
            if not describe(effects):
                continue
            protection = _protection_of_player(effects)
            if protection:
                yield Label(f"{when}: your {protection_name(protection)} prevents {_outcome(effects)}", color="good")
            else:
                color = "danger" if are_unwelcome(effects) else "accent"
                yield Label(f"{when}: {_outcome(effects)}{describe_exceptions(effects)}", color=color)


def describe_ground(rule: TerrainRule | StateRule) -> str:
    """Returns a sentence for each of a terrain's or a state's `on_enter` and `on_rest`, without the last full stop."""
    sentences = []
    for trigger, when in _triggers().items():
        effects = getattr(rule, trigger)
        if effects and describe(effects):
            sentences.append(f"{when}: {_outcome(effects)}{describe_exceptions(effects)}")
    return ". ".join(sentences)


def _triggers() -> dict[str, str]:
    return {"on_enter": "Entering", "on_rest": f"Ending a {turn_word()} here"}


def _outcome(effects: ChanceEffects) -> str:
    chance = f"{effects.chance:.0%} chance of " if effects.chance < 1 else ""
    return chance + ", ".join(describe(effects))


def _protection_of_player(effects: ChanceEffects) -> str | None:
    """Returns an id that protects from the effects if all the player's actors are protected, and otherwise None."""
    protections = [prevented_by(effects, entity) for entity, _ in sorted(esper.get_component(Explorer))]
    return protections[0] if protections and all(protections) else None
