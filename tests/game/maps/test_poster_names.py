"""How the sites' names are placed on a picture of a map, and what an export says of those that it does not show."""

import re
from itertools import combinations
from random import Random

import pytest
from PIL import Image

from components import Menu
from game.maps.poster_layout import PixelRect, place_names
from game.mods.media import load_theme
from game.window.dialogs import PageData
from systems import resource
from tests.support.application import Application


@pytest.mark.parametrize("hex_size", [16, 64, 300])
def test_names_hide_no_name_and_no_site_and_stay_on_the_poster(hex_size):
    rng = Random(1)
    room = PixelRect(0, 0, 30 * hex_size, 30 * hex_size)
    sites = sorted({(rng.randrange(31) * hex_size, rng.randrange(31) * hex_size) for _ in range(60)})
    names = {at: rng.choice(["Ash", "Oakham", "Great Missenden upon the Water"]) for at in sites}
    placed = place_names(names, sites, hex_size, room, load_theme()).values()
    boxes = [text.rect for text in placed]
    assert len(placed) >= (30 if hex_size == 16 else len(sites))
    assert all(max(12, hex_size / 5) <= text.height <= max(12, hex_size / 3) for text in placed)
    assert not any(box.overlaps(other) for box, other in combinations(boxes, 2))
    assert not any(box.overlaps(PixelRect(x - 2, y - 2, x + 2, y + 2)) for box in boxes for x, y in sites)
    assert all(0 <= min(box) <= max(box) <= room.right for box in boxes)


PLAIN_AND_POSTER = [(), pytest.param(("--art", "--hex-size", 40), marks=pytest.mark.slow)]


def row_of_villages(mod, names):
    rows = (f"{q},0,grass,village,{name}" for q, name in enumerate(names))
    return mod("\n".join(["q,r,terrain,site,name", *rows]), "towns.csv")


@pytest.mark.parametrize("options", PLAIN_AND_POSTER)
def test_an_export_names_what_its_font_cannot_draw_and_draws_no_boxes(hexfarer, mod, tmp_path, options):
    def export(*names):
        result = hexfarer("map", "--map", row_of_villages(mod, names), "--seed", 1, "-o", "map.png", *options)
        with Image.open(tmp_path / "map.png") as picture:
            return result.err, picture.tobytes()

    notes, with_chinese = export("כפר", "", "松林", "", "Ko\u0308ln 河")
    assert 'left out of "松林" at 2,0, "Ko\u0308ln 河" at 4,0.' in notes
    notes, without_chinese = export("כפר", "", "", "", "Ko\u0308ln")
    assert "left out" not in notes
    assert with_chinese == without_chinese


@pytest.mark.parametrize("options", PLAIN_AND_POSTER)
def test_an_export_names_the_sites_whose_names_have_no_room(hexfarer, mod, options):
    names = [f"Great Missenden upon the Water {number}" for number in range(30)]
    notes = hexfarer("map", "--map", row_of_villages(mod, names), "-o", "map.png", *options).err
    count = int(re.search(r"no room for (\d+) of the names", notes)[1])
    assert 10 < count < 30
    assert len(re.findall(r'Water (\d+)" at \1,0', notes)) == 8
    assert f" and {count - 8} more." in notes


def test_a_plain_picture_whose_hexes_are_too_small_for_names_says_so(hexfarer):
    notes = hexfarer("map", "--seed", 3, "--radius", 125, "-o", "map.png").err
    assert re.search(r'no room for [\d,]+ of the names: "\w', notes)


def test_an_export_from_the_editor_shows_its_warnings_until_they_are_closed(mod):
    editor = Application(map_file=row_of_villages(mod, ["松林"]))
    editor.press("E")
    editor.click_button("As a plain picture (.png)")
    assert resource(Menu).pages == ["message"]
    assert '"松林" at 0,0' in resource(PageData).message
