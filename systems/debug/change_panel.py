"""Which change last fired on the hovered tile, and what each will do there."""

from dataclasses import replace

import esper

from components import HexPos, Hover, Label, Landmarks, Panel, Rules, Turn
from components.features import Changed, Reverts
from components.ui.widgets import fact_table
from systems import Tiles, cached, resource, tile_at
from systems.debug.change_reasons import verdicts
from systems.debug.diagrams import diagram_panel, showing

_MOST_ROWS = 10
_WIDTH = 340


def panel() -> Panel | None:
    pos = resource(Hover).tile
    return _panel(pos) if pos and showing("explain") else None


@cached(Rules, Tiles, Turn, Landmarks, max_size=1)
def _panel(pos: HexPos) -> Panel | None:
    by_verdict: dict[str, list[str]] = {}
    for name, verdict in verdicts(pos):
        by_verdict.setdefault(verdict, []).append(name)
    # Those that have nothing to do with this ground come last.
    order = sorted(by_verdict, key=lambda verdict: (not verdict.startswith("fires"), verdict.startswith("needs to be")))
    rows = [(", ".join(by_verdict[verdict]), Label(verdict, "small", lines=2)) for verdict in order[:_MOST_ROWS]]
    others = [name for verdict in order[_MOST_ROWS:] for name in by_verdict[verdict]]
    if not (rows or _story(pos)):
        return None
    more = Label(f"Nor do these fire: {', '.join(others)}", "quiet", lines=3) if others else None
    panel = diagram_panel(
        f"Changes in turn {resource(Turn).number}", _story(pos), fact_table(*rows), more, max_width=_WIDTH
    )
    return replace(panel, anchor="left")


def _story(pos: HexPos) -> str | None:
    tile = tile_at(pos) or 0
    if not (changed := esper.try_component(tile, Changed)):
        return None
    what = f'The change "{changed.rule}" fired here' if changed.rule else "A change's time ran out here"
    steps = (esper.try_component(tile, Reverts) or Reverts(())).steps
    return f"{what} in turn {changed.turn}." + "".join(f" It is {was} again after turn {turn}." for was, turn in steps)
