"""The examples of the guides that explain the engine do what the guides say."""

import doctest
import re

import esper

from components import Growing, HexPos, Road, Seed, SpawnPoint, Sprite, Terrain
from game import Game
from systems import request_tiles, resource, rules, site_name, tile_at
from tests.support.desk import Desk
from tests.support.guides import DOCS, code_blocks


def test_the_examples_of_hex_maths_give_the_results_that_they_show():
    results = doctest.testfile(str(DOCS / "hex-maths.md"), module_relative=False, encoding="utf-8")
    assert results.failed == 0
    assert results.attempted > 20


def test_the_pilgrims_roads_are_built_and_the_shrines_are_named(mod):
    game = Game(1, [mod("".join(code_blocks("generation.md", "toml")))], "sandbox")
    request_tiles(HexPos(0, 0).spiral(60))
    game.settle()
    assert "pilgrims" in {road.id for _, road in esper.get_component(Road)}
    name = site_name(resource(Seed).text, rules(), "shrine", HexPos(0, 0))
    assert re.fullmatch("(Saint|Mother) (Ada|Brede|Osyth)'s (Well|Rest)", name)


def test_one_click_turns_a_spawn_point_into_a_tile_as_the_architecture_page_tells_it():
    desk = Desk(["minimal"], "minimal")
    entity, (pos, _) = min(esper.get_components(HexPos, SpawnPoint))
    desk.click_hex(pos)
    assert desk.commands == [desk.game.mod("minimal").Grow(pos)]
    assert tile_at(pos) == entity
    assert esper.has_components(entity, Terrain, Sprite)
    assert not esper.has_component(entity, SpawnPoint) and not esper.has_component(entity, Growing)
