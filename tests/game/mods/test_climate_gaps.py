"""Tests the search for climates with no terrain directly: each fix that it suggests to `check` must close its gap."""

import re
from random import Random

import pytest

from game.mods.climate_gaps import climate_gaps, fallback_shares
from tests.support.marks import slow_after
from tests.support.mod_loading import rules_of

FIELDS = """
mod.replaces = ["terrain", "field"]
world.radius = 20
field.tunnels.scale = 10
field.damp = { scale = 10, range = [0.1, 0.7] }
field.centre = { shape = "radial", scale = 10 }
terrain.rock = { color = "#222", weight = 0 }
"""


def world_with(**climates):
    """Returns a mod with a terrain for each keyword, whose value is the text of that terrain's `where`."""
    terrains = [f'terrain.{name} = {{ color = "#888", where = {{ {where} }} }}' for name, where in climates.items()]
    return FIELDS + "\n".join(terrains)


def assert_each_fix_closes_its_gap(mod, path):
    rules = rules_of(path)
    before, _ = fallback_shares(rules)
    gaps = list(climate_gaps(rules))
    assert bool(gaps) == (before > 0)
    for gap in gaps:
        settings = re.findall(r"terrain\.\S+ = \[.*?\]", gap)
        fix = mod("\n".join(settings), "fix.toml")
        after, _ = fallback_shares(rules_of(path, fix))
        promised = float(gap.partition("%")[0]) / 100
        assert before - after >= promised - 0.0001, gap


def test_check_blames_the_field_that_leaves_the_gap(hexfarer, mod):
    path = mod(world_with(floor="tunnels = [0.6, 1], centre = [0.3, 1]", lake="centre = [0, 0.3]"))
    report = hexfarer("check", path).out
    _, _, after_the_title = report.partition("Climates that no terrain covers\n")
    section, _, _ = after_the_title.partition("\n\n")
    (gap,) = section.splitlines()
    assert "of the world: tunnels 0 to 0.6, on land that otherwise suits floor." in gap
    assert gap.endswith("set terrain.floor.where.tunnels = [0, 1].")
    assert "centre" not in gap
    assert_each_fix_closes_its_gap(mod, path)


def test_the_terrain_beside_a_gap_is_widened_and_not_one_that_would_flood_the_world(mod):
    text = world_with(
        sea="tunnels = [0, 0.3]",
        marsh="tunnels = [0.3, 1], damp = [0.4, 1]",
        heath="tunnels = [0.3, 0.8], damp = [0.2, 0.4]",
        moor="tunnels = [0.8, 1], damp = [0, 0.4]",
    )
    (gap,) = climate_gaps(rules_of(mod(text)))
    assert "of the world: damp 0.1 to 0.2," in gap
    assert gap.endswith("set terrain.heath.where.damp = [0, 0.4].")


def test_a_gap_that_no_one_field_closes_is_given_whole(mod):
    text = """
    terrain.desert.remove = true
    terrain.savanna.remove = true
    """
    path = mod(text)
    largest = next(climate_gaps(rules_of(path)))
    assert re.search(r"of the world: .*temperature [\d.]+ to 1", largest)
    assert_each_fix_closes_its_gap(mod, path)


def test_a_world_in_which_nothing_grows_is_told_so(mod):
    (gap,) = climate_gaps(rules_of(mod(FIELDS)))
    assert "every climate" in gap


@pytest.mark.parametrize("seed", slow_after(2, range(12)))
def test_every_fix_closes_its_gap(mod, seed):
    rng = Random(seed)
    climates = {}
    for name in "abcd"[: rng.randint(1, 4)]:
        fields = rng.sample(["tunnels", "damp", "centre"], rng.randint(1, 3))
        spans = [f"{field} = {sorted(rng.choices([0, 0.3, 0.5, 0.7, 1], k=2))}" for field in fields]
        climates[name] = ", ".join(spans)
    assert_each_fix_closes_its_gap(mod, mod(world_with(**climates)))
