"""Records how each tile grew in the map editor, so that the tiles can be grown again when the rules change."""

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

# The columns of the array `Journal.rows`, the map editor's record of how tiles grew. A step is all growth in one frame.
# Each step has a row for every new tile, called a child, and a row for every older tile near a child.
_STEP, _Q, _R, _TERRAIN, _ROLE = range(5)
# The values of the journal's column _ROLE. For a new tile, 0 to 5 give the side on which its parent tile lay, and 6
# means no parent. For an older tile nearby, 7 means that it was generated ("wild"), and 8 that the user painted it.
_CHILD_WITHOUT_PARENT = 6
_WILD_NEIGHBOR = 7
_PAINTED_NEIGHBOR = 8
# The journal's row for a new tile has this in place of a terrain, since that terrain is recomputed from the rules.
_NO_TERRAIN = -1
# Tiles that grow in the same frame do so in three waves, and each wave looks one hex away. So no hex further away than
# this can affect a new tile's terrain.
_INFLUENCE_RADIUS = 3
_WILD = Wild()


class JournalSystem(esper.Processor):
    """In the map editor, records in the Journal each SpawnPoint that is Growing, so that it can be regrown later.

    It also adds the tag Wild, which marks a tile as generated and not painted by hand.
    """

    def process(self, dt: float) -> None:
        journal = try_resource(Journal)
        growing = sorted(esper.get_components(HexPos, SpawnPoint, Growing))
        if journal and growing:
            _record_step(journal, {pos: spawn_point.parent for _, (pos, spawn_point, _) in growing})
            for entity, _ in growing:
                esper.add_component(entity, _WILD)


def _record_step(journal: Journal, parents: Mapping[HexPos, HexPos | None]) -> None:
    """Appends one frame's growth to the editor's journal: a row for each new tile, and for each older tile nearby.

    Any steps that were undone are discarded.
    """
    tiles = resource(Tiles).at
    rows = []
    for pos, parent in parents.items():
        role = DIRECTIONS.index(parent - pos) if parent else _CHILD_WITHOUT_PARENT
        rows.append((journal.steps, *pos, _NO_TERRAIN, role))
    # Older tiles up to two hexes away are recorded. A new tile can turn its neighbour into an oasis, and that depends
    # on all six tiles round that neighbour.
    for pos in sorted(with_neighbors(with_neighbors(parents)) & tiles.keys()):
        terrain = journal.terrain_index(esper.component_for_entity(tiles[pos], Terrain).id)
        role = _WILD_NEIGHBOR if esper.has_component(tiles[pos], Wild) else _PAINTED_NEIGHBOR
        rows.append((journal.steps, *pos, terrain, role))
    journal.set_rows(np.concatenate([_active_rows(journal), np.array(rows, np.int32)]))
    journal.steps += 1


def trim_journal(journal: Journal, max_rows: int) -> None:
    """Drops the oldest steps of the editor's record of tile growth, until it has at most `max_rows` rows."""
    if len(journal.rows) > max_rows:
        last_dropped_step = journal.rows[-max_rows - 1, _STEP]
        journal.set_rows(journal.rows[journal.rows[:, _STEP] > last_dropped_step])


def regrow(journal: Journal) -> dict[HexPos, str]:
    """Replays the editor's record of tile growth under the current rules, and returns each hex's new terrain.

    The neighbours' terrains that are stored in the journal are updated to match. No tile is changed.
    """
    world = resource(EndlessWorld)
    rows = _active_rows(journal).copy()
    hexes = set(map(HexPos, rows[:, _Q].tolist(), rows[:, _R].tolist()))
    grower = TileGrower(world.seed, world.growth, hexes)
    regrown: dict[HexPos, str] = {}
    step_starts = np.flatnonzero(np.diff(rows[:, _STEP])) + 1
    for step_rows in np.split(rows, step_starts):
        # Update the recorded terrains of this step's older neighbours, since replaying earlier steps may have changed
        # them. Neighbours that the user painted keep their recorded terrain.
        is_wild = step_rows[:, _ROLE] == _WILD_NEIGHBOR
        step_rows[is_wild, _TERRAIN] = [
            journal.terrain_index(regrown[HexPos(q, r)]) if (q, r) in regrown else recorded_terrain
            for q, r, recorded_terrain in step_rows[is_wild, _Q:_ROLE].tolist()
        ]
        regrown.update(_replay_step(grower, journal, step_rows).terrains)
    undone_rows = journal.rows[len(rows) :]
    journal.set_rows(np.concatenate([rows, undone_rows]))
    return regrown


def recorded_birth_at(journal: Journal, pos: HexPos) -> BirthContext | None:
    """Returns the neighbours and the parent tile that a hex had when it last grew in the editor.

    Returns None if the journal has no record of a tile growing on that hex.
    """
    rows = _active_rows(journal)
    rows = rows[(abs(rows[:, _Q] - pos.q) <= _INFLUENCE_RADIUS) & (abs(rows[:, _R] - pos.r) <= _INFLUENCE_RADIUS)]
    is_birth = (rows[:, _Q] == pos.q) & (rows[:, _R] == pos.r) & (rows[:, _ROLE] <= _CHILD_WITHOUT_PARENT)
    if not is_birth.any():
        return None
    last_step = rows[is_birth, _STEP][-1]
    world = resource(EndlessWorld)
    # The rows that were kept above cover a parallelogram round `pos`, whose far corners are twice _INFLUENCE_RADIUS
    # away. The grower must cover all of it.
    grower = TileGrower(world.seed, world.growth, pos.spiral(2 * _INFLUENCE_RADIUS))
    return _replay_step(grower, journal, rows[rows[:, _STEP] == last_step]).births[pos]


def _active_rows(journal: Journal) -> NDArray[np.int32]:
    """Returns the rows of the editor's growth journal, without those of the steps that the user has undone."""
    return journal.rows[: np.searchsorted(journal.rows[:, _STEP], journal.steps)]


def _replay_step(grower: TileGrower, journal: Journal, step_rows: NDArray[np.int32]) -> GrowthResult:
    """Grows again the tiles of one recorded step of the editor's journal, and returns their terrains."""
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
