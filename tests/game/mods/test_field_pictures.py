"""Checks climate fields that come from pictures: their formats, their faults, saves and hot reload."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from components import HexPos
from components.grid import Layout
from components.sandbox import GrowFrontier
from game import Game
from systems import resource
from systems.generation.endless import EndlessWorld
from tests.support.desk import Desk
from tests.support.mod_loading import error_of, hot_reloader
from tests.support.worlds import PLAIN, finite_terrains, world_of

RULES = f"""
field.elevation.picture = "height.png"
terrain.low = {{ color = "#00f", where.elevation = [0.0, 0.5] }}
terrain.high = {{ color = "#0f0", where.elevation = [0.5, 1.0] }}
{PLAIN}"""
# The top left quarter is white, and the rest is black.
CORNER = np.kron([[255, 0], [0, 0]], np.ones((64, 64))).astype(np.uint8)


def file_of(picture, kind="PNG", **options):
    file = BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def turned_photo():
    """Returns a JPEG that is stored upside down, as a phone may do, with the tag that says so."""
    exif = Image.Exif()
    exif[0x0112] = 3
    return file_of(Image.fromarray(CORNER[::-1, ::-1]), "JPEG", exif=exif)


FILES = {
    "grey": file_of(Image.fromarray(CORNER)),
    "16 bits": file_of(Image.fromarray(CORNER.astype(np.uint16) * 257)),
    "1 bit": file_of(Image.fromarray(CORNER).convert("1")),
    "palette": file_of(Image.fromarray(CORNER).convert("P")),
    "white on transparent": file_of(Image.merge("LA", [Image.new("L", (128, 128), 255), Image.fromarray(CORNER)])),
    "JPEG": file_of(Image.fromarray(CORNER).convert("RGB"), "JPEG"),
    "CMYK JPEG": file_of(Image.fromarray(CORNER).convert("CMYK"), "JPEG"),
    "turned JPEG": turned_photo(),
    "WebP": file_of(Image.fromarray(CORNER).convert("RGB"), "WEBP"),
    "four pixels": file_of(Image.fromarray(CORNER[::64, ::64])),
}


@pytest.fixture
def painted(mod):
    """Writes a mod whose elevation comes from a picture file, and returns the mod's folder."""

    def write(file, world="world.size = [12, 10]"):
        mod(file, "painted/height.png")
        return mod(world + RULES, "painted/rules.toml").parent

    return write


def high_hexes(world):
    return {pos for pos, terrain in finite_terrains(world).items() if terrain == "high"}


def elevations(world):
    corner, shape = world.growth.rules.world.box
    land = world.generate(corner, *shape)
    return land.climate["elevation"][land.in_world]


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"four pixels"}))
def test_every_kind_of_file_gives_the_same_land(painted, name):
    expected = high_hexes(world_of(painted(FILES["grey"])))
    assert len(expected) == 6 * 5
    assert high_hexes(world_of(painted(FILES[name]))) == expected


@pytest.mark.parametrize("shape", ["size = [12, 10]", 'size = [12, 10], orientation = "flat"', "radius = 6"])
@pytest.mark.parametrize("name", ["grey", "four pixels"])
def test_the_pictures_top_left_is_the_screens_top_left(painted, shape, name):
    world = world_of(painted(FILES[name], f"world = {{ {shape} }}"))
    layout = Layout(world.growth.rules.orientation, 1, 1)
    x, y = np.mean([layout.center(pos) for pos in high_hexes(world)], axis=0)
    assert x < 0 < y


def test_flat_shades_stay_exact_where_they_meet(painted):
    stripes = np.tile(np.repeat(np.uint8([0, 255, 51]), 17), (37, 1))
    values = elevations(world_of(painted(file_of(Image.fromarray(stripes)), "world.size = [11, 10]")))
    assert np.unique(values) == pytest.approx([0, 0.2, 1])


def test_sixteen_bits_keep_their_fine_steps(painted):
    ramp = np.arange(30_000, 30_012, dtype=np.uint16)[None, :]
    values = elevations(world_of(painted(file_of(Image.fromarray(ramp)))))
    assert np.unique(values) == pytest.approx(ramp[0] / 65535)


def test_a_picture_over_the_base_games_field_is_taken_as_it_is(mod):
    mod(file_of(Image.new("L", (4, 4), 51)), "height.png")
    world = world_of(mod('world.radius = 5\nfield.elevation.picture = "height.png"'))
    assert elevations(world) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (b"", "height.png"),
        (b"no picture", "height.png"),
        (FILES["grey"][:-40], "height.png"),
        (file_of(Image.new("L", (2049, 1))), "2048"),
    ],
    ids=["empty", "text", "cut short", "too wide"],
)
def test_a_bad_picture_is_one_plain_error(painted, file, message):
    (error,) = error_of(painted(file)).splitlines()
    assert message in error


def test_a_missing_picture_or_an_endless_world_is_one_plain_error(painted):
    folder = painted(FILES["grey"], world="")
    assert "field.elevation.picture: needs a finite world" in error_of(folder)
    folder = painted(FILES["grey"])
    (folder / "height.png").unlink()
    (error,) = error_of(folder).splitlines()
    assert "field.elevation.picture" in error


def test_a_picture_given_as_a_map_names_the_key(hexfarer, mod):
    result = hexfarer("map", "--map", mod(FILES["grey"], "height.png"), "-o", "out.csv")
    assert result.code != 0
    assert '[field.elevation] picture = "height.png"' in result.err


def test_a_save_keeps_its_world_when_the_mod_is_gone(painted, hexfarer):
    folder = painted(FILES["grey"])
    with Game(1, [folder], "sandbox") as game:
        game.play(GrowFrontier())
        expected = high_hexes(resource(EndlessWorld))
        save = game.save()
    folder.rename(folder.with_name("moved"))
    with Game.load(save):
        assert high_hexes(resource(EndlessWorld)) == expected
    assert hexfarer("replay", save).code == 0


def test_saving_the_picture_reloads_the_field_and_the_game_replays(painted, hexfarer):
    folder = painted(FILES["grey"])
    desk = Desk([folder])
    reload = hot_reloader(desk)
    assert HexPos(2, -2) not in high_hexes(resource(EndlessWorld))
    Image.new("L", (3, 3), 255).save(folder / "height.png")
    assert reload() == ""
    assert len(high_hexes(resource(EndlessWorld))) == 120
    assert hexfarer("replay", desk.game.save()).code == 0
