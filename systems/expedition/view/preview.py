"""Predicts what the command under the pointer and the following night would do."""

from dataclasses import dataclass, field

import esper

from components import Command, Ending, HexPos, Hover, Layout, Pointer, Undone
from components.actors import Use
from components.expedition import Act, AllStrike, Encounter, LegRule, Morning, Plant, Planted, WalkTo
from components.expedition.view_state import HeroMove
from systems import has_resource, inbox, is_settled, remove_resource, resource, rules, set_resource, try_resource
from systems.actors import health_share
from systems.expedition.rules.beacons import rite_is_met
from systems.expedition.rules.fights import attempt_hero_move, plan_all_strikes
from systems.expedition.rules.night import forecast_night
from systems.expedition.rules.queries import beacon_at, known_monsters, next_beacon
from systems.expedition.rules.seeds import plan_planting, why_not_plant
from systems.expedition.rules.walking import find_known_route, find_quickest_ways, part_walkable_today
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.aim import all_hero_moves, command_at, possible_uses


@dataclass
class Preview:
    """A resource that holds the predicted result of the command under the pointer."""

    now: WhatIf
    """The game as it is."""
    after: WhatIf
    """The game after the command."""
    night: WhatIf
    """The game after the command and the night that follows it."""
    command: Command | None = None
    barred: str | None = None
    """The reason why the command would be refused, or None."""
    route: list[HexPos] = field(default_factory=list)
    """The whole route of a walk, including the part that would be walked on later days."""


@dataclass(frozen=True)
class PartyOutlook:
    """A resource that holds the party's options and prospects, wherever the pointer is."""

    uses_by_move: dict[HeroMove, list[Use]]
    """For each combat move of each hero, a `Use` for every target that the move could have now."""
    days_to_beacon: int | None
    """The day on which the party can reach the beacon, counting today as 1, or None if there is no way."""
    staying: Preview
    """What the night would bring if the day ended now."""

    @property
    def can_light_beacon(self) -> bool:
        """Whether the beacon is unguarded, and the party can still step on it today."""
        now = self.staying.now
        return self.days_to_beacon == 1 and now.beacon not in now.places.values()


class PreviewSystem(esper.Processor):
    """Keeps up to date the prediction of what the command under the pointer and the coming night would do.

    Reads the Aim, Hover, the Pointer, and every event, such as Planted, Morning and Undone.
    Writes the Preview and the PartyOutlook.
    """

    def __init__(self) -> None:
        self._now: WhatIf | None = None
        self._layout: Layout | None = None
        self._planted_at: HexPos | None = None

    def process(self, dt: float) -> None:
        if inbox(object) or self._layout != resource(Layout):
            self._now = None
            self._layout = resource(Layout)
        # Until the pointer leaves the hex of a planting, no walk is drawn over the land that is growing there.
        if inbox(Planted):
            self._planted_at = resource(Hover).pos
        elif self._planted_at != resource(Hover).pos or inbox(Morning, Undone):
            self._planted_at = None
        # One command causes events over several frames, and previews of the states in between would flicker.
        if not is_settled() or has_resource(Ending):
            remove_resource(Preview)
            return
        if self._now is None:
            self._now = WhatIf()
            uses_by_move = {move: possible_uses(move, self._now) for move in all_hero_moves()}
            set_resource(PartyOutlook(uses_by_move, days_to_beacon(self._now), preview_of(None, self._now)))
        command = None if has_resource(Encounter) else _command_under_pointer()
        if self._planted_at and isinstance(command, WalkTo):
            command = None
        shown = try_resource(Preview)
        if shown is None or shown.now is not self._now or shown.command != command:
            set_resource(preview_of(command, self._now) if command else resource(PartyOutlook).staying)


def _command_under_pointer() -> Command | None:
    """Returns the command to preview, or None if there is none.

    Over the map, that is the command that a click would send. Over the button of a combat move, it is that move against
    its nearest target.
    """
    hotspot = resource(Pointer).spot
    action = hotspot.action if hotspot else None
    if isinstance(action, HeroMove):
        uses = resource(PartyOutlook).uses_by_move.get(action)
        return Act(action.hero, action.action, uses[0].pos) if uses else None
    pos = resource(Hover).pos
    return command_at(pos) if pos else None


def preview_of(command: Command | None, now: WhatIf) -> Preview:
    """Simulates a command and the following night on copies of `now`. If `command` is None, only the night passes."""
    after = now.copy()
    refusal = None
    route: list[HexPos] = []
    match command:
        case WalkTo(goal):
            route = find_known_route(goal) or []
            after.walk(after.party, tuple(part_walkable_today(route)[1:]))
        case Plant():
            refusal = why_not_plant(command, now)
            if refusal is None:
                plan_planting(command, now).apply_to(after)
        case Act(hero, action, pos):
            use = attempt_hero_move(hero, action, pos, now)
            if isinstance(use, Use):
                after.perform(use)
            else:
                refusal = use
        case AllStrike(pos):
            for use in plan_all_strikes(pos, now):
                after.perform(use)
    # Lighting the beacon ends this leg of the run at once, so there is no night to predict.
    beacon = beacon_at(after.here) if after.here == after.beacon else None
    lights_beacon = beacon is not None and rite_is_met(after.here, beacon, after.land.cells)
    night = after if lights_beacon else forecast_night(after)
    return Preview(now, after, night, command, refusal, route)


def days_to_beacon(what_if: WhatIf) -> int | None:
    """Returns the day on which the party can reach the beacon, counting today as 1, or None if there is no way.

    The route goes round the monsters if it can, and otherwise through them.
    """
    beacon = what_if.beacon
    if beacon is None:
        return None
    for blocked_hexes in (set(what_if.monsters.values()), ()):
        travel = find_quickest_ways(what_if.here, beacon, what_if.land, blocked_hexes)
        if beacon in travel.times:
            return travel.day_at(beacon)
    return None


def days_to_light(days_of_walking: int) -> int:
    """Returns an estimate of the days until the party could light the beacon, including the fight with its guardian."""
    guardians = [monster for monster, pos in known_monsters().items() if pos == next_beacon()]
    strength = max(map(health_share, guardians), default=0)
    return days_of_walking + round(strength * rules().table(LegRule).fight_days)
