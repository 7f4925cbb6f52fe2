"""Checks that the report of `hexfarer check` is true to the world, and that it stays short."""

import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from components import HexPos
from tests.support.marks import slow_after
from tests.support.mod_loading import warnings_of
from tests.support.worlds import world_of

# A small world without rivers and roads needs little margin, so it is quick to generate.
PLAIN = """
mod.replaces = ["terrain", "field", "site", "rivers", "road", "change"]
world.radius = 6
field.elevation.scale = 5
terrain.sand = { color = "#dc8", where.elevation = [0, 0.5] }
terrain.rock = { color = "#888", where.elevation = [0.5, 1] }
terrain.well = { color = "#08f", weight = 0 }
terrain.palm = { color = "#0a0", weight = 0 }
"""
WELLS = 'change.wells = { at_birth = true, on = ["sand"], to = "well", spacing = 4 }\n'


def section(report, title):
    """Returns the lines under the heading that contains `title`."""
    blocks = (block.splitlines() for block in report.split("\n\n"))
    return next(([line.strip() for line in block[1:]] for block in blocks if title in block[0]), [])


def shares_in(report):
    return {line.split()[0]: float(line.split()[1].strip("<%")) for line in section(report, "Terrain, in a sample")}


@pytest.mark.parametrize("name", slow_after(1, ["island", "cave", "kingdom"]))
def test_a_bundled_finite_world_checks_clean(hexfarer, name):
    result = hexfarer("check", name)
    assert result.code == 0
    assert "Each of the seeds 1 to" in result.out
    for complaint in ("Warnings", "never", "cannot appear", "no terrain covers"):
        assert complaint not in result.out


@pytest.mark.parametrize(("reach", "misses"), [(2, True), (12, False)])
def test_a_road_that_cannot_reach_its_sites_is_reported(hexfarer, mod, reach, misses):
    towns = f'site.town = {{ count = 2, spacing = 5 }}\nroad.lane = {{ connects = ["town"], reach = {reach} }}'
    lines = section(hexfarer("check", mod(PLAIN + towns)).out, "roads miss")
    assert [line.split(". It")[0] for line in lines] == ["road.lane misses 16 of 16 sites"] * misses


@pytest.mark.parametrize(
    ("rules", "hint"),
    [
        ('change.a = { to = "well", toward = "west" }', '{ west = ["dune"] }'),
        ('change.a = { to = "well", toward.uphill = ["rock"] }', "is written higher"),
        ("world.connected = true", '["floor"]'),
    ],
)
def test_a_key_of_the_wrong_shape_gets_an_example(hexfarer, mod, rules, hint):
    assert hint in hexfarer("check", mod(PLAIN + rules)).err


@pytest.mark.slow
@pytest.mark.parametrize("mods", [[], ["volcanic"]])
def test_the_sample_of_an_endless_world_has_the_shares_of_far_more_land(hexfarer, mods):
    shares = shares_in(hexfarer("check", *mods).out)
    world = world_of(*mods, seed="another")
    counts = Counter()
    for step in range(12):
        land = world.generate(HexPos(9000 * step, 5000), 400, 400)
        counts.update(dict(zip(land.palette.ids, np.bincount(land.terrain.ravel()).tolist(), strict=False)))
    assert set(shares) == set(+counts)
    misplaced = sum(abs(shares[name] - 100 * counts[name] / counts.total()) for name in shares) / 2
    assert misplaced < 7


@pytest.mark.slow
def test_a_rare_climate_is_in_the_sample(hexfarer, mod):
    text = 'field.ley.scale = 2000\nterrain.crystal = { color = "#f0f", weight = 500, where.ley = [0.96, 1] }'
    assert "crystal" in shares_in(hexfarer("check", mod(text)).out)


def test_missing_base_content_takes_one_line_and_the_mods_own_is_named(hexfarer, mod):
    text = """
    mod.replaces = ["rivers", "road"]
    world = { radius = 1, deck = { grass = 7 } }
    terrain.glass.color = "#9ff"
    site.mine.on = ["peak"]
    site.port.spacing = 3
    """
    report = hexfarer("check", mod(text)).out
    assert section(report, "Terrains that never appear") == ["glass: it is not in the deck"]
    named = {line.partition(":")[0] for line in section(report, "Content that cannot appear")}
    assert named == {"site.mine", "site.port"}
    folded = re.search(r"Of the base game, the sample lacks (\d+) terrains, (\d+) sites?, .* Add --all", report)

    full = hexfarer("check", "--all", mod(text)).out
    assert "Add --all" not in full
    assert len(section(full, "Terrains that never appear")) == int(folded[1]) + 1
    sites = {line.partition(":")[0] for line in section(full, "Content that cannot appear") if line.startswith("site")}
    assert len(sites) == int(folded[2]) + 2


def test_a_count_that_some_seeds_cannot_meet_is_a_warning_that_names_them(hexfarer, mod):
    path = mod(PLAIN + 'site.hut = { on = ["sand"], count = 64 }')
    result = hexfarer("check", path)
    assert result.code == 0
    assert "Each of the seeds" not in result.out
    listed = re.search(r"No world can be made with \d of the 8 seeds tried \((.*?)\)\. site.hut: `count`", result.out)
    seeds = [str(number) for number in range(1, 9)]
    refused = [seed for seed in seeds if hexfarer("map", "--mod", path, "--seed", seed, "-o", "m.csv").code]
    assert listed[1].split(", ") == refused


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('site.hut = { on = ["well"], count = 2 }', "loosen `on`"),
        ('change.x = { at_birth = true, to = "well", count = 9, spacing = 9 }', "Lower `spacing` or `count`"),
        ('world.deck = { rock = 120, well = 7 }\nworld.connected = ["well"]', "dealt tiles cut some well off"),
    ],
)
def test_a_world_that_no_seed_can_make_is_an_error(hexfarer, mod, text, cause):
    result = hexfarer("check", mod(PLAIN + text))
    assert result.code == 1
    assert "None of the seeds 1 to 8 makes a world." in result.err
    assert cause in result.err


def test_a_change_that_lacks_after_is_told_which_change_to_follow(hexfarer, mod):
    palms = 'change.palms = { at_birth = true, beside = ["well"], to = "palm" }'
    report = hexfarer("check", mod(PLAIN + WELLS + palms)).out
    assert section(report, "Changes that never fire") == [
        "change.palms can never fire: it needs well, but does not see what change.wells makes. "
        'Give it `after = "wells"`'
    ]


@pytest.mark.parametrize(
    "text",
    [
        # The wells are gone by the time that the land is finished.
        WELLS + 'change.x = { at_birth = true, after = "wells", on = ["well"], to = "palm" }',
        'change.x = { at_birth = true, on = ["sand"], to = "rock" }',
        'change.x = { at_birth = true, to = "well", count = 3, chance = 0 }',
        'change.x = { on = ["sand"], to = "well" }\nchange.y = { on = ["sand"], to = "palm", spacing = 3 }',
        'change.x = { on = ["sand"], to = "well" }\nchange.y = { on = ["sand"], to = "palm", toward.west = ["rock"] }',
        'state.damp = {}\nchange.x = { at_birth = true, on = ["sand"], to = "rock", set = "damp" }\n'
        'change.y = { toward.higher = ["damp"], to = "palm" }',
    ],
)
def test_changes_that_do_fire_are_not_reported(hexfarer, mod, text):
    assert not section(hexfarer("check", mod(PLAIN + text)).out, "Changes that never fire")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('change.x = { toward.west = ["well"], to = "palm" }', "can never fire by itself: it needs well"),
        ('change.x = { at_birth = true, to = "palm", count = 0 }', "can never fire: its count is 0"),
        ('change.x = { toward.lower.rock = 2, on = ["sand"], to = "palm" }', "change.x never fired in the sample"),
        ('change.x = { at_birth = true, on = ["sand"], to = "rock" }', "sand: changes at birth replace all of it"),
        ("site.x.toward.east.well = 4", "site.x: it stands near well, and no such terrain appears"),
        (
            'world.deck.well = 7\nchange.x = { at_birth = true, on = ["well"], to = "palm" }',
            "No change at birth alters the terrain of a dealt tile",
        ),
    ],
)
def test_what_never_happens_is_explained(hexfarer, mod, text, line):
    assert line in hexfarer("check", mod(PLAIN + text)).out


def test_changes_at_birth_are_counted_in_the_sample_alone(hexfarer, mod):
    endless = PLAIN.replace("world.radius = 6", "")
    report = hexfarer("check", mod(endless + 'change.x = { at_birth = true, to = "palm" }')).out
    hex_count = re.search(r"in a sample of ([\d,]+) hexes", report)[1]
    assert section(report, "took at birth") == [f"x: {hex_count}"]


def test_the_trial_leaves_out_a_border_as_wide_as_a_change_looks_with_its_spacing(hexfarer, mod):
    endless = PLAIN.replace("world.radius = 6", "")
    changes = 'change.x = { toward.west.rock = 2, spacing = 4, to = "palm", chance = 0.01 }\n'
    changes += 'change.y = { at_birth = true, near.rock = 12, chance = 0.01, to = "well" }'
    report = hexfarer("check", mod(endless + changes)).out
    sampled, tried = (int(count.replace(",", "")) for count in re.findall(r"in a sample of ([\d,]+) hexes", report))
    assert tried / sampled == pytest.approx((192 - 2 * 5) ** 2 / 192**2)


def test_a_terrain_that_only_the_deck_of_an_endless_world_has_is_not_missed(hexfarer, mod):
    endless = PLAIN.replace("world.radius = 6", "world.deck.well = 7")
    report = hexfarer("check", mod(endless + 'change.x = { beside = ["well"], to = "palm" }')).out
    assert "The deck deals 7 tiles round 0,0, and the rest grows." in report
    assert not section(report, "Terrains that never appear")
    assert "can never fire" not in report


def test_a_partial_deck_leaves_the_gaps_of_the_land_that_grows(hexfarer, mod):
    gappy = PLAIN.replace("[0.5, 1]", "[0.9, 1]") + "world.deck.well = 61"
    gap = section(hexfarer("check", mod(gappy)).out, "Climates that no terrain covers")[0]
    assert float(gap.partition("%")[0]) == pytest.approx(40 * 66 / 127, abs=1)


def test_a_terrain_for_which_a_picture_is_too_dark_is_explained(hexfarer, mod):
    path = mod(PLAIN.replace("elevation.scale = 5", 'elevation.picture = "height.png"'), "dark/rules.toml")
    Image.new("L", (8, 8), 51).save(path.parent / "height.png")
    absent = section(hexfarer("check", path.parent).out, "Terrains that never appear")
    assert "rock: it needs elevation from 0.5 to 1, which no hex has: that field falls from 0.20 to 0.20" in absent
    mod(path.read_text() + "field.elevation.detail = 2", "dark/rules.toml")
    assert warnings_of(path.parent) == ["rules.toml: field.elevation.detail: has no effect with a `picture`."]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("world.radius = 9\nsite.x = { count = 2, chance = 0.5 }", "site.x.chance: has no effect with `count`"),
        (
            'world.radius = 9\nchange.x = { at_birth = true, to = "snow", count = 2, chance = 0.5 }',
            "change.x.chance: has no effect with `count`",
        ),
        (
            'world = { radius = 9, connected = ["grass"] }\ngeneration.skip_passes = ["passages"]',
            "world.connected: has no effect while generation.skip_passes",
        ),
        ('site.x.toward.west = ["hills"]\ngeneration.skip_passes = ["sites"]', "site.x.toward: has no effect while"),
        ("site.x = { toward.west.ocean = 3, far_from.water = 3 }", "it needs ocean where `far_from` allows no water"),
        ('site.x = { toward.lower = ["ocean"], beside.water = [0, 0] }', "it needs 1 or more ocean beside it, but"),
        ('site.x.toward.north = ["road"]', "site.x.toward.north: the test can never hold, since sites are placed"),
        ("site.x = { toward.east.ocean = 2, near.water = 3 }", "always holds, since `toward` already asks for ocean"),
        ('condition.itch.each_turn = { wounds = 1, unless = ["itch"] }', "so these effects never happen"),
        (
            'condition.warded = {}\nterrain.swamp.on_enter = { wounds = 1, unless = ["warded"], cure = "warded" }',
            'terrain.swamp.on_enter.unless: "warded" protects nobody, since no rule gives it',
        ),
        ('item.reed.weight = 0\nterrain.swamp.on_enter = { wounds = 1, unless = ["reed"] }', '"reed" protects nobody'),
    ],
)
def test_a_key_that_is_probably_mistaken_gets_one_warning(mod, text, warning):
    (given,) = warnings_of(mod(text))
    assert warning in given


@pytest.mark.parametrize(
    "text",
    [
        "site.x = { toward.west.ocean = 3, far_from.water = 2 }",
        "site.x = { toward.west.ocean = 2, beside.water = [0, 0] }",
        'world.deck.grass = 7\nterrain.grass.weight = 9\nchange.x = { at_birth = true, to = "snow" }',
        'mod.replaces = ["terrain", "field", "rivers"]\nfield.elevation = {}\nterrain.sand.color = "#dc8"\n'
        'site.x.toward.higher = ["sand"]',
        'item.reed.weight = 0\nparty.items = ["reed"]\nterrain.swamp.on_enter = { wounds = 1, unless = ["reed"] }',
        'condition.warded = {}\nterrain.oasis.on_rest.condition = "warded"\n'
        'terrain.swamp.on_enter = { wounds = 1, unless = ["warded", "charm", "forager"] }',
    ],
)
def test_a_sound_use_of_these_keys_gets_no_warning(mod, text):
    assert not warnings_of(mod(text))


def test_a_terrain_that_code_derives_may_have_tags(hexfarer, mod):
    code = """
        def build(app):
            app.derive_rules(lambda rules: {"terrain": {"moss": {"color": "#408040", "tags": ["land", "soft"]}}})
    """
    result = hexfarer("check", "--run-code", mod(code, "moss/plugin.py").parent)
    assert result.code == 0
    assert "moss " in result.out
