"""How mods are merged, what is refused, their pictures, and hot reload."""

import random
import re
from io import BytesIO
from unicodedata import normalize

import pytest
import tomli_w
from PIL import Image

from components import HexPos, Home, Site, UserError
from game import Game
from game.mods.loading import load_mods
from systems import resource, rules, terrain_rule_at
from tests.support.desk import Desk
from tests.support.marks import slow_after
from tests.support.mod_loading import (
    error_of,
    hot_reloader,
    mods_in,
    picture_in_view,
    picture_of,
    pictures_of,
    rules_of,
)
from tests.support.platforms import NOT_ON_WINDOWS
from tests.support.worlds import shares, world_of

BASE = rules_of()


def png(color="red", size=(8, 8)):
    file = BytesIO()
    Image.new("RGB", size, color).save(file, "PNG")
    return file.getvalue()


def test_tables_merge_key_by_key_and_values_and_lists_replace(mod):
    path = mod('[terrain.forest]\nmove_cost = 5\ntags = ["dark"]\nwhere.moisture = [0, 1]')
    forest = rules_of(path).terrain["forest"]
    assert forest.move_cost == 5
    assert forest.tags == ["dark"]
    assert forest.color == BASE.terrain["forest"].color
    assert forest.where == BASE.terrain["forest"].where | {"moisture": [0, 1]}


def test_the_later_mod_wins(mod):
    four = mod("terrain.forest.move_cost = 4", "4/rules.toml")
    five = mod("terrain.forest.move_cost = 5", "5/rules.toml")
    assert rules_of(four, five).terrain["forest"].move_cost == 5
    assert rules_of(five, four).terrain["forest"].move_cost == 4
    assert rules_of(four, five, four).terrain["forest"].move_cost == 4


def test_replaces_starts_any_table_empty(mod):
    assert rules_of(mod('mod.replaces = ["terrain.forest.where"]')).terrain["forest"].where == {}


def test_required_mods_load_first_whether_named_later_or_only_installed(mod):
    top = mod(
        'mod.requires = ["Low Land", "volcanic"]\nterrain.lava.move_cost = 9\nterrain.forest.move_cost = 9', "top.toml"
    )
    low = mod('mod.name = "Low land"\nterrain.forest.move_cost = 4', "low.toml")
    game = Game(1, [top, low], "sandbox")
    assert mods_in(game) == ["low", "volcanic", "top"]
    assert rules().terrain["forest"].move_cost == 9
    assert rules().terrain["lava"].move_cost == 9


def test_missing_and_circular_requirements_are_named(mod):
    a = mod('mod.requires = ["b"]', "a.toml")
    b = mod('mod.requires = ["a"]', "b.toml")
    assert 'a.toml: mod.requires: needs the mod "b"' in error_of(a).splitlines()[0]
    assert "require each other: a, b" in error_of(a, b).splitlines()[0]


@pytest.mark.parametrize(
    "key",
    slow_after(
        2,
        [
            *(f"terrain.{name}" for name in BASE.terrain),
            *(f"field.{name}" for name in BASE.field),
            "prop.oak",
            "rivers",
        ],
    ),
)
def test_removing_anything_of_the_base_game_leaves_a_working_game(mod, key):
    Game(1, [mod(f"{key}.remove = true")])
    assert terrain_rule_at(resource(Home).pos).passable


def test_a_terrain_whose_host_was_removed_does_not_spread_everywhere(mod):
    assert shares(world_of(mod("terrain.desert.remove = true")))["oasis"] == 0


@pytest.mark.parametrize(
    "use", ['terrain.grass.never_beside = ["swamp"]', "terrain.swamp.move_cost = 2", 'site.ruin.on = ["deep"]']
)
def test_naming_what_a_mod_removed_names_that_mod(mod, use):
    remover = mod('mod.name = "Drained"\nterrain.swamp.remove = true\nterrain.ocean.remove = true', "drained.toml")
    (fault,) = error_of(remover, mod(use, "user.toml")).splitlines()
    assert "user.toml" in fault
    assert '"Drained"' in fault


def test_all_faults_come_at_once_with_file_key_and_the_nearest_name(mod):
    text = """
    [terrain.grass]
    never_beside = "ocean"
    move_cots = 2
    [terrain.desert]
    never_beside = ["forrest", "hills"]
    [terrain.new]
    [generation]
    fallback = "hills"
    """
    path = mod(text)
    assert [fault.removeprefix(f"{path}: ").split(" Choose")[0] for fault in error_of(path).splitlines()] == [
        'terrain.grass.never_beside: expected a list, such as ["ocean"], not "ocean".',
        'terrain.grass.move_cots: unknown key. Did you mean "move_cost"?',
        'terrain.desert.never_beside: there is no terrain or tag "forrest". Did you mean "forest"?',
        "terrain.new.color: is missing. A new terrain needs it.",
        'generation.fallback: "hills" must be able to touch everything, but terrain.desert.never_beside bans it.',
    ]


def test_a_syntax_error_in_one_file_does_not_hide_faults_in_another(mod):
    mod("\n\n[terrain.a]\ncolor = #123456", "m/a.toml")
    syntax, other = error_of(mod("terrain.grass.weight = -1", "m/b.toml").parent).splitlines()
    assert re.search(r"a\.toml: line 4: .* need quotes", syntax)
    assert "b.toml: terrain.grass.weight: expected 0 or more" in other


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("terrain.grass.weight = nan", "a finite number"),
        ('terrain.grass.weight = "2"', "expected a number"),
        ("terrain.grass.weight = true", "expected a number"),
        ("terrain.grass.weight = 1979-05-27", "expected a number"),
        ("terrain.grass.weight = " + "9" * 400, "terrain.grass.weight"),
        ("field.moisture.detail = 2.5", "a whole number"),
        ("terrain.grass.where.moisture = [0.9, 0.1]", "the lower first"),
        ("terrain.grass.where.moisture = [0, 30]", "1 or less"),
        ('terrain.grass.color = "green"', "a colour such as"),
        ('[terrain]\ncolor = "#123"', "[terrain.NAME]"),
        ('[[terrain]]\ncolor = "#123"', "expected a table"),
        ("[Terrain.grass]", 'Did you mean "terrain"'),
        ("[terrain.forêt]", "needs quotes"),
        ("terrain.grass.name = “Lawn”", "straight quotes"),
        ("terrain.grass.weight = 0,5", "with a point"),
        ("terrain.grass.where.moisture = [0,4, 1,0]", "decimal points"),
        ("terrain.grass.where.moisture = [.4, 1]", "with a digit"),
        ('terrain.grass.name =\u00a0"x"', "unusual space"),
        ("[terrain.a]\n[terrain.a]", "Cannot declare [terrain.a] twice"),
        ("terrain.grass.where = {\n}", "on one line"),
        ('terrain.grass.picture = "C:\\Users\\a.png"', "paths with /"),
        ('color = "#123"', "needs a heading"),
        ("terrain.grass.becomes.water = 2", "is a tag"),
        ('terrain.grass.tags = ["a",', "line 1"),
        ("terrain.swampp.remove = true", 'Did you mean "swamp"'),
        ('terrain.swamp.remove = "yes"', "true or false"),
        ("terrain.swamp = { remove = true, weight = 2 }", "would be ignored"),
        ('mod.replaces = ["terrains"]', 'Did you mean "terrain"'),
        ('mod.replaces = ["terrain"]', "no terrain is left"),
        ('mod.nmae = "x"', 'Did you mean "name"'),
        (
            'mod.replaces = ["terrain"]\nterrain.a = { color = "#111", never_beside = ["a"] }',
            "none can be the fallback",
        ),
        ("rivers.max_length = 2", "over max_length"),
        ('generation.skip_passes = ["river"]', 'Did you mean "rivers"'),
        ("terrain.grass.weight = 2".encode("utf-16"), "UTF-8"),
        ('\nmod.name = "é"'.encode("cp1252"), "line 2 is not UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep list"),
        pytest.param("a" + ".a" * 200_000 + " = 1", "nested too deeply", id="deep key"),
        pytest.param("#" * 1_100_000, "over the limit of 1 MB", id="large"),
        pytest.param("".join(f'terrain.t{n}.color = "#123"\n' for n in range(300)), "limit of 250", id="many"),
    ],
)
def test_bad_input_is_refused_with_its_file_and_cause(mod, text, cause):
    path = mod(text)
    assert any(fault.startswith(f"{path}: ") and cause in fault for fault in error_of(path).splitlines())


JUNK = [0, -1, 2.5, True, "", "grass", [], [[]], ["x", 1], {}, {"remove": True}, {"a": {"b": []}}, [{"a": 1}]]


def set_random_key_to_junk(change, rng):
    """Picks a key of the base rules at any depth, and gives it a random value in the document `change`."""
    source = BASE.document | {"mod": {"requires": [], "replaces": []}}
    target = change
    key = rng.choice(list(source))
    while isinstance(source[key], dict) and source[key] and rng.random() < 0.85:
        target[key] = {}
        target = target[key]
        source = source[key]
        key = rng.choice(list(source))
    target[key] = rng.choice(JUNK)


@pytest.mark.parametrize("seed", slow_after(8, range(60)))
def test_any_value_under_any_key_loads_or_is_refused_in_words(mod, seed):
    rng = random.Random(seed)
    change = {}
    for _ in range(3):
        set_random_key_to_junk(change, rng)
    path = mod(tomli_w.dumps(change))
    try:
        assert world_of(path).land_at(HexPos(0, 0)).terrain_at(HexPos(0, 0))
    except UserError as refusal:
        # At most 200 problems are listed, and a last line counts the others.
        for problem in str(refusal).splitlines()[:200]:
            assert problem.startswith(f"{path}: ")


CLEAN = '[terrain."forêt 森"]\ncolor = "#a1b2c3"\nweight = 20\npicture = "é/tuile.png"\n[field.moisture]\ndetail = 2\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("a1b2c3", "A1B2C3"),
        CLEAN.replace("= 20", "= 20.0").replace("= 2\n", "= 2.0\n"),
        normalize("NFD", CLEAN),
        CLEAN.replace('"é/tuile.png"', "'é\\tuile.png'"),
    ],
)
def test_files_as_people_save_them_give_the_same_rules(mod, saved):
    mod(png(), "мод é/é/tuile.png")
    mod(b"\x00\x05", "мод é/._rules.toml")
    clean = rules_of(mod(CLEAN.encode(), "мод é/rules.TOML").parent)
    other = rules_of(mod(saved.encode(), "мод é/rules.TOML").parent)
    assert other.terrain == clean.terrain
    assert other.field == clean.field
    assert "forêt 森" in other.terrain


@pytest.mark.parametrize("alone", [False, True])
def test_a_pictures_name_may_differ_in_its_capitals_as_it_may_on_windows(mod, alone):
    picture = mod(png(), "m/Art/Église.PNG")
    path = mod("terrain.grass.picture = 'art/église.png'", "m/rules.toml")
    loaded = load_mods([path if alone else path.parent])
    (name,) = loaded.rules.terrain["grass"].ground_pictures
    assert loaded.pictures.files[name] == picture.read_bytes()


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        ("../outside.png", "leads out"),
        ("..\\outside.png", "leads out"),
        pytest.param("link.png", "leads out", marks=NOT_ON_WINDOWS),
        ("/etc/hostname", "leads out"),
        ("C:/outside.png", "leads out"),
        ("Goood.PNG", 'Did you mean "good.png"'),
        ("torn.png", "not a whole PNG"),
        ("huge.png", "limit of 2048"),
    ],
)
def test_a_picture_must_be_a_png_within_the_mods_folder(mod, picture, cause):
    path = mod(f"terrain.grass.picture = '{picture}'", "m/rules.toml")
    outside = mod(png(), "outside.png")
    if picture == "link.png":
        (path.parent / picture).symlink_to(outside)
    for name, data in {"good": png(), "torn": png(size=(99, 99))[:60], "huge": png(size=(2049, 1))}.items():
        mod(data, f"m/{name}.png")
    (fault,) = error_of(path.parent).splitlines()
    assert "rules.toml: terrain.grass.picture" in fault
    assert cause in fault


def test_two_mods_pictures_of_one_name_stay_apart(mod):
    for terrain, color in (("grass", "red"), ("snow", "blue")):
        mod(png(color), f"{terrain}/tile.png")
    mods = [mod(f'terrain.{name}.picture = "tile.png"', f"{name}/rules.toml") for name in ("grass", "snow")]
    assert picture_of("grass", *mods) == png("red")
    assert picture_of("snow", *mods) == png("blue")


def test_a_folder_must_say_each_thing_once_and_hold_rules(mod):
    assert "Take .txt off" in error_of(mod("", "a/rules.toml.txt").parent).splitlines()[0]
    assert "holds no" in error_of(mod("", "b/notes.txt").parent).splitlines()[0]
    mod("terrain.grass.weight = 1", "c/one.toml")
    assert "one.toml too" in error_of(mod("terrain.grass.weight = 2", "c/two.toml").parent).splitlines()[0]


def test_every_picture_that_the_base_game_names_exists():
    named = {picture for prop in BASE.prop.values() for picture in prop.pictures}
    assert named <= pictures_of().files.keys()


@pytest.mark.parametrize("name", slow_after(1, ["classic", "archipelago", "volcanic", "mars"]))
def test_a_bundled_mod_keeps_every_site_and_needs_no_fallback(hexfarer, name):
    land = world_of(name).generate(HexPos(0, 0), 250, 250)
    assert {site.id for site in land.attached[Site].values()} == set(BASE.site)
    result = hexfarer("map", "--mod", name, "--radius", 0, "-o", "m.csv")
    assert result.code == 0
    assert result.err == ""


@pytest.mark.slow
def test_each_bundled_mod_makes_the_world_that_it_promises():
    assert list(shares(world_of("classic")).values()) == pytest.approx([1 / 6] * 6, abs=0.015)
    sea = shares(world_of("archipelago"))
    assert 0.5 < sea["ocean"] + sea["shallows"] < 0.7
    assert all(shares(world_of("volcanic"))[terrain] > 0 for terrain in ("ash", "lava", "volcano"))
    assert not shares(world_of("mars")).keys() & BASE.terrain.keys()


def test_hot_reload_follows_saves_and_outlasts_a_broken_file(mod):
    picture = mod(png("red"), "m/tile.png")
    text = 'terrain.grass = { move_cost = 2, picture = "tile.png" }'
    path = mod(text, "m/rules.toml")
    desk = Desk([path.parent])
    reload = hot_reloader(desk)

    def after_a_moment():
        problems = reload()
        return rules().terrain["grass"].move_cost, problems

    path.write_text(text.replace("2", "3"))
    assert after_a_moment() == (3, "")
    path.write_text(text.replace("move_cost", "move_cots"))
    cost, problem = after_a_moment()
    assert cost == 3
    assert "move_cots" in problem
    mod(text.replace("2", "4"), "m/.draft").replace(path)
    assert after_a_moment() == (4, "")

    picture.unlink()
    assert "tile.png: no such file" in after_a_moment()[1]
    picture.write_bytes(png("blue"))
    assert after_a_moment() == (4, "")
    assert picture_in_view("m:tile.png") == png("blue")
    mod("terrain.snow.move_cost = 7", "m/more/new.toml")
    after_a_moment()
    assert rules().terrain["snow"].move_cost == 7
