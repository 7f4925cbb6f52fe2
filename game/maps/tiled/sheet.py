"""The tileset's picture: a hex for each terrain, with its props to either side of a clear centre."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw

from components import HexPos, Layout
from components.rules import Rules, TerrainRule
from components.ui.theme import parse_color
from game.maps.hex_map import ground_picture
from game.maps.map_names import plain_name
from game.storage.files import numbered, write_bytes
from systems.core.pictures import Pictures

COLUMNS = 8
_PROP_SIZE = (19, 28)
_PROPS_APART = 15


def paint_sheet(ids: list[str], rules: Rules, pictures: Pictures, layout: Layout) -> Image.Image:
    width, height = int(layout.width), int(layout.height)
    sheet = Image.new("RGBA", (COLUMNS * width, -(-len(ids) // COLUMNS) * height))
    corners = [(x + width / 2, y + height / 2) for x, y in layout.corners(HexPos(0, 0))]
    inside = Image.new("1", (width, height))
    ImageDraw.Draw(inside).polygon(corners, 1)
    for number, terrain in enumerate(ids):
        rule, tile = rules.terrain[terrain], Image.new("RGBA", (width, height))
        tile.paste(ground_picture(rule, pictures, tile.size), mask=inside)
        edge = tuple(channel * 9 // 10 for channel in parse_color(rule.color)[:3])
        ImageDraw.Draw(tile).polygon(corners, outline=edge)
        for side, name in zip((-1, 1), (rule.props or rule.rare_props) * 2, strict=False):
            if prop := _prop(name, rule, rules, pictures):
                left = (width - prop.width) // 2 + side * _PROPS_APART
                tile.alpha_composite(prop, (left, (height - prop.height) // 2))
        sheet.paste(tile, (number % COLUMNS * width, number // COLUMNS * height))
    return sheet


def put_beside(map_path: Path, sheet: Image.Image) -> Path:
    """It replaces no file: the name is a free one, or one that holds this very picture."""
    data = BytesIO()
    sheet.save(data, "PNG")
    for path in numbered(map_path.with_name(f"{plain_name(map_path.stem)}-tiles.png")):
        if not (path.exists() or path.is_symlink()):
            write_bytes(path, data.getvalue())
            break
        if path.is_file() and path.stat().st_size == data.tell() and path.read_bytes() == data.getvalue():
            break
    return path


def _prop(name: str, terrain: TerrainRule, rules: Rules, pictures: Pictures) -> Image.Image | None:
    rule = rules.prop[name] if rules.prop.defines(name) else None
    key = next(filter(pictures.files.__contains__, rule.pictures), None) if rule else None
    if not (rule and key):
        return None
    prop = pictures.scaled(key, pictures.size(key))
    prop.thumbnail(_PROP_SIZE, Image.Resampling.LANCZOS)
    return ImageChops.multiply(prop, Image.new("RGBA", prop.size, terrain.color)) if rule.tinted else prop
