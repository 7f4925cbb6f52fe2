"""Generation, beside the noise that it samples."""

import numpy as np

from components import HexPos
from game.mods.loading import load
from systems.core.registries import Passes
from systems.generation.climate import _noise
from systems.generation.endless import EndlessWorld
from tests.benchmarks.measuring import Figure, in_turns


def terrain():
    loadout = load()
    fields, passes = loadout.rules.field.values(), loadout.app.passes
    points = np.indices((1000, 1000), np.float32).reshape(2, -1)
    scaled = [points / np.float32(field.scale) for field in fields]

    def noise():
        return [_noise(1, field.detail, False, each) for field, each in zip(fields, scaled, strict=True)]

    def generate(passes):
        world = EndlessWorld("1", loadout.rules, passes)
        return lambda: [world.generate(HexPos(q, r), 500, 500) for q in (0, 500) for r in (0, 500)]

    ours, whole, alone = in_turns(
        generate(Passes({"inside": passes.by_name["inside"]})), generate(passes), noise, rounds=5
    )
    yield Figure("Terrain for a million hexes, against its noise alone", ours, alone, 4)
    yield Figure("The same with rivers and sites", whole, alone, None)
