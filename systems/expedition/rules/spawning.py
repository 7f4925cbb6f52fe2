"""Spawns monsters: in groups on the way to each beacon, by chance on newly seen land, and at lairs by night."""

from dataclasses import replace
from itertools import compress, cycle

import esper

from components import Health, HexPos, Marker, Seed
from components.actors import Discovered, Faction, Kind, Traits
from components.expedition import (
    BeaconRule,
    FightRule,
    Guardian,
    LegRule,
    Monster,
    MonsterAppeared,
    MonsterRule,
    SiteKeys,
    Today,
    TraitRule,
)
from components.expedition.perks import RunPerks
from systems import (
    cell_at,
    emit,
    hex_rolls,
    in_stage,
    inbox,
    mark_revealed,
    read_land,
    resource,
    rules,
    seeded_random,
    site_at,
    stream,
    suits_at,
)
from systems.actors import is_occupied, perks_of, position_of, spawn
from systems.expedition.rules.encounters import is_used_up
from systems.expedition.rules.queries import (
    beacons_lit,
    difficulty,
    here,
    landmark_hexes,
    monsters,
    party_state,
    the_party,
)
from systems.expedition.rules.veins import is_blighted

# A lair stops spawning while `fight.lair_brood` or more monsters are within this many hexes of it.
_LAIR_RADIUS = 5
_MAX_GROUP_SIZE = 6
# A monster's figure glides at this many hexes a second. Monsters walk one at a time, so a low speed makes nights long.
_MONSTER_SPEED = 9


class SpawnSystem(esper.Processor):
    """Spawns monsters by chance on newly seen land, and at lairs during the night.

    Reads Discovered, and the stage "lairs". Writes monsters and MonsterAppeared.
    """

    def process(self, dt: float) -> None:
        for discovered in inbox(Discovered):
            _spawn_strays(discovered.hexes)
        if in_stage("lairs"):
            for lair in _lairs_near(here(), rules().table(FightRule).forgotten_beyond):
                _breed(lair)


def spawn_monster(kind: str, pos: HexPos, *tags: object) -> int:
    """Spawns a monster, and returns its entity.

    The monster's level is the larger of two numbers: the count of lit beacons, and the distance from the run's start to
    `pos` divided by `fight.hexes_per_level`.

    `kind` is the id of a `MonsterRule`. The monster stands on `pos`, or on the nearest free hex if `pos` is taken.
    If the world has no free hex at all, the monster is deleted again. `tags` are more components for the monster:

        spawn_monster("wolf", here(), Hunting())
    """
    level_by_distance = _distance_from_start(pos) // rules().table(FightRule).hexes_per_level
    level = max(beacons_lit(), level_by_distance)
    emit(MonsterAppeared())
    mark_revealed("A monster has appeared.")
    monster = spawn(MonsterRule, kind, pos, Monster(level), Faction("monsters"), *tags)
    give_traits(monster, [perk for _, perk in perks_of(the_party()) if isinstance(perk, RunPerks)])
    marker = esper.component_for_entity(monster, Marker)
    esper.add_component(monster, replace(marker, speed=_MONSTER_SPEED))
    if is_occupied(position_of(monster), but=monster):
        esper.delete_entity(monster)
    return monster


def give_traits(monster: int, perks: list[RunPerks]) -> None:
    """Gives a monster the traits that these boons and levels name for it."""
    is_guardian = esper.has_component(monster, Guardian)
    health = esper.component_for_entity(monster, Health)
    for perk in perks:
        trait = perk.guardian_trait if is_guardian else perk.monster_trait
        if trait is None:
            continue
        traits = esper.try_component(monster, Traits) or Traits()
        esper.add_component(monster, Traits([*traits.kinds, Kind(rules().schema.name_of(TraitRule), trait)]))
        extra_health = rules().entries(TraitRule)[trait].most_health
        health.most = max(1, health.most + extra_health)
        health.current = max(1, health.current + extra_health)


def spawn_group(pos: HexPos) -> bool:
    """Spawns a group of monsters on and round a hex. Returns False if no kind of monster can appear on that hex."""
    leader = draw_monster_kind(pos)
    if leader is None:
        return False
    rule = rules().table(FightRule)
    entries = rules().entries(MonsterRule)
    kinds = [leader] * entries[leader].band
    if _distance_from_start(pos) >= rule.company_beyond and stream("company").random() < rule.company:
        kinds.append(_draw_companion(leader, pos))
    # More monsters of the same kinds are added until the group's total health reaches `leg.group_health`, so that the
    # heroes cannot kill the whole group with one day's strikes.
    repeated_kinds = cycle(list(kinds))
    while sum(entries[kind].health for kind in kinds) < rules().table(LegRule).group_health:
        kinds.append(next(repeated_kinds))
    for kind in kinds[:_MAX_GROUP_SIZE]:
        spawn_monster(kind, pos)
    return True


def _draw_companion(leader: str, pos: HexPos) -> str:
    """Returns a random kind of monster, other than `leader`, that can appear near a hex. It falls back on `leader`."""
    for near in pos.spiral(2):
        kind = draw_monster_kind(near)
        if kind and kind != leader:
            return kind
    return leader


def guardian_kind(beacon_number: int) -> str | None:
    """Returns the kind of monster that guards the beacon with this number, or None if the rules list no guardians.

    The order is shuffled by the world seed, and no kind is repeated until every kind has been used.
    """
    kinds = list(rules().table(BeaconRule).guardians)
    seeded_random("guardians").shuffle(kinds)
    return kinds[beacon_number % len(kinds)] if kinds else None


def draw_monster_kind(pos: HexPos, anywhere: bool = False) -> str | None:
    """Returns the id of a random kind of monster that can appear on a hex, or None if there is none.

    With `anywhere`, the monsters' requirements on terrain and on distance from the start are ignored.
    """
    weights = {}
    for kind, rule in rules().entries(MonsterRule).items():
        if rule.weight and (anywhere or _can_appear_at(rule, pos)):
            weights[kind] = rule.weight
    if not weights:
        return None
    return stream("monster kinds").choices(list(weights), list(weights.values()))[0]


def _can_appear_at(rule: MonsterRule, pos: HexPos) -> bool:
    """Returns whether a hex meets a kind of monster's requirements on terrain and on distance from the run's start."""
    has_ground = rule.on is not None or cell_at(pos).passable(rules())
    return has_ground and _distance_from_start(pos) >= rule.beyond and suits_at(rule, pos)


def _distance_from_start(pos: HexPos) -> int:
    trail = party_state().trail
    return pos.distance(trail[0] if trail else here())


def _spawn_strays(hexes: tuple[HexPos, ...]) -> None:
    """Spawns monsters by chance on newly seen hexes, away from the start, the party, sites and other monsters."""
    rule = rules().table(FightRule)
    rolls = hex_rolls(resource(Seed).text, "monster", *zip(*hexes, strict=True))
    for pos in compress(hexes, rolls < difficulty().monsters):
        if _distance_from_start(pos) <= rule.safe_radius or pos.distance(here()) <= 1:
            continue
        if pos in landmark_hexes() or site_at(pos) or not _has_room(pos, rule.spacing):
            continue
        kind = draw_monster_kind(pos)
        if kind:
            for _ in range(rules().entries(MonsterRule)[kind].band):
                spawn_monster(kind, pos)


def _breed(lair: HexPos) -> None:
    """Spawns a monster at a lair if one is due tonight, unless the lair is cleared, blighted or crowded."""
    period = rules().site[site_at(lair) or ""].own(SiteKeys).spawns_every
    # Adding the lair's coordinates to the day staggers the lairs, so that they do not all spawn in the same night.
    if (resource(Today).day + lair.q + lair.r) % period:
        return
    if is_used_up(lair) or is_blighted(lair):
        return
    brood = sum(pos.distance(lair) <= _LAIR_RADIUS for pos in monsters().values())
    if brood < rules().table(FightRule).lair_brood and _has_room(lair, 1):
        kind = draw_monster_kind(lair)
        if kind:
            spawn_monster(kind, lair)


def _lairs_near(center: HexPos, radius: int) -> list[HexPos]:
    """Returns the hexes of the monster-spawning sites within `radius` hexes of `center`."""
    lair_sites = [site for site, rule in rules().site.items() if rule.own(SiteKeys).spawns_every]
    if not lair_sites:
        return []
    # A query for Site would visit every site in the world, so only the nearby hexes are read, as arrays.
    land = read_land([center], radius)
    matches = land.hexes(land.matches(*lair_sites) & land.tiles)
    return [pos for pos in matches if pos.distance(center) <= radius and site_at(pos) in lair_sites]


def _has_room(pos: HexPos, spacing: int) -> bool:
    """Returns whether a hex is not the party's, and is at least `spacing` hexes from every monster."""
    return pos != here() and all(other.distance(pos) >= max(1, spacing) for other in monsters().values())
