"""What the hovered tile is."""

import esper

from components import HexPos, River, Site
from components.actors import Explorer, Mover
from components.sandbox import ToolSelection
from components.ui.view_state import Hover, Pointer
from components.ui.widgets import Icon, Label, Panel, Swatch, Widget, column, row
from systems import has_resource, move_cost_at, resource, rules, terrain_at, terrain_rule_at, tile_at
from systems.actors import step_cost
from systems.core.registries import Displays
from systems.terrain.queries import adjusted_cost, cell_at


def tooltip() -> Panel | None:
    pointer = resource(Pointer)
    spot = pointer.focus if pointer.by_keyboard else pointer.spot
    if spot and spot.hint:
        return Panel(Label(spot.hint), "bottom-left", max_width=244, solid=False)
    pos = resource(Hover).tile
    if pos is None or tile_at(pos) is None:
        return None
    rule, name = terrain_rule_at(pos), rules().terrain.name_of(terrain_at(pos))
    coordinates = Label(f"{pos.q}, {pos.r}", "quiet") if has_resource(ToolSelection) else None
    content = column(
        row(Swatch(rule.color, 26, next(iter(rule.props), None)), Label(name, "title", lines=2), coordinates),
        *(line(pos) for line in resource(Displays).tooltip),
    )
    return Panel(content, "bottom-left", 244, solid=False)


def tile_facts(pos: HexPos) -> Widget | None:
    """What it costs to enter, and what lies on it."""
    if (tile := tile_at(pos)) is None:
        return None
    site, river = esper.try_component(tile, Site), esper.try_component(tile, River)
    # The player's own unit may cross what others cannot, and that is the one answer that they need.
    walkers = [entity for entity, _ in esper.get_components(Explorer, Mover)]
    cost = step_cost(walkers[0], pos) if len(walkers) == 1 else move_cost_at(pos)
    traits = [f"Costs {cost:g} to enter" if cost else "Impassable"]
    if cell_at(pos).blocks_sight(rules()):
        traits.append("blocks sight")
    if river:
        traits.append("pond" if river.pond else "river")
    if (cell := cell_at(pos)).road:
        road, aside = rules().road.name_of(cell.road).lower(), adjusted_cost(pos, cell.cost(rules(), by_road=False))
        if cost and cost == move_cost_at(pos) and aside != cost:
            traits[0] = f"Costs {cost:g} along the {road}, " + (
                f"{aside:g} from the side" if aside else "and no other way"
            )
        else:
            traits.append(road)
    return column(
        row(Icon("icon_movement", 16), Label(" · ".join(traits), "small")),
        Label(site.name or rules().site.name_of(site.id), "heading", lines=2) if site else None,
        Label(rules().site.name_of(site.id), "quiet", lines=2) if site and site.name else None,
    )
