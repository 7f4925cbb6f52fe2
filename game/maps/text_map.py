"""Small maps as text, for tests: a letter for each tile, with every other row indented by one.

f f g
 f g g"""

from collections.abc import Mapping

from components import HexPos
from systems import resource, terrain_at
from systems.core.tiles import Tiles


def parse_text_map(picture: str, legend: Mapping[str, str]) -> tuple[tuple[HexPos, str], ...]:
    """Along a row q grows, and downwards r falls, as on the screen with pointy hexes."""
    letters = [
        (x, y, letter) for y, line in enumerate(picture.splitlines()) for x, letter in enumerate(line) if letter.strip()
    ]
    tiles = []
    for x, y, letter in letters:
        across, down = x - letters[0][0], y - letters[0][1]
        if (across + down) % 2:
            raise ValueError(
                f'"{letter}" in row {down + 1} is between two hexes: space the letters, and indent every other row'
            )
        if letter not in legend:
            raise ValueError(f'"{letter}" in row {down + 1} is not in the legend')
        tiles.append((HexPos((across + down) // 2, -down), legend[letter]))
    return tuple(tiles)


def format_text_map(legend: Mapping[str, str]) -> str:
    letters = {terrain: letter for letter, terrain in legend.items()}
    cells = {(2 * pos.q + pos.r, -pos.r): letters.get(terrain_at(pos), "?") for pos in resource(Tiles).at}
    if not cells:
        return ""
    xs, ys = (range(min(values), max(values) + 1) for values in zip(*cells, strict=True))
    return "\n".join("".join(cells.get((x, y), " ") for x in xs).rstrip() for y in ys)
