"""Boons: the rewards of saved villages, and the choice that a lit beacon offers."""

import esper

from components import HexPos, Site
from components.actors import ApplyEffects, Kind, Traits
from components.expedition import BeaconRule, BoonRule, Happened, SiteKeys, TakeBoon
from systems import draw_weighted, emit, inbox, is_known, rules, stream
from systems.actors import describe
from systems.expedition.beacons import villages
from systems.expedition.party import refuses, stores, the_party
from systems.expedition.veins import is_blighted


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
