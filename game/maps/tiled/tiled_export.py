"""Writes a hexagonal Tiled map, the same way up as the game draws it, and its tilesets' pictures."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import replace
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw

from components import HexPos, Layout, Site
from components.features import UNWRITABLE_CHARACTERS, sanitize_name
from components.grid import Orientation
from components.rules import Rules, TerrainRule
from components.ui.settings import parse_color
from game.maps.map_array import MapArray, ground_picture
from game.maps.map_reader import is_mark
from game.maps.notation import written_id, written_rivers, written_terrain
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import NAMED_SITE
from game.maps.tiled.feature_sheets import FeatureLayer, feature_layers
from game.maps.tiled.feature_tiles import TILESETS
from game.maps.tiled.tilesets import OUR_TILESET
from game.maps.tiled.xml_form import to_xml
from game.storage.files import numbered_paths, write_bytes
from systems.view.media import Pictures

# Corner to corner, and edge to edge. Tiled's arithmetic is in whole pixels, so both are even.
_LONG, _SHORT = 64, 56
# Tiled draws a pin above a point. From here, that hides neither the hex's centre nor a neighbour's.
_PIN = (14, 14)
_COLUMNS = 8
_PROP_SIZE = (19, 28)
_PROPS_APART = 15
# Tiled has defaults for most of these fields, but it always writes them, so other readers require them.
_VERSIONS = {"version": "1.8", "tiledversion": "1.8.2"}
_LAYER = {"x": 0, "y": 0, "opacity": 1, "visible": True}
_OBJECT_LAYER = {"type": "objectgroup", "draworder": "topdown", **_LAYER}
_POINT = {"point": True, "width": 0, "height": 0, "rotation": 0, "visible": True}
_TERRAIN_NOTE = "A class here is a terrain's id, and is never guessed at."
_FEATURE_NOTE = "A class here is what a CSV export has in its column for the same thing."


def write_tiled(land: MapArray, file: BinaryIO, path: Path, orientation: Orientation, pictures: Pictures) -> None:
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
    layout, ids = Layout(orientation, width, height), count(1)
    sheet = _paint_sheet(land.ids, land.rules, pictures, layout)
    classes = [written_terrain(land.rules, key) for key in land.ids]
    tilesets = [_tileset(OUR_TILESET, _TERRAIN_NOTE, classes, sheet, _put_beside(path, "tiles", sheet), cells, 1)]
    tile_layers = [_tile_layer(1, "Terrain", gids, size)]
    # The layers that every export has are numbered 1 to 3.
    for number, feature in enumerate(feature_layers(land, layout), 4):
        first_gid, sheet = tilesets[-1]["firstgid"] + tilesets[-1]["tilecount"], _sheet_of(feature, cells)
        picture = _put_beside(path, feature.name.lower(), sheet)
        tilesets.append(
            _tileset(TILESETS[feature.name], _FEATURE_NOTE, feature.tiles, sheet, picture, cells, first_gid)
        )
        tile_layers.append(_tile_layer(number, feature.name, _gids_of(feature, first_gid, cells, size), size))

    def point(pos: HexPos, kind: str, name: str, **properties: str) -> dict[str, Any]:
        x, y = cells.center(pos)
        x, y = x + _PIN[0], y + _PIN[1]
        thing = {"id": next(ids), "name": name, "type": kind, "x": x, "y": y, **_POINT}
        return thing | {"properties": _listed(properties)} if properties else thing

    def site_point(pos: HexPos, site: Site) -> dict[str, Any]:
        kind, name = written_id(land.rules.site, site.id), sanitize_name(site.name)
        label = sanitize_name(land.rules.site.name_of(site.id))
        if name == label or is_mark(land.rules, kind, name or label):
            return point(pos, kind, name or label, **{NAMED_SITE: "yes" if name else "no"})
        return point(pos, kind, name or label)

    places = [site_point(pos, site) for pos, site in land.sites.items()]
    places += [point(pos, mark.split()[0], mark) for pos, mark in land.landmarks.numbered()]
    rivers = [point(pos, "river", "", flow=text) for pos, text in written_rivers(land.rivers)]
    seed = {"seed_escaped": quote(land.seed)} if UNWRITABLE_CHARACTERS.search(land.seed) else {"seed": land.seed}
    tiled = {
        "type": "map",
        **_VERSIONS,
        "orientation": "hexagonal",
        "renderorder": "right-down",
        **size,
        "tilewidth": width,
        "tileheight": height,
        "infinite": False,
        "hexsidelength": cells.side,
        "staggeraxis": "x" if flat else "y",
        "staggerindex": "odd",
        "nextlayerid": 3 + len(tile_layers),
        "nextobjectid": next(ids),
        "properties": _listed({"origin_q": cells.origin.q, "origin_r": cells.origin.r, **seed}),
        "tilesets": tilesets,
        "layers": [
            *tile_layers,
            {"id": 2, "name": "Sites", **_OBJECT_LAYER, "objects": places},
            {"id": 3, "name": "Rivers", **_OBJECT_LAYER, "visible": False, "objects": rivers},
        ],
    }
    file.write(to_xml(tiled) if path.suffix.lower() == ".tmx" else json.dumps(tiled, indent=1).encode())


def _tileset(
    name: str, note: str, classes: Iterable[str], sheet: Image.Image, picture: Path, cells: Cells, first_gid: int
) -> dict[str, Any]:
    return {
        "firstgid": first_gid,
        "name": name,
        "properties": _listed({name: note}),
        "tilewidth": cells.width,
        "tileheight": cells.height,
        "margin": 0,
        "spacing": 0,
        "tilecount": (sheet.width // cells.width) * (sheet.height // cells.height),
        "columns": sheet.width // cells.width,
        "image": picture.name,
        "imagewidth": sheet.width,
        "imageheight": sheet.height,
        "tiles": [{"id": number, "type": text} for number, text in enumerate(classes)],
    }


def _tile_layer(number: int, name: str, rows: Iterable[NDArray[Any]], size: dict[str, int]) -> dict[str, Any]:
    data = zlib.compress(b"".join(row.astype("<u4").tobytes() for row in rows))
    packed = {"encoding": "base64", "compression": "zlib", "data": b64encode(data).decode()}
    return {"id": number, "name": name, "type": "tilelayer", **_LAYER, **size, **packed}


def _gids_of(feature: FeatureLayer, first_gid: int, cells: Cells, size: dict[str, int]) -> NDArray[np.uint32]:
    gid_of = {text: gid for gid, text in enumerate(feature.tiles, first_gid)}
    qs, rs = np.array(list(feature.placed), np.int64).T
    cols, rows = cells.cell_of(qs, rs)
    gids = np.zeros((size["height"], size["width"]), np.uint32)
    gids[rows, cols] = [gid_of[text] for text in feature.placed.values()]
    return gids


def _sheet_of(feature: FeatureLayer, cells: Cells) -> Image.Image:
    columns = min(_COLUMNS, len(feature.tiles))
    sheet = Image.new("RGBA", (columns * cells.width, -(-len(feature.tiles) // columns) * cells.height))
    for number, tile in enumerate(feature.tiles.values()):
        sheet.paste(tile, (number % columns * cells.width, number // columns * cells.height))
    return sheet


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


def _put_beside(map_path: Path, what: str, sheet: Image.Image) -> Path:
    """It replaces no file: the name is a free one, or one that holds this very picture."""
    data = BytesIO()
    sheet.save(data, "PNG")
    for path in numbered_paths(map_path.with_name(f"{sanitize_name(map_path.stem)}-{what}.png")):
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
