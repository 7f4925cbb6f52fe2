"""The `inside` pass: oases in deserts, glades in forests.
The pass that runs the changes marked `at_birth`."""

from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np

from components import States
from components.grid import DIRECTIONS
from components.rules import Rules
from systems.terrain.cell_grid import CellPalette, LandSnapshot
from systems.terrain.changes import evaluate_change, resolve_conflicts
from systems.terrain.land import Floats, Land, Mask, TerrainPalette

INSIDE_REACH = 2


def wishes(
    palette: TerrainPalette, climate: Mapping[str, Floats], rolls: Callable[[str], Floats]
) -> list[tuple[int, Mask, Mask]]:
    """Each `inside` terrain's index, the neighbours that it accepts, and the hexes that it would take."""
    found: list[tuple[int, Mask, Mask]] = []
    # A deck's counts are exact.
    if palette.rules.world.deck:
        return found
    for index, (terrain, rule) in enumerate(palette.rules.terrain.items()):
        if rule.inside:
            lucky = rolls(f"inside {terrain}") < rule.chance
            welcome = palette.matching(rule.inside) & ~palette.bans[:, index]
            found.append((index, welcome, lucky & palette.in_climate(terrain, climate, lucky.shape)))
    return found


def place_inside_terrains(land: Land) -> None:
    neighbors = land.around(land.terrain).reshape(6, -1)
    claimed = np.full_like(land.terrain, land.palette.none)
    # Later terrains win, so that a mod's is never shut out by the base game's.
    for index, welcome, wanted in wishes(land.palette, land.climate, land.rolls):
        places = np.flatnonzero(wanted & land.in_world)
        claimed.flat[places[welcome[neighbors.take(places, axis=1)].all(axis=0)]] = index
    rank = np.where(claimed != land.palette.none, land.rolls("inside rank"), 2)
    resolve_conflicts = rank < reduce(np.minimum, (land.toward(rank, step) for step in DIRECTIONS))
    land.terrain[resolve_conflicts] = claimed[resolve_conflicts]


def birth_reach(rules: Rules) -> int:
    return max((rule.furthest for rule in rules.change.values() if rule.at_birth), default=0)


def change_at_birth(land: Land) -> None:
    if not (names := [name for name, rule in land.rules.change.items() if rule.at_birth]):
        return
    legend = CellPalette(land.rules)
    area = LandSnapshot(land.seed, legend, land.corner, legend.encode_land(land), land.climate)
    for firing in resolve_conflicts([evaluate_change(name, area, area.codes > 0, 0) for name in names]):
        for code in dict.fromkeys(firing.codes.tolist()):
            cell = firing.cells[code]
            alike = firing.only(firing.codes == code)
            # A deck's counts are exact.
            if not land.rules.world.deck:
                land.terrain[alike.qs - land.corner.q, alike.rs - land.corner.r] = land.palette.index[cell.terrain]
            if cell.states:
                states = States(cell.states, cell.timers)
                land.attached.setdefault(States, {}).update(dict.fromkeys(alike.hexes, states))
