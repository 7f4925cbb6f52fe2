"""Draws the Preview on the map: the route, a seed's shape, where everyone would stand, and the wounds."""

from collections.abc import Iterator
from itertools import groupby

import esper

from components import Border, Controls, Figure, Health, HexPos, Layout, Line, Marker, Pointer, Shape, Tag, Wash
from components.actors import ConditionRule
from components.expedition.run_state import BLIGHTED
from components.expedition.view_state import Aim
from systems import cell_at, drawn_at, in_world, resource, rules, surface, try_resource
from systems.actors import conditions_of
from systems.expedition.rules.days import daily_movement, time_spent_today
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.night import is_attack
from systems.expedition.rules.queries import here, known_monsters, plant_reach
from systems.expedition.rules.routes import days_of_steps
from systems.expedition.rules.walking import part_walkable_today, step_costs
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.arrows import arrow
from systems.expedition.view.preview import Choices, Preview

_GHOST = "#ffffff90"
# In screen pixels: how far a tag may move to find room. Those that may move furthest are placed first.
_STRAY = 90
_IMPORTANT_STRAY = 160


def preview_shapes() -> Iterator[Shape]:
    preview = try_resource(Preview)
    yield from _monster_tags(preview)
    if preview is None or resource(Controls).diagram:
        return
    yield from _targets(preview)
    yield from _route(preview.route)
    yield from _new_land(preview)
    if not preview.route:
        yield from _movements(preview.after, "accent")
    if preview.night is not preview.after:
        yield from _movements(preview.night, "unsafe")
    yield from _party_tags(preview)
    yield from _other_results(preview.after)


def wounds_in_words(before: WhatIf, after: WhatIf, body: int) -> str:
    """Such as "−2" or "+3". A tilde marks the likeliest result of something that is rolled."""
    change = after.total_health(body) - before.total_health(body)
    return f"{'' if after.is_certain else '~'}{change:+}".replace("-", "−") if change else ""


def _targets(preview: Preview) -> Iterator[Shape]:
    aim = resource(Aim)
    if aim.seed:
        beds = list(filter(in_world, here().spiral(plant_reach())))
        yield Border(beds, "ink", 5)
        yield Border(beds, "accent", 2.5)
    for use in resource(Choices).targets.get(aim.move, []) if aim.move else ():
        yield Border([use.pos], "accent")
    cursor = resource(Pointer).cursor
    if aim.armed and cursor:
        yield Border([cursor], "accent", 5)


def _route(route: list[HexPos]) -> Iterator[Shape]:
    """Today's part is gold, and a dot marks where each day would end."""
    if len(route) < 2:
        return
    points = [surface(pos) for pos in route]
    today = len(part_walkable_today(route))
    yield Line(points, "ink", 7)
    yield Line(points[today - 1 :], "route_later", 2.5)
    yield Line(points[:today], "route", 4)
    # An event may stop the walk before the day's movement is spent.
    later = days_of_steps(step_costs(route), daily_movement(), time_spent_today())[today - 1 :]
    steps = 0
    for day, taken in groupby([1] * (today - 1) + later):
        steps += len(list(taken))
        yield Line([points[steps]], "ink", 15)
        yield Line([points[steps]], "route" if day == 1 else "route_later", 11)
    if later:
        yield Tag(route[-1], pluralize(later[-1], "day"), "route_later", -_tag_drop(), _STRAY, "icon_movement")


def _new_land(preview: Preview) -> Iterator[Shape]:
    """Each hex that would change gets the colour and a prop of what it would become."""
    changed = []
    for pos, cell in preview.after.land.cells.items():
        terrain = rules().terrain[cell.terrain]
        new_states = [rules().state[state] for state in cell.states if state not in cell_at(pos).states]
        stains = [state for state in new_states if state.color]
        is_cleansed = BLIGHTED in cell_at(pos).states and BLIGHTED not in cell.states
        is_new_ground = cell.terrain != cell_at(pos).terrain or is_cleansed
        if not (is_new_ground or new_states):
            continue
        changed.append(pos)
        look = terrain if is_new_ground else [*stains, *new_states][0]
        yield Wash([pos], look.color or terrain.color, 0.9)
        if look.props and pos not in preview.after.places.values():
            yield Figure(pos, look.props[0])
    yield Border(changed, "hover", 3)


def _movements(what_if: WhatIf, color: str) -> Iterator[Shape]:
    """An arrow for each walk, push and attack, and a ghost where each actor that moves would end."""
    for _, path in what_if.paths:
        yield from arrow(path, color, 3)
    for use in what_if.uses:
        if is_attack(use) and use.origin != use.pos:
            yield from arrow([use.origin, use.pos], color, 2)
    for body in dict(what_if.paths):
        marker = esper.try_component(body, Marker)
        if marker and body in what_if.places:
            yield Figure(what_if.places[body], next(iter(marker.riders), marker.prop), _GHOST)


def _monster_tags(preview: Preview | None) -> Iterator[Shape]:
    for monster in known_monsters():
        health = esper.component_for_entity(monster, Health).current
        text = str(health)
        color = "text"
        if preview and monster in preview.now.places:
            by_day = _fate(preview.now, preview.after, monster)
            by_night = _fate(preview.after, preview.night, monster) if monster in preview.after.places else ""
            text = " ".join(filter(None, [text, by_day, by_night and f"{by_night} tonight"]))
            color = "accent" if by_day or by_night else "text"
        point = drawn_at(monster)
        yield Tag(point, text, color, _tag_drop(), _IMPORTANT_STRAY, "icon_health")
        conditions = [rules().entries(ConditionRule).name_of(name).lower() for name in conditions_of(monster)]
        if conditions:
            yield Tag(point, ", ".join(conditions), "accent", -2 * _tag_drop(), _STRAY)


def _fate(before: WhatIf, after: WhatIf, monster: int) -> str:
    if after.health[monster]:
        return wounds_in_words(before, after, monster)
    return "slain" if after.is_certain else "likely slain"


def _party_tags(preview: Preview) -> Iterator[Shape]:
    after = preview.after
    by_day = wounds_in_words(preview.now, after, after.party)
    by_night = wounds_in_words(after, preview.night, after.party)
    if by_day:
        yield Tag(after.here, by_day, _color_of(by_day), _tag_drop(), _IMPORTANT_STRAY + 1, "icon_health")
    if preview.night.is_lost:
        yield Tag(after.here, "You lose tonight", "danger", _tag_drop(), _IMPORTANT_STRAY + 1, "icon_night")
    elif by_night:
        yield Tag(
            after.here, f"{by_night} tonight", _color_of(by_night), _tag_drop(), _IMPORTANT_STRAY + 1, "icon_night"
        )


def _color_of(change: str) -> str:
    return "good" if "+" in change else "danger"


def _other_results(after: WhatIf) -> Iterator[Tag]:
    for body, result in after.other_results:
        if result.text and body in after.places:
            yield Tag(after.places[body], result.text, "accent", -2 * _tag_drop(), _STRAY)


def _tag_drop() -> float:
    """How far below a hex's middle its tag hangs, in world pixels."""
    return resource(Layout).height * 0.3
