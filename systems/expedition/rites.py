"""Rites: what a beacon asks of its place, and the vigil at which it gives the seed for that."""

from random import Random

import esper

from components import HexPos, Notice, Seed
from components.expedition import Beacon, Happened, KeepVigil, RiteRule, SeedRule
from components.world.cell import NOTHING, Cell
from systems import emit, in_world, inbox, is_known, resource, rules, suits_at
from systems.actors import end_turn
from systems.core.chance import draw, key_for
from systems.core.pondering import pondered
from systems.core.tiles import cell_at, supposing
from systems.expedition.party import here, refuses
from systems.expedition.seeds.hand import can_grow, deck, give_seed, palette_of, sown
from systems.expedition.words import counted
from systems.generation.places import in_words


class VigilSystem(esper.Processor):
    """Reads KeepVigil. Writes the Beacon and the Stores' seeds, and ends the turn."""

    def process(self, dt: float) -> None:
        if not inbox(KeepVigil):
            return
        beacon = waiting_beacon()
        if refuses(None if beacon else "A vigil is kept on a beacon whose rite is not met.") or not beacon:
            return
        rite = rules().entries(RiteRule)[beacon.rite or ""]
        beacon.vigils, seed = (beacon.vigils + 1) % rite.days, rules().entries(SeedRule).name_of(rite.seed)
        if beacon.vigils:
            emit(Happened(f"You keep vigil. The {seed} seed comes in {counted(rite.days - beacon.vigils, 'day')}."))
        else:
            give_seed(rite.seed, even_if_full=True)
            emit(Happened(f"The beacon gives you a seed: {seed}."))
        end_turn()


def rites_for(places: list[HexPos]) -> list[str | None]:
    """One for each beacon, all different while there are enough."""
    rng, chosen = Random(key_for(resource(Seed).text, "rites")), list[str | None]()
    for pos in places:
        rites = {
            key: rule.weight for key, rule in rules().entries(RiteRule).items() if rule.weight and _is_fair(rule, pos)
        }
        fresh = {key: weight for key, weight in rites.items() if key not in chosen}
        # A first run begins with few kinds of seed, so its nearest beacons ask for those.
        offered = {key: weight for key, weight in fresh.items() if rules().entries(RiteRule)[key].seed in deck()}
        chosen += draw(rng, offered or fresh or rites, 1) or [None]
    for key, rule in rules().entries(RiteRule).items():
        if can_grow(rule.seed) and not any(suits_at(rule, pos) or _is_fair(rule, pos) for pos in places):
            emit(Notice(f'No beacon has the rite "{key}": its seed, "{rule.seed}", cannot meet it there.'))
    return chosen


def rite_of(beacon: Beacon) -> RiteRule | None:
    """None if it has none, or if the rules have lost it or its seed since."""
    rite = rules().entries(RiteRule).get(beacon.rite or "")
    return rite if rite and can_grow(rite.seed) else None


def rite_is_met(pos: HexPos, beacon: Beacon) -> bool:
    return (rite := rite_of(beacon)) is None or suits_at(rite, pos)


def is_seen_to_be_met(pos: HexPos, beacon: Beacon) -> bool:
    """By known land alone."""
    reach = rite.furthest if (rite := rite_of(beacon)) else 0
    if rite and not any(map(is_known, pos.spiral(reach))):
        return False
    with supposing({near: NOTHING for near in pos.spiral(reach) if not is_known(near)}):
        return rite_is_met(pos, beacon)


@pondered
def seeds_for_rites() -> list[str]:
    """One for each rite that is not yet seen to be met."""
    unlit = (pair for _, pair in sorted(esper.get_components(HexPos, Beacon)) if not pair[1].lit)
    return [rite.seed for pos, beacon in unlit if (rite := rite_of(beacon)) and not is_seen_to_be_met(pos, beacon)]


@pondered
def waiting_beacon() -> Beacon | None:
    """The one that the party stands on, if only its rite keeps it from being lit."""
    found = (beacon for _, (pos, beacon) in esper.get_components(HexPos, Beacon) if pos == here() and not beacon.lit)
    return next((beacon for beacon in found if not rite_is_met(here(), beacon)), None)


def rite_in_words(rite: RiteRule) -> str:
    return rite.text or ", ".join(in_words(rite))


def takes_luck(rite: RiteRule, pos: HexPos) -> bool:
    """Whether one hex of its seed would be too few, whatever else lies there."""
    near, land = pos.neighbors()[0], dict.fromkeys(pos.spiral(rite.furthest), NOTHING)
    with supposing(land | {near: _grown(rite.seed, Cell(next(iter(rules().terrain)))) or NOTHING}):
        return not suits_at(rite, pos)


def _is_fair(rite: RiteRule, pos: HexPos) -> bool:
    """It does not hold yet, but would if its seed grew all round the beacon."""
    if not can_grow(rite.seed) or suits_at(rite, pos):
        return False
    around = [near for near in pos.neighbors() if in_world(near) and not cell_at(near).site]
    with supposing({near: grown for near in around if (grown := _grown(rite.seed, cell_at(near)))}):
        return suits_at(rite, pos)


def _grown(seed: str, cell: Cell) -> Cell | None:
    spared = not cell.words(rules()).isdisjoint(rules().entries(SeedRule)[seed].spares)
    return None if spared else sown(seed, cell, next(iter(palette_of(seed)), None))
