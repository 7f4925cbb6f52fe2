"""The tiles with which a Tiled export shows roads and states, and with which more of them can be painted."""

from typing import NamedTuple

from PIL import Image, ImageDraw

from components import HexPos, Layout, Road
from components.ui.settings import parse_color
from game.maps.map_array import MapArray
from game.maps.notation import written_id, written_road, written_states
from game.maps.tiled.feature_tiles import ROADS, STATES
from systems.view.media import load_font

# Tiles are drawn this many times too large, and shrunk, since Pillow does not smooth edges.
_SCALE = 3
_ROAD_WIDTH, _VERGE, _SPOKE = 8, 1.5, 2
_PLAIN_STATE = "#f4efe2"


class FeatureLayer(NamedTuple):
    """`tiles` has each tile's picture by its class, and `placed` the class of each hex that has one."""

    name: str
    tiles: dict[str, Image.Image]
    placed: dict[HexPos, str]


def feature_layers(land: MapArray, layout: Layout) -> list[FeatureLayer]:
    """Those that the map has anything for, from the bottom up."""
    rules, layers = land.rules, []
    if held := {pos: states.ids for pos, states in land.states.items() if states.ids}:
        texts = {
            ids: written_states(rules, ids) for ids in [*((key,) for key in rules.state), *sorted({*held.values()})]
        }
        tiles = {text: _state_tile(land, ids, layout) for ids, text in texts.items()}
        layers.append(FeatureLayer(STATES, tiles, {pos: texts[ids] for pos, ids in held.items()}))
    if land.roads:
        kinds = [*rules.road, *sorted({road.id for road in land.roads.values()} - set(rules.road))]
        shapes = sorted((tuple(side for side in range(6) if bits >> side & 1) for bits in range(64)), key=len)
        spelled = {road: written_road(rules, road) for road in (Road(key, sides) for key in kinds for sides in shapes)}
        tiles = {written_id(rules.road, key): _road_tile(rules.road[key].color, None, layout) for key in kinds}
        tiles |= {text: _road_tile(rules.road[road.id].color, road.sides, layout) for road, text in spelled.items()}
        placed = {pos: spelled.get(road) or spelled[_in_order(road)] for pos, road in land.roads.items()}
        layers.append(FeatureLayer(ROADS, tiles, placed))
    return layers


def _in_order(road: Road) -> Road:
    return Road(road.id, tuple(sorted(set(road.sides))))


def _blank(layout: Layout) -> Image.Image:
    return Image.new("RGBA", (int(layout.width) * _SCALE, int(layout.height) * _SCALE))


def _on_tile(layout: Layout, x: float, y: float) -> tuple[float, float]:
    return (layout.width / 2 + x) * _SCALE, (layout.height / 2 - y) * _SCALE


def _road_tile(color: str, sides: tuple[int, ...] | None, layout: Layout) -> Image.Image:
    """With no sides given, it is the tile that joins whatever lies beside it: a hub with six thin spokes."""
    tile, middle, midpoints = _blank(layout), _on_tile(layout, 0, 0), layout.edge_midpoints(HexPos(0, 0))
    draw, surface = ImageDraw.Draw(tile), parse_color(color)[:3]
    for paint, more in ((tuple(channel * 6 // 10 for channel in surface), 2 * _VERGE), (surface, 0)):
        width = round(((_SPOKE if sides is None else _ROAD_WIDTH) + more) * _SCALE)
        for x, y in midpoints if sides is None else (midpoints[side] for side in sides):
            # It overshoots its edge a little, so that no gap shows between two tiles.
            draw.line((middle, _on_tile(layout, 1.03 * x, 1.03 * y)), paint, width)
        draw.circle(middle, (_ROAD_WIDTH * (1 if sides else 1.6) + more) * _SCALE / 2, paint)
    return tile.reduce(_SCALE)


def _state_tile(land: MapArray, ids: tuple[str, ...], layout: Layout) -> Image.Image:
    """A stain in the state's colour, with its name, since several states may have one colour or none."""
    tile, states = _blank(layout), land.rules.state
    stain = next((states[key] for key in reversed(ids) if states[key].color), None)
    color = parse_color(stain.color if stain and stain.color else _PLAIN_STATE)[:3]
    corners = [_on_tile(layout, 0.94 * x, 0.94 * y) for x, y in layout.corners(HexPos(0, 0))]
    draw, face = ImageDraw.Draw(tile), load_font("Sans_Bold", 10 * _SCALE)
    draw.polygon(corners, (*color, round(255 * stain.stain) if stain else 0), color, 2 * _SCALE)
    names = "\n".join(states.name_of(key)[:9] for key in ids[:3])
    draw.text(
        _on_tile(layout, 0, 0), names, "white", face, "mm", align="center", stroke_width=_SCALE, stroke_fill="black"
    )
    return tile.reduce(_SCALE)
