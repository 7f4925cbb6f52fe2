"""Climate fields. Plain noise is evened out, so that a range of values is that share of the world."""

import math
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce

import numpy as np

from components.rules import FieldRule, Rules
from systems.core.chance import key_for
from systems.terrain.block import Floats, Ints
from systems.terrain.noise import fractal, layer_weights, layered

_LEVELS = 2048
_STARTS_TRIED = 128


def sample_climate(seed: str, rules: Rules, qs: Ints, rs: Ints, only: str | None = None) -> dict[str, Floats]:
    """Each field's value at each hex, in the shape that `qs` and `rs` broadcast to."""
    shape = np.broadcast_shapes(qs.shape, rs.shape)
    xs, ys = qs + rs / 2, rs * (math.sqrt(3) / 2)
    points = np.empty((2, *shape), np.float32)

    def noise(name: str) -> Floats:
        rule, key = rules.field[name], key_for(seed, f"field {name}")
        start = _start_of(key, rule.detail, rule.ridged, tuple(rule.origin))
        points[0], points[1] = xs / rule.scale + start[0], ys / rule.scale + start[1]
        return _even_noise(key, points.reshape(2, -1), rule.detail, rule.ridged).reshape(shape)

    return climate_from(noise, rules, qs, rs, [only] if only else rules.field)


def climate_from(
    noise: Callable[[str], Floats], rules: Rules, qs: Ints, rs: Ints, names: Iterable[str]
) -> dict[str, Floats]:
    """Shapes, mixes and ranges these fields. `noise` gives a field's own, spread evenly from 0 to 1."""
    found: dict[str, Floats] = {}
    for name in (names := list(names)):
        _work_out(name, found, noise, rules, qs, rs)
    return {name: found[name] for name in names}


def _work_out(
    name: str, found: dict[str, Floats], noise: Callable[[str], Floats], rules: Rules, qs: Ints, rs: Ints
) -> Floats:
    if name in found:
        return found[name]
    rule = rules.field[name]
    share = noise(name) if rule.shape == "noise" and rule.own_share else _shaped(rule, rules, qs, rs)
    if rule.mix:
        share = share * rule.own_share
        # They are sorted because the order of a sum decides its last bits.
        for other, part in sorted(rule.mix.items()):
            values = _work_out(other, found, noise, rules, qs, rs)
            share += abs(part) * (values if part > 0 else 1 - values)
        share = share.clip(0, 1)
    if rule.middle != 0.5:
        share = np.where(share < 0.5, 2 * rule.middle * share, 1 - 2 * (1 - rule.middle) * (1 - share))
    low, high = rule.range
    found[name] = low + (high - low) * share
    return found[name]


def _shaped(rule: FieldRule, rules: Rules, qs: Ints, rs: Ints) -> Floats:
    share = np.zeros(np.broadcast_shapes(qs.shape, rs.shape), np.float32)
    if rule.shape == "latitude":
        share[...] = abs(rs + qs / 2 if rules.orientation == "flat" else rs) / rule.scale
    elif rule.shape == "radial":
        share[...] = (abs(qs) + abs(rs) + abs(qs + rs)) // 2 / rule.scale
    elif rule.shape == "rim" and rules.world.is_finite:
        share[...] = 1 - reduce(np.minimum, rules.world.steps_to_edges(qs, rs)) / rule.scale
    return share.clip(0, 1)


@lru_cache(maxsize=256)
def _start_of(key: int, detail: int, ridged: bool, wanted: tuple[float, ...]) -> list[float]:
    """Where in the noise hex 0,0 lies. Every seed has the same noise at its origin, so it is somewhere else."""
    starts = np.array([[key >> 32 & 0xFFFF], [key >> 48]]) / 257 + np.arange(_STARTS_TRIED) * np.array([[1.37], [0.71]])
    shares = _even_noise(key, starts.astype(np.float32), detail, ridged)
    start: list[float] = starts[:, abs(shares - shares.clip(wanted[0], wanted[1])).argmin()].tolist()
    return start


def _even_noise(key: int, points: Floats, detail: int, ridged: bool) -> Floats:
    return _evened(_folded(fractal(key & 0x7FFFFFFF, points, detail), ridged), detail, ridged)


def _folded(raw: Floats, ridged: bool) -> Floats:
    # Folding the sum, and not each layer, gives ridges that run unbroken along the noise's zero line.
    return 1 - 2 * np.abs(raw) if ridged else raw


def _evened(raw: Floats, detail: int, ridged: bool) -> Floats:
    """The share of the world that lies below each value."""
    shares, slopes = _shares_below(detail, ridged)
    level = (np.clip(raw, -1, 1) + 1) * np.float32(_LEVELS / 2)
    whole = np.floor(level)
    index = whole.astype(np.intp)
    evened: Floats = shares[index] + slopes[index] * (level - whole)
    return evened


@cache
def _shares_below(detail: int, ridged: bool) -> tuple[Floats, Floats]:
    layers = (_sample_layer(depth) * weight for depth, weight in enumerate(layer_weights(detail)))
    samples = np.sort(_folded(reduce(np.add, layers), ridged))
    shares = (np.searchsorted(samples, np.linspace(-1, 1, _LEVELS + 1)) / len(samples)).astype(np.float32)
    return shares, np.diff(shares, append=shares[-1])


@cache
def _sample_layer(depth: int) -> Floats:
    """One layer at points that are strewn evenly over a square. Fields of every detail share it."""
    return layered(1, _sample_points(), {depth: 1})


@cache
def _sample_points() -> Floats:
    turns = np.arange(60_000) * np.array([[0.7548776662], [0.5698402910]])
    points: Floats = (turns - np.floor(turns)).astype(np.float32) * 250
    return points
