"""A run is a chain of legs. A leg sets out a beacon, villages, veins and monsters, and ends when the beacon is lit."""

from collections.abc import Iterator
from random import Random

import esper

from components import (
    Cell,
    Checkpoint,
    DrawnMap,
    Ending,
    HexPos,
    Marker,
    RulesChanged,
    Seed,
    Site,
    TerrainChanged,
    TracesChanged,
    Turn,
)
from components.actors import Moved
from components.expedition import (
    Beacon,
    BeaconLit,
    BeaconRule,
    FightRule,
    Guardian,
    Happened,
    LegBegan,
    LegRule,
    MonsterRule,
    Morning,
    RunEnded,
    SiteKeys,
    Village,
)
from components.expedition.events import BeginLeg
from components.expedition.run_state import BLIGHTED, PLANTED, Wayside
from systems import (
    cell_at,
    emit,
    grow_tile,
    has_resource,
    in_world,
    inbox,
    resource,
    rules,
    seeded_random,
    set_state,
    set_terrain,
    site_name,
    tile_at,
)
from systems.actors import actors_at, heal, reveal, revive
from systems.expedition.rules.beacons import (
    choose_rite,
    draw_boons,
    give_boon,
    give_rite_seed,
    offer_boons,
    reward_sites,
    rite_is_met,
)
from systems.expedition.rules.days import refresh_party
from systems.expedition.rules.encounters import is_scenery
from systems.expedition.rules.leg_layout import Leg, lay_out
from systems.expedition.rules.queries import (
    beacon_at,
    beacons_lit,
    here,
    landmark_hexes,
    monsters,
    next_beacon,
    party_state,
    the_party,
    villages,
)
from systems.expedition.rules.routes import find_beacon_places, find_way_to, too_little_ground
from systems.expedition.rules.seeds import deal_seeds
from systems.expedition.rules.spawning import guardian_for, spawn_group, spawn_monster
from systems.expedition.rules.veins import (
    ONE_NIGHT,
    blight_hexes,
    days_until_blight,
    entry_time,
    place_vein,
    wither_veins,
)

# A leg shows the land within so many hexes of the way, and within one of each line.
_REVEALED = 4
_EVENT_DISTANCE = 2
_GROUPS_APART = 3
_NAME_RANGE = 37
_NAMES_TRIED = 8
# A guardian has so many hexes of the terrain that `surrounds` it.
_OWN_GROUND = 2


class LegSystem(esper.Processor):
    """Reads BeginLeg and RulesChanged. Writes a leg's entities and land, LegBegan and Checkpoint.

    Writes RunEnded if a small world has no room for another leg.
    """

    def process(self, dt: float) -> None:
        for begin in inbox(BeginLeg):
            _begin_leg(begin.days)
        if inbox(RulesChanged) and not has_resource(Ending):
            beacon = next_beacon()
            if beacon:
                find_way_to(beacon)


class BeaconSystem(esper.Processor):
    """Reads Moved, Morning, TerrainChanged, TracesChanged and RulesChanged. Lights the beacon that the party stands on.

    Writes BeaconLit, the rewards, the next hand of seeds, and BeginLeg or RunEnded.
    """

    def process(self, dt: float) -> None:
        if not inbox(Moved, Morning, TerrainChanged, TracesChanged, RulesChanged):
            return
        pos = next_beacon()
        beacon = pos and beacon_at(pos)
        # A party that is thrown onto the beacon lights it in the morning, so that the night stays as it was forecast.
        if not beacon or pos != here() or has_resource(Ending) or resource(Turn).is_ending:
            return
        if rite_is_met(pos, beacon):
            light_beacon(pos, beacon)
        else:
            give_rite_seed(beacon)


def place_beacon(pos: HexPos, number: int) -> None:
    look = Marker(rules().table(BeaconRule).prop or "", landmark=True)
    esper.create_entity(pos, Beacon(number, rite=choose_rite(pos)), look)


def light_beacon(pos: HexPos, beacon: Beacon) -> None:
    rule = rules().table(BeaconRule)
    beacon.lit = True
    beacon.days_to_spare = days_until_blight(pos) or 0
    for entity, (at, _) in esper.get_components(HexPos, Beacon):
        if at == pos:
            esper.add_component(entity, Marker(rule.lit_prop or "", landmark=True))
    for monster, at in monsters().items():
        if at.distance(pos) <= rule.scatters and not esper.has_component(monster, Guardian):
            esper.delete_entity(monster)
    wither_veins()
    heal(the_party(), rule.heals)
    revive(the_party(), rule.heals)
    emit(BeaconLit(pos))
    saved = [village for village in villages().values() if village.fate == "threatened"]
    for village in saved:
        village.fate = "saved"
    if beacons_lit() >= party_state().legs:
        emit(RunEnded("won", "The last beacon burns, and the Blight withers."))
        return
    emit(Happened("The beacon burns! The veins wither, and wounds close."))
    deal_seeds()
    for village in saved:
        emit(Happened(f"{village.name} is saved."))
        if village.boon:
            give_boon(village.boon)
    reward_sites()
    offer_boons()
    refresh_party()
    emit(BeginLeg())


def _begin_leg(days: int | None) -> None:
    number = beacons_lit()
    rng = seeded_random(f"leg {number}")
    given = next_beacon()
    found = (find_way_to(given), [given]) if given else find_beacon_places(rng)
    if found is None and number == 0:
        raise too_little_ground()
    if found is None:
        party_state().legs = number
        emit(RunEnded("won", "This land has room for no more beacons, and the Blight withers."))
        return
    # What somebody has drawn or dealt, and what a party has seen before its beacon's leg, stays as it is.
    may_shape = not (given or has_resource(DrawnMap) or rules().world.is_finite)
    leg = lay_out(*found, rng, may_shape=may_shape, days=days)
    _shape_land(leg)
    if not given:
        place_beacon(leg.beacon, number)
    _post_guardian(leg, rng)
    _found_villages(leg)
    for vein in leg.veins:
        place_vein(esper.create_entity(), vein)
        blight_hexes(vein.behind)
    if days is None:
        _choose_events(leg, rng, may_shape)
        _post_groups(leg, rng)
    emit(LegBegan(leg.beacon))
    emit(Checkpoint())


def _shape_land(leg: Leg) -> None:
    shown = {near for pos in leg.way for near in pos.spiral(_REVEALED)}
    shown.update(near for vein in leg.veins for pos in vein.line for near in pos.spiral(1))
    for pos in sorted(shown):
        if tile_at(pos) is None and in_world(pos):
            grow_tile(pos)
    for pos in sorted(leg.raised):
        set_terrain(pos, _plainest_terrain(leg))
    reveal(shown)


def _plainest_terrain(leg: Leg) -> str:
    """Ground that a vein enters in one night, as the lines were timed. The way's own fits in best."""
    terrains = rules().terrain
    on_way = {cell_at(pos).terrain for pos in leg.way}

    def flaws(terrain: str) -> tuple[bool, bool, bool, float]:
        rule = terrains[terrain]
        return not rule.passable, entry_time(Cell(terrain)) != ONE_NIGHT, terrain not in on_way, rule.move_cost

    return min(terrains, key=flaws)


def _post_guardian(leg: Leg, rng: Random) -> None:
    beacon = beacon_at(leg.beacon)
    kind = beacon and guardian_for(beacon.number)
    if not (beacon and kind) or beacon.guarded or leg.beacon in actors_at():
        return
    beacon.guarded = True
    rule = rules().entries(MonsterRule)[kind]
    # The way and the lines keep their ground, since the veins are timed on it.
    timed = {*leg.way, *(pos for vein in leg.veins for pos in vein.line)}
    around = [pos for pos in leg.beacon.neighbors() if pos not in timed and _is_vacant(pos)]
    rng.shuffle(around)
    for place, pos in enumerate(around):
        names = rule.surrounds if place < _OWN_GROUND else rule.arena
        terrains = [terrain for terrain in rules().outcome_terrains(names) if not _is_easier(terrain, pos)]
        if terrains:
            set_terrain(pos, terrains[0])
        if terrains and not rules().terrain[terrains[0]].passable:
            # The party can scramble over planted ground, so this shuts nobody out.
            set_state([pos], PLANTED)
    spawn_monster(kind, leg.beacon, Guardian())
    for escort in rule.escort:
        spawn_monster(escort, leg.beacon)


def _is_easier(terrain: str, pos: HexPos) -> bool:
    """Easier ground beside the beacon could be a shortcut that the veins' timing knows nothing of."""
    new = rules().terrain[terrain]
    return new.passable and new.move_cost < rules().terrain[cell_at(pos).terrain].move_cost


def _found_villages(leg: Leg) -> None:
    site = rules().table(LegRule).village_site
    is_last_leg = beacons_lit() + 1 >= party_state().legs
    boons = [] if is_last_leg else draw_boons(len(leg.villages))
    for pos in leg.villages:
        name = site and _unused_name(site, pos)
        prop = site and rules().site[site].prop
        boon = boons.pop() if boons else None
        esper.create_entity(pos, Village(name or "The village", boon), Marker(prop or "", landmark=True))


def _unused_name(site: str, pos: HexPos) -> str:
    """The world deals its names by place, so a site that it has nearby may bear this place's name already."""
    used = {village.name for village in villages().values()}
    used.update(other.name for _, (at, other) in esper.get_components(HexPos, Site) if at.distance(pos) <= _NAME_RANGE)
    places = (pos + HexPos(_NAME_RANGE * tries, 0) for tries in range(1, _NAMES_TRIED + 1))
    names = [site_name(resource(Seed).text, rules(), site, place) for place in places]
    return next((name for name in names if name not in used), names[0])


def _choose_events(leg: Leg, rng: Random, may_shape: bool) -> None:
    rule = rules().table(LegRule)
    off_limits = {pos for vein in leg.veins for pos in vein.line} | set(leg.way) | landmark_hexes()
    beside_way = sorted({near for pos in leg.way[2:-2] for near in pos.spiral(_EVENT_DISTANCE)} - off_limits)
    # A site that an earlier leg has chosen is no longer scenery.
    sites = [pos for pos in beside_way if cell_at(pos).site and is_scenery(tile_at(pos) or 0)]
    vacant = [pos for pos in beside_way if _is_vacant(pos) and min(map(pos.distance, leg.way)) == 1]
    needs_site = rule.events and not sites and may_shape and vacant
    if needs_site and rule.event_site and rules().site[rule.event_site].own(SiteKeys).scenery:
        pos = rng.choice(vacant)
        name = _unused_name(rule.event_site, pos)
        esper.add_component(tile_at(pos) or 0, Site(rule.event_site, name))
        sites = [pos]
    for pos in rng.sample(sites, min(len(sites), rule.events)):
        esper.add_component(tile_at(pos) or 0, Wayside())


def _post_groups(leg: Leg, rng: Random) -> None:
    rule = rules().table(LegRule)
    safe_radius = rules().table(FightRule).safe_radius
    haunts = list(_haunts(leg, rng))
    posted = [leg.beacon]
    for number in range(rule.groups + rule.groups_added * beacons_lit()):
        # Where its own haunt has no room, a group goes to another, or else to anywhere near the way.
        centres = [haunts[number % len(haunts)], *haunts, *leg.way]
        for pos in dict.fromkeys(near for centre in centres for near in centre.spiral(2)):
            has_room = all(pos.distance(other) >= _GROUPS_APART for other in posted)
            if has_room and pos.distance(here()) >= safe_radius and _is_vacant(pos) and spawn_group(pos):
                posted.append(pos)
                break


def _haunts(leg: Leg, rng: Random) -> Iterator[HexPos]:
    """The places where monsters matter most: on the way, by a village, and by the beacon's line."""
    yield leg.way[len(leg.way) // 2]
    village_veins = rng.sample(leg.veins[1:], len(leg.veins) - 1)
    yield from (vein.line[-2] for vein in village_veins[:1])
    yield leg.veins[0].line[0]
    yield from (vein.line[-2] for vein in village_veins[1:])


def _is_vacant(pos: HexPos) -> bool:
    cell = cell_at(pos)
    is_taken = pos in actors_at() or pos in landmark_hexes()
    return cell.grown and cell.passable(rules()) and not (cell.site or BLIGHTED in cell.states or is_taken)
