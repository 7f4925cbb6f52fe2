"""Predicts what the command under the pointer and the following night would do, and draws that on the map."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import esper

from components import (
    Border,
    Command,
    Controls,
    Ending,
    Figure,
    Health,
    HexPos,
    Hover,
    Layout,
    Line,
    Marker,
    Pointer,
    Shape,
    Tag,
    Wash,
)
from components.actors import ConditionRule, Use
from components.expedition import Act, AllStrike, Encounter, Plant, WalkTo
from components.expedition.run_state import BLIGHTED
from components.expedition.view_state import Aim, HeroMove
from components.grid import Point
from systems import (
    cell_at,
    drawn_at,
    has_resource,
    in_world,
    inbox,
    is_settled,
    remove_resource,
    resource,
    rules,
    set_resource,
    surface,
    try_resource,
)
from systems.actors import conditions_of
from systems.expedition.rules.beacons import rite_is_met
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.fights import attempt_hero_move, forecast_night, is_attack, plan_all_strikes
from systems.expedition.rules.queries import beacon_at, here, known_monsters, plant_reach
from systems.expedition.rules.routes import daily_movement, days_of_steps, time_spent_today
from systems.expedition.rules.seeds import plan_planting, why_not_plant
from systems.expedition.rules.walking import find_known_route, find_quickest_ways, part_walkable_today, step_costs
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.aim import all_hero_moves, command_at, possible_uses

_GHOST_COLOR = "#ffffff90"
# How far a text label on the map may shift to avoid overlapping other things, in screen pixels. Labels with a larger
# limit are placed first, so the party's limit is 1 more than a monster's.
_MINOR_TAG_STRAY = 90
_MONSTER_TAG_STRAY = 160
_PARTY_TAG_STRAY = 161
# An arrow ends this far before the centre of its last hex. Both lengths are in world pixels.
_ARROW_GAP = 36
_ARROW_BARB_LENGTH = 26
_ARROW_BARB_RADIANS = 0.5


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
    """A resource that holds the party's possible combat moves and its travel time, wherever the pointer is."""

    uses_by_move: dict[HeroMove, list[Use]]
    """For each combat move of each hero, a `Use` for every target that the move could have now."""
    days_to_beacon: int | None
    """The day on which the party can reach the beacon, counting today as 1, or None if there is no way."""


class PreviewSystem(esper.Processor):
    """Keeps up to date the prediction of what the command under the pointer and the coming night would do.

    Reads the Aim, Hover, the Pointer and every event. Writes the Preview and the PartyOutlook.
    """

    def __init__(self) -> None:
        self._now: WhatIf | None = None
        self._layout: Layout | None = None

    def process(self, dt: float) -> None:
        if inbox(object) or self._layout != resource(Layout):
            self._now = None
            self._layout = resource(Layout)
        # One command causes events over several frames, and previews of the states in between would flicker.
        if not is_settled() or has_resource(Ending):
            remove_resource(Preview)
            return
        if self._now is None:
            self._now = WhatIf()
            uses_by_move = {move: possible_uses(move, self._now) for move in all_hero_moves()}
            set_resource(PartyOutlook(uses_by_move, days_to_beacon(self._now)))
        command = None if has_resource(Encounter) else _command_under_pointer()
        shown = try_resource(Preview)
        if shown is None or shown.now is not self._now or shown.command != command:
            set_resource(preview_of(command, self._now))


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


def preview_shapes() -> Iterator[Shape]:
    """Yields the overlay of the Preview: the route, the new land, the actors' movements and the changes in health."""
    preview = try_resource(Preview)
    yield from _monster_tags(preview)
    if preview is None or resource(Controls).diagram:
        return
    yield from _target_borders()
    yield from _route_shapes(preview.route)
    yield from _new_land_shapes(preview.after)
    if not preview.route:
        yield from _movement_shapes(preview.after, "accent")
    if preview.night is not preview.after:
        yield from _movement_shapes(preview.night, "unsafe")
    yield from _party_tags(preview)
    yield from _other_effect_tags(preview.after)


def _target_borders() -> Iterator[Shape]:
    """Outlines the hexes that the selected seed or combat move can be aimed at, and the keyboard's cursor."""
    aim = resource(Aim)
    if aim.seed:
        hexes_in_reach = list(filter(in_world, here().spiral(plant_reach())))
        yield Border(hexes_in_reach, "ink", 5)
        yield Border(hexes_in_reach, "accent", 2.5)
    if aim.move:
        for use in resource(PartyOutlook).uses_by_move.get(aim.move, []):
            yield Border([use.pos], "accent")
    cursor = resource(Pointer).cursor
    if aim.armed and cursor:
        yield Border([cursor], "accent", 5)


def _route_shapes(route: list[HexPos]) -> Iterator[Shape]:
    """Draws a route, with today's part highlighted and a dot where each day's walk would end."""
    if len(route) < 2:
        return
    points = [surface(pos) for pos in route]
    steps_today = len(part_walkable_today(route)) - 1
    yield Line(points, "ink", 7)
    yield Line(points[steps_today:], "route_later", 2.5)
    yield Line(points[: steps_today + 1], "route", 4)
    # Today's steps come from `steps_today` and not from `days_of_steps`, because an encounter may stop the walk before
    # the day's movement points are spent.
    days_of_later_steps = days_of_steps(step_costs(route), daily_movement(), time_spent_today())[steps_today:]
    steps_taken = 0
    for day, steps in groupby([1] * steps_today + days_of_later_steps):
        steps_taken += len(list(steps))
        yield Line([points[steps_taken]], "ink", 15)
        yield Line([points[steps_taken]], "route" if day == 1 else "route_later", 11)
    if days_of_later_steps:
        duration = pluralize(days_of_later_steps[-1], "day")
        yield Tag(route[-1], duration, "route_later", -_tag_drop(), _MINOR_TAG_STRAY, "icon_movement")


def _new_land_shapes(after: WhatIf) -> Iterator[Shape]:
    """Draws each hex that a command would change, with the colour and first prop of its new terrain or tile state."""
    changed_hexes = []
    for pos, new_cell in after.land.cells.items():
        old_cell = cell_at(pos)
        terrain = rules().terrain[new_cell.terrain]
        new_states = [rules().state[state] for state in new_cell.states if state not in old_cell.states]
        colored_states = [state for state in new_states if state.color]
        loses_blight = BLIGHTED in old_cell.states and BLIGHTED not in new_cell.states
        shows_terrain = new_cell.terrain != old_cell.terrain or loses_blight
        if not (shows_terrain or new_states):
            continue
        changed_hexes.append(pos)
        look = terrain if shows_terrain else (colored_states or new_states)[0]
        yield Wash([pos], look.color or terrain.color, 0.9)
        if look.props and pos not in after.places.values():
            yield Figure(pos, look.props[0])
    yield Border(changed_hexes, "hover", 3)


def _movement_shapes(what_if: WhatIf, color: str) -> Iterator[Shape]:
    """Draws an arrow for each walk, push and attack, and a translucent figure where each moving actor would end up."""
    for _, path in what_if.paths:
        yield from _arrow(path, color, 3)
    for use in what_if.uses:
        if is_attack(use) and use.origin != use.pos:
            yield from _arrow([use.origin, use.pos], color, 2)
    for unit in dict(what_if.paths):
        marker = esper.try_component(unit, Marker)
        if marker and unit in what_if.places:
            prop = marker.riders[0] if marker.riders else marker.prop
            yield Figure(what_if.places[unit], prop, _GHOST_COLOR)


def _arrow(hexes: Sequence[HexPos], color: str, width: float) -> Iterator[Line]:
    """Draws an arrow through the centres of some hexes, with a dark outline."""
    *shaft, end = map(resource(Layout).center, hexes)
    previous_x, previous_y = shaft[-1]
    end_x, end_y = end
    backwards = math.atan2(previous_y - end_y, previous_x - end_x)
    tip = _point_towards(end, backwards, _ARROW_GAP)
    left_barb = _point_towards(tip, backwards + _ARROW_BARB_RADIANS, _ARROW_BARB_LENGTH)
    right_barb = _point_towards(tip, backwards - _ARROW_BARB_RADIANS, _ARROW_BARB_LENGTH)
    for line_color, line_width in (("ink", width + 3), (color, width)):
        yield Line((*shaft, tip), line_color, line_width)
        yield Line((left_barb, tip, right_barb), line_color, line_width)


def _point_towards(start: Point, angle: float, distance: float) -> Point:
    x, y = start
    return x + distance * math.cos(angle), y + distance * math.sin(angle)


def _monster_tags(preview: Preview | None) -> Iterator[Tag]:
    """Labels each known monster with its health, the predicted changes to that health, and its status conditions."""
    for monster in known_monsters():
        health = esper.component_for_entity(monster, Health).current
        changes = _predicted_changes(preview, monster) if preview else []
        text = " ".join([str(health), *changes])
        point = drawn_at(monster)
        yield Tag(point, text, "accent" if changes else "text", _tag_drop(), _MONSTER_TAG_STRAY, "icon_health")
        conditions = [rules().entries(ConditionRule).name_of(name).lower() for name in conditions_of(monster)]
        if conditions:
            yield Tag(point, ", ".join(conditions), "accent", -2 * _tag_drop(), _MINOR_TAG_STRAY)


def _predicted_changes(preview: Preview, monster: int) -> list[str]:
    """Returns what the command and the night would do to a monster, such as `["−2", "slain tonight"]`."""
    by_command = _describe_monster_change(preview.now, preview.after, monster)
    by_night = _describe_monster_change(preview.after, preview.night, monster)
    changes = [by_command] if by_command else []
    if by_night:
        changes.append(f"{by_night} tonight")
    return changes


def _describe_monster_change(before: WhatIf, after: WhatIf, monster: int) -> str:
    """Returns what happens to a monster between two game states, such as "−2" or "slain", or "" if nothing does."""
    if monster not in before.places:
        return ""
    if after.health[monster]:
        return _describe_health_change(before, after, monster)
    return "slain" if after.is_certain else "likely slain"


def _describe_health_change(before: WhatIf, after: WhatIf, unit: int) -> str:
    """Returns the change in health between two game states, such as "−2" or "+3", or "" if there is none.

    The text begins with "~" if the change depends on chance and is only an estimate.
    """
    change = after.total_health(unit) - before.total_health(unit)
    if not change:
        return ""
    prefix = "" if after.is_certain else "~"
    return prefix + format_change(change)


def format_change(change: int) -> str:
    """Formats a number with a plus sign or a typographic minus sign."""
    return f"{change:+}".replace("-", "−")


def _party_tags(preview: Preview) -> Iterator[Tag]:
    """Labels the party's predicted position with the health that the command and the night would cost or give."""
    after = preview.after
    by_command = _describe_health_change(preview.now, after, after.party)
    by_night = _describe_health_change(after, preview.night, after.party)
    if by_command:
        yield _party_tag(after.here, by_command, "icon_health")
    if preview.night.is_lost:
        yield _party_tag(after.here, "You lose tonight", "icon_night")
    elif by_night:
        yield _party_tag(after.here, f"{by_night} tonight", "icon_night")


def _party_tag(pos: HexPos, text: str, icon: str) -> Tag:
    is_gain = "+" in text
    return Tag(pos, text, "good" if is_gain else "danger", _tag_drop(), _PARTY_TAG_STRAY, icon)


def _other_effect_tags(after: WhatIf) -> Iterator[Tag]:
    """Labels actors with the predicted effects that are neither wounds nor pushes, such as a new status condition."""
    for unit, result in after.other_results:
        if result.text and unit in after.places:
            yield Tag(after.places[unit], result.text, "accent", -2 * _tag_drop(), _MINOR_TAG_STRAY)


def _tag_drop() -> float:
    """Returns how far below a hex's centre a text label is placed, in world pixels."""
    return resource(Layout).height * 0.3
