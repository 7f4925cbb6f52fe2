"""Paints the tiles of the tilesets that an export to Tiled writes: terrains, roads and tile states."""

from PIL import Image, ImageChops, ImageDraw

from components import HexPos, Layout
from components.rules import Rules, TerrainRule
from components.ui.settings import parse_color
from game.maps.map_array import ground_picture
from systems.view.fonts import font_for
from systems.view.media import Pictures

# These sizes are in pixels.
_MAX_PROP_SIZE = (19, 28)
_PROP_OFFSET = 15
_ROAD_WIDTH = 8
_ROAD_BORDER = 1.5
_ROAD_SPOKE_WIDTH = 2

# Pillow does not anti-alias shapes, so the tiles for roads and tile states are drawn this many times too large and are
# then shrunk.
_SUPERSAMPLING = 3
_DEFAULT_STATE_COLOR = "#f4efe2"


def paint_terrain_tile(terrain: TerrainRule, rules: Rules, pictures: Pictures, layout: Layout) -> Image.Image:
    """Returns a terrain's tile for the exported tileset: an outlined hex with up to two props, such as trees.

    The props stand left and right of the centre, which stays free for a site.
    """
    width = int(layout.width)
    height = int(layout.height)
    corners = [(x + width / 2, y + height / 2) for x, y in layout.corners(HexPos(0, 0))]
    hex_mask = Image.new("1", (width, height))
    ImageDraw.Draw(hex_mask).polygon(corners, 1)
    tile = Image.new("RGBA", (width, height))
    tile.paste(ground_picture(terrain, pictures, tile.size), mask=hex_mask)
    outline_color = tuple(channel * 9 // 10 for channel in parse_color(terrain.color)[:3])
    ImageDraw.Draw(tile).polygon(corners, outline=outline_color)

    # Doubling the list puts the same prop on both sides of the hex if the terrain has only one prop.
    prop_ids = (terrain.props or terrain.rare_props) * 2
    for offset, prop_id in zip((-_PROP_OFFSET, _PROP_OFFSET), prop_ids, strict=False):
        prop = _prop_thumbnail(prop_id, terrain, rules, pictures)
        if prop:
            tile.alpha_composite(prop, ((width - prop.width) // 2 + offset, (height - prop.height) // 2))
    return tile


def _prop_thumbnail(prop_id: str, terrain: TerrainRule, rules: Rules, pictures: Pictures) -> Image.Image | None:
    """Returns a small copy of a prop's first picture, or None if the prop or all its pictures are missing."""
    if not rules.prop.defines(prop_id):
        return None
    prop = rules.prop[prop_id]
    picture = next((key for key in prop.still_pictures if key in pictures.files), None)
    if not picture:
        return None
    image = pictures.scaled(picture, pictures.size(picture))
    image.thumbnail(_MAX_PROP_SIZE, Image.Resampling.LANCZOS)
    if prop.tinted:
        return ImageChops.multiply(image, Image.new("RGBA", image.size, terrain.color))
    return image


def paint_road_tile(color: str, sides: tuple[int, ...] | None, layout: Layout) -> Image.Image:
    """Returns the picture of a road that leads from a hex's centre to the given sides.

    If `sides` is None, the picture is a hub with six thin spokes. It stands for a road that joins any neighbouring
    roads.
    """
    tile = _new_supersampled_tile(layout)
    draw = ImageDraw.Draw(tile)
    center = _to_supersampled_pixel(layout, 0, 0)
    midpoints = layout.edge_midpoints(HexPos(0, 0))
    ends = midpoints if sides is None else [midpoints[side] for side in sides]
    line_width = _ROAD_SPOKE_WIDTH if sides is None else _ROAD_WIDTH
    hub_width = _ROAD_WIDTH if sides else _ROAD_WIDTH * 1.6
    surface_color = parse_color(color)[:3]
    border_color = tuple(channel * 6 // 10 for channel in surface_color)
    for fill, extra_width in ((border_color, 2 * _ROAD_BORDER), (surface_color, 0)):
        for x, y in ends:
            # The line overshoots the hex's edge a little, so that no gap shows between two tiles.
            end = _to_supersampled_pixel(layout, 1.03 * x, 1.03 * y)
            draw.line((center, end), fill, round((line_width + extra_width) * _SUPERSAMPLING))
        draw.circle(center, (hub_width + extra_width) * _SUPERSAMPLING / 2, fill)
    return tile.reduce(_SUPERSAMPLING)


def paint_state_tile(rules: Rules, state_ids: tuple[str, ...], layout: Layout) -> Image.Image:
    """Returns the picture for a set of tile states: a tinted hex with the states' names written on it.

    The names tell apart states that have the same colour, or no colour.
    """
    color = _DEFAULT_STATE_COLOR
    alpha = 0
    for state_id in state_ids:
        state = rules.state[state_id]
        if state.color:
            color = state.color
            alpha = round(255 * state.stain)
    rgb = parse_color(color)[:3]

    tile = _new_supersampled_tile(layout)
    draw = ImageDraw.Draw(tile)
    corners = [_to_supersampled_pixel(layout, 0.94 * x, 0.94 * y) for x, y in layout.corners(HexPos(0, 0))]
    draw.polygon(corners, (*rgb, alpha), rgb, 2 * _SUPERSAMPLING)
    # The tile's picture has room for the names of three states, each cut to nine letters.
    names = [rules.state.name_of(state_id)[:9] for state_id in state_ids[:3]]
    x, middle_y = _to_supersampled_pixel(layout, 0, 0)
    for number, name in enumerate(names):
        font = font_for(name, "Sans_Bold", 10 * _SUPERSAMPLING)
        y = middle_y + (number - (len(names) - 1) / 2) * font.line_height
        font.draw(draw, (x, y), name, (255, 255, 255), "mm", _SUPERSAMPLING, (0, 0, 0))
    return tile.reduce(_SUPERSAMPLING)


def _new_supersampled_tile(layout: Layout) -> Image.Image:
    """Returns a transparent image that is _SUPERSAMPLING times a tile's size. Shrinking it later smooths its edges."""
    return Image.new("RGBA", (int(layout.width) * _SUPERSAMPLING, int(layout.height) * _SUPERSAMPLING))


def _to_supersampled_pixel(layout: Layout, x: float, y: float) -> tuple[float, float]:
    """Converts an offset from a hex's centre, with y pointing up, to a pixel of the enlarged tile."""
    return (layout.width / 2 + x) * _SUPERSAMPLING, (layout.height / 2 - y) * _SUPERSAMPLING
