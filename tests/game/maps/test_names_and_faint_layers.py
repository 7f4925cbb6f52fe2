"""Tests the Tiled reader on tiles with no classes, where only the names of files, tilesets and layers can help."""

import pytest
from PIL import Image

from components import UserError
from tests.game.maps.map_fixtures import layer, run_tiled
from tests.support.map_files import BASE_RULES, import_map
from tests.support.mod_loading import rules_of

SIZE = 'tilewidth="32" tileheight="32"'
CLEAR = (0, 0, 0, 0)


def tile_picture(look):
    """Returns `look` if it is a picture, or else a tile in the colour of the terrain that it names."""
    if isinstance(look, Image.Image):
        return look
    return Image.new("RGBA", (32, 32), BASE_RULES.terrain[look].color)


@pytest.fixture
def collection(tmp_path):
    """Writes a tileset with a picture for each tile. `looks` maps each picture's path to a terrain or an image."""

    def write(name, looks, first_gid=1):
        tiles = ""
        for number, (source, look) in enumerate(looks.items()):
            path = tmp_path / source.replace("\\", "/")
            path.parent.mkdir(parents=True, exist_ok=True)
            tile_picture(look).save(path)
            tiles += f'<tile id="{number}"><image width="32" height="32" source="{source}"/></tile>'
        return f'<tileset firstgid="{first_gid}" name="{name}" {SIZE} columns="0">{tiles}</tileset>'

    return write


@pytest.fixture
def sheet(tmp_path):
    """Writes a tileset whose tiles are all in one picture."""

    def write(name, looks, source="sheet.png"):
        picture = Image.new("RGBA", (32 * len(looks), 32))
        for number, look in enumerate(looks):
            picture.paste(tile_picture(look), (32 * number, 0))
        picture.save(tmp_path / source)
        return f'<tileset firstgid="1" name="{name}" {SIZE}><image source="{source}"/></tileset>'

    return write


@pytest.fixture
def tmx(mod):
    """Writes a map of 8 by 1 cells, from the XML of its tilesets and layers."""

    def write(*parts):
        return mod(
            f'<map version="1.8" orientation="hexagonal" width="8" height="1" {SIZE} hexsidelength="16" '
            f'staggeraxis="y" staggerindex="odd">{"".join(parts)}</map>',
            "map.tmx",
        )

    return write


def row(gids, name="Tile Layer 1", opacity=1):
    """Returns the XML of a layer that begins with these tiles, and is empty after them."""
    padded = gids + [0] * (8 - len(gids))
    return layer(padded, (8, 1), f'opacity="{opacity}"').replace('name="a"', f'name="{name}"')


def terrains_of(path, rules=BASE_RULES):
    return list(import_map(path, rules).terrains.values())


def notes_on(path):
    return "\n".join(import_map(path).notes)


def test_the_name_of_a_picture_counts_before_its_colour(tmx, collection):
    tileset = collection("tiles", {"grass.png": "jungle", "forest.png": "grass", "mountain.png": "swamp"})
    path = tmx(tileset, row([1, 2, 3]))
    run_tiled("tiled", "--export-map", "json", path, path.with_suffix(".tmj"))
    for form in (path, path.with_suffix(".tmj")):
        assert terrains_of(form) == ["grass", "forest", "mountain"]
        assert 'By the name of its picture, grass: 0 ("grass"); forest: 1 ("forest")' in notes_on(form)
        assert "colour" not in notes_on(form)


@pytest.mark.parametrize(
    ("source", "look", "terrain"),
    [
        ("Forest_01.png", "snow", "forest"),
        ("tiles/hexGrass.png", "snow", "grass"),
        ("art\\desert\\HEXForest00.PNG", "snow", "forest"),
        ("my hex tile - mountains (dark) 64x64.png", "grass", "mountain"),
        ("beaches.png", "snow", "beach"),
        ("hill.png", "snow", "hills"),
        ("grassland.png", "snow", "grass"),
        ("deepwater.png", "shallows", "ocean"),
        ("scorched-earth.png", "snow", "scorched"),
        ("calm_water.png", "jungle", "ocean"),
        ("hex_peak_2.png", "grass", "mountain"),
        ("swamp/01.png", "snow", "swamp"),
        ("deep_forest.png", "ocean", "forest"),
    ],
)
def test_pictures_are_named_in_many_ways(tmx, collection, source, look, terrain):
    assert terrains_of(tmx(collection("tiles", {source: look}), row([1]))) == [terrain]


@pytest.mark.parametrize("source", ["snowman.png", "chills.png", "hex_high_res.png", "OpenGameArt_3.png", "07.png"])
def test_a_name_that_only_resembles_a_terrain_or_a_tag_leaves_it_to_the_colour(tmx, collection, source):
    path = tmx(collection("tiles", {source: "ocean"}), row([1]))
    assert terrains_of(path) == ["ocean"]
    assert "By colour, ocean: 0." in notes_on(path)


@pytest.mark.parametrize(
    ("name", "look", "terrain"),
    [
        ("snow_forest", "jungle", "forest"),
        ("snow_forest", "frostwood", "snow"),
        ("grass_to_water", "hills", "grass"),
        ("grass_to_water", "ocean", "ocean"),
    ],
)
def test_colour_chooses_between_two_terrains_in_a_name(tmx, collection, name, look, terrain):
    path = tmx(collection("tiles", {f"{name}.png": look}), row([1]))
    assert terrains_of(path) == [terrain]
    assert f'By the name of its picture and then colour, {terrain}: 0 ("{name}")' in notes_on(path)


@pytest.mark.parametrize(("kind", "terrain"), [("desert", "desert"), ("Water", "shallows"), ("Land", "forest")])
def test_a_class_counts_before_the_pictures_name_which_may_narrow_it_down(tmx, collection, kind, terrain):
    tileset = collection("swamp", {"forest.png": "snow"}).replace('id="0"', f'id="0" type="{kind}"')
    assert terrains_of(tmx(tileset, row([1]))) == [terrain]


def test_variants_of_a_picture_need_not_look_alike_or_even_exist(tmx, collection, tmp_path):
    tileset = collection("tiles", {"mountain1.png": "snow", "mountain2.png": "badlands", "mountain3.png": "grass"})
    (tmp_path / "mountain3.png").unlink()
    assert terrains_of(tmx(tileset, row([1, 2, 3]))) == ["mountain"] * 3


@pytest.mark.parametrize(
    ("name", "source", "note"),
    [
        ("Forests", "sheet.png", 'By the name of its tileset, forest: 0 ("Forests")'),
        ("tiles", "hex_forest.png", 'By the name of its tileset\'s picture, forest: 0 ("hex_forest")'),
    ],
)
def test_the_name_of_a_sheet_counts_for_the_tiles_that_look_alike(tmx, sheet, name, source, note):
    blanks = [Image.new("RGBA", (32, 32), CLEAR)] * 4
    path = tmx(sheet(name, ["grass", "hills", "glade", "ocean", *blanks], source), row([1, 2, 3, 4]))
    assert terrains_of(path) == ["forest", "forest", "forest", "ocean"]
    assert note in notes_on(path)
    assert "By colour, ocean: 3." in notes_on(path)


def test_one_name_for_many_different_tiles_does_not_count(tmx, sheet, collection):
    looks = ["ocean", "desert", "hills", "snow"]
    tilesets = [
        sheet("grass_tiles", looks, "grass_tiles.png"),
        collection("grass", {f"grass/{number}.png": look for number, look in enumerate(looks)}),
        collection("tiles", {f"grass_tiles_{number}.png": look for number, look in enumerate(looks)}),
    ]
    for tileset in tilesets:
        assert terrains_of(tmx(tileset, row([1]))) == ["ocean"]
        path = tmx(tileset, row([1, 2, 3, 4]))
        assert terrains_of(path) == looks
        assert "the name of" not in notes_on(path)


def test_the_name_of_a_missing_sheet_is_not_trusted(tmx, sheet, tmp_path):
    path = tmx(sheet("grass_tiles", ["grass", "ocean"]), row([1, 2]))
    (tmp_path / "sheet.png").unlink()
    with pytest.raises(UserError, match=r"sheet\.png: no such file"):
        terrains_of(path)


def test_a_name_finds_a_mods_terrain(tmx, collection):
    path = tmx(collection("tiles", {"tileLava_full.png": "grass"}), row([1]))
    assert terrains_of(path, rules_of("volcanic")) == ["lava"]


FACTION = 1
WATER = 2
GRASS = 3
HUT = 4


@pytest.fixture
def realm(collection):
    """Writes four tilesets of one tile each. The faction's tile has a jungle's colour, which must not mislead."""

    def write(water="terrain_water", grass="terrain_grass"):
        hut = Image.new("RGBA", (32, 32), CLEAR)
        hut.paste("brown", (12, 12, 20, 20))
        tiles = [("sides", "jungle"), (water, "ocean"), (grass, "grass"), ("huts", hut)]
        return "".join(collection(name, {f"{gid}.png": look}, gid) for gid, (name, look) in enumerate(tiles, 1))

    return write


def test_a_translucent_layer_called_terrain_is_the_ground_and_faint_factions_are_not(tmx, realm):
    path = tmx(realm(), row([FACTION] * 3, "factions", 0.13), row([WATER, WATER, GRASS], "terrain", 0.35))
    assert terrains_of(path) == ["ocean", "ocean", "grass"]
    assert 'decoration, until they have a terrain property: tile 0 of the tileset "sides" (3 times)' in notes_on(path)


@pytest.mark.parametrize("name", ["terrain", "Ground", "Base Terrain 2"])
@pytest.mark.parametrize(("opacity", "is_above"), [(1, False), (0.5, False), (0.5, True), (0.13, True)])
def test_the_name_of_the_layer_alone_tells_the_ground(tmx, realm, name, opacity, is_above):
    layers = [row([FACTION] * 2, "factions", opacity), row([WATER, GRASS], name, 0.2)]
    if is_above:
        layers.reverse()
    assert terrains_of(tmx(realm("one", "two"), *layers)) == ["ocean", "grass"]


def test_faint_factions_make_no_land_beyond_the_ground_but_faint_water_makes_sea(tmx, realm):
    layers = [row([GRASS], "Ground"), row([0, WATER], "Water", 0.4), row([FACTION] * 3, "factions", 0.4)]
    assert terrains_of(tmx(realm("one", "two"), *layers)) == ["grass", "ocean"]


def test_an_empty_layer_called_terrain_makes_no_overlay_of_the_others(tmx, realm):
    assert terrains_of(tmx(realm("one", "two"), row([], "Terrain"), row([WATER], "Sketch", 0.3))) == ["ocean"]


def test_shading_is_not_the_ground_and_an_opaque_tile_still_hides_the_ground(tmx, realm):
    layers = [row([GRASS] * 2, "Terrain"), row([0, WATER], "Lakes"), row([FACTION] * 2, "Terrain shading", 0.3)]
    assert terrains_of(tmx(realm("one", "two"), *layers)) == ["grass", "ocean"]


@pytest.mark.parametrize(("names", "opacity"), [(("one", "two"), 0.13), (("water", "grass"), 0.45)])
def test_among_faint_layers_with_no_telling_name_a_named_tile_wins_or_else_the_plainest(tmx, realm, names, opacity):
    layers = [row([FACTION] * 2, "a", opacity), row([WATER, GRASS], "b", 0.35), row([HUT] * 2, "c")]
    assert terrains_of(tmx(realm(*names), *layers)) == ["ocean", "grass"]


def test_a_mod_made_from_a_faint_map_keeps_its_sea(tmx, realm, hexfarer, tmp_path):
    path = tmx(realm(), row([FACTION] * 3, "factions", 0.13), row([WATER, GRASS], "terrain", 0.35))
    assert hexfarer("new-mod", "own", "--from", path).code == 0
    rules = rules_of(tmp_path / "own")
    assert [rules.terrain[key].passable for key in terrains_of(path, rules)] == [False, True]
