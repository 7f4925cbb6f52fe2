"""What a click would do: the route with its days, or where a seed would go."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import esper

from components import Command, Fog, HexPos, Hover, Layout, Line, Tag, Wash
from components.camera import Camera
from components.expedition.messages import Plant, WalkTo
from components.expedition.state import Encounter, Ending, Stores
from components.expedition.tables import DayRule
from components.looks import Shape
from components.view import Controls, Pointer
from systems import has_resource, inbox, is_known, resource, rules, set_resource
from systems.expedition.company import bonus, is_night, monsters, the_party, usual_movement
from systems.expedition.forecast import days_until_blight, taken_tonight
from systems.expedition.ground import can_plant_at, kindling
from systems.expedition.routes import days_along, known_route, party_costs
from systems.frame.notices import tell

_BEDS_SHOWN = 12


@dataclass(frozen=True)
class Preview:
    """`days` says for each step in how many turns it would be taken, with the usual movement."""

    goal: HexPos | None = None
    route: tuple[HexPos, ...] = ()
    cost: float = 0
    days: tuple[int, ...] = ()


@dataclass
class Aim:
    """The seed that a click would plant, and the hexes that the map warns of or offers."""

    seed: str | None = None
    beds: tuple[HexPos, ...] = ()
    doomed: tuple[HexPos, ...] | None = None


class PreviewSystem(esper.Processor):
    """Reads Hover, Controls, and any event, since any may change a route. Writes Preview and Aim."""

    def process(self, dt: float) -> None:
        _, here, party = the_party()
        aim, seeds, changed = resource(Aim), list(dict.fromkeys(resource(Stores).seeds)), bool(inbox(object))
        if resource(Controls).pressed("plant"):
            aim.seed = [*seeds, None][seeds.index(aim.seed) + 1 if aim.seed in seeds else 0]
            aim.beds = tuple(filter(can_plant_at, here.spiral(_BEDS_SHOWN)))
            tell(
                "Choose a golden tile to plant on."
                if aim.seed
                else "Not planting."
                if seeds
                else "You have no seed. Shrines give them."
            )
        elif changed:
            aim.seed = None
        if changed or aim.doomed is None:
            aim.doomed = tuple(filter(is_known, taken_tonight()))
        goal = party.route[-1] if party.route else resource(Hover).pos
        if goal != resource(Preview).goal or changed:
            route = [here, *party.route] if party.route else (goal and known_route(goal)) or []
            costs = [cost or 0 for cost in map(party_costs(), route[1:])]
            days = days_along(costs, party.movement, party.rested, int(usual_movement(bonus("movement_slots")) + 0.5))
            set_resource(Preview(goal, tuple(route), sum(costs), tuple(days)))


def click(pos: HexPos) -> Command:
    seed = resource(Aim).seed
    return Plant(seed, pos) if seed else WalkTo(pos)


def warnings() -> Iterator[Shape]:
    aim, spot, layout = resource(Aim), resource(Pointer).spot, resource(Layout)
    yield Wash(aim.doomed or (), "blight_coming", 0.4)
    yield from _front(aim.doomed or (), layout)
    if aim.seed:
        yield Wash(aim.beds, "accent", 0.35)
        yield from (Line(tuple(layout.corners(pos)), "accent", 2, closed=True) for pos in aim.beds)
    if spot and spot.action == "burn":
        yield Wash(tuple(kindling()), "danger", 0.55)
    for _, pos, monster in monsters():
        if pos in resource(Fog).in_view and (monster.hunting or monster.fooled_for):
            x, y = layout.center(pos)
            yield Tag(
                (x, y - layout.height * 0.3),
                "unaware" if monster.fooled_for else "hunting",
                "quiet" if monster.fooled_for else "danger",
            )


@lru_cache(maxsize=1)
def _front(doomed: tuple[HexPos, ...], layout: Layout) -> list[Line]:
    """Where tomorrow's Blight will end."""
    inside = set(doomed)
    return [
        Line(edge, "blight", 3)
        for pos in doomed
        for near, edge in zip(pos.neighbors(), layout.edges(pos), strict=True)
        if near not in inside and days_until_blight(near) not in (0, 1)
    ]


def _leads_away(preview: Preview) -> bool:
    """A way into the mist may have to begin by turning back."""
    return bool(preview.goal and preview.goal.distance(preview.route[-1]) > preview.goal.distance(preview.route[0]))


def shapes() -> Iterator[Shape]:
    preview, layout = resource(Preview), resource(Layout)
    busy = resource(Aim).seed or resource(Controls).diagram or has_resource(Encounter) or has_resource(Ending)
    if len(preview.route) < 2 or busy:
        return
    points = tuple(map(layout.center, preview.route))
    today = preview.days.count(0) + 1
    yield Line(points, "ink", 7)
    for part, color, width in ((points[today - 1 :], "route_later", 2.5), (points[:today], "route", 4)):
        yield Line(part, color, width)
    step = 0
    for day, steps in groupby(preview.days):
        step += len(list(steps))
        yield from (Line((points[step],), "ink", 15), Line((points[step],), "route_later" if day else "route", 11))
    when = (
        ("tonight" if is_night() else "today")
        if not preview.days[-1]
        else "tomorrow"
        if preview.days[-1] == 1
        else f"about {preview.days[-1]} days"
    )
    starves = preview.days[-1] * rules().table(DayRule).eats > resource(Stores).supplies
    x, y = points[-1]
    # Beyond the route's end, where it hides neither the route nor the party.
    side = 1 if y > points[-2][1] else -1
    yield Tag(
        (x, y + side * 26 * resource(Camera).interface_scale / resource(Camera).scale),
        f"costs {preview.cost:g} · {when}{', the long way round' * _leads_away(preview)}{', without food' * starves}",
        "danger" if starves else "route_later" if preview.days[-1] else "route",
    )
