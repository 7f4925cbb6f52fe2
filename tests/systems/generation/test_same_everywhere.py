"""Tests the generator directly, to show that one seed gives one world on every processor and in every release."""

import gzip
import json
from dataclasses import astuple
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest

from components import HexPos, River, Road, Site
from components.rules import Rules
from game.mods.loading import load_mods
from game.saves.save_file import read_save
from systems.generation.endless import EndlessWorld

HERE = Path(__file__).parent
RELEASE = HERE.parents[1] / "game/saves/release-0.1.0"
PINNED = {
    "field": {
        "height": {"scale": 48.0, "detail": 5, "middle": 0.45},
        "ridges": {"scale": 21.0, "detail": 2, "ridged": True, "range": [0.1, 0.9]},
    },
    "terrain": {
        "sand": {"color": "#ed9", "where": {"height": [0.28, 0.36]}},
        "sea": {"color": "#37a", "where": {"height": [0.0, 0.3]}, "passable": False, "never_beside": ["rock"]},
        "lawn": {"color": "#9c5", "where": {"height": [0.33, 1.0]}, "weight": 3.3, "becomes": {"wood": 1.7}},
        "wood": {"color": "#594", "where": {"height": [0.4, 1.0]}, "move_cost": 2.5, "change_chance": 0.2},
        "rock": {"color": "#888", "where": {"height": [0.5, 1.0], "ridges": [0.7, 1.0]}, "weight": 9.0},
        "glade": {"color": "#bd6", "inside": ["wood", "lawn"], "chance": 0.02},
    },
    "rivers": {
        "height": {"height": 1.0, "ridges": 0.12},
        "rise_on": ["rock"],
        "end_in": ["sea"],
        "chance": 0.05,
        "seek": 24,
    },
    "change": {"bank": {"at_birth": True, "on": ["sand"], "near": {"river": 1}, "to": "lawn", "chance": 0.7}},
    "site": {
        "town": {"on": ["lawn"], "likes": {"river": 3.0}, "names": [["Ash", "Elm", "Oak"], ["by", "ford", "ton"]]}
    },
    "road": {"lane": {"connects": ["town"]}},
}


def world_with(document, seed):
    """Returns the generator for exactly these rules, to which the base rules add nothing."""
    app = load_mods().app
    return EndlessWorld(seed, Rules(app.schema, document), app.passes)


def fingerprint(land):
    """Returns a hash of a block. Every bit of the climate counts, so a difference shows before it changes a hex."""
    rivers = sorted(land.attached[River].items())
    sites = sorted(land.attached[Site].items())
    roads = sorted(land.attached[Road].items())
    facts = [
        land.terrain.tolist(),
        [values.view(np.uint32).tolist() for values in land.climate.values()],
        [(*pos, *astuple(river)) for pos, river in rivers],
        [(*pos, site.id, site.name) for pos, site in sites],
        [(*pos, road.id, road.sides) for pos, road in roads],
    ]
    return sha256(json.dumps(facts).encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    ("corner", "expected"), [((-80, -80), "2144a6eb982d6664"), ((700_000, -900_000), "da721ad2ce711480")]
)
def test_one_seed_gives_this_world_to_the_last_bit(corner, expected):
    land = world_with(PINNED, "7").generate(HexPos(*corner), 160, 160)
    assert min(len(land.attached[kind]) for kind in (River, Site, Road)) > 30
    assert fingerprint(land) == expected


def test_the_rules_in_a_save_of_release_0_1_0_grow_the_land_that_it_grew(mod):
    """Release 0.1.0 generated the sample terrain on an Arm processor, from the rules in this save."""
    sample = json.loads(gzip.decompress((HERE / "terrain-0.1.0.json.gz").read_bytes()))
    save = read_save(mod(gzip.decompress((RELEASE / "road.json.gz").read_bytes()), "road.json"))
    old_terrain = np.array(sample["ids"])[sample["terrain"]]
    land = world_with(save.state.rules, sample["seed"]).generate(HexPos(*sample["corner"]), *old_terrain.shape)
    assert np.mean(np.array(land.palette.ids)[land.terrain] == old_terrain) >= 0.998
