"""The editor's input: choosing a tool and a palette entry, turning clicks into commands, and typing a site's name."""

from dataclasses import replace

import esper

from components import Command, HexPos, Layout, Site, TileGrown
from components.grid import Point
from components.sandbox import (
    BRUSH_TOOLS,
    DRAGGING_TOOLS,
    MAX_BRUSH_RADIUS,
    PALETTE_TABLES,
    ClearName,
    Fill,
    Grow,
    LayRoad,
    NameDraft,
    Paint,
    PickPaletteEntry,
    PlaceMark,
    PlaceSite,
    PlaceStart,
    PlaceState,
    ToolSelection,
    tool_hints,
)
from components.ui.camera import Camera
from components.ui.view_state import Controls, Menu, Pointer
from components.ui.widgets import Open, PlayMap
from systems import inbox, resource, rules, terrain_at, tile_at
from systems.generation.generation_plugin import tiles_as_drawn_map
from systems.view.presentation import sound, tell
from systems.view.relief import pick_with_relief

NAME_PAGE = "name"


class ToolSystem(esper.Processor):
    """Updates the `ToolSelection` from the editor's keys and buttons, and plays a sound for `TileGrown`."""

    def process(self, dt: float) -> None:
        selection = resource(ToolSelection)
        controls = resource(Controls)
        # A palette falls back to its first entry when nothing is selected yet, or a reload has removed the selected id.
        for table in PALETTE_TABLES:
            entries = rules().named(table)
            if getattr(selection, table) not in entries:
                setattr(selection, table, next(iter(entries), ""))
        for action, point in list(controls.intents):
            if action in ("open", "export"):
                controls.ask(Open(str(action)))
            elif action == "play":
                controls.ask(_play_request(point))
            else:
                _update_selection(selection, action)
        controls.drag_paints = selection.tool in DRAGGING_TOOLS
        if selection.tool == "grow" and inbox(TileGrown):
            sound("grow")


def _update_selection(selection: ToolSelection, action: object) -> None:
    """Applies the action of an editor key or button to the selected tool, the brush size or the palette entry."""
    match action:
        case str() if action.startswith("tool ") and action.removeprefix("tool ") in tool_hints(rules().schema):
            _select_tool(selection, action.removeprefix("tool "), removes_roads=False)
        case "remove roads":
            was_removing = selection.tool == "road" and selection.removes_roads
            _select_tool(selection, "road", removes_roads=not was_removing)
        case "undo" | "redo":
            selection.last = None
        case "larger brush":
            selection.radius = min(MAX_BRUSH_RADIUS, selection.radius + 1)
        case "smaller brush":
            selection.radius = max(0, selection.radius - 1)
        case "next entry":
            _cycle_palette(1)
        case "previous entry":
            _cycle_palette(-1)
        case PickPaletteEntry(key) if key in palette_ids():
            _select_entry(key)


def _select_tool(selection: ToolSelection, tool: str, removes_roads: bool) -> None:
    """Switches to a tool, and forgets the last hex used, so that no drag continues from the previous tool."""
    selection.tool = tool
    selection.removes_roads = removes_roads
    selection.last = None


def _play_request(point: Point | None) -> PlayMap:
    """Returns a request to play the edited map, starting on the hex at `point`, which is in world pixels.

    If `point` is None, play starts at the map's start mark, or else on good ground near the middle of the view.
    """
    camera = resource(Camera)
    layout = resource(Layout)
    drawn_map = tiles_as_drawn_map()
    start = pick_with_relief(point, layout.pick) if point else drawn_map.landmarks.start
    landmarks = replace(drawn_map.landmarks, start=start, center=layout.pick(camera.x, camera.y))
    return PlayMap(replace(drawn_map, landmarks=landmarks))


def palette_table() -> str:
    """Returns the name of the rules table that the palette shows: "terrain", "site", "state" or "road".

    The field of `ToolSelection` with the same name holds the id that is selected in that table.
    """
    tool = resource(ToolSelection).tool
    return tool if tool in PALETTE_TABLES else "terrain"


def palette_ids() -> list[str]:
    """Returns the ids of the terrains, sites, states or roads that the current tool can place."""
    return list(rules().named(palette_table()))


def selected_entry() -> str:
    """Returns the id of the entry that is selected in the current tool's palette."""
    return str(getattr(resource(ToolSelection), palette_table()))


def _cycle_palette(step: int) -> None:
    """Selects the next entry of the palette (`step` 1) or the previous one (`step` -1), wrapping round at the ends."""
    ids = palette_ids()
    if ids:
        _select_entry(ids[(ids.index(selected_entry()) + step) % len(ids)])


def _select_entry(entry_id: str) -> None:
    """Selects a site, tile state or road for the tool that places it. For any other tool, selects a terrain."""
    selection = resource(ToolSelection)
    if selection.tool in PALETTE_TABLES:
        setattr(selection, selection.tool, entry_id)
        selection.removes_roads = False
    else:
        _select_terrain(entry_id)


def _select_terrain(terrain: str) -> None:
    """Selects a terrain to paint with, and switches to the brush unless the fill tool is selected."""
    selection = resource(ToolSelection)
    selection.terrain = terrain
    if selection.tool != "fill":
        selection.tool = "brush"


def use_tool(pos: HexPos, dragged_from: HexPos | None = None) -> Command | None:
    """Returns the command for using the selected editor tool on a hex.

    The result is None if the tool can do nothing there, or if it does not edit the map itself, like the eyedropper.
    """
    selection = resource(ToolSelection)
    previous = selection.last
    selection.last = pos
    match selection.tool:
        case "road":
            # The keyboard cannot drag, so using the tool on two neighbouring hexes in a row counts as a drag.
            if resource(Pointer).cursor and previous in pos.neighbors():
                dragged_from = previous
            if selection.removes_roads:
                return LayRoad(pos, None, dragged_from)
            return LayRoad(pos, selection.road, dragged_from) if selection.road else None
        case tool if tool in BRUSH_TOOLS:
            return Paint(pos, selection.terrain if tool == "brush" else None, selection.radius, dragged_from)
        case "fill":
            return Fill(pos, selection.terrain)
    return _use_tool_on_tile(selection, pos) if tile_at(pos) else None


def _use_tool_on_tile(selection: ToolSelection, pos: HexPos) -> Command | None:
    """Returns the command of an editor tool that needs a tile. The tools "pick" and "name" act here, and give None."""
    match selection.tool:
        case "grow":
            return Grow(pos)
        case "site":
            return PlaceSite(pos, selection.site)
        case "state":
            return PlaceState(pos, selection.state)
        case "start":
            return PlaceStart(pos)
        case "pick":
            pick_terrain(pos)
        case "name":
            _open_name_page(pos)
        case mark_kind:
            return PlaceMark(pos, mark_kind)
    return None


def drag_tool(pos: HexPos) -> Command | None:
    """Returns the command that continues a drag onto a new hex, or None if the selected tool cannot be dragged."""
    selection = resource(ToolSelection)
    if selection.tool in DRAGGING_TOOLS and pos != selection.last:
        return use_tool(pos, dragged_from=selection.last)
    return None


def pick_terrain(pos: HexPos) -> None:
    """Selects the terrain of a tile for painting, like an eyedropper."""
    if terrain_at(pos) in rules().terrain:
        _select_terrain(terrain_at(pos))


def _open_name_page(pos: HexPos) -> None:
    """Opens the dialog for renaming the site on a hex, or tells the player that the hex has no site."""
    tile = tile_at(pos)
    site = esper.try_component(tile, Site) if tile else None
    menu = resource(Menu)
    if site is None:
        tell("There is no site there to name.")
    elif NAME_PAGE not in menu.pages:
        draft = resource(NameDraft)
        draft.pos = pos
        draft.site = site.id
        draft.name.set_text(site.name)
        menu.pages.append(NAME_PAGE)


class NameTypingSystem(esper.Processor):
    """Applies typed keys to the `NameDraft` while the dialog for a site's name is open."""

    def process(self, dt: float) -> None:
        if resource(Menu).front != NAME_PAGE:
            return
        draft = resource(NameDraft)
        controls = resource(Controls)
        if controls.asked(ClearName):
            draft.name.set_text("")
        draft.name.apply(controls.text_edits)
