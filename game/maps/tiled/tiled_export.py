"""Writes a hexagonal Tiled map, the same way up as the game draws it."""

import json
import zlib
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

import numpy as np

from components import HexPos, Layout, Site
from components.grid import Orientation
from game.maps.drawing import flow_of, is_mark
from game.maps.hex_map import HexMap
from game.maps.map_names import UNWRITABLE, plain_name, written_site, written_terrain
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import NAMED_SITE, Tiled
from game.maps.tiled.sheet import COLUMNS, paint_sheet, put_beside
from game.maps.tiled.tilesets import OUR_TILESET
from game.maps.tiled.xml_form import to_xml
from systems.core.pictures import Pictures

# Corner to corner, and edge to edge. Tiled's arithmetic is in whole pixels, so both are even.
_LONG, _SHORT = 64, 56
# Tiled draws a pin above a point. From here, that hides neither the hex's centre nor a neighbour's.
_PIN = (14, 14)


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

    sheet, ids = paint_sheet(land.ids, land.rules, pictures, Layout(orientation, width, height)), count(1)

    def point(pos: HexPos, kind: str, name: str, **properties: str) -> Tiled:
        x, y = cells.center(pos)
        x, y = x + _PIN[0], y + _PIN[1]
        thing = {"id": next(ids), "name": name, "type": kind, "x": x, "y": y, "point": True, "visible": True}
        return thing | {"properties": _listed(properties)} if properties else thing

    def site_point(pos: HexPos, site: Site) -> Tiled:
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
                "tilecount": COLUMNS * sheet.height // height,
                "columns": COLUMNS,
                "image": put_beside(path, sheet).name,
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


def _listed(properties: Mapping[str, int | str]) -> list[Tiled]:
    return [
        {"name": name, "type": "int" if isinstance(value, int) else "string", "value": value}
        for name, value in properties.items()
    ]
