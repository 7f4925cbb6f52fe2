"""Tests directly how a font is chosen for a text, and how the text's glyphs are put in order and in place."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from game.mods.media import load_theme
from systems.view.fonts import font_for, lacks_glyph, load_font
from systems.view.shaping import index_by_glyph_number
from tests.support.mod_loading import ASSETS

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


def ink(text, name="FiraSans-Regular"):
    """Returns where a text covers the pixels, at a size of 60."""
    image = Image.new("L", (600, 120))
    font_for(text, name, 60).draw(ImageDraw.Draw(image), (20, 20), text, 255)
    return np.asarray(image) > 127


def middle_x(pixels):
    columns = np.nonzero(pixels)[1]
    return (columns.min() + columns.max()) / 2


@pytest.mark.parametrize("name", ["FiraSans-Regular", "Vollkorn-Black", "Vollkorn-Medium Italic"])
def test_a_separate_accent_gives_the_same_letter_as_a_composed_one(name):
    separate = ink("u\u0308", name)
    composed = ink("ü", name)
    assert (separate & composed).sum() > 0.85 * (separate | composed).sum()


@pytest.mark.parametrize("letter", ["\N{CYRILLIC SMALL LETTER YU}", "ọ"])
def test_an_accent_that_has_no_composed_form_stands_over_its_letter(letter):
    plain = ink(letter)
    above_letter = slice(0, np.nonzero(plain)[0].min() - 2)
    accent = ink(f"{letter}\u0301m")[above_letter]
    assert abs(middle_x(accent) - middle_x(plain)) < 10


def test_hebrew_is_drawn_from_the_right():
    yod = "\N{HEBREW LETTER YOD}"
    lamed = "\N{HEBREW LETTER LAMED}"
    word = ink(lamed + yod * 5)
    # Only the lamed reaches above the other letters.
    above_others = slice(0, np.nonzero(ink(yod))[0].min() - 2)
    assert middle_x(word[above_others]) > middle_x(word) + 20


def test_a_number_inside_hebrew_is_read_from_the_left_and_latin_words_keep_their_places():
    text = "ab אבג 12 דה cd"
    font = font_for(text, "FiraSans-Regular", 20)
    after = {letter: font.caret_x(text, index) for index, letter in enumerate(text, 1)}
    assert "".join(sorted("abאבג12דהcd", key=after.get)) == "abהד12גבאcd"


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("אב \u0308\u200d\u202e\u2067(1"), max_size=12))
def test_any_text_can_be_measured_and_drawn(text):
    font = font_for(text, "Vollkorn-Bold", 16)
    font.draw(ImageDraw.Draw(Image.new("L", (50, 20))), (0, 0), text, 255, outline=1)
    assert all(-20 <= font.caret_x(text, caret) <= font.width(text) + 20 for caret in range(len(text) + 1))


@pytest.mark.parametrize(
    ("weight", "nearest"),
    [("Light", "Regular"), ("Italic", "Regular"), ("Bold", "SemiBold"), ("BlackItalic", "SemiBold")],
)
def test_every_weight_of_fira_sans_gives_the_nearer_of_the_two_that_are_bundled(weight, nearest):
    assert (ink("Hex", f"FiraSans-{weight}") == ink("Hex", f"FiraSans-{nearest}")).all()
    with pytest.raises(OSError):
        load_font(f"FiraSans-{weight}er", 16)


def test_plain_english_falls_back_too_if_a_games_own_font_has_no_latin(tmp_path):
    # This copy of a font has a character map without any letter.
    path = tmp_path / "NoLatin.ttf"
    path.write_bytes(index_by_glyph_number((ASSETS / "fonts/FiraSans-Regular.ttf").read_bytes()))
    assert font_for("New game", str(path), 16) is load_font("Sans_Regular", 16)
