"""Generation, beside a compiled library that makes the same noise."""

import numpy as np

from components import HexPos
from game.mods.loading import load_mods
from systems.core.registries import GenerationPasses
from systems.generation.endless import EndlessWorld
from systems.terrain.noise import fractal_noise
from tests.benchmarks.measuring import Figure, in_turns

# The scale and the detail of each of release 0.1.0's fields. Today's have more detail.
RELEASED_FIELDS = ((96, 5), (150, 3), (22, 2), (58, 3))


def library_noise(detail, points):
    from pyfastnoiselite.pyfastnoiselite import FastNoiseLite, FractalType, NoiseType

    noise = FastNoiseLite(1)
    noise.noise_type = NoiseType.NoiseType_OpenSimplex2
    noise.fractal_type = FractalType.FractalType_FBm
    noise.fractal_octaves = detail
    noise.frequency = 1
    return noise.gen_from_coords(points)


def own_noise(detail, points):
    return fractal_noise(1, points, detail)


def terrain():
    loaded_mods = load_mods()
    passes = loaded_mods.app.passes
    points = np.indices((1000, 1000), np.float32).reshape(2, -1)
    scaled = [points / np.float32(scale) for scale, _ in RELEASED_FIELDS]

    def noise(make):
        return lambda: [make(detail, field) for (_, detail), field in zip(RELEASED_FIELDS, scaled, strict=True)]

    def generate(passes):
        world = EndlessWorld("1", loaded_mods.rules, passes)
        return lambda: [world.generate(HexPos(q, r), 500, 500) for q in (0, 500) for r in (0, 500)]

    ours, whole, alone, own = in_turns(
        generate(GenerationPasses({"inside": passes.by_name["inside"]})),
        generate(passes),
        noise(library_noise),
        noise(own_noise),
        rounds=5,
    )
    yield Figure("Terrain for a million hexes, against pyfastnoiselite's noise alone", ours, alone, 4)
    yield Figure("The same with every pass", whole, alone, 12)
    yield Figure("Our noise alone, against the same", own, alone, None)
