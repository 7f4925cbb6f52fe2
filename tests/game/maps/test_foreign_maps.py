"""Tests the Tiled reader on maps that other people drew, and compares it with what the real Tiled draws."""

import json
from itertools import product

import numpy as np
import pytest
from PIL import Image

from components import HexPos, Site, UserError
from tests.game.maps.map_fixtures import layer, run_tiled
from tests.support.map_files import BASE_RULES, import_map, open_map
from tests.support.mod_loading import rules_of

MAGENTA = (255, 0, 255, 255)
LAWN = '<tile id="0" type="grass"/>'


def paint(tmp_path, *tiles):
    """Replaces the tileset's picture. A tile is a colour, or a colour and the box that it fills."""
    sheet = Image.new("RGBA", (128, 32))
    for number, tile in enumerate(tiles):
        color, (left, top, right, bottom) = tile if isinstance(tile, list) else (tile, (0, 0, 32, 32))
        sheet.paste(color, (32 * number + left, top, 32 * number + right, bottom))
    sheet.save(tmp_path / "sheet.png")


def color(terrain):
    return BASE_RULES.terrain[terrain].color


def properties(**values):
    """Returns the XML of some custom properties."""
    listed = "".join(f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    return f"<properties>{listed}</properties>"


def read(path, rules=BASE_RULES):
    """Returns a map's command, and its notes as one text."""
    imported = import_map(path, rules)
    return imported.drawn, "\n".join(imported.notes)


def as_xml_and_json(path):
    """Has Tiled convert a TMX map to JSON, and returns both paths."""
    run_tiled("tiled", "--export-map", "json", path, path.with_suffix(".tmj"))
    return path, path.with_suffix(".tmj")


def magenta_middle(path):
    """Has Tiled draw a map, and returns the middle of the magenta pixels."""
    run_tiled("tmxrasterizer", "--no-smoothing", path, path.with_suffix(".png"))
    pixels = np.asarray(Image.open(path.with_suffix(".png")).convert("RGBA"))
    ys, xs = np.nonzero((pixels == MAGENTA).all(axis=2))
    return xs.mean() + 0.5, ys.mean() + 0.5


def one_cell(*gids, more=""):
    """Returns a layer of one cell for each tile, lowest first. `more` goes to all the layers but the lowest."""
    return "".join(layer([gid], (1, 1), more if level else "") for level, gid in enumerate(gids))


@pytest.mark.parametrize(
    ("top", "said", "more", "terrain", "note"),
    [
        ((0, 0, 0, 0), "", "", "ocean", "a transparent tile"),
        ((0, 0, 0, 0), 'type="Trigger"', "", "ocean", "a transparent tile"),
        (["#705040", (0, 14, 32, 18)], "", "", "ocean", "decoration, until they have a terrain property: tile 1"),
        (["#705040", (0, 14, 32, 18)], 'type="Road"', "", "ocean", "decoration"),
        ((255, 255, 255, 60), "", "", "ocean", "decoration"),
        (color("snow"), "", 'opacity="0.3"', "ocean", "decoration"),
        (color("snow"), 'type="snow"', 'opacity="0"', "ocean", "hidden"),
        ([color("snow"), (0, 6, 32, 26)], "", "", "snow", "a tile under another"),
        (["#705040", (14, 14, 18, 18)], 'type="forest"', "", "forest", "a tile under another"),
    ],
)
def test_an_upper_tile_wins_only_if_it_names_a_terrain_or_hides_most_of_its_hex(
    draw, tmp_path, top, said, more, terrain, note
):
    paint(tmp_path, color("ocean"), top)
    drawn, notes = read(draw(one_cell(1, 2, more=more), tiles=f'<tile id="0" type="ocean"/><tile id="1" {said}/>'))
    assert drawn.tiles == ((HexPos(0, 0), terrain),)
    assert note in notes


def test_a_transparent_tile_by_itself_is_no_ground_and_a_keyed_colour_is_transparent(draw, tmp_path):
    paint(tmp_path, color("snow"), (0, 0, 0, 0), MAGENTA)
    path = draw(layer([1, 2, 3], (3, 1)) + layer([3, 0, 0], (3, 1)), tiles="")
    path.write_text(path.read_text().replace("<image ", '<image trans="ff00ff" '))
    for version in as_xml_and_json(path):
        assert open_map(version).tiles == ((HexPos(0, 0), "snow"),)


@pytest.mark.parametrize(
    ("tile", "looks", "terrain", "guess"),
    [
        ('type="Water">', "ocean", "ocean", 'By a tag or a word and then colour, ocean: 0 ("Water")'),
        ('type="Water">', "snow", "shallows", 'By a tag or a word and then colour, shallows: 0 ("Water")'),
        ('type="Deep water">', "shallows", "ocean", "By a tag or a word"),
        ('type="Mountains_02">', "grass", "mountain", "By a tag or a word"),
        ('type="Tile">' + properties(biome="old forest"), "snow", "forest", 'word, forest: 0 ("old forest")'),
        ('type="Meadow">', "grass", "grass", 'By colour, grass: 0 ("Meadow")'),
        (">" + properties(type="Forest"), "badlands", "forest", 'By its property "type", forest: 0 ("Forest")'),
        ('type="Tile">' + properties(cost=3, Biome="MOUNTAIN"), "grass", "mountain", 'By its property "biome"'),
        ('type="hills">' + properties(terrain="downs"), "snow", "hills", 'By its class, hills: 0 ("downs")'),
        (">" + properties(water="true"), "snow", "shallows", "By a tag or a word"),
        (">" + properties(water="false"), "snow", "snow", "By colour"),
        (">" + properties(note="not far from the water"), "snow", "snow", "By colour"),
    ],
)
def test_a_terrain_is_guessed_from_words_or_else_colour_and_the_guess_is_listed(
    draw, tmp_path, tile, looks, terrain, guess
):
    paint(tmp_path, color(looks))
    for path in as_xml_and_json(draw(one_cell(1), size=(1, 1), tiles=f'<tile id="0" {tile}</tile>')):
        drawn, notes = read(path)
        assert drawn.tiles[0][1] == terrain
        assert guess in notes
        assert "give the tile a property named terrain" in notes


def test_all_guesses_are_listed_and_following_the_advice_ends_them(draw, tmp_path):
    paint(tmp_path, color("ocean"), color("grass"))
    tiles = '<tile id="0" type="Water">{}</tile><tile id="1" type="Meadow">{}</tile>'
    _, notes = read(draw(layer([1, 2], (2, 1)), tiles=tiles.format("", "")))
    assert 'ocean: 0 ("Water"). By colour, grass: 1 ("Meadow")' in notes
    corrected = tiles.format(properties(terrain="swamp"), properties(terrain="heath"))
    drawn, notes = read(draw(layer([1, 2], (2, 1)), tiles=corrected))
    assert [terrain for _, terrain in drawn.tiles] == ["swamp", "heath"]
    assert notes == ""


def test_colour_chooses_only_among_terrains_that_grow(draw, mod, tmp_path):
    paint(tmp_path, *map(color, ("scorched", "oasis", "glade", "snow")))
    rules = rules_of(mod("field.temperature.range = [0.5, 1.0]"))
    drawn, _ = read(draw(layer([1, 2, 3, 4], (4, 1)), tiles=""), rules)
    assert len(drawn.tiles) == 4
    assert not {"scorched", "oasis", "glade", "snow"} & {terrain for _, terrain in drawn.tiles}


def test_a_tag_needs_no_picture(draw, tmp_path):
    (tmp_path / "sheet.png").unlink()
    assert open_map(draw(one_cell(1), tiles='<tile id="0" type="water"/>')).tiles[0][1] == "ocean"


def on_lawn(draw, things, size=(7, 7), **options):
    """Writes a map of grass with these objects on it."""
    ground = layer([1] * (size[0] * size[1]), size)
    return draw(f"{ground}<objectgroup>{things}</objectgroup>", size=size, tiles=LAWN, **options)


@pytest.mark.parametrize(
    ("thing", "pos"),
    [
        ('x="16" y="10"><polygon points="0,0 128,0 128,12 0,12"/>', (2, 0)),
        ('x="0" y="16"><polygon points="0,-15 0,15 144,0"/>', (1, 0)),
        ('x="16" y="16"><polygon points="0,0 128,8 128,0 0,8"/>', (2, 0)),
        ('x="16" y="16"><polyline points="0,0 2,0 4,0 128,0"/>', (2, 0)),
        ('x="16" y="16" rotation="90"><polyline points="0,0 96,0"/>', (1, -2)),
        ('x="16" y="10" width="128" height="12"><ellipse/>', (2, 0)),
        ('x="16" y="10" width="128" height="12"><text>Here</text>', (2, 0)),
        ('x="22" y="16" width="96" height="12" rotation="90">', (1, -2)),
        ('x="144" y="22" width="128" height="12" rotation="-180">', (2, 0)),
        ('x="48" y="16" width="128" height="128"><point/>', (1, 0)),
        ('x="32" y="32" gid="1">', (1, 0)),
    ],
)
def test_an_object_stands_under_its_middle(draw, thing, pos):
    for path in as_xml_and_json(on_lawn(draw, f'<object id="1" type="village" {thing}</object>')):
        assert open_map(path).sites == ((HexPos(*pos), Site("village")),)


ALIGNMENTS = ["unspecified", "topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom"]


@pytest.mark.slow
@pytest.mark.parametrize(("alignment", "turn"), list(zip([*ALIGNMENTS, "bottomright"], range(0, 360, 37), strict=True)))
def test_a_tile_object_stands_where_tiled_draws_it(draw, tmp_path, alignment, turn):
    paint(tmp_path, color("grass"), MAGENTA)
    thing = f'<object id="1" type="ruin" gid="{2 | 1 << 31}" x="243" y="238" width="96" height="64" rotation="{turn}"/>'
    path = on_lawn(draw, thing, (16, 20))
    text = path.read_text().replace('name="mine"', f'name="mine" objectalignment="{alignment}"')
    path.write_text(text.replace("<image", '<tileoffset x="14" y="-19"/><image'))
    found = [open_map(version).sites for version in as_xml_and_json(path)]
    x, y = magenta_middle(path)
    with_a_point_there = on_lawn(draw, f'<object type="ruin" x="{x}" y="{y}"/>', (16, 20))
    assert found == [open_map(with_a_point_there).sites] * 2
    assert found[0]


@pytest.mark.parametrize("form", ["tx", "tj"])
def test_an_object_takes_what_it_leaves_out_from_its_template(draw, mod, tmp_path, form):
    mod(
        '<tileset tilewidth="32" tileheight="32" objectalignment="topleft"><tile id="0" type="port"/></tileset>',
        "t/s.tsx",
    )
    mod(
        '<template><tileset firstgid="1" source="s.tsx"/>'
        '<object name="Quay" gid="1" width="96" height="32"/></template>',
        "t/port.tx",
    )
    thing = {"name": "Quay", "gid": 1, "width": 96, "height": 32}
    mod(json.dumps({"type": "template", "tileset": {"firstgid": 1, "source": "s.tsx"}, "object": thing}), "t/port.tj")
    things = f'<object id="1" template="t/port.{form}" x="0" y="0"/>'
    things += f'<object id="2" template="t/port.{form}" type="ruin" name="Old" x="0" y="48" width="32" height="32"/>'
    things += '<object id="3" template="gone.tx" x="0" y="0"/>'
    for path in as_xml_and_json(on_lawn(draw, things)):
        drawn, notes = read(path)
        assert dict(drawn.sites) == {HexPos(1, 0): Site("port", "Quay"), HexPos(1, -2): Site("ruin", "Old")}
        assert "gone.tx: no such file" in notes
        assert tmp_path / f"t/port.{form}" in import_map(path).inputs


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize(("version", "step"), [("1.8.2", 23), ("1.10.0", 23), ("1.10.1", 24), ("1.11.2", 24)])
def test_odd_sizes_are_rounded_as_by_the_tiled_that_saved_the_map(draw, axis, version, step):
    x, y = (40 * step + 16, 16) if axis == "x" else (16, 40 * step + 16)
    size = (44, 2) if axis == "x" else (2, 44)
    more = f'tiledversion="{version}"'
    path = on_lawn(draw, f'<object type="ruin" x="{x}" y="{y}"/>', size, axis=axis, more=more)
    path.write_text(
        path.read_text().replace('"32" tileheight="32" hexsidelength="16"', '"33" tileheight="33" hexsidelength="15"')
    )
    assert open_map(path).sites[0][0] == (HexPos(40, -20) if axis == "x" else HexPos(20, -40))


@pytest.mark.parametrize(("axis", "index"), list(product("xy", ["odd", "even"])))
def test_a_layers_offset_and_its_groups_move_its_tiles_as_in_tiled(draw, tmp_path, axis, index):
    paint(tmp_path, color("grass"), MAGENTA)
    upper = layer([0] * 8 + [2] + [0] * 40, (7, 7), 'offsetx="30" offsety="50"')
    ground = layer([1] * 49, (7, 7))
    tiles = f'{LAWN}<tile id="1" type="snow"/>'
    layers = f'{ground}<group offsetx="45" offsety="20">{upper}</group>'
    x, y = magenta_middle(draw(layers, axis, index, (7, 7), tiles))
    thing = f'<group offsetx="-40"><objectgroup offsety="70"><object type="ruin" x="{x + 40}" y="{y - 70}"/>'
    drawn = open_map(draw(f"{layers}{thing}</objectgroup></group>", axis, index, (7, 7), tiles))
    assert [pos for pos, terrain in drawn.tiles if terrain == "snow"] == [drawn.sites[0][0]]


def test_objects_stay_on_their_tiles_when_all_layers_move_together(draw):
    things = '<object type="ruin" x="28" y="16"/><object type="lair" x="36" y="16"/>'
    layers = f"{layer([1, 2, 3, 4, 1, 2])}<objectgroup>{things}</objectgroup>"
    assert open_map(draw(f'<group offsetx="14" offsety="3">{layers}</group>')) == open_map(draw(layers))


def test_whatever_is_not_kept_is_listed(draw):
    things = f'<object id="1" type="village" name="Oakham" x="16" y="16">{properties(people=90)}</object>'
    things += '<object id="2" type="ruin" name="Secret" visible="0" x="48" y="16"/>'
    things += '<object id="3" type="lair" x="16" y="16"/><object id="4" type="chest" name="Gold" x="1" y="1"/>'
    things += '<object id="5" type="start" name="Home" x="80" y="16"/><object id="6" type="start" x="48" y="16"/>'
    layers = properties(music="harp") + layer([1 | 1 << 31, 1, 1, 1, 1, 1], more='tintcolor="#ff0000"')
    layers += f'<imagelayer name="Sky"/><objectgroup>{properties(depth=2)}{things}</objectgroup>'
    layers += layer([2] * 6, more='visible="0"').replace('"a"', '"Rivers"')
    tile = (
        f'<tile id="0" type="grass">{properties(cost=2)}<animation><frame tileid="0" duration="9"/></animation></tile>'
    )
    for path in as_xml_and_json(draw(layers, tiles=tile)):
        drawn, notes = read(path)
        assert drawn.sites == ((HexPos(0, 0), Site("village", "Oakham")),)
        assert drawn.landmarks.start == HexPos(2, 0)
        lost = ['"people"', 'hidden, and left out: "ruin" named "Secret"', "object 3: the hex 0, 0 has the site"]
        lost += ['"chest" named "Gold"', '"Home"', "object 6: this is a second start", '"music"', "flip", "tint"]
        lost += ['"Sky"', '"depth"', '"Rivers"', '"cost"', "animation"]
        assert [loss for loss in lost if loss not in notes] == []


@pytest.mark.parametrize(
    "where",
    [
        "tilewidth",
        "hexsidelength",
        "tilesets 0 firstgid",
        "tilesets 0 margin",
        "tilesets 0 tiles 0 id",
        "layers 0 width",
        "layers 0 opacity",
        "layers 0 data",
        "layers 1 objects 0 x",
        "layers 1 objects 0 rotation",
    ],
)
@pytest.mark.parametrize("value", [None, "wide", [{}], float("nan")])
def test_a_value_that_is_no_number_is_refused_by_its_key(mod, tmp_path, where, value):
    paint(tmp_path, color("grass"))
    size = {"tilewidth": 32, "tileheight": 32}
    document = {
        "orientation": "hexagonal",
        **size,
        "tilesets": [{"firstgid": 1, **size, "image": "sheet.png", "tiles": [{"id": 0}]}],
        "layers": [
            {"type": "tilelayer", "width": 1, "height": 1, "data": [1]},
            {"type": "objectgroup", "objects": [{"type": "ruin"}]},
        ],
    }
    *steps, key = where.split()
    thing = document
    for step in steps:
        thing = thing[int(step) if step.isdigit() else step]
    thing[key] = [value] if key == "data" else value
    with pytest.raises(UserError, match=f'bad.tmj: is damaged: .*"{key}" must be'):
        open_map(mod(json.dumps(document), "bad.tmj"))
