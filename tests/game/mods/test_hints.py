"""Follows each hint in an error message, and checks that the error then goes away."""

import re

import pytest

from components import UserError
from game import Game
from tests.support.marks import slow_after
from tests.support.mod_loading import ASSETS, BUNDLED_MODS, mods_page_rows, warnings_of

PNG = (ASSETS / "art/oak_1.png").read_bytes()


def complaints(*mods):
    """Returns the errors for which these mods are refused or, if the mods load, their warnings."""
    try:
        return warnings_of(*mods)
    except UserError as error:
        return str(error).splitlines()


def hint_in(complaint):
    """Returns what a message offers after "Did you mean"."""
    return re.search(r"Did you mean (.*)\?$", complaint)[1]


@pytest.mark.parametrize(
    ("key", "written", "meant"),
    slow_after(
        4,
        [
            ("generation.change_chance", '"30%"', "0.3"),
            ("generation.change_chance", "30", "0.3"),
            ("generation.change_chance", '"0,3"', "0.3"),
            ("prop.oak.size", "40", "0.4"),
            ("terrain.grass.weight", '"30"', "30"),
            ("terrain.grass.where.moisture", "[20, 60]", "[0.2, 0.6]"),
            ("terrain.grass.where.moisture", '["20%", "60%"]', "[0.2, 0.6]"),
            ("terrain.grass.where.moisture", "[0.9, 0.1]", "[0.1, 0.9]"),
            ("terrain.grass.passable", '"no"', "false"),
            ("terrain.grass.blocks_sight", "1", "true"),
            ("terrain.grass.color", '"3a8f5c"', '"#3a8f5c"'),
            ("terrain.grass.color", '"green"', '"#008000"'),
            ("terrain.grass.tags", '["land, open", "high"]', '["land", "open", "high"]'),
            ("terrain.grass.tags", '["land open"]', '["land", "open"]'),
            ("terrain.grass.never_beside", '["ocean, snow"]', '["ocean", "snow"]'),
            ("terrain.grass.picture", '["oak_1.png"]', '"oak_1.png"'),
            ("generation.beyond_map", '"Nothing"', '"nothing"'),
        ],
    ),
)
def test_the_value_that_a_hint_offers_is_taken(mod, key, written, meant):
    assert {hint_in(complaint) for complaint in complaints(mod(f"{key} = {written}"))} == {meant}
    assert complaints(mod(f"{key} = {meant}")) == []


@pytest.mark.parametrize(
    ("text", "typo"),
    slow_after(
        2,
        [
            ('terrain.grass.colour = "#123"', "colour"),
            ("terrain.grass.moisture = [0, 0.5]", "moisture"),
            ("terrain.forrest.move_cost = 2", "forrest"),
            ("sites.ruin.chance = 0.1", "sites"),
            ('site.ruin.on = ["wodded"]', "wodded"),
            ('terrain.grass.tags = ["Land"]', "Land"),
        ],
    ),
)
def test_the_name_that_a_hint_offers_is_taken(mod, text, typo):
    (complaint,) = complaints(mod(text))
    assert complaints(mod(text.replace(typo, hint_in(complaint).strip('"')))) == []


def test_a_list_is_offered_with_its_items_apart(mod):
    (complaint,) = complaints(mod('terrain.grass.tags = "land, open"'))
    assert 'such as ["land", "open"], not' in complaint


@pytest.mark.parametrize(
    ("text", "ending"),
    slow_after(
        4,
        [
            ("terrain.grass.damage = 2", "It is a key of [blight]."),
            ('terrain.grass.beside = ["water"]', "It is a key of [site.NAME], [change.NAME], [monster.NAME]."),
            ("terrain.grass.min_length = 2", "It is a key of [rivers]."),
            ("terrain.grass.impassable = true", "height, remove."),
            ("terrain.grass = { weight = 2, wieght = 3 }", "height, remove."),
            ('terrain.grass.weight = "30%"', 'not "30%".'),
            ('terrain.grass.weight = "1,000"', 'not "1,000".'),
            ("generation.change_chance = 1.5", "not 1.5."),
            ("generation.change_chance = 300", "not 300."),
            ("terrain.grass.where.moisture = [1, 60]", "not 60."),
            ('terrain.grass.picture = ["a.png", "b.png"]', 'not ["a.png", "b.png"].'),
            ('terrain.grass.picture = "unheard-of.png"', "unheard-of.png: no such file."),
            ('terrain.gem_1.color = "#123"\nterrain.gem_2.weight = 1', "A new terrain needs it."),
            ("some stray words", "in: some stray words"),
            (
                "".join(f"site.s{n}.chance = 0.1\n" for n in range(95)),
                "101, over the limit of 100. The base game's 6 count too.",
            ),
        ],
    ),
)
def test_no_guess_is_made_where_it_would_mislead(mod, text, ending):
    (complaint,) = complaints(mod(text))
    assert complaint.endswith(ending)
    assert "Did you mean" not in complaint


@pytest.mark.parametrize(
    ("line", "hint", "mended"),
    slow_after(
        2,
        [
            ("rivers.chance = 30%", "30% is 0.3", "rivers.chance = 0.3"),
            ("rivers.chance: 0.3", "Write =", "rivers.chance = 0.3"),
            ("rivers.chance = 0.3 // wet", "comment with #", "rivers.chance = 0.3 # wet"),
            ("rivers.chance = null", "take the line out", ""),
            ("field.ridges.ridged = no", "true or false", "field.ridges.ridged = false"),
            ("field.ridges.range = (0, 1)", "[brackets]", "field.ridges.range = [0, 1]"),
            ('rivers.end_in = "water", "wet"', "[brackets]", 'rivers.end_in = ["water", "wet"]'),
            ("rivers.end_in = [water]", "need quotes", 'rivers.end_in = ["water"]'),
            ('mod.name = "up\\down"', "backslash twice", 'mod.name = "up\\\\down"'),
        ],
    ),
)
def test_a_hint_about_syntax_mends_the_line(mod, line, hint, mended):
    (complaint,) = complaints(mod(line))
    assert hint in complaint
    assert complaints(mod(mended)) == []


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize(
    "written",
    slow_after(
        2, ["art/gruond.png", "ground.png", "Art/ground", "Art/ground.jpg", "Art/gruond.png", "/home/me/Art/ground.png"]
    ),
)
def test_a_hint_about_a_picture_gives_its_whole_path(mod, written, alone):
    mod(PNG, "m/Art/ground.png")
    mod(PNG, "m/Art/grounds.png")
    mod("a drawing program's own file", "m/ground.xcf")
    path = mod(f'terrain.grass.picture = "{written}"', "m/rules.toml")
    named = path if alone else path.parent
    (complaint,) = complaints(named)
    assert hint_in(complaint) == '"Art/ground.png"'
    path.write_text(f"terrain.grass.picture = {hint_in(complaint)}")
    assert complaints(named) == []


def test_a_base_picture_that_stands_in_for_the_mods_own_is_pointed_out(mod):
    mod(PNG, "m/art/oak_1.png")
    (complaint,) = complaints(mod('prop.oak.pictures = ["oak_1.png"]', "m/rules.toml").parent)
    assert complaints(mod(f"prop.oak.pictures = [{hint_in(complaint)}]", "m/rules.toml").parent) == []


def test_a_hint_about_a_mods_path_compares_only_its_name(mod):
    folder = mod("", "a long folder/gems.toml").parent
    assert hint_in(complaints(folder / "gemz.zip")[0]) == f'"{folder / "gems.toml"}"'
    assert "Did you mean" not in complaints(folder / "gold.toml")[0]


SEASONAL = "season.summer.turns = 3\nseason.winter.remove = true\nterrain.ice.move_cost = 2"


def test_a_code_mod_that_is_not_switched_on_is_the_only_fault(mod):
    path = mod(f'mod.requires = ["seasons"]\n{SEASONAL}', "home/mods/long-summer.toml")
    (complaint,) = complaints(path)
    assert 'needs the mod "seasons", which holds code' in complaint
    assert complaints("seasons", path) == []
    rows = mods_page_rows(mods=("seasons",), trusted=("seasons",))
    assert rows["long-summer"].load_error is None


@pytest.mark.parametrize(
    ("text", "provider"),
    [
        ("season.summer.turns = 3", "seasons"),
        ("terrain.grass.flammability = 0.3", "wildfire"),
        ("terrain.lava.weight = 3", "volcanic"),
        ('terrain.grass.never_beside = ["lava"]', "volcanic"),
    ],
)
def test_the_installed_mod_that_has_a_name_is_named(mod, text, provider):
    (complaint,) = complaints(mod(text))
    assert f'The mod "{provider}" has it' in complaint
    assert complaints(provider, mod(text)) == []


@pytest.mark.parametrize(
    ("text", "key"),
    slow_after(
        4,
        [
            ("terrain.ocean.move_cost = 3", "terrain.ocean.move_cost"),
            ("terrain.oasis.weight = 3", "terrain.oasis.weight"),
            ("terrain.grass.becomes.grass = 3", "terrain.grass.becomes.grass"),
            ("terrain.grass.becomes.oasis = 3", "terrain.grass.becomes.oasis"),
            ('terrain.grass = { becomes.snow = 3, never_beside = ["snow"] }', "terrain.grass.becomes.snow"),
            ('generation.skip_passes = ["rivers"]\nrivers.chance = 0.5', "rivers.chance"),
            ('generation.skip_passes = ["sites"]\nsite.ruin.spacing = 2', "site.ruin.spacing"),
            ('generation.skip_passes = ["inside"]\nterrain.oasis.chance = 0.5', "terrain.oasis.chance"),
            ('mod.replaces = ["rivers"]\nrivers.chance = 0.5', "rivers.chance"),
            ("day = { nights = 0, night_sight = 1 }", "day.night_sight"),
            ("monster.wolf = { weight = 0, beyond = 3 }", "monster.wolf.beyond"),
            ("field.magic.scale = 9", "field.magic"),
            ('prop.gem.pictures = ["oak_1.png"]', "prop.gem"),
            (
                'mod.replaces = ["terrain"]\ngeneration.change_chance = 1\n'
                'terrain.a = { color = "#111", change_chance = 0 }',
                "generation.change_chance",
            ),
        ],
    ),
)
def test_a_setting_that_can_have_no_effect_is_pointed_out(mod, text, key):
    (complaint,) = complaints(mod(text))
    assert f"mod.toml: {key}: has no effect" in complaint


@pytest.mark.parametrize("key", ["rivers.height", "terrain.forest.where", "ground.hazard"])
def test_an_empty_table_is_told_how_to_clear_the_old_one(mod, key):
    (complaint,) = complaints(mod(f"{key} = {{}}"))
    advised_line = re.search(r"Use (.*).$", complaint)[1]
    assert complaints(mod(f"{advised_line}\n{key} = {{}}")) == []


@pytest.mark.slow
def test_the_bundled_mods_draw_no_warning(mod):
    for name in BUNDLED_MODS:
        assert complaints(name) == [], name
    assert complaints(mod('terrain.grass.tags = ["land", "sand", "gold"]\n[terrain.forest]')) == []


def test_too_many_sites_over_a_save_are_refused_and_not_dropped(mod, tmp_path):
    save = Game(1, mode="sandbox").save(tmp_path / "save.json")
    many = mod("".join(f"site.s{n}.chance = 0.1\n" for n in range(95)))
    with pytest.raises(UserError, match="site: has 101"):
        Game.load(save, [many])
