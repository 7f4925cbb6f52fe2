"""Shows the player how the land changes: dots on the map, and lines in the tooltip."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from components import DrawnMap, Fog, HexPos, Layout, Line, Rules, Turn
from components.cell import Cell
from components.ui.camera import Camera, Rect
from components.ui.view_state import Controls
from components.ui.widgets import Column, Label, Swatch, Widget, column, row
from systems import Tiles, cached, edge_between, resource, rules, surface, try_resource
from systems.core.turns import turn_word
from systems.land.ground_view import ground_effect_lines
from systems.terrain.tile_access import becomes_impassable, cell_at
from systems.terrain.tile_grid import changes_in_turn, coming_change_at, coming_changes, protected_hexes

# A dot marks a tile that will change when the turn ends. These are its diameter and its height above the tile's centre,
# in world pixels.
_DOT_DIAMETER = 34
DOT_HEIGHT = 58
# No dots are drawn on changing tiles below this zoom, or if there would be more than this many. They would only hide
# the map.
_MIN_DOT_ZOOM = 0.06
_MAX_DOTS = 2500

# Pairs of a hex and the `Cell` (terrain, tile states and so on) that the hex will have after this turn.
_NewCells = tuple[tuple[HexPos, Cell], ...]


class _Difference(NamedTuple):
    """One way in which a hex is about to change: its text for the tooltip, and the colour of the dot on the map."""

    text: str
    color: str


def _differences(old: Cell, new: Cell) -> list[_Difference]:
    """Lists how a hex changes from `old` to `new`: tile states gained, then a new terrain, then tile states lost."""
    states = rules().state
    ground_color = rules().terrain[new.terrain].color
    differences = []
    for state in new.states:
        if state not in old.states:
            differences.append(_Difference(states.name_of(state).lower(), states[state].color or ground_color))
    if new.terrain != old.terrain:
        differences.append(_Difference(rules().terrain.name_of(new.terrain).lower(), ground_color))
    for state in old.states:
        if state not in new.states:
            differences.append(_Difference(f"no longer {states.name_of(state).lower()}", ground_color))
    return differences


def coming_change_dots() -> tuple[Line, ...]:
    """Returns a dot for each tile in view that will change at the end of this turn, in the colour of the result."""
    fog = try_resource(Fog)
    camera = resource(Camera)
    # The dots are on by default in a game with fog of war, where the player needs them to plan, and off by default
    # elsewhere. The key binding "coming changes" switches to the opposite of the default.
    is_on_by_default = fog is not None
    is_on = is_on_by_default != ("coming changes" in resource(Controls).switched_on)
    if not (is_on and camera.zoom >= _MIN_DOT_ZOOM and coming_changes()):
        return ()
    new_cells = _new_cells_in_view(camera.view, resource(Turn).number, tuple(protected_hexes()))
    if fog:
        new_cells = tuple((pos, cell) for pos, cell in new_cells if pos in fog.known)
    if len(new_cells) > _MAX_DOTS:
        return ()
    return _dots(new_cells, _DOT_DIAMETER * camera.scale / camera.interface_scale)


@cached(Rules, Tiles, DrawnMap, Layout, max_size=1)
def _new_cells_in_view(view: Rect, turn: int, protected: tuple[HexPos, ...]) -> _NewCells:
    """Returns each hex within `view` that will change at the end of `turn`, with the `Cell` that it will become."""
    new_cells = []
    for batch in changes_in_turn(turn, protected):
        xs, ys = resource(Layout).to_pixels(batch.qs, batch.rs)
        in_view = batch.only((xs > view.left) & (xs < view.right) & (ys > view.bottom) & (ys < view.top))
        new_cells += [(pos, cell) for cell, hexes in in_view.by_cell() for pos in hexes]
    return tuple(new_cells)


@cached(Rules, Tiles, Layout, max_size=1)
def _dots(new_cells: _NewCells, diameter: float) -> tuple[Line, ...]:
    """Returns a dot for each hex that will change. A dot is three discs: a dark outline, a light ring, a colour."""
    discs = []
    for pos, new_cell in new_cells:
        differences = _differences(cell_at(pos), new_cell)
        if differences:
            x, y = surface(pos)
            for size, color in ((1.55, "ink"), (1.3, "hover"), (1, differences[0].color)):
                discs.append(Line(((x, y + DOT_HEIGHT),), color, diameter * size))
    return tuple(discs)


def land_tooltip(pos: HexPos) -> Column | None:
    """Returns the tooltip's lines about a hex's land, or None if there is nothing to say.

    They cover its tile states, its effects on actors, its edges (such as cliffs), and how it changes after this turn.
    """
    cell = cell_at(pos)
    lines = [*_state_lines(cell), *ground_effect_lines(cell), *_edge_lines(pos), *_coming_change_lines(pos, cell)]
    return column(*lines) if lines else None


def land_facts(pos: HexPos) -> list[str]:
    """Returns short lines about what the land on a hex does, the most urgent first, for a tooltip's summary.

    The lines describe the ground's effects on actors, how it changes after this turn, its edges (such as cliffs), and
    its tile states. A state with neither a colour nor a text is left out.
    """
    cell = cell_at(pos)
    facts = [label.text for label in (*ground_effect_lines(cell), *_coming_change_lines(pos, cell), *_edge_lines(pos))]
    for state_id, state in cell.state_rules(rules()).items():
        name = rules().state.name_of(state_id)
        if state.text or state.color:
            facts.append(f"{name}: {state.text}" if state.text else name)
    return facts


def _state_lines(cell: Cell) -> Iterator[Widget]:
    """Yields tooltip lines with the name and the description of each tile state on a hex, such as burning."""
    for state_id, state in cell.state_rules(rules()).items():
        swatch = Swatch(state.color) if state.color else None
        yield row(swatch, Label(rules().state.name_of(state_id), "heading", lines=2))
        if state.text:
            yield Label(f"{upper_first(state.text)}.", "small", "quiet")


def _edge_lines(pos: HexPos) -> Iterator[Label]:
    """Yields a tooltip line for each kind of edge round a hex, such as "Cliff on 2 sides: no way across"."""
    edge_ids = (edge_between(pos, neighbor) for neighbor in pos.neighbors())
    for edge_id, count in Counter(filter(None, edge_ids)).items():
        edge = rules().edge[edge_id]
        traits = []
        if not edge.passable:
            traits.append("no way across")
        elif edge.move_cost:
            traits.append(f"+{edge.move_cost:g} to cross")
        if edge.blocks_sight:
            traits.append("blocks sight")
        title = f"{rules().edge.name_of(edge_id)} on {count} {'side' if count == 1 else 'sides'}"
        yield Label(f"{title}: {', '.join(traits)}" if traits else title)


def _coming_change_lines(pos: HexPos, cell: Cell) -> Iterator[Label]:
    """Yields a tooltip line that says how a hex will change when this turn ends, or nothing if it will not change."""
    coming_change = coming_change_at(pos)
    if coming_change is None:
        return
    _, new_cell = coming_change
    phrases = [difference.text for difference in _differences(cell, new_cell)]
    if phrases:
        if becomes_impassable(cell, new_cell):
            phrases.append("impassable")
        yield Label(f"After this {turn_word()}: {', '.join(phrases)}", color="accent")


def upper_first(text: str) -> str:
    return text[0].upper() + text[1:]
