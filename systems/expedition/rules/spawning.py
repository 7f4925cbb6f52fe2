"""Where monsters come from: a leg's groups and guardian, strays on new land, lairs, and choices that rouse one."""

from dataclasses import replace
from itertools import compress, cycle

import esper

from components import HexPos, Marker, Seed
from components.actors import Discovered, Faction
from components.expedition import (
    BeaconRule,
    FightRule,
    LegRule,
    Monster,
    MonsterAppeared,
    MonsterRule,
    SiteKeys,
    Today,
    Visited,
)
from systems import (
    cell_at,
    emit,
    hex_rolls,
    in_stage,
    inbox,
    read_land,
    resource,
    rules,
    seeded_random,
    site_at,
    stream,
    suits_at,
    tile_at,
)
from systems.actors import is_occupied, position_of, spawn
from systems.expedition.rules.queries import beacons_lit, difficulty, here, landmark_hexes, monsters, party_state
from systems.expedition.rules.veins import is_blighted

_LAIR_RANGE = 5
_MAX_GROUP = 6
# In hexes a second. Monsters walk one after another, so each must be quick about it.
_MARKER_SPEED = 9


class SpawnSystem(esper.Processor):
    """Reads Discovered, and the stage "lairs". Writes monsters and MonsterAppeared."""

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            _spawn_strays(discovered.hexes)
        if in_stage("lairs"):
            _breed()


def spawn_monster(kind: str, pos: HexPos, *tags: object) -> int:
    """A new monster, on the nearest free hex if that one is taken."""
    level = max(beacons_lit(), _distance_from_start(pos) // rules().table(FightRule).hexes_per_level)
    emit(MonsterAppeared())
    monster = spawn(MonsterRule, kind, pos, Monster(level), Faction("monsters"), *tags)
    marker = esper.component_for_entity(monster, Marker)
    esper.add_component(monster, replace(marker, speed=_MARKER_SPEED))
    if is_occupied(position_of(monster), but=monster):
        # The world has no room left for it.
        esper.delete_entity(monster)
    return monster


def spawn_group(pos: HexPos) -> bool:
    """Monsters that suit the place, with more health than one day's strikes can take. False if none suits it."""
    fight = rules().table(FightRule)
    entries = rules().entries(MonsterRule)
    leader = native_kind(pos)
    if leader is None:
        return False
    kinds = [leader] * entries[leader].band
    if _distance_from_start(pos) >= fight.company_beyond and stream("company").random() < fight.company:
        neighbours = (native_kind(near) for near in pos.spiral(2))
        kinds.append(next((kind for kind in neighbours if kind and kind != leader), leader))
    for kind in cycle(list(kinds)):
        if sum(entries[member].health for member in kinds) >= rules().table(LegRule).group_health:
            break
        kinds.append(kind)
    for kind in kinds[:_MAX_GROUP]:
        spawn_monster(kind, pos)
    return True


def guardian_for(number: int) -> str | None:
    """The kind that guards a beacon. The order is random, and no kind returns before all have come."""
    kinds = list(rules().table(BeaconRule).guardians)
    seeded_random("guardians").shuffle(kinds)
    return kinds[number % len(kinds)] if kinds else None


def native_kind(pos: HexPos, anywhere: bool = False) -> str | None:
    """A random kind of monster that suits the place or, with `anywhere`, any that appears by chance."""

    def suits(rule: MonsterRule) -> bool:
        has_ground = rule.on is not None or cell_at(pos).passable(rules())
        return has_ground and _distance_from_start(pos) >= rule.beyond and suits_at(rule, pos)

    entries = rules().entries(MonsterRule)
    weights = {kind: rule.weight for kind, rule in entries.items() if rule.weight and (anywhere or suits(rule))}
    return stream("monster kinds").choices(list(weights), list(weights.values()))[0] if weights else None


def _distance_from_start(pos: HexPos) -> int:
    trail = party_state().trail
    return pos.distance(trail[0] if trail else here())


def _spawn_strays(hexes: tuple[HexPos, ...]) -> None:
    rule = rules().table(FightRule)
    rolls = hex_rolls(resource(Seed).text, "monster", *zip(*hexes, strict=True))
    for pos in compress(hexes, rolls < difficulty().monsters):
        is_far = _distance_from_start(pos) > rule.safe_radius and pos.distance(here()) > 1
        if is_far and pos not in landmark_hexes() and not site_at(pos) and _has_room(pos, rule.spacing):
            kind = native_kind(pos)
            for _ in range(rules().entries(MonsterRule)[kind].band if kind else 0):
                spawn_monster(kind or "", pos)


def _breed() -> None:
    rule = rules().table(FightRule)
    for pos in _lairs_near(here(), rule.forgotten_beyond):
        tile = tile_at(pos) or 0
        every = rules().site[site_at(pos) or ""].own(SiteKeys).spawns_every
        if (resource(Today).day + pos.q + pos.r) % every:
            continue
        visit = esper.try_component(tile, Visited)
        is_cleared = (visit and visit.used_up) or is_blighted(pos)
        brood = sum(at.distance(pos) <= _LAIR_RANGE for at in monsters().values())
        kind = native_kind(pos) if brood < rule.lair_brood and not is_cleared and _has_room(pos, 1) else None
        if kind:
            spawn_monster(kind, pos)


def _lairs_near(center: HexPos, radius: int) -> list[HexPos]:
    """A query for Site would visit every site of the world."""
    lairs = [key for key, site in rules().site.items() if site.own(SiteKeys).spawns_every]
    if not lairs:
        return []
    land = read_land([center], radius)
    return [
        pos
        for pos in land.hexes(land.matches(*lairs) & land.tiles)
        if pos.distance(center) <= radius and site_at(pos) in lairs
    ]


def _has_room(pos: HexPos, spacing: int) -> bool:
    return pos != here() and all(at.distance(pos) >= max(1, spacing) for at in monsters().values())
