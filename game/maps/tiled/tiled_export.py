"""Writes a hexagonal Tiled map, the same way up as the game draws it, and its tileset's picture."""

import json
import zlib
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

import numpy as np
from PIL import Image, ImageChops, ImageDraw

from components import HexPos, Layout, Site
from components.grid import Orientation
from components.rules import Rules, TerrainRule
from components.ui.theme import parse_color
from game.maps.drawing import flow_of, is_mark
from game.maps.hex_map import HexMap, ground_picture
from game.maps.map_names import UNWRITABLE, plain_name, written_site, written_terrain
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import NAMED_SITE
from game.maps.tiled.tilesets import OUR_TILESET
from game.maps.tiled.xml_form import to_xml
from game.storage.files import numbered, write_bytes
from systems.core.pictures import Pictures

# Corner to corner, and edge to edge. Tiled's arithmetic is in whole pixels, so both are even.
_LONG, _SHORT = 64, 56
# Tiled draws a pin above a point. From here, that hides neither the hex's centre nor a neighbour's.
_PIN = (14, 14)
_COLUMNS = 8
_PROP_SIZE = (19, 28)
_PROPS_APART = 15


def write_tiled(land: HexMap, file: BinaryIO, path: Path, orientation: Orientation, pictures: Pictures) -> None:
    flat = orientation == "flat"
    width, height = (_LONG, _SHORT) if flat else (_SHORT, _LONG)
    cells = Cells(flat, False, width, height, _LONG // 2, HexPos(0, 0))
    cols, rows = cells.cell_of(*land.rim())
    # An even first row or column keeps the others' shifts as they are.
    first = (int(cols.min()) & ~1, int(rows.min())) if flat else (int(cols.min()), int(rows.min()) & ~1)
    cells = replace(cells, origin=HexPos(*cells.hex_of(*first)))
    size = {"width": int(cols.max()) - first[0] + 1, "height": int(rows.max()) - first[1] + 1}
    columns = np.arange(size["width"])
    gids = (
        (land.at(*cells.hex_of(columns, np.full_like(columns, row))) + 1) % (land.none + 1)
        for row in range(size["height"])
    )
    data = zlib.compress(b"".join(line.astype("<u4").tobytes() for line in gids))

    sheet, ids = _paint_sheet(land.ids, land.rules, pictures, Layout(orientation, width, height)), count(1)

    def point(pos: HexPos, kind: str, name: str, **properties: str) -> dict[str, Any]:
        x, y = cells.center(pos)
        x, y = x + _PIN[0], y + _PIN[1]
        thing = {"id": next(ids), "name": name, "type": kind, "x": x, "y": y, "point": True, "visible": True}
        return thing | {"properties": _listed(properties)} if properties else thing

    def site_point(pos: HexPos, site: Site) -> dict[str, Any]:
        kind, name = written_site(land.rules, site.id), plain_name(site.name)
        label = plain_name(land.rules.site.name_of(site.id))
        if name == label or is_mark(land.rules, kind, name or label):
            return point(pos, kind, name or label, **{NAMED_SITE: "yes" if name else "no"})
        return point(pos, kind, name or label)

    places = [site_point(pos, site) for pos, site in land.sites.items()]
    places += [point(pos, mark.split()[0], mark) for pos, mark in land.landmarks.numbered()]
    rivers = [point(pos, "river", "", flow=flow_of(river)) for pos, river in land.rivers.items()]
    seed = {"seed_escaped": quote(land.seed)} if UNWRITABLE.search(land.seed) else {"seed": land.seed}
    tiles = [{"id": number, "type": written_terrain(land.rules, key)} for number, key in enumerate(land.ids)]
    layer = {"opacity": 1, "visible": True}
    tiled = {
        "type": "map",
        "version": "1.8",
        "orientation": "hexagonal",
        "renderorder": "right-down",
        **size,
        "tilewidth": width,
        "tileheight": height,
        "infinite": False,
        "hexsidelength": cells.side,
        "staggeraxis": "x" if flat else "y",
        "staggerindex": "odd",
        "nextlayerid": 4,
        "nextobjectid": next(ids),
        "properties": _listed({"origin_q": cells.origin.q, "origin_r": cells.origin.r, **seed}),
        "tilesets": [
            {
                "firstgid": 1,
                "name": OUR_TILESET,
                "properties": _listed({OUR_TILESET: "A class here is a terrain's id, and is never guessed at."}),
                "tilewidth": width,
                "tileheight": height,
                "tilecount": _COLUMNS * sheet.height // height,
                "columns": _COLUMNS,
                "image": _put_beside(path, sheet).name,
                "imagewidth": sheet.width,
                "imageheight": sheet.height,
                "tiles": tiles,
            }
        ],
        "layers": [
            {
                "id": 1,
                "name": "Terrain",
                "type": "tilelayer",
                **layer,
                **size,
                "encoding": "base64",
                "compression": "zlib",
                "data": b64encode(data).decode(),
            },
            {"id": 2, "name": "Sites", "type": "objectgroup", **layer, "objects": places},
            {"id": 3, "name": "Rivers", "type": "objectgroup", **layer, "visible": False, "objects": rivers},
        ],
    }
    file.write(to_xml(tiled) if path.suffix.lower() == ".tmx" else json.dumps(tiled, indent=1).encode())


def _listed(properties: Mapping[str, int | str]) -> list[dict[str, Any]]:
    return [
        {"name": name, "type": "int" if isinstance(value, int) else "string", "value": value}
        for name, value in properties.items()
    ]


def _paint_sheet(ids: list[str], rules: Rules, pictures: Pictures, layout: Layout) -> Image.Image:
    """The tileset's picture: a hex for each terrain, with its props to either side of a clear centre."""
    width, height = int(layout.width), int(layout.height)
    sheet = Image.new("RGBA", (_COLUMNS * width, -(-len(ids) // _COLUMNS) * height))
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
        sheet.paste(tile, (number % _COLUMNS * width, number // _COLUMNS * height))
    return sheet


def _put_beside(map_path: Path, sheet: Image.Image) -> Path:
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
