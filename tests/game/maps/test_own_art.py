"""`hexfarer new-mod --from MAP` makes a mod from a Tiled map's own tiles."""

import errno
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from components import HexPos, Layout
from components.expedition import EndDay
from game import Game
from systems import terrain_at
from systems.expedition import here
from tests.game.maps.map_fixtures import layer, run_tiled
from tests.support.map_files import BASE_RULES, import_map
from tests.support.mod_loading import rules_of

MEADOW, SEA, PEAK, HUT, SPARE, CLEAR = range(1, 7)
COLORS = {MEADOW: "#93c25e", SEA: "#3070b0", PEAK: "#888899", SPARE: "#efc178"}
MIRRORED, UPSIDE_DOWN, TURNED_60, TURNED_120 = (1 << bit for bit in (31, 30, 29, 28))
CLASSES = '<tile id="1" type="Water"/><tile id="2" type="Mountain"/>'


@pytest.fixture
def tmx(mod, tmp_path):
    """Writes a map whose cells are 32 by 32 pixels. Its tiles are 16 pixels taller, and 2 apart in their image."""

    def write(*layers, size=(3, 2), axis="y", tiles=CLASSES, name="own", more=""):
        sheet = Image.new("RGBA", (6 * 34, 48))
        draw = ImageDraw.Draw(sheet)
        for gid, color in COLORS.items():
            hexagon = Layout("pointy" if axis == "y" else "flat", 32, 32, (34 * gid - 18.5, 31.5))
            draw.polygon(hexagon.corners(HexPos(0, 0)), color)
        draw.rectangle((34 * 2 + 12, 0, 34 * 2 + 19, 24), "#ffffff")
        draw.rectangle((34 * 3 + 6, 26, 34 * 3 + 13, 35), "#ff0000")
        sheet.save(tmp_path / "sheet.png")
        return mod(
            f'<map version="1.8" orientation="hexagonal" width="{size[0]}" height="{size[1]}" tilewidth="32" '
            f'tileheight="32" hexsidelength="16" staggeraxis="{axis}" staggerindex="odd">'
            f'<tileset firstgid="1" name="{name}" tilewidth="32" tileheight="48" spacing="2" tilecount="6" columns="6">'
            f'<image source="sheet.png" width="204" height="48"/>{tiles}</tileset>{more}{"".join(layers)}</map>',
            "m.tmx",
        )

    return write


@pytest.fixture
def adopt(hexfarer, tmp_path):
    """Makes the mod "own" from a map, and opens the map with it. Returns the mod's rules and the imported map."""

    def run(path):
        result = hexfarer("new-mod", "own", "--from", path)
        assert result.code == 0, result.err
        result = hexfarer("map", "--mod", "own", "--radius", 0, "-o", "no-warnings.csv")
        assert result.code == 0
        assert result.err == ""
        own_rules = rules_of(tmp_path / "own")
        return own_rules, import_map(path, own_rules)

    return run


def art_of(terrain):
    """Returns the one picture that the mod "own" has for a terrain."""
    (name,) = rules_of("own").terrain[terrain].pictures
    return Image.open(Path("own", name.removeprefix("own:"))).convert("RGBA")


def test_tiles_become_terrains_with_their_pictures_overhang_and_ways(tmx, adopt, tmp_path):
    own_rules, imported = adopt(tmx(layer([MEADOW, SEA, PEAK, MEADOW, MEADOW, SEA])))
    terrain = own_rules.terrain
    assert list(terrain) == ["grass", "water_2", "mountain", "desert"]
    assert imported.notes == []
    assert [imported.terrains[HexPos(q, 0)] for q in range(3)] == ["grass", "water_2", "mountain"]
    assert [(rule.passable, rule.tags[0], rule.weight > 0) for rule in terrain.values()] == [
        (True, "land", True),
        (False, "water", True),
        (False, "land", True),
        (True, "land", False),
    ]
    assert {rule.overhang.sides for rule in terrain.values()} == {(0, 16, 0, 0)}
    assert art_of("mountain").tobytes() == Image.open(tmp_path / "sheet.png").crop((68, 0, 100, 48)).tobytes()
    assert terrain["water_2"].where["elevation"][1] < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("axis", ["x", "y"])
@pytest.mark.parametrize("more", ["", 'opacity="0.5" offsetx="3" offsety="-5"'])
def test_flipped_and_stacked_tiles_are_as_tiled_draws_them(tmx, adopt, tmp_path, axis, more):
    flips = [0, MIRRORED, UPSIDE_DOWN, TURNED_60, MIRRORED | TURNED_120, UPSIDE_DOWN | TURNED_60]
    path = tmx(layer([MEADOW] * 6), layer([HUT | flip for flip in flips], more=more), size=(4, 3), axis=axis)
    _, imported = adopt(path)
    assert len(set(imported.terrains.values())) == 6
    assert imported.notes == []
    for number, terrain in enumerate(imported.terrains[pos] for pos in cells_in_order(imported, axis)):
        huts = [0] * 12
        huts[5] = HUT | flips[number]
        tmx(layer([0] * 5 + [MEADOW] + [0] * 6, (4, 3)), layer(huts, (4, 3), more), size=(4, 3), axis=axis)
        run_tiled("tmxrasterizer", path, tmp_path / "tiled.png")
        theirs = hut_on_meadow(Image.open(tmp_path / "tiled.png"))
        assert np.abs(hut_on_meadow(art_of(terrain)) - theirs).max() < 1.5, number


def cells_in_order(imported, axis):
    """Returns the hexes of a map of 3 by 2 cells, in the order in which a Tiled layer lists them."""
    layout = Layout("pointy" if axis == "y" else "flat", 32, 32)
    if axis == "y":
        return sorted(imported.terrains, key=lambda pos: (-pos.r, pos.q))
    return sorted(imported.terrains, key=lambda pos: (layout.center(pos)[1] < -20, pos.q))


def hut_on_meadow(image):
    """Returns where the red hut is, measured from the top left corner of the green meadow."""
    red, green, _, alpha = np.asarray(image.convert("RGBA")).astype(int).transpose(2, 0, 1)
    hut = np.argwhere((red > green + 30) & (alpha > 100))
    meadow = np.argwhere((green > 180) & (alpha > 200))
    return hut.mean(axis=0) - meadow.min(axis=0)


def test_what_is_hidden_or_clear_makes_no_terrain_and_a_new_stack_opens_as_its_ground(tmx, adopt):
    own_rules, imported = adopt(tmx(layer([SEA, SPARE, MEADOW] * 2), layer([MEADOW, MEADOW, CLEAR] * 2)))
    assert set(imported.terrains.values()) == {"grass"}
    later = import_map(tmx(layer([SEA | MIRRORED] * 6), layer([HUT] * 6)), own_rules)
    assert set(later.terrains.values()) == {"water_2"}
    assert "decoration" in "".join(later.notes)


@pytest.mark.slow
@pytest.mark.parametrize("gids", [[MEADOW, SEA, PEAK] * 2, [SEA] * 6])
def test_it_plays_even_if_none_of_its_tiles_can_be_walked_on(tmx, adopt, tmp_path, gids):
    own_rules, imported = adopt(tmx(layer(gids)))
    with Game(3, [tmp_path / "own"], setup=[imported.drawn]) as game:
        game.play(EndDay())
        assert own_rules.terrain[terrain_at(HexPos(1, 0))].name == "Water"
        assert all(own_rules.terrain[terrain_at(pos)].pictures for pos in here().spiral(9)) == (MEADOW in gids)


@pytest.mark.slow
def test_an_export_keeps_its_terrains_through_its_own_art_and_out_again(hexfarer, adopt, tmp_path):
    hexfarer("map", "--seed", 7, "--radius", 12, "-o", "a.tmx")
    before = import_map(tmp_path / "a.tmx", BASE_RULES).drawn
    own_rules, imported = adopt(tmp_path / "a.tmx")
    assert imported.drawn == before
    hexfarer("map", "--map", "a.tmx", "--mod", "own", "-o", "b.tmx")
    assert import_map(tmp_path / "b.tmx", own_rules).drawn == before


@pytest.mark.slow
def test_more_kinds_of_hex_than_there_is_room_for_still_open(tmx, hexfarer, tmp_path):
    size = (20, 15)
    huts = [layer([HUT * (cell >> bit & 1) for cell in range(300)], size, f'offsetx="{bit}"') for bit in range(9)]
    path = tmx(layer([MEADOW] * 300, size), *huts, size=size)
    assert "300 kinds of hex" in hexfarer("new-mod", "own", "--from", path).err
    tiles = import_map(path, rules_of(tmp_path / "own")).terrains
    assert len(tiles) == 300
    assert len(set(tiles.values())) == 250


def test_names_stay_text_and_tilesets_of_one_name_stay_apart(tmx, adopt, tmp_path):
    name = "a&quot;&#10;[site.x]\\"
    twin = f'<tileset firstgid="7" name="{name}" tilewidth="32" tileheight="48"><image source="sheet.png"/></tileset>'
    path = tmx(layer([1, 7] * 3), name=name, tiles='<tile id="0" type="../Forêt &quot;A&quot;"/>', more=twin)
    own_rules, imported = adopt(path)
    assert set(imported.terrains.values()) == {"foret_a", "grass"}
    assert own_rules.terrain["foret_a"].name == '../Forêt "A"'
    assert set(tomllib.loads((tmp_path / "own/rules.toml").read_text("utf-8"))) == {"mod", "terrain"}


def test_bad_input_is_named_and_leaves_nothing(tmx, mod, hexfarer, tmp_path, monkeypatch):
    def refusal(path, *more):
        result = hexfarer("new-mod", "new/own", "--from", path, *more)
        assert result.code == 1
        assert len(result.err.splitlines()) == 1
        assert not (tmp_path / "new").exists()
        return result.err

    assert "no such file" in refusal("absent.tmx")
    assert "only a Tiled map" in refusal(mod("q,r,terrain\n0,0,grass", "m.csv"))
    assert "not a whole Tiled file" in refusal(mod("<map", "cut.tmx"))
    assert "no tiles" in refusal(tmx(layer([CLEAR] * 6)))
    assert "does not reach" in refusal(tmx(layer([MEADOW] * 5 + [40])))
    path = tmx(layer([PEAK] * 6))
    assert "--system" in refusal(path, "--system")

    rename = Path.replace

    def fill_the_disk_at_the_schema(source, target):
        if target.suffix == ".json":
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", fill_the_disk_at_the_schema)
    assert "cannot be written" in refusal(path)
    (tmp_path / "sheet.png").unlink()
    assert "sheet.png: no such file" in refusal(path)
