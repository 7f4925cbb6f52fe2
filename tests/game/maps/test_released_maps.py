"""Maps that release 0.2.0 exported. `recorded.json` has what that release found when it opened them again."""

import json
from pathlib import Path

import pytest

from tests.support.map_files import import_map

RELEASE = Path(__file__).parent / "release-0.2.0"


def by_hex(pairs, describe):
    return {f"{pos.q},{pos.r}": describe(thing) for pos, thing in pairs}


def describe_map(imported):
    """Returns an imported map in the form of recorded.json."""
    drawn = imported.drawn
    return {
        "terrains": by_hex(drawn.tiles, str),
        "sites": by_hex(drawn.sites, lambda site: [site.id, site.name]),
        "rivers": by_hex(drawn.rivers, lambda river: [list(river.inflows), river.outflow, river.pond, river.flow]),
        "roads": by_hex(drawn.roads, lambda road: [road.id, list(road.sides)]),
        "states": by_hex(drawn.states, lambda states: list(states.ids)),
        "marks": by_hex(drawn.landmarks.numbered(), str),
        "seed": imported.seed,
        "orientation": imported.orientation,
        "notes": imported.notes,
    }


@pytest.mark.parametrize("name", ["drawn.csv", "drawn.tmx", "drawn.tmj"])
def test_an_export_of_release_0_2_0_opens_whole(name):
    recorded = json.loads((RELEASE / "recorded.json").read_text("utf-8"))
    assert describe_map(import_map(RELEASE / name)) == recorded["every file"] | recorded[name]
