"""Begins a leg of the run, which is the journey to one beacon.

A new leg gets its beacon, villages, veins of Blight, site events and monsters. The *way* is the party's quickest route
to the beacon.
"""

from random import Random

import esper

from components import Cell, Checkpoint, DrawnMap, Ending, HexPos, Marker, RulesChanged, Seed, Site
from components.expedition import FightRule, Guardian, LegBegan, LegRule, MonsterRule, RunEnded, SiteKeys, Village
from components.expedition.events import BeginLeg
from components.expedition.run_state import BLIGHTED, PLANTED, Wayside
from systems import (
    cell_at,
    emit,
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
from systems.actors import actors_at, reveal
from systems.expedition.rules.beacons import place_beacon
from systems.expedition.rules.boons import draw_boons
from systems.expedition.rules.encounters import is_scenery
from systems.expedition.rules.leg_layout import LegLayout, lay_out_leg
from systems.expedition.rules.queries import (
    beacon_at,
    beacons_lit,
    here,
    landmark_hexes,
    next_beacon,
    party_stat,
    party_state,
    villages,
)
from systems.expedition.rules.routes import (
    BeaconCandidates,
    ensure_way_to,
    find_beacon_candidates,
    too_little_ground_error,
)
from systems.expedition.rules.spawning import guardian_kind, spawn_group, spawn_monster
from systems.expedition.rules.veins import ONE_NIGHT, blight_hexes, entry_time, grow_missing_tiles, place_vein

# When a leg of the run begins, the land within this many hexes of the party's route to the beacon is revealed.
_REVEAL_RADIUS = 4
# A site, such as a ruin, is given an encounter only if it is within this many hexes of the route to the beacon.
_MAX_EVENT_DISTANCE = 2
# Groups of monsters are placed at least this many hexes from each other and from the beacon.
_GROUP_SPACING = 3
# A new village or site does not take the name of a site that is within this many hexes.
_UNIQUE_NAME_RADIUS = 37
_MAX_NAMES_TRIED = 8
# This many of the hexes beside a beacon's guardian become the terrain that the guardian's rule names in `surrounds`.
_SURROUNDS_HEXES = 2


class LegSystem(esper.Processor):
    """Begins each leg of the run, and keeps the beacon reachable when the rules are reloaded.

    Reads BeginLeg and RulesChanged. Writes a leg's entities and land, LegBegan and Checkpoint.
    Writes RunEnded if a small world has no room for another leg.
    """

    def process(self, dt: float) -> None:
        for event in inbox(BeginLeg):
            _begin_leg(event.days)
        if inbox(RulesChanged) and not has_resource(Ending):
            beacon = next_beacon()
            if beacon:
                ensure_way_to(beacon)


def _begin_leg(fixed_days: int | None) -> None:
    """Creates the next leg of the run, or ends the run in victory if the world has no room for another beacon.

    `fixed_days` is given only for a save from an older release. The Blight then reaches the beacon in that many days,
    and no monster groups or site events are added, because the save has its own.
    """
    number = beacons_lit()
    rng = seeded_random(f"leg {number}")
    # The beacon exists already if a drawn map or an old save has placed it.
    old_beacon = next_beacon()
    candidates: BeaconCandidates | None
    if old_beacon:
        candidates = BeaconCandidates(ensure_way_to(old_beacon), [old_beacon])
    else:
        candidates = find_beacon_candidates(rng)
    if candidates is None:
        if number == 0:
            raise too_little_ground_error()
        party_state().legs = number
        emit(RunEnded("won", "This land has room for no more beacons, and the Blight withers."))
        return
    # The layout may not alter the terrain of a hand-drawn map or a finite world, or round a beacon that existed
    # already, since the player may have seen that land.
    may_change_land = not (old_beacon or has_resource(DrawnMap) or rules().world.is_finite)
    leg = lay_out_leg(candidates, rng, may_raise_land=may_change_land, fixed_days=fixed_days)
    _prepare_land(leg)
    if not old_beacon:
        place_beacon(leg.beacon, number)
    _spawn_guardian(leg, rng)
    _create_villages(leg)
    for vein in leg.veins:
        place_vein(esper.create_entity(), vein)
        blight_hexes(vein.behind)
    if fixed_days is None:
        _choose_event_sites(leg, rng, may_add_site=may_change_land)
        _spawn_groups(leg, rng)
    emit(LegBegan(leg.beacon))
    emit(Checkpoint())


def _prepare_land(leg: LegLayout) -> None:
    """Creates and reveals the tiles along the party's route and the Blight's paths.

    It also turns the impassable hexes in `leg.raised` into open ground.
    """
    shown = {near for pos in leg.way for near in pos.spiral(_REVEAL_RADIUS)}
    shown.update(near for vein in leg.veins for pos in vein.line for near in pos.spiral(1))
    grow_missing_tiles(filter(in_world, sorted(shown)))
    for pos in sorted(leg.raised):
        set_terrain(pos, _terrain_for_raised_land(leg))
    reveal(shown)


def _terrain_for_raised_land(leg: LegLayout) -> str:
    """Returns the terrain that replaces water or mountains where a leg's layout needs open ground.

    The terrain should be passable and take a vein of Blight one night to enter, as the layout assumed. Among such
    terrains, one that is already on the party's route is preferred because it blends in, and then the cheapest to walk
    on.
    """
    terrains = rules().terrain
    terrains_on_way = {cell_at(pos).terrain for pos in leg.way}

    def drawbacks(terrain: str) -> tuple[bool, bool, bool, float]:
        rule = terrains[terrain]
        return not rule.passable, entry_time(Cell(terrain)) != ONE_NIGHT, terrain not in terrains_on_way, rule.move_cost

    return min(terrains, key=drawbacks)


def _spawn_guardian(leg: LegLayout, rng: Random) -> None:
    """Spawns the monster that guards the leg's beacon, and its escort, unless the beacon has had a guardian before."""
    beacon = beacon_at(leg.beacon)
    if beacon is None or beacon.guarded or leg.beacon in actors_at():
        return
    kind = guardian_kind(beacon.number)
    if not kind:
        return
    beacon.guarded = True
    rule = rules().entries(MonsterRule)[kind]
    _shape_arena(leg, rule, rng)
    spawn_monster(kind, leg.beacon, Guardian())
    for escort in rule.escort:
        spawn_monster(escort, leg.beacon)


def _shape_arena(leg: LegLayout, guardian: MonsterRule, rng: Random) -> None:
    """Turns the hexes beside the beacon into the terrain that the guardian's rule names in `surrounds` and `arena`."""
    # The party's route and the Blight's paths keep their terrain, since the Blight's arrival time was based on it.
    protected = {*leg.way, *leg.line_hexes}
    hexes = [pos for pos in leg.beacon.neighbors() if pos not in protected and _is_vacant(pos)]
    rng.shuffle(hexes)
    for index, pos in enumerate(hexes):
        outcome = guardian.surrounds if index < _SURROUNDS_HEXES else guardian.arena
        # Terrain that is cheaper to walk on is ruled out, because it could give the party an unplanned shortcut.
        terrains = [terrain for terrain in rules().outcome_terrains(outcome) if not _is_cheaper_to_enter(terrain, pos)]
        if not terrains:
            continue
        set_terrain(pos, terrains[0])
        if not rules().terrain[terrains[0]].passable:
            # The party can cross any planted hex, so this keeps the beacon reachable.
            set_state([pos], PLANTED)


def _is_cheaper_to_enter(terrain: str, pos: HexPos) -> bool:
    """Returns whether a terrain is passable, and costs less than the terrain that a hex has now."""
    new = rules().terrain[terrain]
    old = rules().terrain[cell_at(pos).terrain]
    return new.passable and new.move_cost < old.move_cost


def _create_villages(leg: LegLayout) -> None:
    """Creates the leg's villages, each with a name and with the boon that the party gets for saving it."""
    site = rules().table(LegRule).village_site
    # A boon would be useless after the last beacon.
    is_last_leg = beacons_lit() + 1 >= party_state().legs
    boons = [] if is_last_leg else draw_boons(len(leg.villages))
    for pos in leg.villages:
        name = _find_unused_name(site, pos) if site else None
        prop = rules().site[site].prop if site else None
        boon = boons.pop() if boons else None
        esper.create_entity(pos, Village(name or "The village", boon), Marker(prop or "", landmark=True))


def _find_unused_name(site: str, pos: HexPos) -> str:
    """Returns a name for a new site of this kind that no village and no nearby site has, if one can be found."""
    used = {village.name for village in villages().values()}
    for _, (other_pos, other_site) in esper.get_components(HexPos, Site):
        if other_pos.distance(pos) <= _UNIQUE_NAME_RADIUS:
            used.add(other_site.name)
    # `site_name` derives a name from a hex's coordinates, so passing it distant hexes gives other names to try.
    distant_hexes = [pos + HexPos(_UNIQUE_NAME_RADIUS * number, 0) for number in range(1, _MAX_NAMES_TRIED + 1)]
    names = [site_name(resource(Seed).text, rules(), site, distant) for distant in distant_hexes]
    return next((name for name in names if name not in used), names[0])


def _choose_event_sites(leg: LegLayout, rng: Random, may_add_site: bool) -> None:
    """Picks a few decorative sites near the party's route, such as ruins, and marks them to have an encounter.

    If there is no such site and `may_add_site` is true, a new site is created for the purpose.
    """
    max_events = rules().table(LegRule).events
    off_limits = leg.line_hexes | set(leg.way) | landmark_hexes()
    near_way = {near for pos in leg.way[2:-2] for near in pos.spiral(_MAX_EVENT_DISTANCE)}
    hexes = sorted(near_way - off_limits)
    # A site that an earlier leg has chosen is no longer scenery, so it is not chosen twice.
    sites = [pos for pos in hexes if cell_at(pos).site and is_scenery(tile_at(pos) or 0)]
    if max_events and not sites and may_add_site:
        sites = _add_event_site(hexes, leg, rng)
    for pos in rng.sample(sites, min(len(sites), max_events)):
        esper.add_component(tile_at(pos) or 0, Wayside())


def _add_event_site(hexes: list[HexPos], leg: LegLayout, rng: Random) -> list[HexPos]:
    """Creates a site of the kind `leg.event_site` on one of `hexes` that is beside the party's route.

    Returns a list with the site's hex, or an empty list if no site could be created.
    """
    site = rules().table(LegRule).event_site
    vacant = [pos for pos in hexes if _is_vacant(pos) and min(map(pos.distance, leg.way)) == 1]
    if not (vacant and site and rules().site[site].own(SiteKeys).scenery):
        return []
    pos = rng.choice(vacant)
    esper.add_component(tile_at(pos) or 0, Site(site, _find_unused_name(site, pos)))
    return [pos]


def _spawn_groups(leg: LegLayout, rng: Random) -> None:
    """Spawns the leg's groups of monsters, spaced apart and at a safe distance from the party."""
    rule = rules().table(LegRule)
    safe_radius = rules().table(FightRule).safe_radius
    posts = _group_posts(leg, rng)
    taken = [leg.beacon]
    for number in range(party_stat("groups", rule.groups + rule.groups_added * beacons_lit())):
        # Each group has a preferred hex in `posts`. If there is no room near that hex, the group tries the other posts,
        # and then every hex of the party's route.
        centers = [posts[number % len(posts)], *posts, *leg.way]
        candidates = dict.fromkeys(near for center in centers for near in center.spiral(2))
        for pos in candidates:
            has_room = all(pos.distance(other) >= _GROUP_SPACING for other in taken)
            if not has_room or pos.distance(here()) < safe_radius or not _is_vacant(pos):
                continue
            if spawn_group(pos):
                taken.append(pos)
                break


def _group_posts(leg: LegLayout, rng: Random) -> list[HexPos]:
    """Returns the hexes round which monster groups are placed, in order of use.

    These are where monsters hinder the party most: halfway along its route, beside each village, and at the root of the
    vein of Blight that heads for the beacon.
    """
    beacon_vein, *village_veins = leg.veins
    middle_of_way = leg.way[len(leg.way) // 2]
    beside_villages = [vein.line[-2] for vein in rng.sample(village_veins, len(village_veins))]
    return [middle_of_way, *beside_villages[:1], beacon_vein.line[0], *beside_villages[1:]]


def _is_vacant(pos: HexPos) -> bool:
    """Returns whether a hex has a passable, unblighted tile with no site, landmark or actor on it."""
    cell = cell_at(pos)
    is_taken = cell.site or pos in actors_at() or pos in landmark_hexes()
    return cell.grown and cell.passable(rules()) and BLIGHTED not in cell.states and not is_taken
