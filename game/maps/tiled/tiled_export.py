"""Writes a map as a hexagonal Tiled map, the same way up as the game draws it, and saves its tilesets' pictures."""

import json
import math
import zlib
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import quote

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from components import HexPos, Layout, Road, Site
from components.features import UNWRITABLE_CHARACTERS, sanitize_name
from components.grid import Orientation
from game.maps.map_array import MapArray
from game.maps.notation import format_id, format_rivers, format_road, format_states, format_terrain, looks_like_mark
from game.maps.tiled.file_format import (
    FEATURE_TILESETS,
    NAMED_SITE_PROPERTY,
    ROADS_LAYER,
    STATES_LAYER,
    TERRAIN_TILESET,
    TiledGrid,
    map_to_xml,
)
from game.maps.tiled.tile_painting import paint_road_tile, paint_state_tile, paint_terrain_tile
from game.storage import numbered_paths, write_bytes
from systems.view.media import Pictures

_Node = dict[str, Any]

# These sizes are in pixels. A hex's width and height are even, because Tiled halves them in whole pixels.
_HEX_CORNER_TO_CORNER = 64
_HEX_EDGE_TO_EDGE = 56
# Tiled draws a point object as a pin above its position. Objects are put this many pixels right of and below a hex's
# centre, so that their pins hide no hex's centre.
_PIN_OFFSET = 14

_TILESET_COLUMNS = 8

_TERRAIN_LAYER_ID = 1
_SITES_LAYER_ID = 2
_RIVERS_LAYER_ID = 3
_FIRST_FEATURE_LAYER_ID = 4
# Tiled itself would open a map without most of these keys. It always writes them, though, so other programs that read
# Tiled maps require them.
_VERSION_KEYS = {"version": "1.8", "tiledversion": "1.8.2"}
_LAYER_KEYS = {"x": 0, "y": 0, "opacity": 1, "visible": True}
_OBJECT_LAYER_KEYS = {"type": "objectgroup", "draworder": "topdown", **_LAYER_KEYS}
_POINT_KEYS = {"point": True, "width": 0, "height": 0, "rotation": 0, "visible": True}
_TERRAIN_TILESET_NOTE = "A class here is a terrain's id, and is never guessed at."
_FEATURE_TILESET_NOTE = "A class here is what a CSV export has in its column for the same thing."


def write_tiled(land: MapArray, file: BinaryIO, path: Path, orientation: Orientation, pictures: Pictures) -> None:
    """Writes the map to `file`. `path` is that file's final name, whose suffix chooses between XML and JSON."""
    exporter = _TiledExporter(land, path, orientation)
    exporter.add_terrain_layer(pictures)
    exporter.add_feature_layers()
    tiled_map = exporter.build_map()
    if path.suffix.lower() == ".tmx":
        file.write(map_to_xml(tiled_map))
    else:
        file.write(json.dumps(tiled_map, indent=1).encode())


class _FeatureLayer(NamedTuple):
    """The roads or the tile states of a map, ready to export as a Tiled layer with its own tileset.

    Both dicts use the tiles' classes, which are texts such as "trade to 0 3" or "burning".
    """

    name: str
    pictures_by_class: dict[str, Image.Image]
    class_at: dict[HexPos, str]


class _TiledExporter:
    """Builds one map in Tiled's JSON form, and saves the picture of each tileset as its layer is added."""

    def __init__(self, land: MapArray, path: Path, orientation: Orientation) -> None:
        self._land = land
        self._path = path
        self._tilesets: list[_Node] = []
        self._tile_layers: list[_Node] = []
        self._next_gid = 1
        self._object_ids = count(1)

        is_flat = orientation == "flat"
        width, height = (
            (_HEX_CORNER_TO_CORNER, _HEX_EDGE_TO_EDGE) if is_flat else (_HEX_EDGE_TO_EDGE, _HEX_CORNER_TO_CORNER)
        )
        self._layout = Layout(orientation, width, height)
        grid = TiledGrid(is_flat, False, width, height, side_length=_HEX_CORNER_TO_CORNER // 2, origin=HexPos(0, 0))
        columns, rows = grid.cell_of(*land.rim())
        first_column = int(columns.min())
        first_row = int(rows.min())
        # Tiled shifts every odd column (flat hexes) or odd row (pointy hexes) by half a cell. The exported map must
        # start at an even column or row, or Tiled would shift the wrong ones.
        if is_flat:
            first_column -= first_column % 2
        else:
            first_row -= first_row % 2
        self._grid = replace(grid, origin=HexPos(*grid.hex_of(first_column, first_row)))
        self._column_count = int(columns.max()) - first_column + 1
        self._row_count = int(rows.max()) - first_row + 1

    def add_terrain_layer(self, pictures: Pictures) -> None:
        """Adds the terrain tileset and layer. Call this first, because the layer assumes tile ids that start at 1."""
        land = self._land
        rules = land.rules
        tiles = [
            paint_terrain_tile(rules.terrain[terrain], rules, pictures, self._layout) for terrain in land.terrain_ids
        ]
        classes = [format_terrain(rules, terrain) for terrain in land.terrain_ids]
        image = self._join_tiles(tiles, _TILESET_COLUMNS)
        self._add_tileset(TERRAIN_TILESET, _TERRAIN_TILESET_NOTE, classes, image, "tiles")
        self._add_tile_layer(_TERRAIN_LAYER_ID, "Terrain", map(self._terrain_gids_in_row, range(self._row_count)))

    def _terrain_gids_in_row(self, row: int) -> NDArray[np.uint16]:
        """Returns the gid (Tiled's tile id) of the terrain in each cell of one row of the exported map."""
        columns = np.arange(self._column_count)
        indices = self._land.indices_at(*self._grid.hex_of(columns, np.full_like(columns, row)))
        # A terrain's gid is its index plus one. The modulo turns the index for "no tile" into 0, an empty cell.
        return (indices + 1) % (self._land.no_tile + 1)

    def add_feature_layers(self) -> None:
        """Adds a tileset and a layer for the tile states, and then for the roads, if the map has any."""
        layers = [_states_layer(self._land, self._layout), _roads_layer(self._land, self._layout)]
        for layer_id, layer in enumerate(filter(None, layers), _FIRST_FEATURE_LAYER_ID):
            classes = layer.pictures_by_class.keys()
            gid_by_class = {text: gid for gid, text in enumerate(classes, self._next_gid)}
            image = self._join_tiles(layer.pictures_by_class.values(), min(_TILESET_COLUMNS, len(classes)))
            self._add_tileset(FEATURE_TILESETS[layer.name], _FEATURE_TILESET_NOTE, classes, image, layer.name.lower())

            qs, rs = np.array(list(layer.class_at), np.int64).T
            columns, rows = self._grid.cell_of(qs, rs)
            gids = np.zeros((self._row_count, self._column_count), np.uint32)
            gids[rows, columns] = [gid_by_class[text] for text in layer.class_at.values()]
            self._add_tile_layer(layer_id, layer.name, gids)

    def build_map(self) -> _Node:
        """Returns the whole map in Tiled's JSON form.

        It has the tile layers that were added, an object layer of sites and marks, and a hidden object layer of rivers.
        """
        land = self._land
        grid = self._grid
        sites = [self._site_object(pos, site) for pos, site in land.sites.items()]
        marks = [self._point_object(pos, mark.split()[0], mark) for pos, mark in land.landmarks.numbered()]
        rivers = [self._point_object(pos, "river", "", flow=text) for pos, text in format_rivers(land.rivers)]
        # XML cannot hold some characters, so a world seed that has any of them is written with URL escapes.
        seed = {"seed_escaped": quote(land.seed)} if UNWRITABLE_CHARACTERS.search(land.seed) else {"seed": land.seed}
        layers = [
            *self._tile_layers,
            {"id": _SITES_LAYER_ID, "name": "Sites", **_OBJECT_LAYER_KEYS, "objects": sites + marks},
            {"id": _RIVERS_LAYER_ID, "name": "Rivers", **_OBJECT_LAYER_KEYS, "visible": False, "objects": rivers},
        ]
        return {
            "type": "map",
            **_VERSION_KEYS,
            "orientation": "hexagonal",
            "renderorder": "right-down",
            "width": self._column_count,
            "height": self._row_count,
            "tilewidth": grid.cell_width,
            "tileheight": grid.cell_height,
            "infinite": False,
            "hexsidelength": grid.side_length,
            "staggeraxis": "x" if grid.is_flat else "y",
            "staggerindex": "odd",
            "nextlayerid": len(layers) + 1,
            "nextobjectid": next(self._object_ids),
            "properties": _property_list({"origin_q": grid.origin.q, "origin_r": grid.origin.r, **seed}),
            "tilesets": self._tilesets,
            "layers": layers,
        }

    def _join_tiles(self, tiles: Collection[Image.Image], column_count: int) -> Image.Image:
        """Returns a tileset's picture, with the tiles in rows."""
        width = self._grid.cell_width
        height = self._grid.cell_height
        image = Image.new("RGBA", (column_count * width, math.ceil(len(tiles) / column_count) * height))
        for index, tile in enumerate(tiles):
            row, column = divmod(index, column_count)
            image.paste(tile, (column * width, row * height))
        return image

    def _add_tileset(self, name: str, note: str, classes: Iterable[str], image: Image.Image, file_label: str) -> None:
        """Saves a tileset's picture beside the map, and adds the tileset. `classes` has the class of each tile."""
        image_path = _save_beside_map(image, self._path, file_label)
        column_count = image.width // self._grid.cell_width
        tile_count = column_count * (image.height // self._grid.cell_height)
        tileset = {
            "firstgid": self._next_gid,
            "name": name,
            "properties": _property_list({name: note}),
            "tilewidth": self._grid.cell_width,
            "tileheight": self._grid.cell_height,
            "margin": 0,
            "spacing": 0,
            "tilecount": tile_count,
            "columns": column_count,
            "image": image_path.name,
            "imagewidth": image.width,
            "imageheight": image.height,
            "tiles": [{"id": index, "type": text} for index, text in enumerate(classes)],
        }
        self._tilesets.append(tileset)
        self._next_gid += tile_count

    def _add_tile_layer(self, layer_id: int, name: str, gid_rows: Iterable[NDArray[Any]]) -> None:
        """Adds a Tiled layer with these rows of tile ids, which are stored compressed and encoded as base64."""
        data = zlib.compress(b"".join(row.astype("<u4").tobytes() for row in gid_rows))
        layer = {
            "id": layer_id,
            "name": name,
            "type": "tilelayer",
            **_LAYER_KEYS,
            "width": self._column_count,
            "height": self._row_count,
            "encoding": "base64",
            "compression": "zlib",
            "data": b64encode(data).decode(),
        }
        self._tile_layers.append(layer)

    def _site_object(self, pos: HexPos, site: Site) -> _Node:
        """Returns a site as a Tiled object. A nameless site is labelled with its kind's name, such as "Village"."""
        rules = self._land.rules
        class_name = format_id(rules.site, site.id)
        own_name = sanitize_name(site.name)
        kind_name = sanitize_name(rules.site.name_of(site.id))
        label = own_name or kind_name
        is_ambiguous = own_name == kind_name or looks_like_mark(rules, class_name, label)
        if is_ambiguous:
            return self._point_object(pos, class_name, label, **{NAMED_SITE_PROPERTY: "yes" if own_name else "no"})
        return self._point_object(pos, class_name, label)

    def _point_object(self, pos: HexPos, class_name: str, name: str, **properties: str) -> _Node:
        """Returns a Tiled point object on a hex, with a new id and any custom properties."""
        x, y = self._grid.center(pos)
        node = {"id": next(self._object_ids), "name": name, "type": class_name}
        node |= {"x": x + _PIN_OFFSET, "y": y + _PIN_OFFSET, **_POINT_KEYS}
        if properties:
            node["properties"] = _property_list(properties)
        return node


def _property_list(properties: Mapping[str, int | str]) -> list[_Node]:
    """Returns custom properties in Tiled's JSON form: a list with the name, type and value of each."""
    return [
        {"name": name, "type": "int" if isinstance(value, int) else "string", "value": value}
        for name, value in properties.items()
    ]


def _save_beside_map(image: Image.Image, map_path: Path, label: str) -> Path:
    """Saves a picture beside the map file, as "<map name>-<label>.png", and returns its path.

    No file is overwritten. If a file of that name holds the same picture, that file is reused. Otherwise a number is
    added to the name.
    """
    buffer = BytesIO()
    image.save(buffer, "PNG")
    data = buffer.getvalue()
    for path in numbered_paths(map_path.with_name(f"{sanitize_name(map_path.stem)}-{label}.png")):
        if not (path.exists() or path.is_symlink()):
            write_bytes(path, data)
            break
        if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
            break
    return path


def _states_layer(land: MapArray, layout: Layout) -> _FeatureLayer | None:
    """Returns the Tiled layer of tile states, such as burning, or None if no hex has a state.

    Its tileset has a tile for each state in the rules, and for each combination of states on the map.
    """
    rules = land.rules
    state_ids_at = {pos: states.ids for pos, states in land.states.items() if states.ids}
    if not state_ids_at:
        return None
    single_states = [(state_id,) for state_id in rules.state]
    combinations = sorted(set(state_ids_at.values()))
    class_of = {state_ids: format_states(rules, state_ids) for state_ids in single_states + combinations}
    tiles = {text: paint_state_tile(rules, state_ids, layout) for state_ids, text in class_of.items()}
    return _FeatureLayer(STATES_LAYER, tiles, {pos: class_of[state_ids] for pos, state_ids in state_ids_at.items()})


def _roads_layer(land: MapArray, layout: Layout) -> _FeatureLayer | None:
    """Returns the Tiled layer of roads, or None if the map has no roads.

    For each kind of road, the tileset has a tile for each of the 64 sets of hex sides that a road can lead to. One more
    tile gives no sides, and the importer links it to any neighbouring roads.
    """
    rules = land.rules
    if not land.roads:
        return None
    retired_ids = {road.id for road in land.roads.values()} - set(rules.road)
    road_ids = [*rules.road, *sorted(retired_ids)]
    side_sets = [tuple(side for side in range(6) if bits >> side & 1) for bits in range(2**6)]
    side_sets.sort(key=len)
    tiles = {
        format_id(rules.road, road_id): paint_road_tile(rules.road[road_id].color, None, layout) for road_id in road_ids
    }
    class_of = {}
    for road_id in road_ids:
        for sides in side_sets:
            text = format_road(rules, Road(road_id, sides))
            class_of[road_id, frozenset(sides)] = text
            tiles[text] = paint_road_tile(rules.road[road_id].color, sides, layout)
    class_at = {pos: class_of[road.id, frozenset(road.sides)] for pos, road in land.roads.items()}
    return _FeatureLayer(ROADS_LAYER, tiles, class_at)
