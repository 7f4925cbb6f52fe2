"""The plugins "ui", "tile facts" and "minimap", and their parts of the HUD. The minimap's code is in minimap.py."""

from collections.abc import Iterator
from itertools import product

import esper

from components import Back, Cell, Ending, HexPos, Layout, Menu, Open, PlayAgain, River, Shown, Side, Site, Tag, ToTitle
from components.actors import Explorer, Mover
from components.messages import changed_hexes
from components.sandbox import ToolSelection
from components.ui.camera import Camera
from components.ui.input import Bindings
from components.ui.view_state import Hover, Pointer, Viewer
from components.ui.widgets import END_PAGE, Gap, Icon, Label, Panel, Row, Swatch, Widget, button, column, row
from systems import (
    App,
    cached_until_change,
    has_resource,
    inbox,
    key_button,
    resource,
    rules,
    selected_unit,
    shows_details,
    sides,
    try_resource,
    viewer_sees,
)
from systems.actors import LandView, faction_of, position_of
from systems.core.registries import Displays, ModDisplay
from systems.terrain.tile_access import adjusted_cost
from systems.ui.minimap import MinimapSystem
from systems.view.viewer import faction_fog, is_secret, shown_cell, shown_tile, viewed_faction, viewed_fog, viewer_knows

_SIDEBAR_WIDTH = 244
_TOOLTIP_WIDTH = 256
# Below this zoom, place names would hide the land, so they are not shown.
_MIN_NAME_ZOOM = 0.11
# Place names are indexed in buckets of this many by this many hexes, so a frame visits only the buckets in view.
_NAME_BUCKET_SIDE = 16


def build(app: App) -> None:
    if app.mode == "title":
        return
    app.add_system(EndPageSystem(), "render")
    app.add_page(END_PAGE, end_page)
    place_names = NameSystem()
    app.add_system(place_names, "render")
    app.add_overlay(place_names.name_tags)
    for panel in (status_panel, tooltip, toolbar, show_result_button):
        app.add_panel(panel)


def build_minimap(app: App) -> None:
    """Builds the plugin "minimap", which shows a minimap in every mode except on the title screen."""
    app.require_plugins("ui")
    if app.mode != "title":
        minimap = MinimapSystem()
        app.add_system(minimap, "render")
        app.add_panel(minimap.panel)


def build_tile_facts(app: App) -> None:
    """Builds the plugin "tile facts", which adds a tile's movement cost, river, road and site to the tooltip."""
    app.require_plugins("ui")
    app.add_tooltip(tile_facts, in_fog=True)


def status_panel() -> Panel | None:
    """Returns the panel with the status lines that plugins have added, or None if there are none."""
    lines = column(*(status_line() for status_line in resource(Displays).status))
    return Panel(lines, "top-left", _SIDEBAR_WIDTH, last=True) if lines.children else None


@cached_until_change
def toolbar() -> Panel | None:
    """Returns a row of buttons, one for each key binding that has a `button` label, or None if no binding has one.

    The buttons run from right to left in the order of the bindings.
    """
    bindings = resource(Bindings).by_name.values()
    buttons = [key_button(binding.name, binding.button) for binding in bindings if binding.button]
    return Panel(Row(tuple(reversed(buttons))), "bottom-right", max_width=640, last=True) if buttons else None


def tooltip() -> Panel | None:
    """Returns a panel with the hint of the hovered button or label, or else a description of the hovered tile."""
    hint = _hint_under_pointer()
    pos = resource(Hover).tile
    content: Widget | None = None
    if hint:
        content = Label(hint, "small")
    elif pos is not None and viewer_knows(pos):
        content = _describe_tile(pos) if shows_details() or is_secret(pos) else _summarize_tile(pos)
    return Panel(content, "bottom-left", _TOOLTIP_WIDTH, solid=False) if content else None


def _hint_under_pointer() -> str | None:
    pointer = resource(Pointer)
    hotspot = pointer.focus if pointer.by_keyboard else pointer.spot
    if hotspot or pointer.cursor or pointer.point is None:
        return hotspot.hint if hotspot else None
    x, y = (coordinate * resource(Camera).pixel_ratio for coordinate in pointer.point)
    for label, area in resource(Shown).labels:
        if not isinstance(label, Tag) and label.hint and area.holds((x, y)):
            return label.hint
    return None


def _summarize_tile(pos: HexPos) -> Widget | None:
    """Returns the game's own summary of a tile, followed by the lines of mods, or None if all of those are empty."""
    displays = resource(Displays)
    mod_lines = (line(pos) for line in displays.tooltip if isinstance(line, ModDisplay))
    content = column(displays.tooltip_summaries[-1](pos), *mod_lines)
    return content if content.children else None


@cached_until_change
def _describe_tile(pos: HexPos) -> Widget:
    terrain_id = shown_cell(pos).terrain
    terrain = rules().terrain[terrain_id]
    swatch = Swatch(terrain.color, 26, next(iter(terrain.props), None))
    title = Label(rules().terrain.name_of(terrain_id), "title", lines=2)
    is_in_editor = has_resource(ToolSelection)
    coordinates = Label(f"{pos.q}, {pos.r}", "quiet") if is_in_editor else None
    heading = row(swatch, title, coordinates)
    displays = resource(Displays)
    if is_secret(pos):
        return column(heading, *(line(pos) for line in displays.tooltip_in_fog), Label("Out of sight", "quiet"))
    return column(heading, *(line(pos) for line in displays.tooltip))


def tile_facts(pos: HexPos) -> Widget | None:
    """Returns the tooltip's lines about what a tile costs to enter, and about its river, road and site."""
    tile = shown_tile(pos)
    if tile is None:
        return None
    facts = _movement_facts(pos, tile.get(River))
    lines: list[Widget] = [row(Icon("icon_movement", 16), Label(" · ".join(facts), "small"))]
    site = tile.get(Site)
    if site:
        kind_name = rules().site.name_of(site.id)
        lines.append(Label(site.name or kind_name, "heading", lines=2))
        if site.name:
            lines.append(Label(kind_name, "quiet", lines=2))
    return column(*lines)


def _unit_for_costs() -> int | None:
    """Returns the unit whose movement costs the tooltip shows, or None for the costs that hold for everyone."""
    selected = selected_unit()
    if selected is not None and esper.has_component(selected, Mover) and viewer_sees(selected):
        return selected
    # If the player has just one unit, the cost shown is that unit's, since it may cross ground that others cannot.
    units = [entity for entity, _ in esper.get_components(Explorer, Mover)]
    if faction_fog():
        units = [unit for unit in units if faction_of(unit) == viewed_faction()]
    return units[0] if len(units) == 1 else None


def _cost_for(unit: int, pos: HexPos, cell: Cell) -> float | None:
    """Returns what a unit pays to enter a hex. For a selected unit beside the hex, that is the cost of that step."""
    costs = LandView({pos: cell}).step_cost(unit)
    if unit == selected_unit() and position_of(unit).distance(pos) == 1:
        return costs.step(position_of(unit), pos)
    return costs(pos)


def _movement_facts(pos: HexPos, river: River | None) -> list[str]:
    """Returns the tooltip's phrases about crossing a tile, such as ["Costs 2 to enter", "blocks sight", "river"]."""
    cell = shown_cell(pos)
    plain_cost = adjusted_cost(pos, cell.cost(rules()))
    unit = _unit_for_costs()
    cost = plain_cost if unit is None else _cost_for(unit, pos, cell)
    cost_text = f"Costs {cost:g} to enter" if cost else "Impassable"
    features = ["blocks sight"] if cell.blocks_sight(rules()) else []
    if river:
        features.append("pond" if river.pond else "river")
    if cell.road:
        road_name = rules().road.name_of(cell.road).lower()
        off_road_cost = adjusted_cost(pos, cell.cost(rules(), by_road=False))
        if cost and cost == plain_cost and off_road_cost != cost:
            off_road_text = f"{off_road_cost:g} from the side" if off_road_cost else "and no other way"
            cost_text = f"Costs {cost:g} along the {road_name}, {off_road_text}"
        else:
            features.append(road_name)
    return [cost_text, *features]


class NameSystem(esper.Processor):
    """Keeps an index of the named sites that the viewer knows, updated from the events that change tiles or fog."""

    def __init__(self) -> None:
        self._buckets: dict[tuple[int, int], dict[HexPos, str]] = {}
        self._has_index = False
        self._viewer: Viewer | None = None

    def process(self, dt: float) -> None:
        hexes = changed_hexes(inbox(object))
        if not self._has_index or try_resource(Viewer) != self._viewer:
            self._has_index = True
            self._viewer = try_resource(Viewer)
            self._buckets = {}
            fog = viewed_fog()
            hexes = [pos for _, (pos, _) in esper.get_components(HexPos, Site)]
            hexes += fog.tiles if fog else ()
        for pos in hexes:
            names = self._buckets.setdefault((pos.q // _NAME_BUCKET_SIDE, pos.r // _NAME_BUCKET_SIDE), {})
            names.pop(pos, None)
            tile = shown_tile(pos)
            site = tile.get(Site) if tile else None
            if site and site.name:
                names[pos] = site.name

    def name_tags(self) -> Iterator[Tag]:
        """Yields a map label (`Tag`) with the name of each known site that is in or near the window."""
        camera = resource(Camera)
        if camera.zoom < _MIN_NAME_ZOOM or not shows_details():
            return
        layout = resource(Layout)
        left, bottom = camera.to_world(-100, -20)
        right, top = camera.to_world(camera.width + 100, camera.height + 100)
        qs, rs = zip(*(layout.pick(x, y) for x, y in product((left, right), (bottom, top))), strict=True)
        for bucket in product(_bucket_range(qs), _bucket_range(rs)):
            for pos, name in sorted(self._buckets.get(bucket, {}).items()):
                x, y = layout.center(pos)
                if left < x < right and bottom < y < top:
                    yield Tag(pos, name, drop=0.42 * layout.height, stray=20)


def _bucket_range(coordinates: tuple[int, ...]) -> range:
    """Returns the indices, along one axis, of the buckets of place names that cover these q or r coordinates."""
    return range(min(coordinates) // _NAME_BUCKET_SIDE, max(coordinates) // _NAME_BUCKET_SIDE + 1)


class EndPageSystem(esper.Processor):
    """Opens the game-over page once, when the `Ending` resource appears."""

    def __init__(self) -> None:
        self._had_ended = False

    def process(self, dt: float) -> None:
        has_ended = has_resource(Ending)
        if has_ended and not self._had_ended and END_PAGE not in resource(Menu).pages:
            resource(Menu).pages.insert(0, END_PAGE)
        self._had_ended = has_ended


def end_page() -> Panel | None:
    """Returns the default game-over page, or None if the game has not ended. A plugin can replace this page."""
    if not has_resource(Ending):
        return None
    ending = resource(Ending)
    if ending.winner is not None:
        winner = next((side for side in sides() if side.id == ending.winner), Side(ending.winner, "accent"))
        headline = Label(ending.headline or f"Victory for {winner.name}", "headline", winner.color)
    elif ending.cause == "won":
        headline = Label(ending.headline or "Victory", "headline", "accent")
    elif ending.headline:
        headline = Label(ending.headline, "headline", "text")
    else:
        headline = Label("Game over", "headline", "danger")
    content = column(
        headline,
        Label(ending.text, "story"),
        Label(f"Score {ending.score:,}", "title", "accent") if ending.score else None,
        Gap(0, 4),
        row(button("Play again", PlayAgain()), button("Same world", PlayAgain(same_seed=True))),
        row(button("The map", Back(), "Escape"), button("Title", ToTitle())),
    )
    return Panel(content, "center", max_width=400, filled=True, modal=END_PAGE)


def show_result_button() -> Panel | None:
    """Returns a button that reopens the game-over page, for a player who has closed it to look at the map."""
    return Panel(button("Show the result", Open(END_PAGE)), "bottom") if has_resource(Ending) else None
