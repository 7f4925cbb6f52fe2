"""Roads as map files spell them, and the joining up of those whose sides a file leaves out."""

import re
from collections.abc import Iterable, Mapping

from components import HexPos, Road
from components.grid import DIRECTIONS
from components.rules import Rules
from game.maps.map_names import entry_named, written_id

_SIDES = re.compile(r"(?:^|[ :])(?:(?:to ?)?(?P<sides>[0-9][0-9 ,;+/]*)|alone)$", re.IGNORECASE)


def written_road(rules: Rules, road: Road) -> str:
    sides = "to " + " ".join(map(str, road.sides)) if road.sides else "alone"
    return f"{written_id(rules.road, road.id)} {sides}"


def split_road(rules: Rules, text: str) -> tuple[str, tuple[int, ...] | None]:
    """What names the road, and its sides if the text gives them."""
    found = _SIDES.search(text)
    # A number by itself is no side: spreadsheets write 1 and 0 for yes and no.
    if not found or entry_named(rules.road, text) or text.isdigit():
        return text, None
    return text[: found.start()].rstrip(" :,"), tuple(sorted(set(map(int, re.findall(r"\d", found["sides"] or "")))))


def joined_roads(roads: Mapping[HexPos, Road], loose: Iterable[HexPos]) -> dict[HexPos, Road]:
    """Each of the `loose` hexes is joined to the roads beside it, but never so that three make a triangle."""
    links = {(pos, side) for pos in loose if pos in roads for side in range(6) if pos + DIRECTIONS[side] in roads}
    sides = {each: set(roads[each].sides) for pos, side in links for each in (pos, pos + DIRECTIONS[side])}

    def rank(link: tuple[HexPos, int]) -> tuple[bool, int]:
        """A road that already leads here comes first, and then a link that is part of a straight run."""
        pos, step, back = link[0], DIRECTIONS[link[1]], (link[1] + 3) % 6
        return back not in roads[pos + step].sides, -(pos - step in roads) - (pos + step + step in roads)

    for pos, side in sorted(sorted(links), key=rank):
        near, back = pos + DIRECTIONS[side], (side + 3) % 6
        by_a_third = any((side + turn) % 6 in sides[pos] and (back - turn) % 6 in sides[near] for turn in (1, -1))
        if back in sides[near] or not by_a_third:
            sides[pos].add(side)
            sides[near].add(back)
    return {pos: Road(road.id, tuple(sorted(sides[pos]))) if pos in sides else road for pos, road in roads.items()}


def dead_ends(roads: Mapping[HexPos, Road]) -> list[tuple[HexPos, HexPos]]:
    """Each hex whose road leads to a neighbour from which none comes back, with that neighbour."""
    links = ((pos, pos + DIRECTIONS[side], (side + 3) % 6) for pos, road in roads.items() for side in road.sides)
    return [(pos, near) for pos, near, back in links if near not in roads or back not in roads[near].sides]
