"""The party: its heroes, its stores, and how it looks on the map.
Finds the beacons and the villages.
Finds the monsters."""

import esper

from components import Ending, HexPos, Home, Marker, RulesChanged
from components.actors import Died, Discovered, Inventory, Moved, Mover, Revived, Spent
from components.expedition import (
    Beacon,
    DifficultyRule,
    Encounter,
    Monster,
    Party,
    PartyRule,
    ShapingRule,
    Stores,
    Today,
    Village,
)
from components.expedition.events import Refused
from systems import emit, has_resource, inbox, is_known, resource, rules, set_resource, terrain_rule_at
from systems.actors import members, rule_of, standing, stat


class TokenSystem(esper.Processor):
    """Reads Moved, Died, Revived and RulesChanged.

    Writes the party's trail, Home, and its Marker: the standing heroes, on a stand or in a boat.
    """

    def process(self, dt: float) -> None:
        for moved in party_moves():
            set_resource(Home(moved.pos))
            party_state().trail += [moved.pos] if party_state().trail[-1:] != [moved.pos] else []
        if (inbox(Died, Revived, RulesChanged) or party_moves()) and has_resource(Today):
            rule = rules().table(PartyRule)
            stand = rule.boat_stand if terrain_rule_at(here()).shore else rule.stand
            riders = tuple(rule_of(hero).prop or "" for hero in standing(the_party()))
            esper.add_component(the_party(), Marker(stand or "", riders=riders))


class StoresSystem(esper.Processor):
    """Reads Discovered. Writes the Stores: seeing new land brings Focus back."""

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            if resource(Today).day:
                seen = stores().insight + len(discovered.hexes)
                gained, stores().insight = divmod(seen, rules().table(PartyRule).tiles_per_focus)
                gain_focus(gained)


def the_party() -> int:
    for entity, _ in esper.get_component(Party):
        return entity
    raise LookupError('There is no party: only the mode "expedition" has one, from Start on. See app.mode.')


def heroes() -> list[int]:
    """Fallen or not."""
    return members(the_party())


def here() -> HexPos:
    return esper.component_for_entity(the_party(), HexPos)


def stores() -> Stores:
    return esper.component_for_entity(the_party(), Stores)


def party_state() -> Party:
    return esper.component_for_entity(the_party(), Party)


def party_mover() -> Mover:
    return esper.component_for_entity(the_party(), Mover)


def is_day_unspent() -> bool:
    """Nobody has walked or fought today, so the whole day can still be spent on something."""
    return party_mover().rested and not any(esper.has_component(hero, Spent) for hero in heroes())


def gear() -> list[str]:
    return esper.component_for_entity(the_party(), Inventory).items


def party_moves() -> list[Moved]:
    return [moved for moved in inbox(Moved) if moved.entity == the_party()]


def party_stat(name: str, base: float = 0, at: HexPos | None = None) -> int:
    return max(0, round(stat(the_party(), name, base, at)))


def plant_reach() -> int:
    return party_stat("plant_reach", rules().table(ShapingRule).plant_reach)


def difficulty() -> DifficultyRule:
    return rules().entries(DifficultyRule)[party_state().difficulty]


def max_focus() -> int:
    return party_stat("most_focus", rules().table(PartyRule).most_focus)


def gain_focus(amount: int) -> None:
    stores().focus = max(0, min(max_focus(), stores().focus + amount))


def refuses(reason: str | None = None) -> bool:
    """Whether an action on the map cannot be taken now, for `reason` or any other. The player is told why."""
    if has_resource(Ending):
        reason = "The expedition is over."
    elif has_resource(Encounter):
        reason = "Make your choice here first."
    if reason:
        emit(Refused(reason))
    return reason is not None


def beacons() -> list[tuple[HexPos, Beacon]]:
    """The beacons that have been placed so far, in the order in which they are lit."""
    found = [pair for _, pair in esper.get_components(HexPos, Beacon)]
    return sorted(found, key=lambda pair: pair[1].number)


def next_beacon() -> HexPos | None:
    """The goal of the current leg, or None once every beacon is lit."""
    return next((pos for pos, beacon in beacons() if not beacon.lit), None)


def beacon_at(pos: HexPos) -> Beacon | None:
    return dict(beacons()).get(pos)


def beacons_lit() -> int:
    """This is also the number of the current leg, counted from 0."""
    return sum(beacon.lit for _, beacon in esper.get_component(Beacon))


def villages() -> dict[HexPos, Village]:
    """The villages of every leg so far. The world's own villages are sites, and are not among them."""
    return dict(pair for _, pair in sorted(esper.get_components(HexPos, Village)))


def landmark_hexes() -> set[HexPos]:
    """The hexes of the beacons and the villages, which nothing may grow over."""
    return {*dict(beacons()), *villages()}


def monsters() -> dict[int, HexPos]:
    """Each with its hex, the oldest first."""
    return {entity: pos for entity, (pos, _) in sorted(esper.get_components(HexPos, Monster))}


def known_monsters() -> dict[int, HexPos]:
    """The monsters on known land. The map always shows these, and no others act, so the forecast leaves nobody out."""
    return {entity: pos for entity, pos in monsters().items() if is_known(pos)}
