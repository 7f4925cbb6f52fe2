"""The route to the hovered tile."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper

from components import HexPos
from components.grid import Layout
from components.looks import Line, Shape, Tag
from components.view import Hover
from components.widgets import Column, Label, column, facts
from components.world import Fog, Seed
from systems import inbox, resource, set_resource
from systems.expedition.routes import cost_to_enter, known_route, the_party


@dataclass(frozen=True)
class Preview:
    goal: HexPos | None = None
    route: tuple[HexPos, ...] = ()
    cost: float = 0


class PreviewSystem(esper.Processor):
    """Reads Hover, and any event, since any may change a route. Writes Preview."""

    def process(self, dt: float) -> None:
        _, here, party = the_party()
        goal = party.route[-1] if party.route else resource(Hover).tile
        if goal != resource(Preview).goal or inbox(object):
            route = [here, *party.route] if party.route else (goal and known_route(goal)) or []
            set_resource(Preview(goal, tuple(route), sum(cost_to_enter(pos) or 0 for pos in route[1:])))


def route_shapes() -> Iterator[Shape]:
    preview, layout = resource(Preview), resource(Layout)
    if len(preview.route) > 1:
        points = tuple(layout.center(pos) for pos in preview.route)
        yield Line(points, "ink", 7)
        yield from (Line((point,), "ink", 13) for point in points[1:])
        yield Line(points, "route", 3.5)
        yield from (Line((point,), "route", 9.5) for point in points[1:])
        yield Tag(points[-1], f"{preview.cost:g}", "route")


def route_tooltip(pos: HexPos) -> Label:
    preview = resource(Preview)
    sight = "In view" if pos in resource(Fog).in_view else "Remembered"
    steps = len(preview.route) - 1
    if pos != preview.goal:
        return Label(sight, "quiet")
    if steps == 0:
        return Label("The party is here", "quiet")
    if steps < 0:
        return Label(f"{sight} · no known route", "quiet")
    return Label(f"{sight} · {steps} step{'s' * (steps > 1)}, costing {preview.cost:g}", "quiet")


def status() -> Column:
    steps = the_party()[2].steps
    return column(
        Label("Expedition", "title"),
        facts(
            ("Seed", resource(Seed).text[:40]),
            ("Steps", f"{steps:,}"),
            ("Tiles seen", f"{len(resource(Fog).known):,}"),
        ),
        None if steps else "Click a tile to walk there.",
    )
