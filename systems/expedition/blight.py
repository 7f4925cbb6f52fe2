"""The Blight: how it spreads, and when it comes."""

import esper
import numpy as np

from components import Coat, HexPos, LookChanged, RulesChanged, TerrainChanged, TileGrown
from components.expedition import Beacon, BeaconLit, BeaconRule, BlightRule, Happened, RunEnded
from components.expedition.run_state import Blight
from components.messages import TracesChanged
from components.world.cell import Cell
from systems import emit, inbox, resource, rules, tile_at, try_resource
from systems.actors import hurt, in_stage, stat
from systems.actors.cost_fields import NEVER, Field, box_around, cost_grid, spread
from systems.core.tiles import cell_at
from systems.expedition.ground import ground_of
from systems.expedition.party import here, party_moves, the_party

# Its arrival is worked out for a block that reaches at least this far beyond the party, and widens to twice that.
_MARGIN = 12


class BlightSystem(esper.Processor):
    """Reads the stages "blight" and "exposure", and BeaconLit; and Moved, TileGrown, TerrainChanged, TracesChanged and
    RulesChanged, to keep its course up to date. Writes the Blight, Coats, LookChanged and RunEnded, and hurts heroes.
    """

    def process(self, dt: float) -> None:
        if not (inbox(object) and (blight := try_resource(Blight))):
            return
        if _widen(blight) | bool(inbox(TerrainChanged, TracesChanged, RulesChanged)):
            held = np.where(blight.arrival <= max(1, blight.level), blight.arrival, NEVER)
            blight.arrival = spread(held, blight_costs(blight.corner, blight.arrival.shape), floor=blight.level + 1)
        _coat([grown.pos for grown in inbox(TileGrown) if is_blighted(grown.pos)])
        blight.wait += len(inbox(BeaconLit)) * rules().table(BeaconRule).holds
        if in_stage("blight"):
            advance(blight)
        if in_stage("exposure") and is_blighted(here()) and (damage := _burn(the_party())):
            emit(Happened(f"The Blight burns: each hero loses {damage} health."))
            hurt(the_party(), damage, "blight")


def with_hazard(entity: int, pos: HexPos, wounds: float) -> float:
    return wounds + ground_of(cell_at(pos)).hazard + (_burn(entity) if is_blighted(pos) else 0)


def _burn(entity: int) -> int:
    return max(0, rules().table(BlightRule).damage - round(stat(entity, "blight_ward")))


def blight_cost(cell: Cell) -> float:
    return ground_of(cell).blight


def blight_costs(corner: HexPos, shape: tuple[int, ...]) -> Field:
    return cost_grid(corner, shape, blight_cost)


def blight_sources() -> dict[HexPos, int]:
    """Where it starts, each with the level at which it does."""
    return {resource(Blight).origin: 1}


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
        return
    if blight.level == 0:
        emit(Happened("The Blight has broken out."))
    before, blight.level = blight.level, min(NEVER - 1, blight.level + blight.pace)
    _coat(hexes_between(blight, before, blight.level))
    if any(is_blighted(pos) and not beacon.lit for _, (pos, beacon) in esper.get_components(HexPos, Beacon)):
        emit(RunEnded("blight", "The Blight has taken an unlit beacon."))


def _coat(hexes: list[HexPos]) -> None:
    rule = rules().table(BlightRule)
    tiles = {pos: tile for pos in hexes if (tile := tile_at(pos))}
    coat = Coat(rule.color, rule.stain, tuple(rule.props))
    for tile in tiles.values():
        esper.add_component(tile, coat)
    if tiles:
        emit(LookChanged(tuple(tiles)))


def _widen(blight: Blight) -> bool:
    if not party_moves():
        return False
    last = blight.corner + HexPos(*blight.arrival.shape) - HexPos(1, 1)
    if min(*(here() - blight.corner), *(last - here())) >= _MARGIN:
        return False
    reach = HexPos(2 * _MARGIN, 2 * _MARGIN)
    corner, shape = box_around([blight.corner, last, here() - reach, here() + reach], 0)
    q, r = blight.corner - corner
    widths = ((q, shape[0] - q - blight.arrival.shape[0]), (r, shape[1] - r - blight.arrival.shape[1]))
    blight.corner, blight.arrival = corner, np.pad(blight.arrival, widths, constant_values=NEVER)
    return True
