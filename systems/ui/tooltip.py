"""The tooltip, which describes the tile under the pointer, or shows the hint of a button or a label."""

import esper

from components import Cell, HexPos, River, Shown, Site, Tag
from components.actors import Explorer, Mover
from components.sandbox import ToolSelection
from components.ui.camera import Camera
from components.ui.view_state import Hover, Pointer
from components.ui.widgets import Icon, Label, Panel, Swatch, Widget, column, row
from systems import (
    cached_until_change,
    has_resource,
    resource,
    rules,
    selected_unit,
    shows_details,
    viewer_sees,
)
from systems.actors import LandView, faction_of, position_of
from systems.core.registries import Displays, ModDisplay
from systems.terrain.tile_access import adjusted_cost
from systems.view.viewer import faction_fog, is_secret, shown_cell, shown_tile, viewed_faction, viewer_knows

_TOOLTIP_WIDTH = 256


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
