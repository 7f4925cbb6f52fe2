"""The one test of a place. Sites, changes and the plugins' own rules all ask here."""

from collections.abc import Iterator

import numpy as np

from components.grid import DIRECTIONS
from components.rules import PlaceTest
from systems.terrain.land import HexBlock, Mask


def suits(test: PlaceTest, land: HexBlock, among: Mask | None = None) -> Mask:
    """Where the whole test holds. It is right from `test.furthest` hexes inside the block's rim."""
    found = np.ones(land.shape, bool) if among is None else among.copy()
    for _, holds in place_conditions(test, land):
        found &= holds
        if not found.any():
            break
    return found


def place_conditions(test: PlaceTest, land: HexBlock) -> Iterator[tuple[str, Mask]]:
    """Each thing that a test asks for, in words, and where it holds."""
    if test.on is not None:
        yield f"to be on {join_with_or(test.on)}", land.matches(*test.on)
    if isinstance(test.beside, dict):
        for word, (least, most) in test.beside.items():
            count, wanted = _count_beside(land, land.matches(word)), least if least == most else f"{least} to {most}"
            yield f"{wanted or 'no'} {word} beside it", (count >= least) & (count <= most)
    elif test.beside is not None:
        yield f"{join_with_or(test.beside)} beside it", _count_beside(land, land.matches(*test.beside)) > 0
    for word, distance in test.near.items():
        yield f"{word} within {distance}", land.within(land.matches(word), distance)
    for word, distance in test.far_from.items():
        yield f"no {word} {f'within {distance}' if distance else 'on it'}", ~land.within(land.matches(word), distance)
    for name, (low, high) in test.where.items():
        yield f"{name} from {low:g} to {high:g}", (land.climate[name] >= low) & (land.climate[name] <= high)


def describe_place(test: PlaceTest) -> list[str]:
    """Each part of a test of a place, in words for the player.

    >>> test = PlaceTest(on=["planted"], near={"open": 0, "cold": 3}, beside={"wooded": [2, 6], "water": [0, 0]})
    >>> describe_place(test)
    ['planted, open ground', '2 or more wooded beside it', 'no water beside it', 'cold within 3']
    """
    own = [*([join_with_or(test.on)] if test.on else []), *(word for word, far in test.near.items() if not far)]
    own += [f"not {word}" for word, far in test.far_from.items() if not far]
    counts = (
        test.beside if isinstance(test.beside, dict) else {join_with_or(test.beside): [1, 6]} if test.beside else {}
    )
    return [
        *([f"{', '.join(own)} ground"] if own else []),
        *(f"{_how_many(*span)}{word} beside it" for word, span in counts.items()),
        *(f"{word} within {far}" for word, far in test.near.items() if far),
        *(f"no {word} within {far}" for word, far in test.far_from.items() if far),
        *(f"{name} from {low:g} to {high:g}" for name, (low, high) in test.where.items()),
    ]


def _how_many(least: int, most: int) -> str:
    if most == 6 and least < 6:
        return "" if least == 1 else f"{least} or more "
    return f"{least or 'no'} " if least == most else f"{least} to {most} "


def join_with_or(words: list[str]) -> str:
    return " or ".join(words) or "nothing"


def _count_beside(land: HexBlock, mask: Mask) -> np.ndarray:
    return sum((land.toward(mask.view(np.uint8), step) for step in DIRECTIONS), np.zeros(land.shape, np.uint8))
