"""The warnings about tests of a place and about decks, checked against what generation really does."""

import pytest

from components import HexPos
from tests.support.marks import slow_after
from tests.support.mod_loading import warnings_of
from tests.support.worlds import world_of

DECK = "world = { radius = 3, deck = { grass = 20, forest = 17 } }\n"
EVENT = '[event.x]\nat = ["ruin"]\nchoice.go.text = "Go"\n'
CHANGE = '[change.x]\nto = "snow"\n'
SITE = "[site.x]\nchance = 0.3\nspacing = 2\n"


def land_of(*mods):
    return world_of(*mods, seed="7").generate(HexPos(-30, -30), 60, 60)


@pytest.mark.slow
def test_check_points_out_a_state_that_is_also_a_tag(hexfarer, mod):
    report = hexfarer("check", mod('[state.wet]\n[change.dry]\non = ["wet"]\nto = "grass"')).out
    assert 'state.wet: "wet" is also a tag (of jungle, swamp, oasis)' in report
    assert "such as that of change.dry, cannot tell them apart. Give this state another name." in report


@pytest.mark.parametrize(
    ("text", "word", "blamed", "other"),
    slow_after(
        5,
        [
            ("[state.swamp]", "swamp", "state.swamp", "a terrain"),
            ("[state.ruin]", "ruin", "state.ruin", "a site"),
            ("[state.river]", "river", "state.river", "the word for a hex with a river"),
            ("[state.road]", "road", "state.road", "the word for a hex with a road"),
            ("[site.burning]", "burning", "site.burning", "a state"),
            ("[site.oasis]", "oasis", "site.oasis", "a terrain"),
            ("[site.road]", "road", "site.road", "the word for a hex with a road"),
            ('terrain.heath.tags = ["frozen"]', "frozen", "terrain.heath.tags", "a state"),
            ('terrain.heath.tags = ["village"]', "village", "terrain.heath.tags", "a site"),
            ('terrain.heath.tags = ["forest"]', "forest", "terrain.heath.tags", "a terrain"),
            ('terrain.water.color = "#00f"', "water", "terrain.water", "a tag"),
            ('terrain.trail.color = "#00f"', "trail", "terrain.trail", "a state"),
            ('terrain.river.color = "#00f"', "river", "terrain.river", "the word for a hex with a river"),
            ('terrain.heath.tags = ["muddy"]\n[state.muddy]', "muddy", "state.muddy", "a tag"),
        ],
    ),
)
def test_a_word_with_two_meanings_is_blamed_on_the_one_that_the_mod_added(mod, text, word, blamed, other):
    (warning,) = warnings_of(mod(f'{text}\n{CHANGE}beside = ["{word}"]'))
    assert warning.startswith(f'mod.toml: {blamed}: "{word}" is also {other}')


@pytest.mark.parametrize(
    ("text", "user"),
    [
        ("[state.wet]", "site.lair"),
        ('[state.oasis]\n[edge.x]\nbetween = ["oasis", "hot"]', "edge.x"),
        ("[state.oasis]\n[site.x]\nlikes.oasis = 2", "site.x"),
        ('[state.oasis]\n[action.x]\nstands.on = ["oasis"]\nsuccess.wounds = 1', "action.x.stands"),
    ],
)
def test_the_word_may_be_used_anywhere(mod, text, user):
    (warning,) = warnings_of(mod(text))
    assert f"such as that of {user}," in warning


def test_of_two_mods_that_share_a_word_the_later_is_blamed(mod):
    state = mod(f'[state.muddy]\n{CHANGE}on = ["muddy"]', "state.toml")
    tag = mod('terrain.heath.tags = ["muddy"]', "tag.toml")
    assert [warning.split(":")[0] for warning in warnings_of(state, tag)] == ["tag.toml"]
    assert [warning.split(":")[0] for warning in warnings_of(tag, state)] == ["state.toml"]


@pytest.mark.parametrize(
    ("text", "part"),
    slow_after(
        4,
        [
            (CHANGE + 'on = ["oasis"]\nnear = { oasis = 6 }', "change.x.near.oasis"),
            (CHANGE + 'on = ["oasis", "swamp"]\nnear = { wet = 2 }', "change.x.near.wet"),
            (CHANGE + 'on = ["peak"]\nnear = { high = 0 }', "change.x.near.high"),
            (CHANGE + 'on = ["burning"]\nnear = { burning = 1 }', "change.x.near.burning"),
            (CHANGE + 'beside = ["ocean"]\nnear = { water = 1 }', "change.x.near.water"),
            (CHANGE + "near = { ocean = 2, deep = 2 }", "change.x.near.ocean"),
            (CHANGE + "at_birth = true\nfar_from = { village = 3 }", "change.x.far_from.village"),
            (EVENT + "near = { ruin = 5 }", "event.x.near.ruin"),
            ('[monster.wolf]\non = ["taiga"]\nnear = { cold = 3 }', "monster.wolf.near.cold"),
            ('[rite.x]\nseed = "moat"\nbeside = ["water"]\nnear.water = 2', "rite.x.near.water"),
            ('[action.x]\nstands = { on = ["wet"], near.wet = 1 }\nsuccess.wounds = 1', "action.x.stands.near.wet"),
        ],
    ),
)
def test_a_part_that_always_holds_is_pointed_out(mod, text, part):
    (warning,) = warnings_of(mod(text))
    assert warning.startswith(f"mod.toml: {part}: always holds")


@pytest.mark.parametrize(
    "part",
    slow_after(
        1, ["near.grass = 6", "far_from.water = 0", "far_from.x = 9", "far_from.road = 3", "beside.water = [0, 6]"]
    ),
)
def test_a_part_that_always_holds_moves_no_site(mod, part):
    text = SITE + 'on = ["grass"]\n'
    without = land_of(mod(text)).matches("x")
    assert without.any()
    (warning,) = warnings_of(mod(text + part))
    assert f"site.x.{part.split()[0]}: always holds" in warning
    assert (land_of(mod(text + part)).matches("x") == without).all()


@pytest.mark.parametrize(
    "test",
    slow_after(
        2,
        [
            'on = ["grass"]\nfar_from.grass = 2',
            'on = ["grass", "forest"]\nfar_from = { open = 0, wooded = 3 }',
            'beside = ["shallows"]\nfar_from.water = 1',
            "near.river = 2\nfar_from.river = 2",
            'on = ["grass"]\nnear.water = 0',
            "beside = { water = [0, 1], shallows = [2, 6] }",
            "beside = { water = [4, 6], land = [3, 6] }",
            "near.x = 9",
            "near.road = 9",
            "on = []",
            "where.moisture = [0.9, 1]\n[field.moisture]\nrange = [0, 0.8]",
        ],
    ),
)
def test_a_test_that_can_never_hold_places_no_site(mod, test):
    (warning,) = warnings_of(mod(SITE + test))
    assert warning.startswith("mod.toml: site.x.")
    assert "the test can never hold" in warning
    assert not land_of(mod(SITE + test)).matches("x").any()


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('site.watchtower.on = ["mountain"]', "site.watchtower.on"),
        (EVENT + "far_from.ruin = 4", "event.x.far_from.ruin"),
    ],
)
def test_a_test_that_can_never_hold_is_blamed_on_the_mods_own_key(mod, text, key):
    (warning,) = warnings_of(mod(text))
    assert warning.startswith(f"mod.toml: {key}: the test can never hold")


@pytest.mark.slow
def test_check_says_once_that_a_change_can_never_fire_because_of_a_tag(hexfarer, mod):
    report = hexfarer("check", mod(CHANGE + 'on = ["oasis"]\nfar_from.wet = 3')).out
    assert "change.x can never fire: it needs oasis where `far_from` allows no wet." in report
    assert "Warnings" not in report


def test_a_table_that_a_mods_code_adds_is_checked_too(mod):
    code = """
    from components import PlaceTest, Table

    class Nest(Table):
        places: list[PlaceTest] = []

    def build(app):
        app.add_entries("nest", Nest)
    """
    mod(code, "birds/birds.py")
    rules = mod('[[nest.crow.places]]\non = ["forest"]\nnear.wooded = 2', "birds/rules.toml")
    (warning,) = warnings_of(rules.parent)
    assert warning.startswith("rules.toml: nest.crow.places.near.wooded: always holds")


@pytest.mark.parametrize(
    "text",
    slow_after(
        4,
        [
            "[state.oasis]",
            'terrain.water = { color = "#00f", tags = ["water"] }',
            'generation.skip_passes = ["rivers"]\nterrain.river.color = "#00f"',
            'terrain.swamp.tags = ["land", "wet"]',
            CHANGE + 'on = ["oasis", "grass"]\nnear.oasis = 6',
            CHANGE + 'on = ["wet"]\nnear.oasis = 6',
            CHANGE + 'on = ["oasis"]\nbeside = ["oasis"]',
            CHANGE + 'beside = ["water"]\nnear.water = 0',
            CHANGE + "far_from.village = 3",
            SITE + 'on = ["high"]\nfar_from.peak = 0',
            SITE + 'beside = ["water"]\nfar_from.water = 0',
            SITE + "beside = { wooded = [4, 6], fertile = [4, 6] }",
            SITE + 'where.edge = [1, 1]\n[field.edge]\nshape = "radial"',
            'mod.requires = ["survival"]\nevent.woodcutters.beside.wooded = [0, 6]',
        ],
    ),
)
def test_a_sound_test_draws_no_warning(mod, text):
    assert warnings_of(mod(text)) == []


@pytest.mark.parametrize(
    ("setting", "key"),
    slow_after(
        1,
        [
            ("terrain.grass.where.moisture = [0.99, 1]", "terrain.grass.where"),
            ("terrain.grass.weight = 900", "terrain.grass.weight"),
            ('terrain.grass.never_beside = ["forest"]', "terrain.grass.never_beside"),
            (
                'terrain.gem = { color = "#00f", where = { moisture = [0, 1], elevation = [0, 1] } }',
                "terrain.gem.where",
            ),
            ("generation.change_chance = 0.01", "generation.change_chance"),
            ('generation.fallback = "hills"', "generation.fallback"),
        ],
    ),
)
def test_a_setting_that_a_deck_ignores_is_pointed_out(mod, setting, key):
    plain = land_of(mod(DECK))
    (warning,) = warnings_of(mod(DECK + setting))
    assert warning.startswith(f"mod.toml: {key}: has no effect")
    dealt = land_of(mod(DECK + setting))
    assert all((dealt.matches(name) == plain.matches(name)).all() for name in ("grass", "forest"))


def test_a_where_that_has_a_use_under_a_deck_draws_no_warning(mod):
    where = "terrain.grass.where.moisture = [0.5, 1]\n"
    assert warnings_of(mod(DECK + where + 'change.x = { on = ["forest"], to = ["grass", "desert"] }')) == []
    assert warnings_of(mod(DECK + SITE + "where.moisture = [0.5, 1]")) == []
    board = mod(DECK, "board.toml")
    assert warnings_of(mod(where), board) == []
    assert len(warnings_of(board, mod(where))) == 1
    # The island's deck leaves a ring of hexes to grow.
    assert warnings_of("island", mod(where)) == []
