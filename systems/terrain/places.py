"""Finds where in a block of hexes a rule applies: the hexes that meet a `PlaceTest`, and the sides with an `[edge]`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from components.grid import DIRECTIONS
from components.rules import PlaceTest
from components.rules.values import DirectedSearch
from systems.terrain.directions import finds
from systems.terrain.land import HexBlock, Mask

_SLOPE_PHRASES = {"higher": "uphill", "lower": "downhill", "upstream": "upstream"}


class Condition(NamedTuple):
    """One condition of a `PlaceTest`, tried on a block of hexes."""

    key: str
    # A description that is worded to follow "needs", as in "water within 2".
    text: str
    holds: Mask


def suits(test: PlaceTest, land: HexBlock, among: Mask | None = None) -> Mask:
    """Returns a mask of the hexes that meet all conditions of a `PlaceTest`. For a single hex, use `suits_at`.

    `land` is the `Land` of a generation pass, or the result of `read_land`. With `among`, only the hexes in that mask
    can pass. The result is wrong within `test.furthest` hexes of the block's rim.
    """
    passing = np.ones(land.shape, bool) if among is None else among.copy()
    for condition in place_conditions(test, land):
        passing &= condition.holds
        if not passing.any():
            break
    return passing


def place_conditions(test: PlaceTest, land: HexBlock) -> Iterator[Condition]:
    """Yields each condition of a `PlaceTest`, with the hexes of the land that meet it."""
    if test.on is not None:
        yield Condition("on", f"to be on {join_with_or(test.on)}", land.matches(*test.on))
    if isinstance(test.beside, dict):
        for word, (least, most) in test.beside.items():
            count = _count_neighbors(land, land.matches(word))
            text = f"{_format_count(least, most)} {word} beside it"
            yield Condition("beside", text, (count >= least) & (count <= most))
    elif test.beside is not None:
        count = _count_neighbors(land, land.matches(*test.beside))
        yield Condition("beside", f"{join_with_or(test.beside)} beside it", count > 0)
    for word, distance in test.near.items():
        yield Condition("near", f"{word} within {distance}", land.within(land.matches(word), distance))
    for word, distance in test.far_from.items():
        how_near = f"within {distance}" if distance else "on it"
        yield Condition("far_from", f"no {word} {how_near}", ~land.within(land.matches(word), distance))
    for search in test.searches:
        yield Condition("toward", _describe_search(search), finds(search, land))
    for name, (low, high) in test.where.items():
        values = land.climate[name]
        yield Condition("where", f"{name} from {low:g} to {high:g}", (values >= low) & (values <= high))


def describe_place(test: PlaceTest) -> list[str]:
    """Returns the conditions of a `PlaceTest` as phrases for the player.

    >>> test = PlaceTest(on=["planted"], near={"open": 0, "cold": 3}, beside={"wooded": [2, 6], "water": [0, 0]})
    >>> describe_place(test)
    ['planted, open ground', '2 or more wooded beside it', 'no water beside it', 'cold within 3']
    """
    # In `near` and `far_from`, a distance of 0 means the hex itself. Those conditions therefore join `on` in the phrase
    # about the hex's own ground.
    ground = [join_with_or(test.on)] if test.on else []
    ground += [word for word, distance in test.near.items() if distance == 0]
    ground += [f"not {word}" for word, distance in test.far_from.items() if distance == 0]

    phrases = [f"{', '.join(ground)} ground"] if ground else []
    if isinstance(test.beside, dict):
        phrases += [_describe_neighbors(word, least, most) for word, (least, most) in test.beside.items()]
    elif test.beside:
        phrases.append(f"{join_with_or(test.beside)} beside it")
    phrases += [f"{word} within {distance}" for word, distance in test.near.items() if distance]
    phrases += [f"no {word} within {distance}" for word, distance in test.far_from.items() if distance]
    phrases += map(_describe_search, test.searches)
    phrases += [f"{name} from {low:g} to {high:g}" for name, (low, high) in test.where.items()]
    return phrases


def join_with_or(words: list[str]) -> str:
    """Returns a phrase such as "grass or heath", or "nothing" if there are no words."""
    return " or ".join(words) or "nothing"


def _describe_neighbors(word: str, least: int, most: int) -> str:
    """Returns a phrase such as "2 or more water beside it", for `least` to `most` of a hex's 6 neighbours."""
    if most == 6 and least == 1:
        return f"{word} beside it"
    if most == 6 and least < 6:
        return f"{least} or more {word} beside it"
    return f"{_format_count(least, most)} {word} beside it"


def _describe_search(search: DirectedSearch) -> str:
    """Returns a phrase such as "dune just to the west" or "lava within 3 upstream", for one condition of `toward`."""
    words = join_with_or(search.words)
    way = _SLOPE_PHRASES.get(search.direction, f"to the {search.direction}")
    return f"{words} just {way}" if search.distance == 1 else f"{words} within {search.distance} {way}"


def _format_count(least: int, most: int) -> str:
    if least != most:
        return f"{least} to {most}"
    return str(least) if least else "no"


def _count_neighbors(land: HexBlock, mask: Mask) -> np.ndarray:
    """Returns, for each hex, how many of its six neighbours are in the mask."""
    return sum((land.toward(mask.view(np.uint8), step) for step in DIRECTIONS), np.zeros(land.shape, np.uint8))


def find_edges(land: HexBlock) -> NDArray[np.int8]:
    """Returns which `[edge]` rule, such as a cliff, applies on each side of each hex, in an array by [side, q, r].

    Each item is the rule's index, or -1 for no edge. Edges are computed and never stored, because they follow from the
    two hexes that they separate. A generation pass that calls this must add 1 to its `reach`.
    """
    edges = np.full((6, *land.shape), -1, np.int8)
    for index, (name, rule) in enumerate(land.rules.edge.items()):
        first, second = map(land.matches, rule.between)
        for side, step in enumerate(DIRECTIONS[:3]):
            has_edge = (first & land.toward(second, step)) | (second & land.toward(first, step))
            if rule.chance < 1:
                has_edge &= land.rolls(f"edge {name} {side}") < rule.chance
            edges[side][has_edge] = index
    # Two neighbours share each edge, so sides 3 to 5 are copied from the neighbours' sides 0 to 2.
    for side, step in enumerate(DIRECTIONS[:3]):
        edges[side + 3] = land.toward(edges[side], -step)
    return edges
