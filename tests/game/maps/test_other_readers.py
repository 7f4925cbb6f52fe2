"""Exported maps must be readable by pytiled-parser, the library with which arcade loads Tiled maps."""

from pathlib import Path

import pytest
import pytiled_parser
from PIL import Image
from pytiled_parser.tiled_object import Point

from tests.game.maps.map_fixtures import run_tiled

DRAWN = Path(__file__).parent / "release-0.2.0" / "drawn.csv"

pytestmark = [
    pytest.mark.parametrize("suffix", ["tmx", "tmj"]),
    pytest.mark.parametrize("orientation", ["flat", "pointy"]),
]


@pytest.fixture
def export(hexfarer, tmp_path, suffix, orientation):
    def run(*options):
        path = tmp_path / f"export.{suffix}"
        result = hexfarer("map", *options, "--orientation", orientation, "-o", path)
        assert result.code == 0, result.err
        return pytiled_parser.parse_map(path)

    return run


def layer_named(parsed, name):
    return next(layer for layer in parsed.layers if layer.name == name)


def class_of(parsed, gid):
    first_gid = max(first for first in parsed.tilesets if first <= gid)
    return parsed.tilesets[first_gid].tiles[gid - first_gid].class_


def classes_in(parsed, layer_name):
    rows = layer_named(parsed, layer_name).data
    return sorted(class_of(parsed, gid) for row in rows for gid in row if gid)


def terrain_under(parsed, thing):
    """Returns the terrain of the cell whose centre is nearest, by Tiled's arithmetic for odd staggering."""
    width, height = parsed.tile_size
    side = parsed.hex_side_length
    gids_by_distance = {}
    for row, gids in enumerate(layer_named(parsed, "Terrain").data):
        for column, gid in enumerate(gids):
            if parsed.stagger_axis == "x":
                corner = complex(column * (width + side) / 2, (row + column % 2 / 2) * height)
            else:
                corner = complex((column + row % 2 / 2) * width, row * (height + side) / 2)
            center = corner + complex(width, height) / 2
            gids_by_distance[abs(center - complex(*thing.coordinates))] = gid
    return class_of(parsed, gids_by_distance[min(gids_by_distance)])


def test_the_grid_and_the_tiles_are_read_rightly(export, orientation, tmp_path):
    parsed = export("--map", DRAWN, "--seed", "forêt")
    grid = (parsed.stagger_axis, parsed.tile_size)
    assert grid == (("x", (64, 56)) if orientation == "flat" else ("y", (56, 64)))
    assert parsed.orientation == "hexagonal"
    assert parsed.stagger_index == "odd"
    assert not parsed.infinite
    assert parsed.properties["seed"] == "forêt"
    assert [layer.name for layer in parsed.layers] == ["Terrain", "States", "Roads", "Sites", "Rivers"]
    for layer in parsed.layers[:3]:
        assert (len(layer.data[0]), len(layer.data)) == layer.size == parsed.map_size
    for tileset in parsed.tilesets.values():
        with Image.open(tmp_path / tileset.image) as sheet:
            assert sheet.size == (tileset.image_width, tileset.image_height)
        assert tileset.columns * tileset.tile_width == tileset.image_width
        assert tileset.tile_count // tileset.columns * tileset.tile_height == tileset.image_height
    terrains = "beach desert forest grass grass heath hills mountain ocean shallows swamp"
    assert " ".join(classes_in(parsed, "Terrain")) == terrains
    assert classes_in(parsed, "States") == ["burning", "frozen", "planted + trail"]
    assert classes_in(parsed, "Roads") == ["trade alone", "trade to 0 3", "trade to 0 3", "trade to 3"]


def test_sites_marks_and_rivers_are_points_on_their_tiles(export):
    parsed = export("--map", DRAWN)
    sites = layer_named(parsed, "Sites").tiled_objects
    rivers = layer_named(parsed, "Rivers").tiled_objects
    assert {(site.class_, site.name, terrain_under(parsed, site)) for site in sites} == {
        ("village", "Oakham", "grass"),
        ("village", "Village", "heath"),
        ("ruin", 'Château <d\'If> & "Co"', "forest"),
        ("shrine", "=Храм", "desert"),
        ("port", "Port", "beach"),
        ("watchtower", "Watchtower", "hills"),
        ("start", "start", "grass"),
        ("beacon", "beacon 1", "desert"),
        ("beacon", "beacon 2", "hills"),
    }
    assert {terrain_under(parsed, river): river.properties["flow"] for river in rivers} == {
        "mountain": "to 0",
        "swamp": "pond",
        "beach": "to 5",
        "forest": "to 5 flow 3",
        "grass": "to 4",
        "shallows": "mouth",
    }
    assert all(isinstance(thing, Point) for thing in sites + rivers)
    assert [layer.name for layer in parsed.layers if not layer.visible] == ["Rivers"]


def test_a_lone_tile_with_a_mods_ground_picture_is_read(export, mod, tmp_path):
    rules = mod('[terrain.gems]\ncolor = "#777777"\npicture = "ground.png"', "gems/rules.toml")
    Image.new("RGB", (200, 200), "red").save(tmp_path / "gems/ground.png")
    parsed = export("--mod", rules, "--map", mod("q,r,terrain\n3,-1,gems", "one.csv"))
    assert classes_in(parsed, "Terrain") == ["gems"]
    assert layer_named(parsed, "Sites").tiled_objects == []

    tileset = parsed.tilesets[1]
    gid = max(max(row) for row in layer_named(parsed, "Terrain").data)
    row, column = divmod(gid - 1, tileset.columns)
    center = ((column + 0.5) * tileset.tile_width, (row + 0.5) * tileset.tile_height)
    with Image.open(tmp_path / tileset.image) as sheet:
        assert sheet.getpixel(center) == (255, 0, 0, 255)


@pytest.mark.slow
def test_a_world_is_read_as_if_tiled_had_saved_it(export, tmp_path, suffix):
    ours = export("--seed", 7, "--radius", 25, "--center", "-31,17")
    resaved = tmp_path / f"resaved.{suffix}"
    run_tiled("tiled", "--export-map", "tmx" if suffix == "tmx" else "json", ours.map_file, resaved)
    theirs = pytiled_parser.parse_map(resaved)
    assert ours.layers == theirs.layers
    assert ours.tilesets == theirs.tilesets
    assert ours.properties == theirs.properties
    assert ours.next_layer_id == theirs.next_layer_id
    assert ours.next_object_id == theirs.next_object_id
