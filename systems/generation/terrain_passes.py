"""The two generation passes that replace grown terrain.

The pass "inside" puts a terrain in the midst of another, such as an oasis in a desert. The pass "changes" applies the
`[change]` rules that are marked `at_birth`.
"""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from components import States
from components.grid import DIRECTIONS
from components.rules import Rules
from systems.terrain.cell_grid import snapshot_of
from systems.terrain.changes import evaluate_change, resolve_conflicts
from systems.terrain.land import Floats, Land, Mask, TerrainPalette
from systems.terrain.places import furthest_reach

# A hex competes with its neighbours, and each of those depends on its own neighbours.
INSIDE_REACH = 2
# This rank is higher than any roll, so a hex with it never wins.
_NO_RANK = 2


class InsideCandidates(NamedTuple):
    """The hexes that one terrain with the key `inside` would take, if the right terrains surrounded them."""

    terrain: int
    # For each terrain index, whether that terrain may surround this one.
    hosts: Mask
    # For each hex, whether its roll succeeded and its climate fits.
    wanted: Mask


def find_inside_candidates(
    palette: TerrainPalette, climate: Mapping[str, Floats], rolls: Callable[[str], Floats]
) -> list[InsideCandidates]:
    """Returns the candidates of each `inside` terrain. A world with a deck has none, because its counts are exact."""
    if palette.rules.world.deck:
        return []
    candidates = []
    for index, (terrain, rule) in enumerate(palette.rules.terrain.items()):
        if rule.inside:
            hosts = palette.matching(rule.inside) & ~palette.bans[:, index]
            lucky = rolls(f"inside {terrain}") < rule.chance
            candidates.append(InsideCandidates(index, hosts, lucky & palette.in_climate(terrain, climate, lucky.shape)))
    return candidates


def place_inside_terrains(land: Land) -> None:
    """Puts each `inside` terrain on some of the hexes whose six neighbours it accepts."""
    neighbors = land.around(land.terrain).reshape(6, -1)
    claims = np.full_like(land.terrain, land.palette.none)
    # A later terrain overwrites an earlier one's claim, so that the base game never shuts out a mod's terrain.
    for terrain, hosts, wanted in find_inside_candidates(land.palette, land.climate, land.rolls):
        hexes = np.flatnonzero(wanted & land.in_world)
        is_enclosed = hosts[neighbors.take(hexes, axis=1)].all(axis=0)
        claims.flat[hexes[is_enclosed]] = terrain
    # Of two claimed hexes side by side, only the one with the lower roll changes.
    ranks = np.where(claims != land.palette.none, land.rolls("inside rank"), _NO_RANK)
    lowest_neighbor_ranks = reduce(np.minimum, (land.toward(ranks, step) for step in DIRECTIONS))
    wins = ranks < lowest_neighbor_ranks
    land.terrain[wins] = claims[wins]


def birth_changes_reach(rules: Rules) -> int:
    return furthest_reach(rule for rule in rules.change.values() if rule.at_birth)


def apply_birth_changes(land: Land) -> None:
    """Fires each change that is marked `at_birth` once, as if in turn 0."""
    names = [name for name, rule in land.rules.change.items() if rule.at_birth]
    if not names:
        return
    snapshot = snapshot_of(land)
    has_terrain = snapshot.codes > 0
    for batch in resolve_conflicts([evaluate_change(name, snapshot, has_terrain, turn=0) for name in names]):
        for code in dict.fromkeys(batch.codes.tolist()):
            cell = batch.cells[code]
            group = batch.only(batch.codes == code)
            # In a world with a deck, the counts of the terrains must stay exact.
            if not land.rules.world.deck:
                land.terrain[group.qs - land.corner.q, group.rs - land.corner.r] = land.palette.index[cell.terrain]
            if cell.states:
                states = States(cell.states, cell.timers)
                land.attached.setdefault(States, {}).update(dict.fromkeys(group.hexes, states))
