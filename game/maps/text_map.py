"""Small maps as text, for `Game.from_picture`. Each tile is a letter, and every other row is indented by a space:

    f f g
     f g g

A legend gives the terrain of each letter. As on the screen with pointy hexes, q grows to the right and r grows upwards.
"""

from collections.abc import Mapping

from components import HexPos
from systems import resource, terrain_at
from systems.core.tiles import Tiles


def parse_text_map(picture: str, legend: Mapping[str, str]) -> tuple[tuple[HexPos, str], ...]:
    """Parses a map drawn in letters into (hex, terrain id) pairs. The first letter is on hex 0,0."""
    tiles = []
    first_letter_at = None
    for y, line in enumerate(picture.splitlines()):
        for x, letter in enumerate(line):
            if letter.isspace():
                continue
            if first_letter_at is None:
                first_letter_at = (x, y)
            first_x, first_y = first_letter_at
            column = x - first_x
            row = y - first_y
            if (column + row) % 2:
                raise ValueError(
                    f'"{letter}" in row {row + 1} is between two hexes: space the letters, and indent every other row'
                )
            if letter not in legend:
                raise ValueError(f'"{letter}" in row {row + 1} is not in the legend')
            tiles.append((HexPos((column + row) // 2, -row), legend[letter]))
    return tuple(tiles)


def format_text_map(legend: Mapping[str, str]) -> str:
    """Returns the current game's tiles as text. A terrain that is not in the legend is shown as "?"."""
    letter_of = {terrain: letter for letter, terrain in legend.items()}
    letter_at = {(2 * pos.q + pos.r, -pos.r): letter_of.get(terrain_at(pos), "?") for pos in resource(Tiles).at}
    if not letter_at:
        return ""
    xs, ys = zip(*letter_at, strict=True)
    columns = range(min(xs), max(xs) + 1)
    lines = ("".join(letter_at.get((x, y), " ") for x in columns) for y in range(min(ys), max(ys) + 1))
    return "\n".join(line.rstrip() for line in lines)
