"""Tests the noise and the sampling of climate fields directly: their spread, their shapes and their mixes."""

import numpy as np
import pytest

from components import HexPos
from systems.terrain.climate import sample_climate
from systems.terrain.noise import fractal_noise
from tests.support.mod_loading import rules_of


def field_values(rules, name, hexes):
    """Returns one field's value on each of these hexes."""
    qs, rs = np.array(hexes).T
    return sample_climate("1", rules, qs, rs, name)[name]


@pytest.mark.parametrize("spread", [0.5, 30, 1e6])
def test_noise_at_a_point_does_not_depend_on_the_other_points(spread):
    points = np.random.default_rng(1).uniform(-spread, spread, (2, 20_001)).astype(np.float32)
    together = fractal_noise(2**31 - 1, points, 8)
    assert 0.5 < np.ptp(together) <= 2
    for part in (np.s_[:1], np.s_[5:12], np.s_[9_000:], np.s_[:0]):
        assert np.array_equal(fractal_noise(2**31 - 1, points[:, part], 8), together[part])


@pytest.mark.parametrize("settings", ["detail = 1", "detail = 8", "ridged = true", "range = [0.2, 0.6]"])
def test_a_field_is_spread_evenly_over_its_range(mod, settings):
    rules = rules_of(mod(f"[field.heat]\nscale = 9\n{settings}"))
    qs, rs = np.random.default_rng(0).integers(-(10**6), 10**6, (2, 40_000))
    tenths, _ = np.histogram(sample_climate("1", rules, qs, rs)["heat"], 10, rules.field["heat"].range)
    assert tenths / 40_000 == pytest.approx([0.1] * 10, abs=0.015)


def test_middle_puts_half_of_the_world_below_it(mod):
    rules = rules_of(mod("field.heat = { scale = 9, middle = 0.2 }"))
    qs, rs = np.random.default_rng(0).integers(-(10**6), 10**6, (2, 40_000))
    quarters, _ = np.histogram(sample_climate("1", rules, qs, rs)["heat"], [0, 0.1, 0.2, 0.6, 1])
    assert quarters / 40_000 == pytest.approx([0.25] * 4, abs=0.015)


@pytest.mark.parametrize(
    ("shape", "world", "expected"),
    [
        ("latitude", "", {(0, 0): 0, (30, 0): 0, (7, 5): 0.5, (7, -5): 0.5, (0, 10): 1, (0, -99): 1}),
        ("latitude", 'orientation = "flat"', {(20, -10): 0, (0, 5): 0.5, (-10, 0): 0.5, (40, 0): 1}),
        ("radial", "", {(0, 0): 0, (5, 0): 0.5, (-2, -3): 0.5, (10, -4): 1, (99, 0): 1}),
        ("rim", "radius = 30", {(0, 0): 0, (20, 0): 0, (-10, -15): 0.5, (30, -7): 1}),
        ("rim", "size = [61, 31]", {(0, 0): 0, (25, 0): 0.5, (-30, 0): 1, (0, 15): 1, (0, -10): 0.5}),
    ],
)
def test_a_shaped_field(mod, shape, world, expected):
    rules = rules_of(mod(f'[field.it]\nshape = "{shape}"\nscale = 10\n[world]\n{world}'))
    assert field_values(rules, "it", list(expected)) == pytest.approx(list(expected.values()))


def test_a_mix_takes_its_shares_and_the_range_applies_to_the_result(mod):
    fields = 'field.north = { shape = "latitude", scale = 9 }\nfield.it.scale = 7\n'
    plain = rules_of(mod(fields))
    mixed = rules_of(mod(f"{fields}field.it.mix = {{ north = -0.5, ridges = 0.2 }}\nfield.it.range = [0.2, 0.6]"))
    hexes = HexPos(0, 0).spiral(9)
    own = field_values(plain, "it", hexes)
    north = field_values(plain, "north", hexes)
    ridges = field_values(plain, "ridges", hexes)
    expected = 0.2 + 0.4 * (0.3 * own + 0.5 * (1 - north) + 0.2 * ridges)
    assert field_values(mixed, "it", hexes) == pytest.approx(expected, abs=1e-6)
