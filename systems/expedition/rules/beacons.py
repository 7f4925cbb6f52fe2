"""Rites: what a beacon asks of its place before it can be lit. The base game has none, but a mod may.
Boons: the rewards of saved villages, and the choice that a lit beacon offers."""

import esper

from components import Cells, HexPos, Site
from components.actors import ApplyEffects, Kind, Traits
from components.expedition import Beacon, BeaconRule, BoonRule, Happened, RiteRule, SeedRule, SiteKeys, TakeBoon
from systems import cell_at, describe_place, draw_weighted, emit, inbox, is_known, rules, stream, suits_at
from systems.actors import describe
from systems.expedition.rules.queries import beacons, refuses, stores, the_party, villages
from systems.expedition.rules.seeds import can_grow, give_seed, planted_cell, why_seed_fails
from systems.expedition.rules.veins import is_blighted


def choose_rite(pos: HexPos) -> str | None:
    """A rite for a beacon on this hex. Those that no beacon has had come first."""
    rites = rules().entries(RiteRule)
    fair = {key: rite.weight for key, rite in rites.items() if rite.weight and _is_fair(rite, pos)}
    used = {beacon.rite for _, beacon in beacons()}
    unused = {key: weight for key, weight in fair.items() if key not in used}
    return next(iter(draw_weighted(stream("rites"), unused or fair, 1)), None)


def rite_of(beacon: Beacon) -> RiteRule | None:
    """None if it has none, or if the rules have lost the rite or its seed since."""
    rite = rules().entries(RiteRule).get(beacon.rite or "")
    return rite if rite and can_grow(rite.seed) else None


def rite_is_met(pos: HexPos, beacon: Beacon, cells: Cells | None = None) -> bool:
    """With `cells`, it answers for land in which those hexes have changed."""
    rite = rite_of(beacon)
    # The Blight may have taken the ground that the rite needs, and a run must never be stuck for that.
    return rite is None or suits_at(rite, pos, cells) or not _is_fair(rite, pos)


def describe_rite(rite: RiteRule) -> str:
    return rite.text or ", ".join(describe_place(rite))


def give_rite_seed(beacon: Beacon) -> None:
    rite = rite_of(beacon)
    if rite and rite.seed not in stores().seeds:
        give_seed(rite.seed)
        name = rules().entries(SeedRule).name_of(rite.seed)
        emit(Happened(f"The beacon asks for {describe_rite(rite)}, and gives you a seed: {name}."))


def _is_fair(rite: RiteRule, pos: HexPos) -> bool:
    """Whether the rite does not hold yet, but would if its seed grew all round the beacon."""
    if not can_grow(rite.seed) or suits_at(rite, pos):
        return False
    cells = {near: cell_at(near) for near in pos.neighbors()}
    grown = {near: planted_cell(rite.seed, cell) for near, cell in cells.items() if not why_seed_fails(rite.seed, cell)}
    return suits_at(rite, pos, grown)


class BoonSystem(esper.Processor):
    """Reads TakeBoon. Writes the boons on offer, the party's Traits and ApplyEffects."""

    def process(self, dt: float) -> None:
        for take in inbox(TakeBoon):
            if not refuses(None if take.boon in stores().boons else "That boon is not on offer."):
                stores().boons = []
                give_boon(take.boon)


def boons() -> list[str]:
    """The ids of the boons that the party has."""
    table = rules().schema.name_of(BoonRule)
    return [kind.id for kind in _traits().kinds if kind.table == table]


def give_boon(boon: str) -> None:
    entries = rules().entries(BoonRule)
    kind = Kind(rules().schema.name_of(BoonRule), boon)
    esper.add_component(the_party(), Traits([*_traits().kinds, kind]))
    emit(Happened(f"New boon: {entries.name_of(boon)}."))
    emit(ApplyEffects(entries[boon].gain, the_party()))


def draw_boons(count: int) -> list[str]:
    """Random boons that the party does not have, and that are neither on offer nor promised by a village."""
    promised = [village.boon for village in villages().values() if village.fate == "threatened"]
    taken = {*boons(), *stores().boons, *promised}
    weights = {key: rule.weight for key, rule in rules().entries(BoonRule).items() if rule.weight and key not in taken}
    return draw_weighted(stream("boons"), weights, count)


def offer_boons() -> None:
    # A player who has not chosen by the next beacon gets the first.
    if stores().boons:
        give_boon(stores().boons[0])
    stores().boons = []
    stores().boons = draw_boons(rules().table(BeaconRule).boons)


def reward_sites() -> None:
    """Pays the `reward` of each known site that the Blight has not taken."""
    for _, (pos, site) in sorted(esper.get_components(HexPos, Site)):
        reward = rules().site[site.id].own(SiteKeys).reward
        if reward and is_known(pos) and not is_blighted(pos):
            name = site.name or rules().site.name_of(site.id)
            emit(Happened(f"{name} sends its thanks: {', '.join(describe(reward))}."))
            emit(ApplyEffects(reward, the_party()))


def _traits() -> Traits:
    return esper.try_component(the_party(), Traits) or Traits()
