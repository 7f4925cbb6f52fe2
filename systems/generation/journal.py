"""Writes down growth by hand, and grows it again."""

from collections.abc import Mapping

import esper
import numpy as np
from numpy.typing import NDArray

from components import Growing, HexPos, SpawnPoint, Terrain
from components.features import BirthContext, Wild
from components.grid import DIRECTIONS
from components.resources import Journal
from systems import resource, try_resource
from systems.core.tiles import Tiles
from systems.generation.endless import EndlessWorld
from systems.generation.spawn_points import Soil, Sprouted, surroundings

STEP, Q, R, TERRAIN, ROLE = range(5)
# A child's role is the side on which its parent stood, 0 to 5. These are the others.
FIRST_TILE, WILD_NEIGHBOR, PAINTED_NEIGHBOR = 6, 7, 8
_WILD = Wild()


class JournalSystem(esper.Processor):
    """Reads the spawn points that are about to grow. In the editor, writes the Journal and the tag Wild."""

    def process(self, dt: float) -> None:
        journal = try_resource(Journal)
        growing = sorted(esper.get_components(HexPos, SpawnPoint, Growing))
        if journal and growing:
            _record_step(journal, {pos: spawn_point.parent for _, (pos, spawn_point, _) in growing})
            for entity, _ in growing:
                esper.add_component(entity, _WILD)


def _record_step(journal: Journal, children: Mapping[HexPos, HexPos | None]) -> None:
    tiles, step = resource(Tiles).at, journal.steps
    rows = [
        (step, *pos, -1, DIRECTIONS.index(parent - pos) if parent else FIRST_TILE) for pos, parent in children.items()
    ]
    # A child can complete the ring round a neighbour, which an `inside` terrain may then take.
    for pos in sorted(surroundings(surroundings(children)) & tiles.keys()):
        terrain = journal.number_of(esper.component_for_entity(tiles[pos], Terrain).id)
        rows.append((step, *pos, terrain, WILD_NEIGHBOR if esper.has_component(tiles[pos], Wild) else PAINTED_NEIGHBOR))
    journal.keep(np.concatenate([_done(journal), np.array(rows, np.int32)]))
    journal.steps += 1


def trim_journal(journal: Journal, most_rows: int) -> None:
    if len(journal.rows) > most_rows:
        journal.keep(journal.rows[journal.rows[:, STEP] > journal.rows[-most_rows - 1, STEP]])


def regrow(journal: Journal) -> dict[HexPos, str]:
    """What each hex that ever grew would have become under the rules in force. The journal follows."""
    world, rows = resource(EndlessWorld), _done(journal).copy()
    soil = Soil(world.seed, world.growth, set(map(HexPos, rows[:, Q].tolist(), rows[:, R].tolist())))
    regrown: dict[HexPos, str] = {}
    for step in np.split(rows, np.flatnonzero(np.diff(rows[:, STEP])) + 1):
        wild = step[:, ROLE] == WILD_NEIGHBOR
        step[wild, TERRAIN] = [
            journal.number_of(now) if (now := regrown.get(HexPos(q, r))) else terrain
            for q, r, terrain in step[wild, Q:ROLE].tolist()
        ]
        regrown.update(_sprout(soil, journal, step).terrain)
    journal.keep(np.concatenate([rows, journal.rows[len(rows) :]]))
    return regrown


def recorded_birth_at(journal: Journal, pos: HexPos) -> BirthContext | None:
    """How the latest tile to grow on a hex came about, if the journal goes back so far."""
    world, rows = resource(EndlessWorld), _done(journal)
    # Children grow in three turns, so nothing further away has a say.
    rows = rows[(abs(rows[:, Q] - pos.q) <= 3) & (abs(rows[:, R] - pos.r) <= 3)]
    steps = rows[(rows[:, Q] == pos.q) & (rows[:, R] == pos.r) & (rows[:, ROLE] <= FIRST_TILE), STEP]
    if not len(steps):
        return None
    soil = Soil(world.seed, world.growth, pos.spiral(6))
    return _sprout(soil, journal, rows[rows[:, STEP] == steps[-1]]).births[pos]


def _done(journal: Journal) -> NDArray[np.int32]:
    return journal.rows[: np.searchsorted(journal.rows[:, STEP], journal.steps)]


def _sprout(soil: Soil, journal: Journal, step: NDArray[np.int32]) -> Sprouted:
    children, standing, wild = {}, {}, set()
    for _, q, r, terrain, role in step.tolist():
        pos = HexPos(q, r)
        if role <= FIRST_TILE:
            children[pos] = None if role == FIRST_TILE else pos + DIRECTIONS[role]
        else:
            standing[pos] = journal.terrains[terrain]
            if role == WILD_NEIGHBOR:
                wild.add(pos)
    return soil.sprout(children, standing.get, wild.__contains__)
