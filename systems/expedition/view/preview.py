"""Works out what the command under the pointer would do, and what the night would then bring."""

from dataclasses import dataclass, field

import esper

from components import Command, Ending, HexPos, Hover, Layout, Pointer
from components.actors import Use
from components.expedition import Act, AllStrike, Encounter, Plant, WalkTo
from components.expedition.view_state import HeroMove
from systems import has_resource, inbox, is_settled, remove_resource, resource, set_resource, try_resource
from systems.actors import actions_of
from systems.expedition.rules.beacons import rite_is_met
from systems.expedition.rules.fights import attempt_hero_move, plan_all_strikes
from systems.expedition.rules.night import forecast_night
from systems.expedition.rules.planting import plan_planting, why_not_plant
from systems.expedition.rules.queries import beacon_at, heroes
from systems.expedition.rules.walking import find_known_route, find_quickest_ways, part_walkable_today
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.aim import command_at, targets_of


@dataclass
class Preview:
    """`now` is the game as it stands, `after` is the game after the command, and `night` is the morning after that.

    `barred` says why the command cannot be carried out. `route` is the whole of a walk, with the later days' part.
    """

    now: WhatIf
    after: WhatIf
    night: WhatIf
    command: Command | None = None
    barred: str | None = None
    route: list[HexPos] = field(default_factory=list)


@dataclass(frozen=True)
class Choices:
    """What does not depend on the pointer: each hero's moves with their targets, and the days of walking left."""

    targets: dict[HeroMove, list[Use]]
    days_to_beacon: int | None


class PreviewSystem(esper.Processor):
    """Reads the Aim, Hover, the Pointer and any event. Writes the Preview and the Choices."""

    def __init__(self) -> None:
        self._now: WhatIf | None = None
        self._layout: Layout | None = None

    def process(self, dt: float) -> None:
        if inbox(object) or self._layout != resource(Layout):
            self._now = None
            self._layout = resource(Layout)
        # One command sets off many events, and a preview of the moments between them would flicker.
        if not is_settled() or has_resource(Ending):
            remove_resource(Preview)
            return
        shown = try_resource(Preview)
        if self._now is None:
            self._now = WhatIf()
            moves = [HeroMove(number, action) for number, hero in enumerate(heroes()) for action in actions_of(hero)]
            set_resource(Choices({move: targets_of(move, self._now) for move in moves}, days_to_beacon(self._now)))
        command = None if has_resource(Encounter) else _pointed_command()
        if shown is None or shown.now is not self._now or shown.command != command:
            set_resource(preview_of(command, self._now))


def preview_of(command: Command | None, now: WhatIf) -> Preview:
    after = now.copy()
    barred = None
    route: list[HexPos] = []
    match command:
        case WalkTo(goal):
            route = find_known_route(goal) or []
            after.walk(after.party, tuple(part_walkable_today(route)[1:]))
        case Plant():
            barred = why_not_plant(command, now)
            if barred is None:
                plan_planting(command, now).apply_to(after)
        case Act(hero, action, pos):
            use = attempt_hero_move(hero, action, pos, now)
            if isinstance(use, Use):
                after.perform(use)
            else:
                barred = use
        case AllStrike(pos):
            for use in plan_all_strikes(pos, now):
                after.perform(use)
    # Lighting the beacon ends the leg before any night.
    beacon = beacon_at(after.here) if after.here == after.beacon else None
    lights_beacon = beacon is not None and rite_is_met(after.here, beacon, after.land.cells)
    night = after if lights_beacon else forecast_night(after)
    return Preview(now, after, night, command, barred, route)


def days_to_beacon(what_if: WhatIf) -> int | None:
    """On which day the party can be beside the beacon. Today is day 1. It goes round monsters where it can."""
    beacon = what_if.beacon
    if beacon is None:
        return None
    for closed in (set(what_if.monsters.values()), ()):
        travel = find_quickest_ways(what_if.here, beacon, what_if.land, closed)
        if beacon in travel.times:
            return travel.day_at(beacon)
    return None


def _pointed_command() -> Command | None:
    """A move's button stands for that move against its nearest target."""
    spot = resource(Pointer).spot
    pointed = spot.action if spot else None
    if isinstance(pointed, HeroMove):
        uses = resource(Choices).targets.get(pointed)
        return Act(pointed.hero, pointed.action, uses[0].pos) if uses else None
    pos = resource(Hover).pos
    return command_at(pos) if pos else None
