"""The key `unless`: which of an actor's conditions, items and other perks keep a table of effects from happening."""

from collections.abc import Collection

import esper

from components.actors import ChanceEffects, Effects, Protection
from systems import rules
from systems.actors.queries import body_of, perks_of
from systems.terrain.places import join_with_or


def protections_of(entity: int) -> list[str]:
    """Returns the id of each perk of an actor, or of its group, that the key `unless` may name."""
    if not esper.entity_exists(entity):
        return []
    owners = dict.fromkeys([entity, body_of(entity)])
    return [kind.id for owner in owners for kind, entry in perks_of(owner) if isinstance(entry, Protection)]


def prevented_by(effects: Effects, target: int, protections: Collection[str] | None = None) -> str | None:
    """Returns the first id in `effects.unless` that the target has, or None if nothing prevents the effects.

    A preview can pass `protections`, which are then used in place of the target's real ones.
    """
    if not (isinstance(effects, ChanceEffects) and effects.unless):
        return None
    if protections is None:
        protections = protections_of(target)
    return next((name for name in effects.unless if name in protections), None)


def protection_name(name: str) -> str:
    """Returns the name that the player reads for an id in `unless`, such as "Ember charm"."""
    tables = (rules().named(table) for table in rules().schema.tables_of(Protection))
    return next((str(entries.name_of(name)) for entries in tables if name in entries), name)


def describe_exceptions(effects: ChanceEffects) -> str:
    """Returns an ending for a description of the effects, such as ", except with Charm or Forager", or else ""."""
    names = [protection_name(name) for name in effects.unless]
    return f", except with {join_with_or(names)}" if names else ""
