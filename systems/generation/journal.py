"""Records in the `Journal` how the editor's tiles grew, so that they can grow again when the rules change."""

from collections.abc import Mapping

import esper
import numpy as np
from numpy.typing import NDArray

from components import Growing, HexPos, SpawnPoint, Terrain
from components.features import BirthContext, Wild
from components.grid import DIRECTIONS
from components.resources import Journal
from systems import Tiles, resource, try_resource
from systems.generation.endless import EndlessWorld
from systems.generation.spawn_points import GrowthResult, TileGrower, with_neighbors

# These are the columns of the journal's rows. A step has a row for each child, and for each tile near a child.
_STEP, _Q, _R, _TERRAIN, _ROLE = range(5)
# The roles 0 to 5 stand for a child whose parent was on that side. These are the other roles.
_CHILD_WITHOUT_PARENT = 6
_WILD_NEIGHBOR = 7
_PAINTED_NEIGHBOR = 8
# The row of a child has no terrain, since the terrain follows from the rules.
_NO_TERRAIN = -1
# The children of one step grow in three waves, so no hex further away than this affects a child.
_INFLUENCE_RADIUS = 3
_WILD = Wild()


class JournalSystem(esper.Processor):
    """In the editor, records the spawn points that are about to grow in the Journal, and gives them the tag Wild."""

    def process(self, dt: float) -> None:
        journal = try_resource(Journal)
        growing = sorted(esper.get_components(HexPos, SpawnPoint, Growing))
        if journal and growing:
            _record_step(journal, {pos: spawn_point.parent for _, (pos, spawn_point, _) in growing})
            for entity, _ in growing:
                esper.add_component(entity, _WILD)


def _record_step(journal: Journal, parents: Mapping[HexPos, HexPos | None]) -> None:
    tiles = resource(Tiles).at
    rows = []
    for pos, parent in parents.items():
        role = DIRECTIONS.index(parent - pos) if parent else _CHILD_WITHOUT_PARENT
        rows.append((journal.steps, *pos, _NO_TERRAIN, role))
    # Tiles two hexes away matter too: a child can complete the ring round a neighbour, which may become an oasis.
    for pos in sorted(with_neighbors(with_neighbors(parents)) & tiles.keys()):
        terrain = journal.number_of(esper.component_for_entity(tiles[pos], Terrain).id)
        role = _WILD_NEIGHBOR if esper.has_component(tiles[pos], Wild) else _PAINTED_NEIGHBOR
        rows.append((journal.steps, *pos, terrain, role))
    journal.keep(np.concatenate([_active_rows(journal), np.array(rows, np.int32)]))
    journal.steps += 1


def trim_journal(journal: Journal, max_rows: int) -> None:
    """Drops the oldest steps, until the journal has at most `max_rows` rows."""
    if len(journal.rows) > max_rows:
        last_dropped_step = journal.rows[-max_rows - 1, _STEP]
        journal.keep(journal.rows[journal.rows[:, _STEP] > last_dropped_step])


def regrow(journal: Journal) -> dict[HexPos, str]:
    """Returns the terrain that each recorded hex would have got under the current rules, and updates the journal."""
    world = resource(EndlessWorld)
    rows = _active_rows(journal).copy()
    hexes = set(map(HexPos, rows[:, _Q].tolist(), rows[:, _R].tolist()))
    grower = TileGrower(world.seed, world.growth, hexes)
    regrown: dict[HexPos, str] = {}
    step_starts = np.flatnonzero(np.diff(rows[:, _STEP])) + 1
    for step_rows in np.split(rows, step_starts):
        # A neighbour that grew in an earlier step may now have another terrain. Painted neighbours keep theirs.
        is_wild = step_rows[:, _ROLE] == _WILD_NEIGHBOR
        step_rows[is_wild, _TERRAIN] = [
            journal.number_of(regrown[HexPos(q, r)]) if (q, r) in regrown else recorded_terrain
            for q, r, recorded_terrain in step_rows[is_wild, _Q:_ROLE].tolist()
        ]
        regrown.update(_replay_step(grower, journal, step_rows).terrains)
    undone_rows = journal.rows[len(rows) :]
    journal.keep(np.concatenate([rows, undone_rows]))
    return regrown


def recorded_birth_at(journal: Journal, pos: HexPos) -> BirthContext | None:
    """Returns the neighbours and the parent of the last tile that grew on a hex, or None if the journal lacks it."""
    rows = _active_rows(journal)
    rows = rows[(abs(rows[:, _Q] - pos.q) <= _INFLUENCE_RADIUS) & (abs(rows[:, _R] - pos.r) <= _INFLUENCE_RADIUS)]
    is_birth = (rows[:, _Q] == pos.q) & (rows[:, _R] == pos.r) & (rows[:, _ROLE] <= _CHILD_WITHOUT_PARENT)
    if not is_birth.any():
        return None
    last_step = rows[is_birth, _STEP][-1]
    world = resource(EndlessWorld)
    # The remaining rows form a parallelogram, whose far corners are twice the radius away.
    grower = TileGrower(world.seed, world.growth, pos.spiral(2 * _INFLUENCE_RADIUS))
    return _replay_step(grower, journal, rows[rows[:, _STEP] == last_step]).births[pos]


def _active_rows(journal: Journal) -> NDArray[np.int32]:
    """Returns the rows of all steps that have not been undone."""
    return journal.rows[: np.searchsorted(journal.rows[:, _STEP], journal.steps)]


def _replay_step(grower: TileGrower, journal: Journal, step_rows: NDArray[np.int32]) -> GrowthResult:
    parents = {}
    existing_terrains = {}
    wild_hexes = set()
    for _, q, r, terrain, role in step_rows.tolist():
        pos = HexPos(q, r)
        if role <= _CHILD_WITHOUT_PARENT:
            parents[pos] = None if role == _CHILD_WITHOUT_PARENT else pos + DIRECTIONS[role]
        else:
            existing_terrains[pos] = journal.terrains[terrain]
            if role == _WILD_NEIGHBOR:
                wild_hexes.add(pos)
    return grower.grow(parents, existing_terrains.get, wild_hexes.__contains__)
