"""Lighting a beacon, and the rewards that follow.

A *rite* is a requirement that the land round a beacon must meet before the beacon can be lit. The base game has none.
"""

import esper

from components import Cells, Ending, HexPos, Marker, RulesChanged, Site, TerrainChanged, TracesChanged, Turn
from components.actors import ApplyEffects, Moved
from components.expedition import (
    Beacon,
    BeaconLit,
    BeaconRule,
    Guardian,
    Happened,
    Morning,
    RiteRule,
    RunEnded,
    SeedRule,
    SiteKeys,
    Village,
)
from components.expedition.events import BeginLeg
from systems import (
    cell_at,
    describe_place,
    draw_weighted,
    emit,
    has_resource,
    inbox,
    is_known,
    mark_revealed,
    resource,
    rules,
    stream,
    suits_at,
)
from systems.actors import describe, heal, revive
from systems.expedition.rules.boons import give_boon, offer_boons
from systems.expedition.rules.queries import (
    beacon_at,
    beacons,
    beacons_lit,
    here,
    monsters,
    next_beacon,
    party_stat,
    party_state,
    refresh_party,
    stores,
    the_party,
    threatened_villages,
)
from systems.expedition.rules.seeds import can_grow, deal_seeds, give_seed, planted_cell, why_seed_fails
from systems.expedition.rules.veins import days_until_blight, is_blighted, wither_veins


def place_beacon(pos: HexPos, number: int) -> None:
    """Creates an unlit beacon. `number` is its place in the order of lighting, counted from 0."""
    marker = Marker(rules().table(BeaconRule).prop or "", landmark=True)
    esper.create_entity(pos, Beacon(number, rite=_choose_rite(pos)), marker)


class BeaconSystem(esper.Processor):
    """Lights the next beacon when the party stands on it and any requirement on the nearby land (its rite) is met.

    Reads Moved, Morning, TerrainChanged, TracesChanged and RulesChanged.
    Writes BeaconLit, the rewards with their ApplyEffects, the next hand of seeds, and BeginLeg or RunEnded.
    """

    def process(self, dt: float) -> None:
        if not inbox(Moved, Morning, TerrainChanged, TracesChanged, RulesChanged):
            return
        pos = next_beacon()
        beacon = beacon_at(pos) if pos else None
        if beacon is None or pos != here() or has_resource(Ending):
            return
        # A party that is pushed onto the beacon at night lights it only in the morning, so that the night plays out as
        # its preview showed.
        if resource(Turn).is_ending:
            return
        if rite_is_met(pos, beacon):
            _light_beacon(pos, beacon)
        else:
            _give_rite_seed(beacon)


def _light_beacon(pos: HexPos, beacon: Beacon) -> None:
    """Lights a beacon, clears the Blight and nearby monsters, heals the party, and wins the run or continues it."""
    rule = rules().table(BeaconRule)
    mark_revealed("The beacon is lit.")
    beacon.lit = True
    beacon.days_to_spare = days_until_blight(pos) or 0
    for entity, (beacon_pos, _) in esper.get_components(HexPos, Beacon):
        if beacon_pos == pos:
            esper.add_component(entity, Marker(rule.lit_prop or "", landmark=True))
    for monster, monster_pos in monsters().items():
        if monster_pos.distance(pos) <= rule.scatters and not esper.has_component(monster, Guardian):
            esper.delete_entity(monster)
    wither_veins()
    healing = party_stat("beacon_heals", rule.heals)
    heal(the_party(), healing)
    revive(the_party(), healing)
    emit(BeaconLit(pos))
    saved_villages = threatened_villages()
    for village in saved_villages:
        village.fate = "saved"
    if beacons_lit() >= party_state().legs:
        emit(RunEnded("won", "The last beacon burns, and the Blight withers."))
    else:
        _reward_and_begin_next_leg(saved_villages)


def _reward_and_begin_next_leg(saved_villages: list[Village]) -> None:
    """Gives the party new seed cards and its rewards for a lit beacon, and starts the journey to the next beacon."""
    emit(Happened("The beacon burns! The veins wither, and wounds close.", is_routine=True))
    deal_seeds()
    for village in saved_villages:
        emit(Happened(f"{village.name} is saved.", is_routine=True))
        if village.boon:
            give_boon(village.boon)
    _pay_site_rewards()
    offer_boons()
    refresh_party()
    emit(BeginLeg())


def _pay_site_rewards() -> None:
    """Gives the party the `reward` of each site that it has discovered and that the Blight has not taken."""
    for _, (pos, site) in sorted(esper.get_components(HexPos, Site)):
        reward = rules().site[site.id].own(SiteKeys).reward
        if reward and is_known(pos) and not is_blighted(pos):
            name = site.name or rules().site.name_of(site.id)
            emit(Happened(f"{name} sends its thanks: {', '.join(describe(reward))}."))
            emit(ApplyEffects(reward, the_party()))


def rite_of(beacon: Beacon) -> RiteRule | None:
    """Returns the rule of a beacon's rite, which is a requirement on the land round the beacon.

    Returns None if the beacon has no rite, if the rules no longer define it, or if its seed cannot grow in this world.
    """
    rite = rules().entries(RiteRule).get(beacon.rite or "")
    return rite if rite and can_grow(rite.seed) else None


def rite_is_met(pos: HexPos, beacon: Beacon, cells: Cells | None = None) -> bool:
    """Returns whether the land round a beacon meets the beacon's requirement (its rite), so that it can be lit.

    `cells` replaces the contents of some hexes, so that a planting can be tested before it is made.
    """
    rite = rite_of(beacon)
    if rite is None or suits_at(rite, pos, cells):
        return True
    # If no planting could meet the requirement, as on blighted ground, it is waived so that the run cannot get stuck.
    return not _can_be_met_by_planting(rite, pos)


def describe_rite(rite: RiteRule) -> str:
    """Returns the text that tells the player what land a beacon needs round it before it can be lit."""
    return rite.text or ", ".join(describe_place(rite))


def _choose_rite(pos: HexPos) -> str | None:
    """Returns the id of a random rite (a requirement on nearby land) for a beacon on this hex, or None if none fits.

    Rites that no earlier beacon has had are preferred.
    """
    rites = rules().entries(RiteRule)
    possible = {key: rite.weight for key, rite in rites.items() if rite.weight and _can_be_met_by_planting(rite, pos)}
    used = {beacon.rite for _, beacon in beacons()}
    unused = {key: weight for key, weight in possible.items() if key not in used}
    drawn = draw_weighted(stream("rites"), unused or possible, 1)
    return drawn[0] if drawn else None


def _can_be_met_by_planting(rite: RiteRule, pos: HexPos) -> bool:
    """Returns whether a beacon's requirement is unmet, but would be met if `rite.seed` grew all round the beacon."""
    if not can_grow(rite.seed) or suits_at(rite, pos):
        return False
    cells = {near: cell_at(near) for near in pos.neighbors()}
    grown = {near: planted_cell(rite.seed, cell) for near, cell in cells.items() if not why_seed_fails(rite.seed, cell)}
    return suits_at(rite, pos, grown)


def _give_rite_seed(beacon: Beacon) -> None:
    """Gives the party the seed card that it needs to meet a beacon's requirement, unless it holds one already."""
    rite = rite_of(beacon)
    if rite and rite.seed not in stores().seeds:
        give_seed(rite.seed)
        name = rules().entries(SeedRule).name_of(rite.seed)
        emit(Happened(f"The beacon asks for {describe_rite(rite)}, and gives you a seed: {name}."))
