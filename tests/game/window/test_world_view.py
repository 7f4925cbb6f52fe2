"""The mode world, which shows the generated world and regrows it whenever the rules are saved."""

import shutil
from pathlib import Path

import esper
import pytest
from PIL import Image

from components import Camera, Fog, HexPos, Layout, NewGame, River, Road, Seed, Site, Turn, UserError
from components.world_view import GrowPatches
from game import Game
from game.mods.mod import installed_mods
from game.spec import WORLD_VIEW_MODE
from systems import Tiles, grow_tile, has_resource, resource, rules, terrain_at, tile_at
from systems.sandbox import world_view_plugin
from systems.sandbox.patches import PATCH_SIZE
from tests.support.application import Application, save_captions
from tests.support.screen import eventually
from tests.support.user import to_screen

KINGDOM = Path(__file__).parents[3] / "assets/mods/kingdom"
ORIGIN = HexPos(0, 0)
# These rules skip the slow passes, for the tests that need many worlds or much land.
PLAIN = 'generation.skip_passes = ["rivers", "sites", "roads"]\n'
BOARD = PLAIN + "world = { radius = 2, deck = { grass = 19 } }\n"
GRASS_TO_FOREST = '[change.woods]\non = ["grass"]\nto = "forest"\n'


def flooded_with(terrain):
    return PLAIN + f'[change.flood]\nat_birth = true\nto = "{terrain}"\n'


def world_view(*mods, seed="7"):
    viewer = Application(mods, NewGame(WORLD_VIEW_MODE, seed))
    wait_until_grown(viewer)
    return viewer


def hexes_in_view():
    """Returns the world's hexes under a grid of points that covers the window."""
    view = resource(Camera).view
    xs = [view.left + (view.right - view.left) * step / 20 for step in range(21)]
    ys = [view.bottom + (view.top - view.bottom) * step / 20 for step in range(21)]
    picked = {resource(Layout).pick(x, y) for x in xs for y in ys}
    return {pos for pos in picked if rules().world.holds(*pos)}


def wait_until_grown(viewer):
    eventually(lambda: all(map(tile_at, hexes_in_view())), "the land in view", meanwhile=viewer.do)


def terrains():
    return {terrain.id for terrain in resource(Tiles).terrains.values()}


def features_at(pos):
    return terrain_at(pos), *(esper.try_component(tile_at(pos), kind) for kind in (Site, River, Road))


def move_camera(viewer, pos):
    camera = resource(Camera)
    camera.x, camera.y = resource(Layout).center(pos)
    wait_until_grown(viewer)


def assert_framed_whole(viewer):
    viewer.do()
    wait_until_grown(viewer)
    eventually(lambda: len(resource(Tiles).at) == rules().world.hex_count, "every tile", meanwhile=viewer.do)
    camera = resource(Camera)
    xs, ys = zip(*(to_screen(*resource(Layout).center(pos)) for pos in resource(Tiles).at), strict=True)
    assert 0 < min(xs) < max(xs) < 0.85 * camera.width
    assert 0 < min(ys) < max(ys) < camera.height
    assert max(xs) - min(xs) > 0.6 * camera.width or max(ys) - min(ys) > 0.6 * camera.height


def test_the_titles_button_shows_land_without_fog_and_leaves_no_save(home):
    viewer = Application()
    viewer.click_button("See the world")
    wait_until_grown(viewer)
    assert not has_resource(Fog)
    viewer.press("Space", "Ctrl+S", "G")
    viewer.poll()
    with pytest.raises(UserError, match="cannot be saved"):
        viewer.game.save()
    assert viewer.close() is None
    assert list(home.glob("saves/*")) == []


def test_it_shows_the_terrain_sites_rivers_and_roads_that_a_run_finds():
    with Game(7, mode="world") as game:
        game.play(GrowPatches(((4, 4), (4, 5), (5, 4), (5, 5))))
        shown = {pos: features_at(pos) for pos in resource(Tiles).at}
    assert all(map(any, zip(*shown.values(), strict=True)))
    with Game(7):
        for pos in shown:
            grow_tile(pos)
        assert {pos: features_at(pos) for pos in shown} == shown


def test_land_grows_wherever_the_camera_goes_and_far_land_is_forgotten(mod, monkeypatch):
    monkeypatch.setattr(world_view_plugin, "MAX_PATCHES", 20)
    viewer = world_view(mod(PLAIN))
    first_seen = {pos: terrain_at(pos) for pos in hexes_in_view()}
    for q in (300, 600, 900):
        move_camera(viewer, HexPos(q, 0))
        assert len(resource(Tiles).at) <= 20 * PATCH_SIZE**2
    assert not tile_at(ORIGIN)
    move_camera(viewer, ORIGIN)
    assert {pos: terrain_at(pos) for pos in first_seen} == first_seen


def test_saving_the_rules_regrows_the_whole_view_at_once_where_the_camera_stands(mod):
    viewer = world_view(mod(flooded_with("desert")))
    viewer.scroll(600, 300, -3)
    viewer.wait()
    move_camera(viewer, HexPos(200, -50))
    viewer.press("Space")
    view = resource(Camera).view
    world_count = len(esper.list_worlds())

    mod(flooded_with("snow"))
    viewer.host.session.reloader.look_for_changes()
    assert all(map(tile_at, hexes_in_view()))
    assert terrains() == {"snow"}
    viewer.do()
    assert (resource(Camera).view, resource(Seed).text, resource(Turn).number) == (view, "7", 1)
    assert len(esper.list_worlds()) == world_count


def test_saving_a_fields_picture_regrows_the_land(tmp_path):
    kingdom = shutil.copytree(KINGDOM, tmp_path / "realm")
    (kingdom / "rules.toml").write_text(PLAIN + 'world.size = [12, 9]\nfield.elevation.picture = "height.png"')
    viewer = world_view(kingdom)
    assert terrains() > {"ocean"}
    Image.new("L", (8, 8), 0).save(kingdom / "height.png")
    viewer.reload_mods()
    assert terrains() == {"ocean"}

    (kingdom / "height.png").write_bytes(b"half a picture")
    viewer.reload_mods()
    assert "height.png" in "".join(viewer.problems().values())
    assert terrains() == {"ocean"}


def test_turns_pass_and_the_keys_show_list_and_explain_the_changes(mod):
    viewer = world_view(mod(BOARD + GRASS_TO_FOREST))
    shape_count = len(viewer.shapes())
    viewer.press("N")
    assert len(viewer.shapes()) > shape_count
    viewer.press("J")
    assert "turns forest" in viewer.text()
    viewer.press("Escape", "X")
    viewer.point_at(ORIGIN)
    assert "Why grass?" in viewer.texts()
    viewer.press("X", "Space")
    assert (resource(Turn).number, terrains()) == (2, {"forest"})
    viewer.press("R")
    viewer.wait()
    viewer.press("R")
    stopped_at = resource(Turn).number
    viewer.wait()
    assert resource(Turn).number == stopped_at > 3


def test_a_key_shows_the_world_of_the_next_seed(mod):
    plain = mod(PLAIN)
    viewer = world_view(plain)
    viewer.press("G")
    assert "World 8" in viewer.texts()
    shown = {pos: terrain_at(pos) for pos in hexes_in_view()}
    with Game(8, [plain], "world"):
        assert {pos: terrain_at(pos) for pos in shown} == shown


def test_a_key_opens_what_is_in_view_in_the_editor_whose_menu_leads_back():
    viewer = world_view()
    move_camera(viewer, HexPos(70, 70))
    in_view = {pos: features_at(pos) for pos in hexes_in_view()}
    grown_count = len(resource(Tiles).at)
    viewer.press("E")
    assert "Sandbox" in viewer.texts()
    edited = {pos: features_at(pos) for pos in resource(Tiles).at}
    assert len(edited) < grown_count / 4
    assert len(edited.keys() & in_view.keys()) > 0.8 * len(in_view)
    assert all(edited[pos] == in_view[pos] for pos in edited.keys() & in_view.keys())
    assert resource(Layout).pick(resource(Camera).x, resource(Camera).y) == HexPos(70, 70)

    viewer.press("G", "Escape")
    viewer.click_button("See the world")
    assert {"World 7", "Next world"} <= set(viewer.texts())
    assert len(save_captions()) == 1


@pytest.mark.parametrize("world", ["island", "cave", "kingdom"])
def test_a_finite_world_is_framed_whole(world):
    assert_framed_whole(world_view(world))


def test_a_finite_world_is_framed_again_when_its_outline_changes_but_not_on_other_edits(mod):
    viewer = world_view(mod(PLAIN))
    for outline in ("radius = 6", "size = [40, 9]", 'size = [40, 9], orientation = "flat"'):
        mod(PLAIN + f"world = {{ {outline} }}\n")
        viewer.reload_mods()
        assert_framed_whole(viewer)

    move_camera(viewer, HexPos(5, 0))
    view = resource(Camera).view
    mod(PLAIN + f"world = {{ {outline} }}\n" + GRASS_TO_FOREST)
    viewer.reload_mods()
    assert resource(Camera).view == view
    viewer.press("Home")
    viewer.wait()
    assert_framed_whole(viewer)


def test_a_fault_in_the_rules_keeps_the_last_world_until_it_is_mended(mod):
    viewer = world_view(mod(flooded_with("desert")))
    mod(flooded_with("dessert"))
    viewer.reload_mods()
    viewer.press("G")
    assert "dessert" in "".join(viewer.problems().values())
    move_camera(viewer, HexPos(100, 0))
    assert terrains() == {"desert"}
    mod(flooded_with("snow"))
    viewer.reload_mods()
    assert (viewer.problems(), terrains()) == ({}, {"snow"})


PASS_MOD = """
    def build(app):
        if app.mode not in ("sandbox", "title"):
            app.add_pass("flood", flood, 0)

    def flood(land):
        land.terrain[:] = land.palette.ids.index({})
"""


def test_a_mods_generation_pass_runs_as_in_a_run_and_is_run_again_when_its_code_is_saved(mod):
    mod(PLAIN, "flood/rules.toml")
    viewer = world_view(mod(PASS_MOD.format('"desert"'), "flood/plugin.py").parent)
    assert terrains() == {"desert"}
    mod(PASS_MOD.format("1 / 0"), "flood/plugin.py")
    viewer.reload_mods()
    assert "ZeroDivisionError" in "".join(viewer.problems().values())
    assert terrains() == {"desert"}
    mod(PASS_MOD.format('"snow"'), "flood/plugin.py")
    viewer.reload_mods()
    assert (viewer.problems(), terrains()) == ({}, {"snow"})


def test_a_mod_with_its_own_mode_world_keeps_that_mode_and_the_button_still_works(mod):
    own = mod('mod.modes = { world = "World tour" }\n' + BOARD)
    viewer = Application([own])
    assert viewer.host.mode_meant_by("world") == "world"
    viewer.click_button("World tour")
    assert viewer.mode == "world"
    assert "Next world" not in viewer.texts()
    with Game.load(viewer.game.save(), [own]) as loaded:
        assert loaded.loaded_mods.app.mode == "world"

    viewer = Application([own])
    viewer.click_button("See the world")
    wait_until_grown(viewer)
    assert "Next world" in viewer.texts()
    assert len(resource(Tiles).at) == 19


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--map", "drawn.csv"), "takes no --map"), (("--level", 1), "takes no --level")],
)
def test_the_command_line_refuses_options_that_the_mode_has_no_use_for(hexfarer, mod, options, message):
    mod("q,r,terrain\n0,0,grass\n", "drawn.csv")
    result = hexfarer("--mode", "world", *options)
    assert result.code != 0
    assert message in result.err


@pytest.mark.slow
@pytest.mark.parametrize("name", installed_mods())
def test_every_bundled_mod_can_be_viewed(name):
    viewer = world_view(name)
    viewer.press("N", "Space", "J", "Escape", "X")
    viewer.point_at(ORIGIN)
    assert f"Why {terrain_at(ORIGIN)}?" in viewer.texts()
    viewer.press("X", "G")
    assert "World 8" in viewer.texts()
    viewer.press("E")
    assert (viewer.mode, viewer.game.loaded_mods.mod_setup.is_world_view) == ("sandbox", False)
    assert viewer.problems() == {}
