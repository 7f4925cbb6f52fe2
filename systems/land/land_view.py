"""Shows the player how the land changes: dots on the map, and lines in the tooltip."""

from collections import Counter
from collections.abc import Iterator
from types import MappingProxyType
from typing import NamedTuple

from components import DrawnMap, Fog, HexPos, Layout, Line, Rules, Turn
from components.cell import Cell, Cells
from components.ui.camera import Camera, Rect
from components.ui.view_state import Controls, Viewer
from components.ui.widgets import Column, Label, Swatch, Widget, column, row
from systems import Tiles, cached, cached_until_change, changes_around, resource, rules, surface
from systems.core.turns import turn_word
from systems.land.ground_view import ground_effect_lines
from systems.terrain.changes import active_change_rules, furthest_reach
from systems.terrain.tile_access import becomes_impassable, cell_at
from systems.terrain.tile_grid import changes_in_turn, coming_change_at, coming_changes, protected_hexes
from systems.view.viewer import faction_fog, shown_cell, shown_edge, viewed_fog, viewer_knows

# A dot marks a tile that will change when the turn ends. These are its diameter and its height above the tile's centre,
# in world pixels.
_DOT_DIAMETER = 34
_DOT_HEIGHT = 58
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
    camera = resource(Camera)
    if camera.zoom < _MIN_DOT_ZOOM or not _may_have_dots():
        return ()
    return _dots_in(camera.view, _DOT_DIAMETER * camera.scale / camera.interface_scale)


@cached_until_change
def _may_have_dots() -> bool:
    fog = viewed_fog()
    # The dots are on by default in a game with fog of war, where the player needs them to plan, and off by default
    # elsewhere. The key binding "coming changes" switches to the opposite of the default.
    is_on_by_default = fog is not None
    is_on = is_on_by_default != ("coming changes" in resource(Controls).switched_on)
    return is_on and bool(faction_fog() or coming_changes())


@cached_until_change
def _dots_in(view: Rect, diameter: float) -> tuple[Line, ...]:
    fog = viewed_fog()
    if fog and fog.faction is not None:
        new_cells = tuple(sorted(_expected_cells(fog).items()))
    else:
        new_cells = _new_cells_in_view(view, resource(Turn).number, tuple(protected_hexes()))
    if fog:
        # A tile that has changed out of sight gets no dot, since the dot would be about a tile that is not shown.
        new_cells = tuple((pos, cell) for pos, cell in new_cells if pos in fog.known and pos not in fog.tiles)
    if len(new_cells) > _MAX_DOTS:
        return ()
    return _dots(new_cells, diameter)


def _expected_cells(fog: Fog) -> Cells:
    """Returns how a faction expects the hexes in its view to change when this turn ends, going by what it knows.

    The expectation can be wrong, as when a fire that the faction has not seen spreads into its view.
    """
    knowledge = fog.faction, len(fog.known), len(fog.tiles)
    return _forecast_from_memory(frozenset(fog.in_view), knowledge, resource(Turn).number, tuple(protected_hexes()))


@cached(Rules, Tiles, DrawnMap, max_size=1)
def _forecast_from_memory(in_view: frozenset[HexPos], *cache_key: object) -> Cells:
    """Does the work of `_expected_cells`. `cache_key` holds all else that the result depends on."""
    if not in_view:
        return MappingProxyType({})
    reach = furthest_reach(active_change_rules(rules(), resource(Turn).number).values())
    nearby = set(in_view)
    ring = nearby
    for _ in range(reach):
        ring = {neighbor for pos in ring for neighbor in pos.neighbors()} - nearby
        nearby |= ring
    believed = {pos: shown_cell(pos) for pos in sorted(nearby - in_view)}
    new_cells = changes_around(sorted(in_view), 0, believed)
    return MappingProxyType({pos: cell for pos, cell in new_cells.items() if pos in in_view})


@cached(Rules, Tiles, DrawnMap, Layout, max_size=1)
def _new_cells_in_view(view: Rect, turn: int, protected: tuple[HexPos, ...]) -> _NewCells:
    """Returns each hex within `view` that will change at the end of `turn`, with the `Cell` that it will become."""
    new_cells = []
    for batch in changes_in_turn(turn, protected):
        xs, ys = resource(Layout).to_pixels(batch.qs, batch.rs)
        in_view = batch.only((xs > view.left) & (xs < view.right) & (ys > view.bottom) & (ys < view.top))
        new_cells += [(pos, cell) for cell, hexes in in_view.by_cell() for pos in hexes]
    return tuple(new_cells)


@cached(Rules, Tiles, Layout, Viewer, max_size=1)
def _dots(new_cells: _NewCells, diameter: float) -> tuple[Line, ...]:
    """Returns a dot for each hex that will change. A dot is three discs: a dark outline, a light ring, a colour."""
    discs = []
    for pos, new_cell in new_cells:
        differences = _differences(cell_at(pos), new_cell)
        if differences:
            x, y = surface(pos)
            for size, color in ((1.55, "ink"), (1.3, "hover"), (1, differences[0].color)):
                discs.append(Line(((x, y + _DOT_HEIGHT),), color, diameter * size))
    return tuple(discs)


def land_tooltip(pos: HexPos) -> Column | None:
    """Returns the tooltip's lines about a hex's land, or None if there is nothing to say.

    They cover its tile states, its effects on actors, its edges (such as cliffs), and how it changes after this turn.
    """
    cell = shown_cell(pos)
    lines = [*_state_lines(cell), *ground_effect_lines(cell), *_edge_lines(pos), *_coming_change_lines(pos, cell)]
    return column(*lines) if lines else None


def land_facts(pos: HexPos) -> list[str]:
    """Returns short lines about what the land on a hex does, the most urgent first, for a tooltip's summary.

    The lines describe the ground's effects on actors, how it changes after this turn, its edges (such as cliffs), and
    its tile states. A state with neither a colour nor a text is left out.
    """
    cell = shown_cell(pos) if viewer_knows(pos) else cell_at(pos)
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
    edge_ids = (shown_edge(pos, neighbor) for neighbor in pos.neighbors())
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
    new_cell = _shown_new_cell(pos)
    if new_cell is None:
        return
    phrases = [difference.text for difference in _differences(cell, new_cell)]
    if phrases:
        if becomes_impassable(cell, new_cell):
            phrases.append("impassable")
        yield Label(f"After this {turn_word()}: {', '.join(phrases)}", color="accent")


def _shown_new_cell(pos: HexPos) -> Cell | None:
    """Returns the `Cell` that the viewer is told a hex will become when this turn ends, or None for no change."""
    fog = viewed_fog()
    if fog and fog.faction is not None:
        return _expected_cells(fog).get(pos)
    coming_change = None if fog and pos in fog.tiles else coming_change_at(pos)
    return coming_change[1] if coming_change else None


def upper_first(text: str) -> str:
    return text[0].upper() + text[1:]
