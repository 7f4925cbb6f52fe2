"""Questions about an actor: its entry in the rules, its position, its group and its stats."""

from typing import Any

import esper

from components import Health, HexPos
from components.actors import ConditionRule, Conditions, Faction, Inventory, Kind, MemberOf, Mover, Traits
from systems import resource, rules
from systems.core.esper_internals import components_by_type, entities_by_type
from systems.core.registries import PlayRegistry


def rule_of(entity: int) -> Any:
    """Returns the entry of the rules from which the entity was spawned, such as `[monster.wolf]`.

    The entry is looked up at each call, so it follows a reload of the rules. The result is None if no plugin declares
    the entry's table any more. That happens when a table is renamed and an older save, which still has the old name, is
    loaded.
    """
    return entry_of(esper.component_for_entity(entity, Kind))


def entry_of(kind: Kind) -> Any:
    """Returns the entry of the rules that a `Kind` names, such as `[monster.wolf]`, or None if its table is unknown.

    A `Kind` without an id names a whole table, such as `[party]`.
    """
    table = rules().named(kind.table)
    return table[kind.id] if kind.id and table is not None else table


def kind_name(entity: int) -> str:
    """Returns the name that the player reads for a spawned entity, such as "Wolf"."""
    kind = esper.component_for_entity(entity, Kind)
    if not kind.id:
        return kind.table.capitalize()
    return str(rules().named(kind.table).name_of(kind.id))


def position_of(entity: int) -> HexPos:
    """Returns the hex on which an actor stands. A member of a group stands on the group's hex."""
    return esper.component_for_entity(body_of(entity), HexPos)


def body_of(entity: int) -> int:
    """Returns the entity that stands on the map for an actor: its group, such as a hero's party, or else the actor."""
    membership = esper.try_component(entity, MemberOf)
    return membership.group if membership else entity


def faction_of(entity: int) -> str | None:
    """Returns the id of an actor's `Faction`, or None if it has none. A member of a group is on the group's side."""
    faction = esper.try_component(body_of(entity), Faction)
    return faction.id if faction else None


def members(group: int) -> list[int]:
    """Returns all the members of a group in order of creation, including those whose health is 0."""
    return sorted(entity for entity, membership in esper.get_component(MemberOf) if membership.group == group)


def standing(group: int) -> list[int]:
    """Returns the living members of a group: those that have health left, or have no `Health` at all."""
    living = []
    for member in members(group):
        health = esper.try_component(member, Health)
        if health is None or health.current:
            living.append(member)
    return living


def is_occupied(pos: HexPos, but: int | None = None) -> bool:
    """Returns whether a living actor stands on a hex. The actor `but` is ignored."""
    # This loop reads esper's tables directly instead of calling `esper.get_components`. Moving an actor clears esper's
    # query cache, so that query would be rebuilt for every actor that moves in a frame.
    for entity in entities_by_type().get(Mover, ()):
        components = components_by_type(entity)
        if components.get(HexPos) != pos or entity == but:
            continue
        is_dead = Health in components and not components[Health].current
        if not is_dead and esper.entity_exists(entity):
            return True
    return False


def actors_at() -> dict[HexPos, int]:
    """Returns a dict from each occupied hex to the actor on that hex. Any entity with a `Mover` counts as an actor."""
    return {pos: entity for entity, (pos, _) in sorted(esper.get_components(HexPos, Mover))}


def perks_of(entity: int) -> list[tuple[Kind, Any]]:
    """Returns an entity's perks: the entries of the rules that modify its stats, each as a pair (`Kind`, entry).

    The perks are the entries of the entity's living members (if it is a group), its items, its traits and its status
    conditions, in that order. The entry from which the entity itself was spawned is not included.
    """
    components = components_by_type(entity)
    member_kinds = (components_by_type(member).get(Kind) for member in standing(entity))
    kinds = list(filter(None, member_kinds))
    if Inventory in components:
        inventory = components[Inventory]
        kinds += [Kind(inventory.table, item) for item in inventory.items]
    if Traits in components:
        kinds += components[Traits].kinds
    if Conditions in components:
        kinds += [Kind(rules().schema.name_of(ConditionRule), name) for name in components[Conditions].turns_left]
    return [(kind, entry_of(kind)) for kind in kinds]


def stat(entity: int, name: str, base: float = 0, at: HexPos | None = None) -> float:
    """Returns the value of one of an entity's stats, with all its modifiers.

    The value starts at `base`. Every item, trait, status condition or group member (see `perks_of`) that has a key
    called `name` adds that key's value. Then every function that was given to `app.adjust_stat` may change the result.
    Pass `at` to ask what the stat would be if the entity stood on that hex.

    Any name works, so a key that you add with `app.add_keys("condition", MyPerks)` is a stat at once. A `[condition]`
    can modify only `movement` until a plugin adds more keys. The engine itself reads these stats:

    | Stat | Base | Meaning |
    |---|---|---|
    | `sight` | The actor's entry | How far the actor sees |
    | `movement` | The actor's entry | The movement points that `refill` gives |
    | `most_health` | The entry's `health` | `Health.most`. It is read on spawning, and when the rules are reloaded |
    | `armor` | The actor's entry | The power, or the dice slots, taken off every aimed combat move against the actor |
    | `cover` | 0 | Any cover takes one power off a shot. In a roll, cover is taken off each dice slot's chance |
    | `height` | 0 | An attacker above its target gains one power or dice slot, and may use moves that have `above` |
    | `hazard` | 0 | The wounds that the actor takes when it is pushed into the hex |
    | `footing` | 0 | The hexes taken off every push against the actor |
    | `force` | 0 | The extra hexes of each push or pull by the actor, or by one of its members |
    | `impact` | 0 | The extra wounds when such a push ends in harm |
    | `chains` | 0 | If it is not 0, an actor that such a push bumps into is pushed on in turn |

    To give the ground an effect on a stat, adjust the stat by position:

        app.adjust_stat("cover", lambda entity, pos, cover: cover + 0.2 * ("wooded" in words_at(pos)))
    """
    # The key is read with `vars`, because `getattr` on a pydantic model is slow when the key is missing.
    value = base + sum(vars(rule).get(name, 0) for _, rule in perks_of(entity) if rule)
    for adjust in resource(PlayRegistry).stats.get(name, ()):
        value = adjust(entity, at or position_of(entity), value)
    return value
