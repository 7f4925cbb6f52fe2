"""What a lit beacon brings: a choice of boons, and the thanks of the villages that still stand."""

import esper

from components import Ending, HexPos, Site
from components.actors import ApplyEffects, Kind, Traits
from components.expedition import BeaconLit, BeaconRule, BoonRule, Happened, SiteKeys, TakeBoon
from systems import emit, has_resource, inbox, is_known, rules, stream
from systems.actors import describe
from systems.core.chance import draw
from systems.expedition.beacons import next_beacon
from systems.expedition.blight import is_blighted
from systems.expedition.party import refuses, stores, the_party


class BoonSystem(esper.Processor):
    """Reads BeaconLit and TakeBoon. Writes the boons on offer, the party's Traits and ApplyEffects."""

    def process(self, dt: float) -> None:
        for take in inbox(TakeBoon):
            if not refuses(None if take.boon in stores().boons else "That boon is not on offer."):
                _take(take.boon)
        # Whoever has not chosen by the next beacon gets the first.
        if inbox(BeaconLit) and stores().boons:
            _take(stores().boons[0])
        if inbox(BeaconLit) and next_beacon() and not has_resource(Ending):
            left = {
                key: rule.weight
                for key, rule in rules().entries(BoonRule).items()
                if rule.weight and key not in boons()
            }
            stores().boons = draw(stream("boons"), left, rules().table(BeaconRule).boons)
            for site in saved_sites():
                if reward := rules().site[site.id].own(SiteKeys).reward:
                    name = site.name or rules().site.name_of(site.id)
                    emit(Happened(f"{name} sends its thanks: {', '.join(describe(reward))}."))
                    emit(ApplyEffects(reward, the_party()))


def boons() -> list[str]:
    """Those that the party has."""
    table = rules().schema.name_of(BoonRule)
    return [kind.id for kind in (esper.try_component(the_party(), Traits) or Traits()).kinds if kind.table == table]


def saved_sites() -> list[Site]:
    """The known sites with a reward that the Blight has not taken."""
    sites = (pair for _, pair in sorted(esper.get_components(HexPos, Site)))
    return [
        site
        for pos, site in sites
        if rules().site[site.id].own(SiteKeys).reward and is_known(pos) and not is_blighted(pos)
    ]


def _take(boon: str) -> None:
    entries, held = rules().entries(BoonRule), esper.try_component(the_party(), Traits) or Traits()
    esper.add_component(the_party(), Traits([*held.kinds, Kind(rules().schema.name_of(BoonRule), boon)]))
    stores().boons = []
    emit(Happened(f"New boon: {entries.name_of(boon)}."))
    emit(ApplyEffects(entries[boon].gain, the_party()))
