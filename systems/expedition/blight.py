"""The Blight spreads."""

import esper
import numpy as np

from components import Coat, HexPos, LookChanged, RulesChanged, TerrainChanged, TileGrown
from components.expedition.events import BeaconLit, Befalls, Dusk, Happened, Hurt, PartyMoved, Revealed, RunEnded
from components.expedition.run_state import Blight
from components.expedition.tables import BeaconRule, BlightRule
from systems import emit, inbox, rules, tile_at, try_resource
from systems.expedition.queries.company import bonus, credit
from systems.expedition.queries.figures import beacons, here
from systems.expedition.queries.forecast import hexes_between, is_blighted
from systems.expedition.queries.ground import traits_of
from systems.expedition.queries.spread import NEVER, box_around, cost_grid, spread

# Its arrival is worked out for a block that reaches at least this far beyond the party, and widens to twice that.
_MARGIN = 12


class BlightSystem(esper.Processor):
    """Reads Dusk, BeaconLit and Befalls; and PartyMoved, TileGrown, TerrainChanged, Revealed and RulesChanged, to keep
    its course up to date.
    Writes the Blight, Coats, LookChanged, Hurt and RunEnded.
    """

    def process(self, dt: float) -> None:
        blight = try_resource(Blight)
        if blight is None or not inbox(object):
            return
        if _widen(blight) | bool(inbox(TerrainChanged, RulesChanged, Revealed)):
            costs = cost_grid(blight.corner, blight.arrival.shape, lambda terrain: traits_of(terrain).blight)
            held = np.where(blight.arrival <= max(1, blight.level), blight.arrival, NEVER)
            blight.arrival = spread(held, costs, floor=blight.level + 1)
        _coat([grown.pos for grown in inbox(TileGrown) if is_blighted(grown.pos)])
        blight.wait += len(inbox(BeaconLit)) * rules().table(BeaconRule).holds
        for befalls in inbox(Befalls):
            blight.wait += max(0, befalls.effects.blight)
            for _ in range(-befalls.effects.blight):
                _advance(blight)
        for _ in inbox(Dusk):
            _advance(blight)
            if is_blighted(here()):
                credit("blight_ward")
                if (damage := rules().table(BlightRule).damage - bonus("blight_ward")) > 0:
                    emit(Happened(f"The Blight burns: each hero loses {damage} health."))
                    emit(Hurt(damage, "blight"))


def _advance(blight: Blight) -> None:
    if blight.wait:
        blight.wait -= 1
        return
    if blight.level == 0:
        emit(Happened("The Blight has broken out."))
    before, blight.level = blight.level, min(NEVER - 1, blight.level + blight.pace)
    _coat(hexes_between(blight, before, blight.level))
    if any(is_blighted(pos) and not beacon.lit for pos, beacon in beacons()):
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
    if not inbox(PartyMoved):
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
