"""Access to the state of a run: the party, the day, the beacons, the villages and the monsters."""

import esper

from components import Ending, HexPos
from components.actors import Inventory, Moved, Mover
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
from systems import emit, has_resource, inbox, is_during, is_known, resource, rules
from systems.actors import members, refill, stat


def the_party() -> int:
    """Returns the party's entity. Raises `LookupError` before `Start`, and in any mode but `"expedition"`."""
    for entity, _ in esper.get_component(Party):
        return entity
    raise LookupError('There is no party: only the mode "expedition" has one, from Start on. See app.mode.')


def heroes() -> list[int]:
    """Returns the entities of the party's heroes, including those who have fallen.

    A hero has the components `Kind("class", id)`, `Health`, `MemberOf(the_party())` and `Faction("heroes")`, and
    `Spent` once it has made today's combat move. A hero has no `HexPos`, since it stands wherever the party does.
    """
    return members(the_party())


def here() -> HexPos:
    """Returns the hex on which the party stands."""
    return esper.component_for_entity(the_party(), HexPos)


def stores() -> Stores:
    """Returns the party's `Stores`: its seeds, supplies, gold and Focus, and the boons on offer.

    This is the component itself, so a system can change it:

        stores().gold += 5
    """
    return esper.component_for_entity(the_party(), Stores)


def party_state() -> Party:
    return esper.component_for_entity(the_party(), Party)


def party_mover() -> Mover:
    return esper.component_for_entity(the_party(), Mover)


def gear() -> list[str]:
    """Returns the ids of the party's items. Appending to the list gives the party an item."""
    return esper.component_for_entity(the_party(), Inventory).items


def difficulty() -> DifficultyRule:
    return rules().entries(DifficultyRule)[party_state().difficulty]


def party_moves() -> list[Moved]:
    """Returns this frame's `Moved` events that are about the party."""
    return [moved for moved in inbox(Moved) if moved.entity == the_party()]


def party_stat(name: str, base: float = 0, at: HexPos | None = None) -> int:
    """Returns one of the party's stats after all modifiers, as a whole number that is never negative."""
    return max(0, round(stat(the_party(), name, base, at)))


def plant_reach() -> int:
    """Returns the greatest distance, in hexes, at which the party can plant a seed."""
    return party_stat("plant_reach", rules().table(ShapingRule).plant_reach)


def max_focus() -> int:
    """Returns the most Focus points that the party can hold. It is 0 if the rules do not use Focus."""
    return party_stat("most_focus", rules().table(PartyRule).most_focus)


def gain_focus(amount: int) -> None:
    """Adds to the party's Focus, which stays between 0 and the most that the party can hold."""
    stores().focus = max(0, min(max_focus(), stores().focus + amount))


def refresh_party() -> None:
    """Lets the party walk, fight and plant again, as on a new day."""
    resource(Today).planted = False
    refill(the_party())


def is_night(days_on: int = 0) -> bool:
    """Returns whether today is a dark day. The base game has none, and the mod `survival` adds them.

    `days_on` asks about another day: 1 is tomorrow, and -1 is yesterday.
    """
    day = resource(Today).day + days_on
    return day > 0 and is_during("night", turn=day)


def refuses(reason: str | None = None) -> bool:
    """Returns whether a player's command, such as a walk, must be refused. If so, the player is told the reason.

    A command is refused during an `Encounter`, after the run has ended, and whenever you pass a `reason`.
    Call this in the system that carries out a command of your own:

        for _ in inbox(Pray):
            if not refuses(None if stores().gold else "You have no gold to offer."):
                stores().gold -= 1
    """
    if has_resource(Ending):
        reason = "The expedition is over."
    elif has_resource(Encounter):
        reason = "Make your choice here first."
    if reason:
        emit(Refused(reason))
    return reason is not None


def beacons() -> list[tuple[HexPos, Beacon]]:
    """Returns the hex and the `Beacon` of every beacon that has been placed, in the order in which they are lit.

    A beacon is placed only when the journey to it begins, except that a hand-drawn map places all its beacons at once.
    """
    placed = [(pos, beacon) for _, (pos, beacon) in esper.get_components(HexPos, Beacon)]
    return sorted(placed, key=lambda pair: pair[1].number)


def next_beacon() -> HexPos | None:
    """Returns the hex of the beacon that the party must light next, or None if no beacon is waiting to be lit."""
    return next((pos for pos, beacon in beacons() if not beacon.lit), None)


def beacon_at(pos: HexPos) -> Beacon | None:
    return dict(beacons()).get(pos)


def beacons_lit() -> int:
    """Returns the number of lit beacons. This is also the index of the current leg of the run, counted from 0."""
    return sum(beacon.lit for _, beacon in esper.get_component(Beacon))


def villages() -> dict[HexPos, Village]:
    """Returns a dict from hex to `Village` for every village that the Blight has threatened so far in this run.

    Villages that the world generator scatters over the map are ordinary sites, and are not included.
    """
    return dict(pair for _, pair in sorted(esper.get_components(HexPos, Village)))


def threatened_villages() -> list[Village]:
    """Returns the villages of this leg that still stand."""
    return [village for village in villages().values() if village.fate == "threatened"]


def landmark_hexes() -> set[HexPos]:
    """Returns the hexes of the beacons and the villages.

    No seed can be planted on these hexes, and no terrain-change rule may make them impassable.
    """
    return {*dict(beacons()), *villages()}


def monsters() -> dict[int, HexPos]:
    """Returns a dict from each monster's entity to its hex, oldest first. It includes monsters on unexplored land."""
    return {entity: pos for entity, (pos, _) in sorted(esper.get_components(HexPos, Monster))}


def known_monsters() -> dict[int, HexPos]:
    """Returns a dict from entity to hex for the monsters on explored land.

    Only these monsters are drawn and only these act, so the preview of the coming night includes every attacker.
    """
    return {entity: pos for entity, pos in monsters().items() if is_known(pos)}
