"""Where the next beacon is, and how long there is to reach it."""

import math
from collections.abc import Iterator

from components import Ending, HexPos, Icon, Label, Layout, Line, Panel, column, row
from components.expedition.run_view import Preview
from components.ui.view_state import Glides
from components.ui.widgets import facts
from systems import has_resource, resource
from systems.expedition.beacons import beacons, next_beacon
from systems.expedition.blight import days_until_blight
from systems.expedition.party import here, the_party
from systems.expedition.words import counted

_URGENT_DAYS = 3
# In world pixels: how far from the party the arrow's tip is, and its size.
_ARROW_REACH = 215
_ARROW_SIZE = 34
_SAME_WAY = 0.95


def panel() -> Panel | None:
    goal = next_beacon()
    if goal is None:
        return None
    number = next(beacon.number for _, beacon in beacons() if not beacon.lit)
    title = column(
        Label(f"Beacon {number + 1} of {len(beacons())}", "heading"),
        f"{counted(here().distance(goal), 'hex')} away",
        dense=True,
    )
    content = column(
        row(Icon("icon_arrow", 38, 5 * round(math.degrees(_bearing(goal)) / 5)), title),
        row(Icon("icon_blight", 16), Label("The Blight reaches", "heading", "blight")),
        facts(("you", _countdown(here())), ("the beacon", _countdown(goal))),
    )
    return Panel(content, "top-right", 250, filled=True)


def arrow() -> Iterator[Line]:
    entity, pos = the_party(), here()
    goal = next_beacon()
    if goal and pos.distance(goal) > 2 and not has_resource(Ending):
        angle, route = _bearing(goal), resource(Preview).route
        # A route that sets off the same way would run through it, and says as much itself.
        if len(route) > 1 and math.cos(_bearing(route[1]) - angle) > _SAME_WAY:
            return
        x, y = resource(Layout).to_pixels(*resource(Glides).places.get(entity, pos)[:2])
        tip = (x + _ARROW_REACH * math.cos(angle), y + _ARROW_REACH * math.sin(angle))
        left, right = (
            (tip[0] - _ARROW_SIZE * math.cos(angle + turn), tip[1] - _ARROW_SIZE * math.sin(angle + turn))
            for turn in (0.7, -0.7)
        )
        yield from (Line((left, tip, right), "ink", 9), Line((left, tip, right), "accent", 5))


def _bearing(goal: HexPos) -> float:
    x, y = resource(Layout).center(goal - here())
    return math.atan2(y, x)


def _countdown(pos: HexPos) -> Label:
    days = days_until_blight(pos)
    text = {None: "never", 0: "now", 1: "tonight"}.get(days, f"in {days} days")
    return Label(text, color="danger" if days is not None and days <= _URGENT_DAYS else None)
