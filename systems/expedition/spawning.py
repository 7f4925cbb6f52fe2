"""Where monsters come from: new land, lairs, beacons, and choices that rouse one."""

import esper

from components import HexPos, Marker
from components.expedition.entries import MonsterRule, SiteKeys
from components.expedition.events import Befalls, Discovered, Dusk, Met, MonsterAppeared, Slain
from components.expedition.run_state import Blight, Monster, Today, Visited
from components.expedition.tables import BeaconRule, FightRule
from components.world.world_state import Seed
from systems import emit, inbox, resource, rules, stream, terrain_at, terrain_rule_at
from systems.core.chance import hex_rolls
from systems.expedition.queries.company import difficulty
from systems.expedition.queries.figures import beacons, here, monsters, sites_within
from systems.expedition.queries.forecast import is_blighted
from systems.generation.grids import site_at

_LAIR_RANGE = 5


class SpawnSystem(esper.Processor):
    """Reads Discovered, Dusk and Befalls.
    Writes monsters, MonsterAppeared and Met; and Slain, if there is none to rouse.
    """

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            _people(discovered.hexes)
        if inbox(Dusk):
            _breed()
        for befalls in inbox(Befalls):
            if befalls.effects.rouses:
                if kind := befalls.effects.monster or _native(here()) or _native(here(), anywhere=True):
                    emit(Met(_spawn(kind, here())))
                else:
                    # Rules without monsters: whatever was at stake is won.
                    emit(Slain(""))


def _people(hexes: tuple[HexPos, ...]) -> None:
    guardians, origin = rules().table(BeaconRule).guardians, resource(Blight).origin
    posts = {pos: beacon.number for pos, beacon in beacons()}
    for pos in filter(posts.__contains__, hexes) if guardians else ():
        _spawn(guardians[min(posts[pos], len(guardians) - 1)], pos, guards=True)
    rolls = hex_rolls(resource(Seed).text, "monster", *zip(*hexes, strict=True))
    for place in (rolls < difficulty().monsters).nonzero()[0]:
        pos = hexes[place]
        clear = pos.distance(origin) > rules().table(FightRule).safe_radius and pos.distance(here()) > 1
        if (
            clear
            and pos not in posts
            and not site_at(pos)
            and _is_free(pos, rules().table(FightRule).spacing)
            and (kind := _native(pos))
        ):
            _spawn(kind, pos)


def _breed() -> None:
    rule, day = rules().table(FightRule), resource(Today).day
    for tile, pos, site in sites_within(rule.forgotten_beyond):
        every, visit = rules().site[site.id].own(SiteKeys).spawns_every, esper.try_component(tile, Visited)
        if not every or (day + pos.q + pos.r) % every:
            continue
        brood = sum(at.distance(pos) <= _LAIR_RANGE for _, at, _ in monsters())
        lively = brood < rule.lair_brood and not (visit and visit.used_up) and not is_blighted(pos)
        if lively and _is_free(pos) and (kind := _native(pos)):
            _spawn(kind, pos)


def _is_free(pos: HexPos, spacing: int = 1) -> bool:
    return pos != here() and all(at.distance(pos) >= max(1, spacing) for _, at, _ in monsters())


def _native(pos: HexPos, anywhere: bool = False) -> str | None:
    terrain, ground, out = terrain_at(pos), terrain_rule_at(pos), pos.distance(resource(Blight).origin)
    kinds = {
        kind: rule.weight
        for kind, rule in rules().entries(MonsterRule).items()
        if rule.weight
        and (
            anywhere
            or (out >= rule.beyond and (ground.passable if rule.on is None else ground.matches(terrain, rule.on)))
        )
    }
    return stream("monster kinds").choices(list(kinds), list(kinds.values()))[0] if kinds else None


def _spawn(kind: str, pos: HexPos, guards: bool = False) -> int:
    rule, fight = rules().entries(MonsterRule)[kind], rules().table(FightRule)
    level = pos.distance(resource(Blight).origin) // fight.hexes_per_level
    emit(MonsterAppeared())
    monster = Monster(kind, level, rule.health + level * fight.level_health, guards)
    return esper.create_entity(pos, monster, Marker(rule.prop or "", "#ffffff" if rule.prop else "danger"))
