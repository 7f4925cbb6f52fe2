"""Where monsters come from: new land, lairs, beacons, and choices that rouse one."""

from itertools import compress

import esper

from components import HexPos, Seed, Site
from components.actors import Discovered, Faction
from components.expedition import (
    Beacon,
    BeaconRule,
    FightRule,
    Guardian,
    Monster,
    MonsterAppeared,
    MonsterRule,
    SiteKeys,
    Today,
    Visited,
)
from components.expedition.run_state import PLANTED, Blight
from systems import (
    emit,
    hex_rolls,
    in_world,
    inbox,
    read_land,
    resource,
    rules,
    set_state,
    set_terrain,
    site_at,
    stream,
    suits_at,
    tile_at,
)
from systems.actors import in_stage, position_of, spawn
from systems.actors.roster import is_occupied
from systems.core.chance import key_for
from systems.core.tiles import cell_at
from systems.expedition.blight import is_blighted
from systems.expedition.monsters import monsters
from systems.expedition.party import difficulty, here
from systems.generation.generation_system import grow_tile

_LAIR_RANGE = 5


class SpawnSystem(esper.Processor):
    """Reads Discovered, and the stage "lairs". Writes monsters and MonsterAppeared."""

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            _populate(discovered.hexes)
        if in_stage("lairs"):
            _breed()


def spawn_monster(kind: str, pos: HexPos, *tags: object) -> int:
    level = pos.distance(resource(Blight).origin) // rules().table(FightRule).hexes_per_level
    emit(MonsterAppeared())
    monster = spawn(MonsterRule, kind, pos, Monster(level), Faction("monsters"), *tags)
    if is_occupied(position_of(monster), but=monster):
        # The world has no room left for it.
        esper.delete_entity(monster)
    return monster


def post_guardian(pos: HexPos, beacon: Beacon) -> None:
    """They come in the order in which their beacons are found."""
    guardians, posts = (
        rules().table(BeaconRule).guardians,
        [at for _, (at, _) in esper.get_components(HexPos, Guardian)],
    )
    if guardians and pos not in posts and not beacon.lit:
        met = sum(each.lit or at in posts for _, (at, each) in esper.get_components(HexPos, Beacon))
        spawn_monster(kind := guardians[min(met, len(guardians) - 1)], pos, Guardian())
        _lay_arena(pos, rules().entries(MonsterRule)[kind])
        for each in rules().entries(MonsterRule)[kind].escort:
            spawn_monster(each, pos)


def _lay_arena(pos: HexPos, rule: MonsterRule) -> None:
    """It counts as planted, so that it shuts nobody out. What the party has planted there stays."""
    side = key_for(resource(Seed).text, f"arena {pos.q} {pos.r}")
    own = [pos.neighbors()[(side + turn) % 6] for turn in (0, 1)]
    for near in filter(in_world, pos.spiral(1)):
        names, cell = (rule.surrounds if near in own else rule.arena) or [], cell_at(near)
        named = (key for name in ([names] if isinstance(names, str) else names) for key in rules().terrains_named(name))
        terrain = next((key for key in named if near in own or rules().terrain[key].passable), None)
        if terrain and near != here() and not (cell.site or cell.states) and (near in own or cell.passable(rules())):
            if tile_at(near) is None:
                grow_tile(near)
            set_terrain(near, terrain)
            set_state([near], PLANTED)


def native_kind(pos: HexPos, anywhere: bool = False) -> str | None:
    passable, out = cell_at(pos).passable(rules()), pos.distance(resource(Blight).origin)
    kinds = {
        kind: rule.weight
        for kind, rule in rules().entries(MonsterRule).items()
        if rule.weight
        and (anywhere or (out >= rule.beyond and (passable or rule.on is not None) and suits_at(rule, pos)))
    }
    return stream("monster kinds").choices(list(kinds), list(kinds.values()))[0] if kinds else None


def sites_within(radius: int) -> list[tuple[int, HexPos, Site]]:
    """On grown tiles near the party. A query would walk every site of the world."""
    land = read_land([center := here()], radius)
    hexes = land.hexes(land.legend.table("site tile", lambda cell: cell.grown and bool(cell.site)).take(land.codes))
    tiles = ((tile_at(pos) or 0, pos) for pos in hexes if pos.distance(center) <= radius)
    return [(tile, pos, esper.component_for_entity(tile, Site)) for tile, pos in tiles]


def _populate(hexes: tuple[HexPos, ...]) -> None:
    rule, posts = rules().table(FightRule), dict(pair for _, pair in esper.get_components(HexPos, Beacon))
    for pos in filter(posts.__contains__, hexes):
        post_guardian(pos, posts[pos])
    rolls = hex_rolls(resource(Seed).text, "monster", *zip(*hexes, strict=True))
    for pos in compress(hexes, rolls < difficulty().monsters):
        clear = pos.distance(resource(Blight).origin) > rule.safe_radius and pos.distance(here()) > 1
        if clear and pos not in posts and not site_at(pos) and _is_free(pos, rule.spacing):
            _spawn_group(pos, rule)


def _spawn_group(pos: HexPos, rule: FightRule) -> None:
    kinds = [kind] * rules().entries(MonsterRule)[kind].band if (kind := native_kind(pos)) else []
    if (
        kinds
        and pos.distance(resource(Blight).origin) > rule.company_beyond
        and stream("company").random() < rule.company
    ):
        others = (native_kind(near) for near in pos.spiral(2))
        kinds.append(next((other for other in others if other and other != kind), kinds[0]))
    for each in kinds:
        spawn_monster(each, pos)


def _spawn_native(pos: HexPos) -> None:
    if kind := native_kind(pos):
        spawn_monster(kind, pos)


def _breed() -> None:
    rule, day = rules().table(FightRule), resource(Today).day
    for tile, pos, site in sites_within(rule.forgotten_beyond):
        every, visit = rules().site[site.id].own(SiteKeys).spawns_every, esper.try_component(tile, Visited)
        if not every or (day + pos.q + pos.r) % every:
            continue
        brood = sum(at.distance(pos) <= _LAIR_RANGE for at in monsters().values())
        lively = brood < rule.lair_brood and not (visit and visit.used_up) and not is_blighted(pos)
        if lively and _is_free(pos):
            _spawn_native(pos)


def _is_free(pos: HexPos, spacing: int = 1) -> bool:
    return pos != here() and all(at.distance(pos) >= max(1, spacing) for at in monsters().values())
