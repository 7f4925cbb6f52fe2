"""Imports and exports of maps, checked against what the real Tiled reads and draws."""

import gzip
import json
import re
import zlib
from base64 import b64encode
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import zstandard
from PIL import Image

from components import Fog, HexPos, Layout, Site, UserError
from components.expedition import WalkTo
from game import Game
from systems import resource, terrain_at, tile_at
from systems.expedition import here, next_beacon
from tests.game.maps.map_fixtures import TERRAINS, layer, rgba, run_tiled
from tests.support.map_files import BASE_RULES, import_map, open_map
from tests.support.worlds import world_of


@pytest.fixture
def refusal_of(hexfarer):
    """Returns the message with which `--map` refuses a file."""

    def run(path):
        result = hexfarer("map", "--map", path, "-o", "out.csv")
        assert result.code == 1
        return result.err

    return run


def rendered_colors(path, hexes, layout, painted_size):
    """Has Tiled draw the map, and returns the colour at each place where the game's layout expects a hex's centre."""
    rendered = Path(path).with_suffix(".rendered.png")
    run_tiled("tmxrasterizer", path, rendered)
    image = Image.open(rendered).convert("RGBA")
    left, top, _, _ = image.getbbox()
    xs, ys = layout.to_pixels(*np.array(hexes).T)
    xs = xs - xs.min() + left + painted_size[0] / 2
    ys = ys.max() - ys + top + painted_size[1] / 2
    return [image.getpixel((int(x), int(y))) for x, y in zip(xs, ys, strict=True)]


@pytest.mark.slow
@pytest.mark.parametrize("orientation", ["pointy", "flat"])
@pytest.mark.parametrize(("ours", "theirs", "form"), [("tmx", "tmj", "json"), ("tmj", "tmx", "tmx")])
@pytest.mark.parametrize(("center", "radius"), [("-7,4", 11), ("12,9", 8)])
def test_tiled_converts_and_draws_an_export_as_the_game_does(hexfarer, orientation, ours, theirs, form, center, radius):
    options = ["--seed", 7, "--center", center, "--radius", radius, "--orientation", orientation]
    for name in (f"é w.{ours}", "w.csv"):
        assert hexfarer("map", *options, "-o", name).code == 0
    run_tiled("tiled", "--export-map", form, f"é w.{ours}", f"back.{theirs}")
    back = open_map(f"back.{theirs}")
    world = world_of(seed="7")
    hexes = sorted(HexPos(*map(int, center.split(","))).spiral(radius))
    assert back.tiles == tuple((pos, world.land_at(pos).terrain_at(pos)) for pos in hexes)
    assert back == open_map("w.csv")
    assert back.sites
    layout = Layout("flat", 64, 56) if orientation == "flat" else Layout("pointy", 56, 64)
    on_top = {pos: BASE_RULES.road[road.id] for pos, road in back.roads}
    assert rendered_colors(f"é w.{ours}", hexes, layout, (layout.width, layout.height)) == [
        rgba(on_top.get(pos, BASE_RULES.terrain[terrain]).color) for pos, terrain in back.tiles
    ]


def test_an_export_replaces_no_picture_but_its_own_and_never_its_input(hexfarer, mod, tmp_path):
    mine = mod("my own picture", "w-tiles.png")
    for _ in range(2):
        hexfarer("map", "--seed", 1, "--radius", 2, "-o", "w.tmx")
    assert mine.read_text() == "my own picture"
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["w-tiles-2.png", "w-tiles.png"]
    before = {path: path.read_bytes() for path in tmp_path.glob("w*")}
    for output in ("w.tmx", "./w-tiles-2.png"):
        assert "inputs" in hexfarer("map", "--map", "w.tmx", "-o", output).err
    assert {path: path.read_bytes() for path in tmp_path.glob("w*")} == before


@pytest.mark.slow
@pytest.mark.parametrize(("axis", "index", "size"), list(product("xy", ["odd", "even"], [(4, 5), (5, 4)])))
def test_a_drawn_map_has_the_shape_in_which_tiled_draws_it(draw, axis, index, size):
    gids = np.random.default_rng(1).integers(1, 5, 20)
    path = draw(layer(gids, size), axis, index, size)
    hexes, terrains = zip(*open_map(path).tiles, strict=True)
    # The painted square is 16 pixels smaller than its cell, which moves the picture's edge in by 8.
    found = rendered_colors(path, hexes, Layout("flat" if axis == "x" else "pointy", 32, 32), (16, 16))
    assert found == [rgba(BASE_RULES.terrain[terrain].color) for terrain in terrains]
    assert len(hexes) == 20


GIDS = [1, 2, 0, 3, 4, 1]
RAW = np.array(GIDS, "<u4").tobytes()


def base64_layer(compression, data):
    text = b64encode(data).decode()
    return f'<layer width="3" height="2"><data encoding="base64" {compression}>\n {text}\n</data></layer>'


AS_PROPERTY = '<properties><property name="terrain" value="grass"/></properties>'


@pytest.mark.parametrize(
    ("layers", "options"),
    [
        (base64_layer("", RAW), {}),
        (base64_layer('compression="zlib"', zlib.compress(RAW)), {}),
        (base64_layer('compression="gzip"', gzip.compress(RAW, mtime=0)), {}),
        (base64_layer('compression="zstd"', zstandard.compress(RAW)), {}),
        (
            '<layer width="3" height="2"><data>' + "".join(f'<tile gid="{gid}"/>' for gid in GIDS) + "</data></layer>",
            {},
        ),
        (layer([gid | flags << 28 for gid, flags in zip(GIDS, (8, 4, 0, 2, 1, 15), strict=True)]), {}),
        (layer([4, 4, 0, 3, 0, 0]) + f"<group><group>{layer([1, 2, 0, 0, 4, 1])}</group></group>", {}),
        (layer(GIDS) + f'<group visible="0">{layer([2] * 6)}</group>', {}),
        (layer(GIDS), {"external": True}),
        (
            layer(GIDS),
            {"tiles": "".join(f'<tile id="{n}" class=" {kind.upper()}"/>' for n, kind in enumerate(TERRAINS))},
        ),
        (
            layer(GIDS),
            {"tiles": f'<tile id="0" type="lawn">{AS_PROPERTY}</tile>'},
        ),
    ],
    ids=range(11),
)
def test_every_way_of_writing_a_map_gives_the_same_one(draw, layers, options):
    plain = open_map(draw(layer(GIDS)))
    assert [terrain for _, terrain in plain.tiles] == ["grass", "desert", "ocean", "snow", "grass"]
    path = draw(layers, **options)
    assert open_map(path) == plain
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert open_map(path) == plain


@pytest.mark.slow
@pytest.mark.parametrize(("axis", "index"), list(product("xy", ["odd", "even"])))
def test_an_infinite_map_with_negative_chunks_keeps_its_shape_in_both_forms(draw, tmp_path, axis, index):
    finite = open_map(draw(layer(GIDS), axis, index)).tiles
    chunk = f'<chunk x="-16" y="-4" width="3" height="2">{str(GIDS)[1:-1]}</chunk>'
    chunk = f'<layer width="3" height="2"><data encoding="csv">{chunk}</data></layer>'
    path = draw(chunk, axis, index, more='infinite="1"', external=True)
    run_tiled("tiled", "--export-map", "json", path, tmp_path / "drawn.json")
    for tiles in (open_map(path).tiles, open_map(tmp_path / "drawn.json").tiles):
        assert [(pos - tiles[0][0], terrain) for pos, terrain in tiles] == [
            (pos - finite[0][0], terrain) for pos, terrain in finite
        ]
    assert "chunks" in json.loads((tmp_path / "drawn.json").read_text())["layers"][0]


def test_tiles_without_a_class_are_taken_by_colour_and_listed(draw):
    imported = import_map(draw(layer(GIDS), tiles=""))
    assert imported.drawn == open_map(draw(layer(GIDS)))
    assert "grass: 0; ocean: 1; desert: 2; snow: 3." in imported.notes[0]


def test_objects_are_sites_the_start_and_beacons_and_others_are_mentioned(draw):
    things = '<object type="village" x="40" y="8" width="16" height="16"/><object name="start" x="16" y="16"/>'
    things += '<object type="beacon" name="2" x="32" y="40"/><object class="beacon" name="No. 1" x="96" y="40"/>'
    path = draw(f'{layer(GIDS)}<objectgroup>{things}<object type="chest" x="1" y="1"/></objectgroup>')
    imported = import_map(path)
    marks = imported.drawn.landmarks
    assert dict(imported.drawn.sites) == {HexPos(1, 0): Site("village")}
    assert marks.start == HexPos(0, 0)
    assert marks.of("beacon") == (HexPos(3, -1), HexPos(1, -1))
    assert imported.notes[-1].endswith('no site or mark, and are left out: "chest".')


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            '<tile id="1" type="ocean"/>',
            '<properties><property name="Hexfarer"/></properties><tile id="1" type="ocaen"/>',
            'tile 1 of the tileset "mine": there is no terrain "ocaen". Did you mean "ocean"',
        ),
        ('"hexagonal"', '"isometric"', "is isometric, not hexagonal"),
        ('firstgid="1"', 'firstgid="1" source="gone.tsx"', "gone.tsx: no such file"),
        ('sheet.png" width="128" height="32"/><tile id="0" type="grass"/>', 'gone.png"/>', "gone.png: no such file"),
        ('firstgid="1"', 'firstgid="2"', "in none of its tilesets"),
        ("1,2,0,", "1,", "does not hold 6"),
        ("1,2,0,", "1,x,0,", "is damaged"),
        ("</map>", "", "not a whole Tiled file"),
        ('name="a" width="3"', 'name="a" width="9000000"', "limit of 8,000,000 cells"),
        (layer(GIDS), base64_layer('compression="zlib"', zlib.compress(bytes(30_000_000))), "does not hold 6"),
        (
            layer(GIDS),
            base64_layer('compression="zlib"', zlib.compress(b"\1\0\0\0" * 4_004_002)).replace('"3"', '"2002001"'),
            "limit of 4,004,001 tiles",
        ),
    ],
    ids=range(11),
)
def test_a_bad_tiled_map_is_refused_with_the_cause(draw, refusal_of, old, new, cause):
    path = draw(layer(GIDS))
    path.write_text(path.read_text().replace(old, new))
    assert re.search(f"drawn.tmx: .*{cause}", refusal_of(path))


CLEAN = "q,r,terrain,site,river,mark\n0,0,grass,,,start\n-1,0,forest,ruin,,\n1,0,hills,,to 3,beacon 1\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.upper(),
        "sep=;\nMy map;;\n\n" + CLEAN.replace(",", "; "),
        CLEAN.replace("\n", "\n,,,,,\n\n"),
        CLEAN.replace("-1,0", '"\N{MINUS SIGN}1.0","0,00"'),
        "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
    ],
)
def test_a_csv_that_went_through_a_spreadsheet_gives_the_same_map(mod, saved):
    assert open_map(mod(saved.encode(), "saved.csv")) == open_map(mod(CLEAN, "clean.csv"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "\n0,0,snow\n", "lines 2 and 6 are both for the hex 0, 0"),
        (CLEAN + "2,0,grss\n", 'line 5: there is no terrain "grss". Did you mean "grass"'),
        (CLEAN + "2.5,0,grass\n", "line 5, column q: expected a whole number"),
        (CLEAN + "2,1.000,grass\n", "line 5, column r: expected a whole number"),
        (CLEAN + "2,0,\n", "line 5: the terrain is empty"),
        (CLEAN + "2,0,grass,,,beacon 1\n", "line 5: this is a second beacon 1"),
        ("x,y,terrain\n", "no header"),
        ("q,r,terrain\n", "no tiles"),
        pytest.param(
            "q,r,terrain\n" + "1,1,grass\n" * 4_004_100, "limit of 4,004,001", id="large", marks=pytest.mark.slow
        ),
    ],
)
def test_a_bad_csv_is_refused_with_its_line(mod, refusal_of, text, cause):
    assert cause in refusal_of(mod(text, "bad.csv"))


def test_map_writes_just_the_files_tiles_or_the_endless_world_around_them(hexfarer, mod):
    path = mod(CLEAN, "clean.csv")
    hexfarer("map", "--map", path, "-o", "same.tmj")
    assert open_map("same.tmj") == open_map(path)
    hexfarer("map", "--map", path, "--seed", 1, "--radius", 3, "-o", "more.csv")
    world = world_of()
    generated = {pos: world.land_at(pos).terrain_at(pos) for pos in HexPos(0, 0).spiral(3)}
    assert import_map("more.csv").terrains == generated | import_map(path).terrains


@pytest.mark.parametrize("beyond", ["endless", "nothing"])
def test_an_expedition_plays_on_a_drawn_map_with_or_without_a_world_beyond(mod, beyond):
    marks = {0: "start", 9: "beacon"}
    rows = "".join(f"{q},500,grass,{marks.get(q, '')}\n" for q in range(30))
    drawn = open_map(mod(f"q,r,terrain,mark\n{rows}", "road.csv"))
    game = Game(1, [mod(f'generation.beyond_map = "{beyond}"')], setup=[drawn])
    assert here() == HexPos(0, 500)
    assert next_beacon() == HexPos(9, 500)
    assert terrain_at(HexPos(8, 500)) == "grass"
    # A leg's land is revealed when it begins, and the rest of the map is not.
    assert HexPos(8, 500) in resource(Fog).known
    assert HexPos(29, 500) not in resource(Fog).known
    game.play(WalkTo(HexPos(2, 500)))
    assert (tile_at(HexPos(2, 501)) is None) == (beyond == "nothing")


def test_a_finite_map_with_no_room_for_beacons_is_refused(mod):
    drawn = open_map(mod("q,r,terrain\n0,0,grass\n1,0,ocean", "small.csv"))
    with pytest.raises(UserError, match="too little ground for an expedition"):
        Game(1, [mod('generation.beyond_map = "nothing"')], setup=[drawn])


def test_hidden_objects_and_marks_on_no_tile_are_left_out_and_named(draw):
    hidden = '<objectgroup name="Draft" visible="0"><object type="ruin" x="16" y="16"/></objectgroup>'
    path = draw(f'{layer(GIDS)}{hidden}<objectgroup><object type="start" x="80" y="16"/></objectgroup>')
    imported = import_map(path)
    drawn = imported.drawn
    assert drawn.sites == ()
    assert drawn.landmarks.start is None
    assert [note.rpartition(": ")[2] for note in imported.notes] == ['"Draft".', "2,0."]


def test_an_export_keeps_its_seed_for_the_world_beyond(hexfarer):
    hexfarer("map", "--seed", "forêt", "--radius", 1, "-o", "small.tmx")
    hexfarer("map", "--map", "small.tmx", "--radius", 6, "-o", "around.csv")
    hexfarer("map", "--seed", "forêt", "--radius", 6, "-o", "whole.csv")
    assert open_map("around.csv").tiles == open_map("whole.csv").tiles


@pytest.mark.parametrize(
    ("row", "cause"), [("1,0,mountain,beacon", "impassable ground"), ("1,0,grass,start + beacon", "the start")]
)
def test_a_beacon_that_cannot_be_walked_to_is_named(mod, row, cause):
    with pytest.raises(UserError, match=f"beacon 1, at 1, 0, is on {cause}"):
        Game(1, setup=[open_map(mod(f"q,r,terrain,mark\n{row}", "bad.csv"))])


@pytest.mark.parametrize("suffix", ["tmx", "tmj", "csv"])
def test_all_twelve_beacons_keep_their_order_through_an_export(hexfarer, mod, suffix):
    rows = "".join(f"{-number},0,grass,beacon {number}\n" for number in range(1, 13))
    assert hexfarer("map", "--map", mod(f"q,r,terrain,mark\n{rows}", "in.csv"), "-o", f"out.{suffix}").code == 0
    assert open_map(f"out.{suffix}").landmarks.of("beacon") == tuple(HexPos(-number, 0) for number in range(1, 13))
