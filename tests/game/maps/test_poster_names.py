"""Tests directly the algorithm that places the sites' names on a poster."""

from itertools import combinations
from random import Random

import pytest

from game.maps.poster_layout import PixelRect, place_names
from game.mods.media import load_theme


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
