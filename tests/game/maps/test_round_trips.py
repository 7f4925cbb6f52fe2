"""Every map that the game exports must open again with the same contents."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from components import HexPos, Landmarks, River, Site, UserError
from tests.game.maps.map_fixtures import FORMATS, LAWN, ROW, as_written_and_as_tiled_saves_it, layer, run_tiled
from tests.support.desk import Desk
from tests.support.map_files import BASE_RULES, export_map, import_map, limit_map_size, open_map
from tests.support.mod_loading import rules_of
from tests.support.platforms import NOT_ON_WINDOWS

RELEASE = Path(__file__).parent / "release-0.1.0"


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_of_release_0_1_0_opens_whole(suffix):
    imported = import_map(RELEASE / f"drawn.{suffix}", rules_of("volcanic"))
    drawn = imported.drawn
    assert dict(drawn.tiles) == {
        (0, 0): "grass",
        (1, 0): "forest",
        (2, 0): "ash",
        (-1, 1): "lava",
        (0, 1): "scorched",
        (0, -1): "ocean",
    }
    assert dict(drawn.sites) == {(0, 0): Site("village"), (1, 0): Site("ruin"), (0, 1): Site("watchtower")}
    assert dict(drawn.rivers) == {(1, 0): River((), 0), (2, 0): River((3,), None, True), (0, -1): River((), None)}
    assert drawn.landmarks.start == (0, 0)
    assert drawn.landmarks.of("beacon") == ((0, 1), (2, 0))
    assert imported.seed == (None if suffix == "csv" else "forêt")
    assert imported.notes == []


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_is_never_guessed_at_and_all_missing_terrains_are_named(tmp_path, suffix):
    rules = rules_of("volcanic")
    new = export_map(tmp_path / f"new.{suffix}", import_map(RELEASE / "drawn.csv", rules).drawn, rules)
    for path in (RELEASE / f"drawn.{suffix}", *as_written_and_as_tiled_saves_it(new)):
        with pytest.raises(UserError, match=r'lack terrain "(ash|lava)", terrain "(ash|lava)"\. Is a --mod missing'):
            open_map(path)


@pytest.mark.slow
def test_a_name_lasts_from_tiled_through_every_format_to_the_tooltip(draw, hexfarer):
    source = draw(f'{layer([1] * 6)}<objectgroup><object type="village" name="Oakham" x="16" y="16"/></objectgroup>')
    for output in ("a.tmx", "b.csv", "c.tmj"):
        assert hexfarer("map", "--map", source, "-o", output).err == ""
        source = output
    desk = Desk()
    desk.game.play(open_map(source))
    desk.point_at(HexPos(0, 0))
    assert {"Oakham", "Village"} <= set(desk.tooltip())


@pytest.mark.parametrize("suffix", FORMATS)
def test_sites_and_marks_are_not_taken_for_each_other(mod, tmp_path, suffix):
    rules = rules_of(mod('[site.beacon]\n[site.start]\nname = "start"\n[site.light]\nname = "Beacon"\n[site.river]'))
    sites = [Site("beacon"), Site("start"), Site("light"), Site("river")]
    sites += [Site("beacon", "beacon 1"), Site("start", "start"), Site("village", "Village")]
    marks = Landmarks(ROW[0], (("beacon", ROW[6]), ("beacon", ROW[1])), ROW[3])
    drawn = replace(LAWN, sites=tuple(zip(ROW, sites, strict=True)), landmarks=marks)
    for path in as_written_and_as_tiled_saves_it(export_map(tmp_path / f"m.{suffix}", drawn, rules)):
        imported = import_map(path, rules)
        assert imported.drawn == drawn
        assert imported.notes == []


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["tmx", "tmj"])
@pytest.mark.parametrize("seed", ["far\N{NO-BREAK SPACE}fen", "a\x01%41\n\tb", "\uffff", '<&">', "", "100%25"])
def test_any_seed_lasts(tmp_path, suffix, seed):
    for path in as_written_and_as_tiled_saves_it(export_map(tmp_path / f"m.{suffix}", LAWN, seed=seed)):
        assert import_map(path).seed == seed


@pytest.mark.parametrize("suffix", FORMATS)
def test_what_had_left_the_rules_opens_with_a_stand_in_or_as_itself_once_it_is_back(mod, tmp_path, suffix):
    before = rules_of(mod('[terrain.tar]\ncolor = "#93c25e"\npassable = false\n[site.mine]'))
    drawn = replace(LAWN, tiles=((ROW[0], "tar"), *LAWN.tiles[1:]), sites=((ROW[1], Site("mine", "Deep")),))
    path = export_map(tmp_path / f"m.{suffix}", drawn, before.followed_by(BASE_RULES.document))
    assert import_map(path, before).drawn == drawn
    imported = import_map(path)
    assert imported.drawn.tiles[0][1] == "mountain"
    assert imported.drawn.sites == ()
    assert 'terrain "tar" is now mountain, site "mine" is left out' in imported.notes[0]


@NOT_ON_WINDOWS
def test_an_export_at_the_worlds_edge_or_under_an_odd_name_opens(hexfarer):
    assert hexfarer("map", "--center", "1000000,-1000000", "--radius", 2, "-o", "a\x01b.tmx").code == 0
    assert len(open_map("a\x01b.tmx").tiles) == 19


@pytest.mark.slow
def test_a_map_too_large_for_a_game_opens_around_its_middle_and_converts_whole(hexfarer):
    hexfarer("map", "--mod", "classic", "--radius", 409, "-o", "wide.tmx")
    assert hexfarer("map", "--mod", "classic", "--map", "wide.tmx", "-o", "again.tmx").code == 0
    imported = import_map(Path("again.tmx"), rules_of("classic"))
    assert len(imported.drawn.tiles) == 3 * 407 * 408 + 1 <= 500_000
    assert "has 503,071 tiles, and a game takes 500,000. Only those within 407 of 0,0" in imported.notes[0]


def test_the_part_of_a_large_map_that_opens_is_around_its_start(tmp_path):
    marks = Landmarks(ROW[0], (("beacon", ROW[6]), ("beacon", ROW[2])))
    path = export_map(tmp_path / "m.csv", replace(LAWN, landmarks=marks))
    marks_left = Landmarks(ROW[0], (("beacon", ROW[2]),), ROW[0])
    assert import_map(path, max_tiles=3).drawn == replace(LAWN, tiles=LAWN.tiles[:3], landmarks=marks_left)


def test_a_file_too_large_to_open_is_not_written(hexfarer, monkeypatch, mod):
    limit_map_size(monkeypatch, 50)
    path = mod("as it was", "m.csv")
    result = hexfarer("map", "--radius", 1, "-o", path)
    assert result.code == 1
    assert "cannot be opened again" in result.err
    assert path.read_text() == "as it was"


@pytest.mark.slow
@pytest.mark.parametrize("orientation", ["flat", "pointy"])
def test_an_export_shows_a_mods_own_ground_picture(hexfarer, mod, orientation):
    quarters = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 0, 255)]
    ground = Image.new("RGB", (2, 2))
    data = BytesIO()
    ground.putdata(quarters)
    ground.resize((200, 200), Image.Resampling.NEAREST).save(data, "PNG")
    mod(data.getvalue(), "gems/ground.png")
    rules = mod('[terrain.gems]\ncolor = "#777777"\npicture = "ground.png"', "gems/rules.toml")
    source = mod("q,r,terrain\n3,-1,gems", "one.csv")
    for output in ("m.tmx", "m.png"):
        assert hexfarer("map", "--mod", rules, "--map", source, "--orientation", orientation, "-o", output).code == 0
    run_tiled("tmxrasterizer", "m.tmx", "tiled.png")
    drawn = Image.open("tiled.png").convert("RGBA")
    drawn = drawn.crop(drawn.getbbox())
    assert drawn.getpixel((0, 0))[3] == 0
    for picture, (x, y) in ((drawn.convert("RGB"), (30, 30)), (Image.open("m.png"), (38, 38))):
        assert [picture.getpixel((x + across, y + down)) for down in (-9, 9) for across in (-9, 9)] == quarters
