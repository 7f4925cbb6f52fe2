"""What the balance benchmark counts beyond the report of `simulate`. It changes nothing in play.

A planting's uses are judged by what it does, and not by what the bot meant. One planting can have several.
"""

from collections import Counter
from dataclasses import dataclass, field

import esper

from components import HexPos, reachable
from components.actors import Acted, Collided, Damaged, MemberOf
from components.expedition import Act, BeaconLit, Choose, LegBegan, Monster, Plant, RunEnded, Today
from systems import inbox, is_known, resource
from systems.actors import position_of, stat
from systems.expedition import beacons, boons, stores, villages
from systems.expedition.rules.seeds import plan_planting, why_not_plant
from systems.expedition.rules.veins import nights_left
from systems.expedition.rules.what_if import WhatIf

MAX_WALK_COST = 100


@dataclass
class Planting:
    seed: str
    hexes: set[HexPos]
    uses: set[str] = field(default_factory=set)


@dataclass
class Leg:
    dealt: set[str]
    plantings: list[Planting] = field(default_factory=list)
    villages_saved: int | None = None


class WatchSystem(esper.Processor):
    def __init__(self):
        self.legs = []
        self.eventful_days = set()

    def process(self, dt):
        if inbox(Plant, Act, Choose):
            self.eventful_days.add(resource(Today).day)
        for _ in inbox(BeaconLit):
            saved_before = sum(leg.villages_saved or 0 for leg in self.legs)
            saved = sum(village.fate == "saved" for village in villages().values())
            self.legs[-1].villages_saved = saved - saved_before
        for _ in inbox(LegBegan):
            self.legs.append(Leg(set(stores().seeds)))
        for plant in inbox(Plant):
            if why_not_plant(plant, WhatIf()) is None:
                self.legs[-1].plantings.append(judge(plant))
        for pos in hexes_used_in_fights():
            for planting in self.legs[-1].plantings:
                if pos in planting.hexes:
                    planting.uses.add("fight")

    def count_run(self, ended):
        lit = [beacon for _, beacon in beacons() if beacon.lit]
        counts = Counter(("days to spare", beacon.days_to_spare) for beacon in lit)
        counts.update(("boon held", boon) for boon in boons())
        if ended.cause != "won":
            counts["lost in leg", len(lit) + 1] += 1
        counts["days", "eventful"] = len(self.eventful_days)
        counts["days", "only walked"] = resource(Today).day - len(self.eventful_days)
        for leg in self.legs:
            planted = {planting.seed for planting in leg.plantings}
            counts.update(("dealt", seed) for seed in leg.dealt)
            counts.update(("dealt and planted", seed) for seed in leg.dealt & planted)
            if leg.villages_saved is not None:
                counts["villages saved", leg.villages_saved] += 1
            for planting in leg.plantings:
                counts.update(("use", use) for use in planting.uses)
                counts.update((f"use of {planting.seed}", use) for use in planting.uses)
        return list(counts.elements())


def judge(plant):
    """Returns a planting with the uses that it has at once. It may still turn out to help in a fight."""
    before = WhatIf()
    plan = plan_planting(plant, before)
    after = before.copy()
    after.change_land(plan.cells)
    after.veins |= plan.veins
    planting = Planting(plant.seed, set(plan.cells))
    for entity, vein in before.veins.items():
        if nights_left(after.veins[entity], after.land) > nights_left(vein, before.land):
            planting.uses.add("line")
    if walk_cost(after) < walk_cost(before):
        planting.uses.add("walk")
    if plan.wounds:
        planting.uses.add("fight")
    return planting


def walk_cost(what_if):
    costs = what_if.land.step_cost(what_if.party)
    known_costs = reachable(what_if.here, MAX_WALK_COST, lambda pos: costs(pos) if is_known(pos) else None)
    return known_costs.get(what_if.beacon, MAX_WALK_COST)


def hexes_used_in_fights():
    """Yields the hexes that gave a hero height, or that hurt a monster on, beside or pushed into them."""
    for collided in inbox(Collided):
        if esper.has_component(collided.entity, Monster):
            yield collided.obstacle
    for acted in inbox(Acted):
        use = acted.use
        if use.action in ("wilt", "crumble", "undertow"):
            yield from use.origin.spiral(1)
        elif is_hero(use.actor) and use.power and stat(use.actor, "height") > stat(use.target, "height", at=use.pos):
            yield use.origin
    for damaged in inbox(Damaged):
        is_monster = esper.entity_exists(damaged.entity) and esper.has_component(damaged.entity, Monster)
        if is_monster and damaged.cause == "burning":
            yield position_of(damaged.entity)


def is_hero(entity):
    return esper.has_component(entity, MemberOf)


def build(app):
    watch = WatchSystem()
    app.add_system(watch, before="PlantingSystem")
    app.add_tally(RunEnded, watch.count_run)
    app.add_tally(Acted, lambda acted: [("hero's move", acted.use.action)] if is_hero(acted.use.actor) else [])
