"""Checks what the keys X and J say about directions, counts, decks, passages and pictures."""

import pytest

from components import HexPos
from systems.debug.birth_explanation import birth_verdicts
from tests.support.desk import Desk
from tests.support.worlds import PLAIN, finite_terrains, world_of

OASES = f"""
world.radius = 9
field.elevation.scale = 5
terrain.sand = {{ color = "#ff0" }}
terrain.spring = {{ color = "#00f", weight = 0 }}
terrain.palms = {{ color = "#0f0", weight = 0 }}
change.springs = {{ at_birth = true, to = "spring", spacing = 7 }}
change.palms = {{ at_birth = true, after = "springs", toward = {{ west = ["spring"] }}, to = "palms" }}
change.shade = {{ on = ["sand"], toward = {{ west = {{ palms = 3 }}, higher = ["sand"] }}, to = "palms", spacing = 2 }}
{PLAIN}"""
ORIGIN = HexPos(0, 0)
EAST = HexPos(1, 0)


def first_hex_of(terrain, *mods):
    return min(pos for pos, found in finite_terrains(world_of(*mods)).items() if found == terrain)


def listed_by_j(*mods):
    """Returns the texts of the page that the key J opens, through all of its pages."""
    desk = Desk(mods, "world")
    desk.press("J")
    shown = desk.texts()
    desk.press("PageDown")
    return shown + desk.texts()


def explained_by_x(pos, *mods):
    desk = Desk(mods, "world")
    desk.press("X")
    desk.point_at(pos)
    return desk.texts()


def test_x_says_what_spacing_after_and_toward_did(mod):
    palms = first_hex_of("palms", mod(OASES))
    assert {
        "The growth rule gives sand here, with these odds. A change or other rules made it palms.",
        "suits, but had a rival nearer than 7",
        'fired on sand, after "springs"',
    } <= set(explained_by_x(palms, mod(OASES)))
    assert 'needs spring just to the west, after "springs"' in explained_by_x(palms - EAST, mod(OASES))


@pytest.mark.parametrize(
    ("world", "verdict"),
    [
        ("island", ("sea", "cannot alter a dealt tile")),
        ("island", ("harbour", "one of exactly 9, on water ground")),
        ("cave", ("source", "suits, but is not among the 1 chosen")),
        ("cave", ("connected", "cut a passage through wall, to join all floor")),
    ],
)
def test_x_explains_decks_counts_and_passages(world, verdict):
    Desk([world], "world")
    assert any(verdict in birth_verdicts(pos) for pos in ORIGIN.spiral(20))


def test_x_names_a_fields_picture():
    assert any(text.endswith(", from its picture") for text in explained_by_x(ORIGIN, "kingdom"))


def test_j_lists_directions_spacing_and_order(mod):
    assert {
        "Sand ground, with palms within 3 to the west and sand just uphill: turns palms.",
        "at least 7 apart, when the world is made",
        "when the world is made, after springs",
    } <= set(listed_by_j(mod(OASES)))


@pytest.mark.parametrize(("lasts", "text"), [(1, "for 1 turn"), (2, "for 2 turns")])
def test_j_says_how_long_a_change_lasts(mod, lasts, text):
    flood = f'{OASES}\n[change.flood]\non = ["sand"]\nto = "spring"\nlasts = {lasts}\n'
    assert f"Sand ground: turns spring, {text}." in listed_by_j(mod(flood))


@pytest.mark.parametrize(
    ("world", "text"),
    [
        ("island", "These tiles are dealt in the middle of the world: 4 forest"),
        ("island", "exactly 9, when the world is made"),
        ("cave", "All floor is joined, by short passages of floor."),
        ("kingdom", "It is read from a picture."),
    ],
)
def test_j_lists_decks_counts_passages_and_pictures(world, text):
    assert any(line.startswith(text) for line in listed_by_j(world))
