"""Rites: what a beacon asks of its place before it can be lit. The base game has none, but a mod may."""

from components import Cells, HexPos
from components.expedition import Beacon, Happened, RiteRule, SeedRule
from systems import cell_at, describe_place, draw_weighted, emit, rules, stream, suits_at
from systems.expedition.beacons import beacons
from systems.expedition.party import stores
from systems.expedition.seeds.hand import can_grow, give_seed, sown, spares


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


def rite_in_words(rite: RiteRule) -> str:
    return rite.text or ", ".join(describe_place(rite))


def give_rite_seed(beacon: Beacon) -> None:
    rite = rite_of(beacon)
    if rite and rite.seed not in stores().seeds:
        give_seed(rite.seed)
        name = rules().entries(SeedRule).name_of(rite.seed)
        emit(Happened(f"The beacon asks for {rite_in_words(rite)}, and gives you a seed: {name}."))


def _is_fair(rite: RiteRule, pos: HexPos) -> bool:
    """Whether the rite does not hold yet, but would if its seed grew all round the beacon."""
    if not can_grow(rite.seed) or suits_at(rite, pos):
        return False
    cells = {near: cell_at(near) for near in pos.neighbors()}
    grown = {near: sown(rite.seed, cell) for near, cell in cells.items() if not spares(rite.seed, cell)}
    return suits_at(rite, pos, grown)
