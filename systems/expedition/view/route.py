"""The route that a click would walk, with its days."""

from collections.abc import Iterator
from itertools import groupby

import esper

from components import Clock, Ending, HexPos, Hover, Line, Tag
from components.actors import Acted
from components.expedition import DayRule, Encounter, Planted
from components.expedition.run_view import Aim, Preview
from components.ui.looks import Shape
from components.ui.view_state import Controls
from systems import has_resource, inbox, resource, rules, set_resource, surface
from systems.actors import are_unwelcome, describe
from systems.core.tiles import cell_at
from systems.expedition.days import days_along, usual_movement
from systems.expedition.monsters import monsters_in_view
from systems.expedition.party import here, party_mover, party_state, stores
from systems.expedition.view.tonight import Tonight, unseen_danger
from systems.expedition.walking import known_route, walk_costs
from systems.land.land_view import effects_in_words

# In world pixels, and in screen pixels.
_TAG_DROP, _STRAY = 90, 160
_HIDDEN_SECONDS = 1.4


class PreviewSystem(esper.Processor):
    """Reads Hover, Acted, Planted, and any other event, since any may change a route. Writes the Preview."""

    def process(self, dt: float) -> None:
        party, mover = party_state(), party_mover()
        goal = party.route[-1] if party.route else resource(Hover).pos
        if goal != resource(Preview).goal or inbox(object):
            route = [here(), *party.route] if party.route else (goal and known_route(goal)) or []
            costs = walk_costs(route)
            days = days_along(costs, mover.points, mover.rested, int(usual_movement() + 0.5))
            hidden_until = resource(Preview).hidden_until * (goal == resource(Preview).goal)
            if inbox(Acted, Planted):
                hidden_until = resource(Clock).now + _HIDDEN_SECONDS
                resource(Clock).stay_awake(_HIDDEN_SECONDS + 0.1)
            set_resource(Preview(goal, tuple(route), sum(costs), tuple(days), hidden_until))


def shapes() -> Iterator[Shape]:
    preview = resource(Preview)
    busy = resource(Aim).armed or resource(Controls).diagram or has_resource(Encounter) or has_resource(Ending)
    if len(preview.route) < 2 or busy or resource(Clock).now < preview.hidden_until:
        return
    points = tuple(map(surface, preview.route))
    today = preview.days.count(0) + 1
    yield Line(points, "ink", 7)
    for part, color, width in ((points[today - 1 :], "route_later", 2.5), (points[:today], "route", 4)):
        yield Line(part, color, width)
    step = 0
    for day, steps in groupby(preview.days):
        step += len(list(steps))
        yield from (Line((points[step],), "ink", 15), Line((points[step],), "route_later" if day else "route", 11))
    yield from _ground_tags(preview)
    if preview.goal not in monsters_in_view().values():
        yield _price_tag(preview)


def _ground_tags(preview: Preview) -> Iterator[Tag]:
    """What the ground will do on the way, and where the party is likely to rest. A stretch of it gets one tag."""
    acts: dict[tuple[str, str], list[HexPos]] = {}
    for pos, day, next_day in zip(preview.route[1:], preview.days, (*preview.days[1:], None), strict=True):
        for key, when in [("on_enter", ""), *[("on_rest", " if you rest here")] * (day != next_day)]:
            for _, effects in cell_at(pos).effects(rules(), key):
                if describe(effects):
                    color = "danger" if are_unwelcome(effects) else "accent"
                    acts.setdefault((effects_in_words(effects) + when, color), []).append(pos)
    for (text, color), hexes in acts.items():
        yield Tag(hexes[0], f"{len(hexes)} × {text}" if len(hexes) > 1 else text, color, -_TAG_DROP, _STRAY)


def _price_tag(preview: Preview) -> Tag:
    days = preview.days[-1]
    when = {0: "today", 1: "tomorrow"}.get(days, f"about {days} days")
    text, color = f"{preview.cost:g} · {when}", "route_later" if days else "route"
    # A way into the mist may have to begin by turning back.
    if preview.goal and preview.goal.distance(preview.route[-1]) > preview.goal.distance(preview.route[0]):
        text += ", the long way round"
    if days * rules().table(DayRule).eats > stores().supplies:
        text, color = f"{text}, without food", "danger"
    if warning := resource(Tonight).warning or unseen_danger(preview.route[preview.days.count(0)]):
        text, color = f"{preview.cost:g} · {warning}" if not days else f"{when} · {warning}", "danger"
    # Beyond the route's end, where it does not hide the route.
    (_, before), (_, last) = map(surface, preview.route[-2:])
    return Tag(preview.route[-1], text, color, _TAG_DROP * (-1 if last > before else 1), _STRAY, "icon_movement")
