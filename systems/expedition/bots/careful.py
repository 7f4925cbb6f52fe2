"""Asks each turn what a thoughtful player asks: push on, or spend a day on that detour?"""

from itertools import pairwise

import esper

from components import Command, Fog, HexPos, reachable
from components.actors import Hunting
from components.expedition import Camp, Choose, Encounter, EndDay, Fooled, Guardian, Plant, SiteKeys, Visited, WalkTo
from systems import resource, rules, try_resource
from systems.actors import StepCost, health_share
from systems.core.tiles import cell_at
from systems.expedition.beacons import beacons, next_beacon
from systems.expedition.blight import days_until_blight
from systems.expedition.bots.judgement import best_choice
from systems.expedition.bots.known_map import KnownMap
from systems.expedition.days import days_along, usual_movement
from systems.expedition.food import forage_at
from systems.expedition.monsters import monsters_in_view
from systems.expedition.options import LEAVE
from systems.expedition.party import here, party_mover, stores, the_party
from systems.expedition.shaping import can_plant_at, palette_of
from systems.expedition.spawning import sites_within
from systems.expedition.walking import party_step

_LOOKS_AROUND = 10
# In coins: what it gives up by ending the day one step short.
_LOSS_PER_STEP = 1
_MOST_CHOICES_AT_A_SITE = 12


class CarefulBot:
    def __init__(self) -> None:
        self._map = KnownMap()
        self._spare_days = 5.0
        self._choices = 0

    def __call__(self) -> Command:
        if encounter := try_resource(Encounter):
            self._choices += not encounter.monster
            choice = best_choice(day_worth=3 if self._spare_days > 4 else 7)
            return choice if encounter.monster or self._choices < _MOST_CHOICES_AT_A_SITE else Choose(LEAVE)
        self._choices = 0
        goal = next_beacon() or here()
        self._map.update(goal, self._dangers())
        self._spare_days = self._days_in_hand(goal)
        if self._should_camp():
            return Camp() if party_mover().rested else EndDay()
        way = self._map.way()
        if planting := self._planting(way, goal):
            return planting
        if site := self._detour():
            return WalkTo(site)
        return self._walk(way[:5]) if way else EndDay()

    def _walk(self, way: list[HexPos]) -> Command:
        """It stops short where the day would else end on ground that does harm."""
        mover, costs = party_mover(), [party_step(a, b) or 0 for a, b in pairwise([here(), *way])]
        today = [here(), *way[: days_along(costs, mover.points, mover.rested, usual_movement()).count(0)]]
        losses = [_loss_by_resting(pos) + _LOSS_PER_STEP * steps for steps, pos in enumerate(reversed(today))]
        short = min(range(len(today) - mover.rested), key=losses.__getitem__, default=0)
        if not short or len(today) > len(way):
            return WalkTo(way[-1])
        return EndDay() if today[-1 - short] == here() else WalkTo(today[-1 - short])

    def _dangers(self) -> dict[HexPos, float]:
        fear = 0.3 + 1.5 * (1 - health_share(the_party()))
        threats = [
            pos
            for each, pos in monsters_in_view().items()
            if not any(esper.has_component(each, tag) for tag in (Guardian, Fooled))
        ]
        return {near: fear * (3 - near.distance(pos)) for pos in threats for near in pos.spiral(2)}

    def _days_in_hand(self, goal: HexPos) -> float:
        """Before the Blight reaches the party, or any unlit beacon."""
        pace = 0.88 * usual_movement()
        days, last = self._map.cost_from(here()) / pace, goal
        spare = [(days_until_blight(here()) or 0) + 1.0]
        for later, pos in enumerate(pos for pos, beacon in beacons() if not beacon.lit):
            days += last.distance(pos) * 1.8 / pace
            spare.append((days_until_blight(pos) or 99) + 3 * later - days)
            last = pos
        return min(spare)

    def _should_camp(self) -> bool:
        party, supplies, found = party_mover(), stores().supplies, forage_at(here())
        hunted = any(esper.has_component(monster, Hunting) for monster in monsters_in_view())
        if (days_until_blight(here()) or 0) <= 1 or not party.rested or _loss_by_resting(here()) > found:
            return False
        if supplies == 0 and found >= 2:
            return self._spare_days > -3
        if hunted or self._spare_days < 1:
            return False
        return (found >= 3 and supplies <= 3 + min(3, self._spare_days / 3)) or (
            health_share(the_party()) < 0.5 and supplies + found > 3 and self._spare_days > 2
        )

    def _detour(self) -> HexPos | None:
        start, known = here(), resource(Fog).known
        sites = [
            (pos, site)
            for tile, pos, site in sites_within(7)
            if pos in known and pos != start and not esper.has_component(tile, Visited)
        ]
        if not sites:
            return None
        ground = StepCost.of(the_party())
        near = reachable(start, _LOOKS_AROUND, lambda pos: ground.wary(pos) if pos in known else None, ground.crossing)
        allowance = max(1, min(7, 1.5 + self._spare_days * 0.7))
        worthwhile = []
        for pos, site in sites:
            lair = rules().site[site.id].own(SiteKeys).spawns_every
            if (
                pos in near
                and (days_until_blight(pos) or 0) > near[pos] / 4 + 1
                and not (lair and health_share(the_party()) < 0.75)
            ):
                extra = near[pos] + self._map.cost_from(pos) - self._map.cost_from(start)
                if extra <= allowance:
                    worthwhile.append((near[pos] + extra, pos))
        return min(worthwhile)[1] if worthwhile else None

    def _planting(self, way: list[HexPos], goal: HexPos) -> Plant | None:
        """Open ground goes where the way ahead runs into the unknown."""
        for seed in stores().seeds:
            easy = all(rules().terrain[terrain].passable for terrain in palette_of(seed))
            if way and way[-1] != goal and easy and palette_of(seed) and can_plant_at(way[-1]):
                return Plant(seed, way[-1])
        return None


def _loss_by_resting(pos: HexPos) -> float:
    return StepCost.of(the_party()).loss(cell_at(pos), "on_rest")
