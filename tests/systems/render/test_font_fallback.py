"""Tests directly how a font is chosen for a text whose letters the style's own font lacks."""

import pytest

from game.mods.media import load_theme
from systems.view.fonts import font_for, lacks_glyph, load_font

LATIN_GREEK_AND_CYRILLIC = [chr(code) for code in (*range(0xC0, 0x530), *range(0x1E00, 0x2000))]


@pytest.mark.slow
def test_every_latin_greek_and_cyrillic_letter_that_liberation_has_can_be_set_in_every_style():
    all_letters = filter(str.isalpha, LATIN_GREEK_AND_CYRILLIC)
    letters = [letter for letter in all_letters if not lacks_glyph("Sans_Regular", letter)]
    assert len(letters) > 1300
    for name in {style.font for style in load_theme().text.values()}:
        assert font_for("Ærø Ωμέγα Жизнь", name, 16) is load_font(name, 16)
        for letter in letters:
            font = font_for(letter, name, 16)
            assert not font.lacks(letter), (name, letter)
