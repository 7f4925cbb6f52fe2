"""Draws the preview on the map: the route, the new land, where everyone would stand, and who would be hurt."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import esper

from components import (
    Arrow,
    Badge,
    Border,
    Controls,
    Ending,
    Figure,
    Ghost,
    Health,
    HexPos,
    Hover,
    Line,
    Pointer,
    Shape,
    Wash,
)
from components.actors import ConditionRule
from components.expedition import Act, Guardian, Plant, SeedRule
from components.expedition.run_state import BLIGHTED
from components.expedition.view_state import Aim
from components.grid import Point
from systems import (
    cached_until_change,
    cell_at,
    drawn_at,
    has_resource,
    in_world,
    resource,
    rules,
    shows_details,
    surface,
    try_resource,
)
from systems.actors import conditions_of, rule_of
from systems.expedition.rules.descriptions import format_change, pluralize
from systems.expedition.rules.night import is_attack
from systems.expedition.rules.queries import here, known_monsters, party_mover, plant_reach
from systems.expedition.rules.travel import daily_movement, days_of_steps, time_spent_today
from systems.expedition.rules.walking import part_walkable_today, step_costs
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.preview import PartyOutlook, Preview

# A monster shows its health only within this many hexes of the party or the pointer, to keep the rest of the map quiet.
_HEALTH_DISTANCE_FROM_PARTY = 4
_HEALTH_DISTANCE_FROM_POINTER = 2
# A label under a figure's feet is this many world pixels below the middle of its hex.
_FEET_DROP = 44


def outline(hexes: list[HexPos], color: str, width: float = 2.5) -> tuple[Border, Border]:
    """Returns a coloured border round some hexes, on top of a wider dark one that keeps it visible on any land."""
    return Border(hexes, "ink", width + 2.5), Border(hexes, color, width)


def figure_shapes() -> Iterable[Shape]:
    """Makes the party and the monsters stand out from the land, and shows the health of the monsters that matter."""
    if has_resource(Ending):
        return ()
    return *_figure_marks(), *_monster_badges({monster: drawn_at(monster) for monster in _monsters_that_matter()})


@cached_until_change
def _figure_marks() -> Iterator[Shape]:
    yield from outline([here()], "route")
    yield Wash(known_monsters().values(), "hover", 0.36)


@cached_until_change
def _monsters_that_matter() -> Iterator[int]:
    hovered = resource(Hover).pos
    for monster, pos in known_monsters().items():
        is_near_party = pos.distance(here()) <= _HEALTH_DISTANCE_FROM_PARTY
        is_near_pointer = hovered is not None and pos.distance(hovered) <= _HEALTH_DISTANCE_FROM_POINTER
        if is_near_party or is_near_pointer or esper.has_component(monster, Guardian) or shows_details():
            yield monster


@cached_until_change
def _monster_badges(points: dict[int, Point]) -> Iterator[Badge]:
    for monster, point in points.items():
        yield _health_badge(monster, point)
        for condition in conditions_of(monster):
            name = rules().entries(ConditionRule).name_of(condition).lower()
            yield Badge(point, name, "accent", style="tag")


def _health_badge(monster: int, point: Point) -> Badge:
    """Returns the label under a monster's feet. A guardian's label also shows the seed that it fears."""
    health = esper.component_for_entity(monster, Health).current
    feared_seed = rule_of(monster).fears
    badge = Badge(point, str(health), icons=("icon_health",), drop=_FEET_DROP, style="tag")
    if feared_seed is None:
        return badge
    seeds = rules().entries(SeedRule)
    hint = f"It fears the {seeds.name_of(feared_seed)} seed. {rule_of(monster).text}"
    return replace(badge, icons=(seeds[feared_seed].prop or "", *badge.icons), hint=hint)


@cached_until_change
def preview_shapes() -> Iterator[Shape]:
    preview = try_resource(Preview)
    if preview is None or resource(Controls).diagram:
        return
    yield from _target_borders()
    yield from _route_shapes(preview.route)
    yield from _new_land_shapes(preview.after)
    yield from _command_shapes(preview)
    if preview.night is not preview.after:
        yield from _night_shapes(preview)
    yield from _result_badges(preview)
    if preview.barred and isinstance(preview.command, Plant | Act):
        yield Badge(preview.command.pos, icons=("icon_no",), drop=0)


def _target_borders() -> Iterator[Shape]:
    """Outlines the hexes that the selected seed or combat move can be aimed at, and the keyboard's cursor."""
    aim = resource(Aim)
    if aim.seed:
        yield from outline(list(filter(in_world, here().spiral(plant_reach()))), "accent")
    if aim.move:
        for use in resource(PartyOutlook).uses_by_move.get(aim.move, []):
            yield from outline([use.pos], "accent")
    cursor = resource(Pointer).cursor
    if aim.armed and cursor:
        yield Border([cursor], "accent", 5)


def _route_shapes(route: list[HexPos]) -> Iterator[Shape]:
    """Draws a route, with today's part highlighted and a dot where each later day's walk would end."""
    if len(route) < 2:
        return
    points = [surface(pos) for pos in route]
    steps_today = len(part_walkable_today(route)) - 1
    yield Line(points[steps_today:], "ink", 5)
    yield Line(points[steps_today:], "route_later", 2)
    if steps_today:
        yield Arrow(points[: steps_today + 1], "route", 4)
    # Today's steps come from `steps_today` and not from `days_of_steps`, because an encounter may stop the walk before
    # the day's movement points are spent.
    days_of_later_steps = days_of_steps(step_costs(route), daily_movement(), time_spent_today())[steps_today:]
    steps_taken = steps_today
    for _, steps in groupby(days_of_later_steps):
        steps_taken += len(list(steps))
        yield Line([points[steps_taken]], "ink", 14)
        yield Line([points[steps_taken]], "route_later", 10)
    if days_of_later_steps:
        duration = pluralize(days_of_later_steps[-1], "day")
        yield Badge(route[-1], duration, "route_later", ("icon_movement",), style="tag")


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


def _command_shapes(preview: Preview) -> Iterator[Shape]:
    """Draws the heroes' combat moves, the pushes that they cause, and a ghost of everyone who would be moved."""
    after = preview.after
    for use in after.uses:
        if use.origin != use.pos:
            yield Arrow([use.origin, use.pos], "route")
    for unit, path in after.paths:
        if not preview.route:
            yield Arrow(path, "route", 4)
        yield Ghost(unit, path[-1])
    for stop, obstacle in after.collisions:
        yield Arrow([stop, obstacle], "route", 4)
        yield Border([obstacle], "unsafe")


def _night_shapes(preview: Preview) -> Iterator[Shape]:
    """Draws a dashed arrow for each walk and push of the night, a solid one for each attack, and the ghosts."""
    night = preview.night
    for _, path in night.paths:
        yield Arrow(path, "unsafe", 2, dashed=True)
    for use in night.uses:
        if is_attack(use) and use.origin != use.pos:
            yield Arrow([use.origin, use.pos], "unsafe", 2.5)
    # A ghost on a hex that shows somebody else would seem to own that figure's numbers.
    taken = {*preview.now.places.values(), *_places_after_command(preview).values()}
    for unit, path in dict(night.paths).items():
        if path[-1] not in taken:
            yield Ghost(unit, path[-1])


def _places_after_command(preview: Preview) -> dict[int, HexPos]:
    """Returns where the command would leave the party and each monster, including the monsters that it would slay."""
    return preview.now.places | {unit: path[-1] for unit, path in preview.after.paths}


def _result_badges(preview: Preview) -> Iterator[Badge]:
    """Yields what the command and the night would do to each actor, on the hex where the command would leave it."""
    after = preview.after
    for unit, pos in _places_after_command(preview).items():
        by_command = health_change_badge(unit, pos, preview.now, after)
        by_night = health_change_badge(unit, pos, after, preview.night)
        if by_command:
            yield by_command
        if by_night:
            # The party has no health under its feet, so the night's wounds go there and leave the heroes' faces free.
            drop = _FEET_DROP if unit == after.party else by_night.drop
            yield replace(by_night, icons=("icon_night", *by_night.icons), drop=drop)
    for unit, result in after.other_results:
        if result.text and unit in after.places:
            yield Badge(after.places[unit], result.text, "accent", style="tag")
    if after.uses and party_mover().points:
        points_lost = math.ceil(party_mover().points)
        yield Badge(after.here, format_change(-points_lost), "route", ("icon_movement",), style="tag")
    if preview.night.is_lost:
        yield Badge(after.here, "Defeat", "danger", ("icon_night",), drop=_FEET_DROP)


def health_change_badge(unit: int, pos: HexPos, before: WhatIf, after: WhatIf) -> Badge | None:
    """Returns a badge such as "−2" or a skull for the party or a monster, or None if its health stays the same.

    A result that depends on chance is only an estimate, and is marked with "?".
    """
    change = after.total_health(unit) - before.total_health(unit)
    if not change:
        return None
    doubt = "" if after.is_certain else "?"
    if not after.total_health(unit):
        return Badge(pos, doubt, "danger", ("icon_skull",))
    loses_hero = unit == after.party and any(before.health[hero] and not after.health[hero] for hero in after.heroes)
    icons = ("icon_skull",) if loses_hero else ()
    return Badge(pos, format_change(change) + doubt, "good" if change > 0 else "danger", icons)
