"""The Blight: how it spreads, and when it comes."""

import esper
import numpy as np

from components import Coat, Health, HexPos, LookChanged, Marker, RulesChanged, TerrainChanged, TileGrown
from components.actors import Died
from components.expedition import Beacon, BeaconLit, BeaconRule, BlightRule, Happened, Root, RunEnded
from components.expedition.run_state import Blight
from components.messages import TracesChanged
from components.world.cell import Cell
from systems import emit, inbox, resource, rules, tile_at, try_resource
from systems.actors import health_worth, hurt, in_stage, stat
from systems.actors.cost_fields import NEVER, Field, box_around, cost_grid, spread
from systems.core.tiles import cell_at
from systems.expedition.ground import ground_of
from systems.expedition.party import here, party_moves, the_party
from systems.expedition.words import counted

# Its arrival is worked out for a block that reaches at least this far beyond the party.
MARGIN = 12
# A block that has become too small is widened this far, so that the next step does not widen it again.
_WIDENED = 16
# In movement points, for each coin that a wound is worth. It burns by the night, in which a party crosses two hexes.
_DREAD = 1.2
_PALED = 0.5


class BlightSystem(esper.Processor):
    """Reads the stages "blight" and "exposure", BeaconLit and Died; and Moved, TileGrown, TerrainChanged,
    TracesChanged and RulesChanged, to keep its course up to date.
    Writes the Blight, Coats, LookChanged and RunEnded, and hurts heroes.
    """

    def process(self, dt: float) -> None:
        if not (inbox(object) and (blight := try_resource(Blight))):
            return
        if _widen(blight) | bool(inbox(TerrainChanged, TracesChanged, RulesChanged)):
            _find_course(blight, np.where(blight.arrival <= blight.level, blight.arrival, NEVER))
        for died in inbox(Died):
            if torn := esper.try_components(died.entity, HexPos, Root):
                _wither(blight, *torn)
        if grown := inbox(TileGrown):
            _coat([each.pos for each in grown if is_blighted(each.pos)])
        if inbox(BeaconLit) and (unlit := sum(not beacon.lit for _, beacon in esper.get_component(Beacon))):
            blight.wait += len(inbox(BeaconLit)) * rules().table(BeaconRule).holds
            if unlit == 1 and (rally := rules().table(BlightRule).rally) > 1:
                blight.pace = round(blight.pace * rally)
                emit(Happened(f"The Blight turns on the last beacon, at {rally:g} times its pace."))
        for lit in inbox(BeaconLit):
            emit(LookChanged((lit.pos,)))
            held = hexes_between(blight, 0, blight.level)
            if all(beacon.lit for _, beacon in esper.get_component(Beacon)):
                _cleanse(held)
            elif blight.wait:
                _coat(held, paled=True)
        if in_stage("blight"):
            advance(blight)
        if in_stage("exposure") and is_blighted(here()) and (damage := blight_burn(the_party())):
            emit(Happened(f"The Blight burns: each hero loses {damage} health."))
            hurt(the_party(), damage, "blight")


def _find_course(blight: Blight, held: Field) -> None:
    costs = blight_costs(blight.corner, blight.arrival.shape)
    blight.arrival = spread(np.minimum(held, _sources(blight)), costs, floor=blight.level + 1)


def _sources(blight: Blight) -> Field:
    levels = np.full(blight.arrival.shape, NEVER, np.int32)
    for pos, level in blight_sources().items():
        levels[pos - blight.corner] = level
    return levels


def _wither(blight: Blight, pos: HexPos, root: Root) -> None:
    """A root is set back, and the Blight leaves each hex that it would then not have reached yet."""
    days = rules().table(BlightRule).root_setback
    esper.create_entity(pos, Root(min(NEVER, root.wakes + days * blight.pace)))
    others = spread(_sources(blight), blight_costs(blight.corner, blight.arrival.shape))
    before = hexes_between(blight, 0, blight.level)
    _find_course(blight, np.where(np.maximum(others, blight.arrival) <= blight.level, others, NEVER))
    _cleanse([pos for pos in before if not is_blighted(pos)])
    emit(Happened(f"The root is torn out. What is left in the ground is set back by {counted(days, 'day')}."))


def with_hazard(entity: int, pos: HexPos, wounds: float) -> float:
    return wounds + ground_of(cell_at(pos)).hazard + (blight_burn(entity) if is_blighted(pos) else 0)


def blight_burn(entity: int) -> int:
    return max(0, rules().table(BlightRule).damage - round(stat(entity, "blight_ward")))


def dread_of_blight() -> float:
    """The movement that a route gives up to keep off one blighted hex."""
    return _DREAD * blight_burn(the_party()) * health_worth(the_party())


def blight_cost(cell: Cell) -> float:
    return ground_of(cell).blight


def blight_costs(corner: HexPos, shape: tuple[int, ...]) -> Field:
    return cost_grid(corner, shape, blight_cost)


def blight_sources() -> dict[HexPos, int]:
    """Where it starts, each with the level at which it does."""
    found = sorted(esper.get_components(HexPos, Root))
    # What a torn root leaves is the newer entity, so it takes that root's place.
    return {resource(Blight).origin: 1} | {pos: root.wakes for _, (pos, root) in found}


def root_marker(prop: str) -> Marker:
    """Its tint tells it from a beacon on the minimap."""
    return Marker(prop, "#e9a8ff", landmark=True)


def roots() -> dict[HexPos, Root]:
    """Those that can still be torn out."""
    found = sorted(esper.get_components(HexPos, Root, Health))
    return {pos: root for _, (pos, root, health) in found if health.current}


def arrival_at(pos: HexPos) -> int:
    blight = resource(Blight)
    q, r = pos - blight.corner
    across, up = blight.arrival.shape
    return blight.arrival.item(q, r) if 0 <= q < across and 0 <= r < up else NEVER


def is_blighted(pos: HexPos) -> bool:
    return arrival_at(pos) <= resource(Blight).level


def days_until_blight(pos: HexPos) -> int | None:
    """How many turns must end before it holds this hex, as things stand. None if it never will."""
    return days_until(arrival_at(pos))


def days_until(arrival: int) -> int | None:
    blight = resource(Blight)
    if arrival >= NEVER:
        return None
    return 0 if arrival <= blight.level else blight.wait - (blight.level - arrival) // blight.pace


def taken_tonight() -> list[HexPos]:
    """The hexes that it will take when this turn ends."""
    blight = resource(Blight)
    return [] if blight.wait else hexes_between(blight, blight.level, blight.level + blight.pace)


def hexes_between(blight: Blight, low: int, high: int) -> list[HexPos]:
    return [
        HexPos(q, r)
        for q, r in (np.argwhere((blight.arrival > low) & (blight.arrival <= high)) + blight.corner).tolist()
    ]


def advance(blight: Blight) -> None:
    if blight.wait:
        blight.wait -= 1
        if not blight.wait:
            _coat(hexes_between(blight, 0, blight.level))
        return
    if blight.level == 0:
        emit(Happened("The Blight has broken out."))
    before, blight.level = blight.level, min(NEVER - 1, blight.level + blight.pace)
    _coat(hexes_between(blight, before, blight.level))
    for entity, (root, _) in esper.get_components(Root, Health):
        if before < root.wakes <= blight.level:
            emit(Happened("A root of the Blight wakes."))
            if prop := rules().table(BlightRule).awake_prop:
                esper.add_component(entity, root_marker(prop))
    beacons = (pair for _, pair in esper.get_components(HexPos, Beacon))
    if taken := [beacon.number for pos, beacon in beacons if is_blighted(pos) and not beacon.lit]:
        emit(RunEnded("blight", f"The Blight has taken beacon {min(taken) + 1}, unlit."))


def _coat(hexes: list[HexPos], paled: bool = False) -> None:
    """While a beacon holds it back, its thorns are gone and its stain is thin."""
    rule = rules().table(BlightRule)
    coat = Coat(rule.color, rule.stain * _PALED) if paled else Coat(rule.color, rule.stain, tuple(rule.props))
    tiles = {pos: tile for pos in hexes if (tile := tile_at(pos)) and esper.try_component(tile, Coat) != coat}
    for tile in tiles.values():
        esper.add_component(tile, coat)
    if tiles:
        emit(LookChanged(tuple(tiles)))


def _cleanse(hexes: list[HexPos]) -> None:
    tiles = {pos: tile for pos in hexes if (tile := tile_at(pos))}
    for tile in tiles.values():
        esper.try_remove_component(tile, Coat)
    emit(LookChanged(tuple(tiles)))


def _widen(blight: Blight) -> bool:
    if not party_moves():
        return False
    last = blight.corner + HexPos(*blight.arrival.shape) - HexPos(1, 1)
    if min(*(here() - blight.corner), *(last - here())) >= MARGIN:
        return False
    reach = HexPos(_WIDENED, _WIDENED)
    corner, shape = box_around([blight.corner, last, here() - reach, here() + reach], 0)
    q, r = blight.corner - corner
    widths = ((q, shape[0] - q - blight.arrival.shape[0]), (r, shape[1] - r - blight.arrival.shape[1]))
    blight.corner, blight.arrival = corner, np.pad(blight.arrival, widths, constant_values=NEVER)
    return True
