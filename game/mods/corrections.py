"""What a refused value was probably meant to be. A guess is offered only if the rules would take it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from PIL import ImageColor

from game.mods.faults import items_in

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def correction(value: Any, accepts: Callable[[Any], bool]) -> Any:
    """None if there is no good guess.

    >>> is_chance = lambda value: isinstance(value, float) and 0 <= value <= 1
    >>> [correction(value, is_chance) for value in ("30%", 30, "0,3", 1.5, "often")]
    [0.3, 0.3, 0.3, None, None]
    """
    # Only a share can have been meant as a percentage: a weight of "30%" is not 0.3.
    is_share = not accepts(2)
    return next(filter(accepts, _guesses(value, is_share)), None)


def _guesses(value: Any, is_share: bool) -> Iterator[Any]:
    if isinstance(value, list):
        numbers = [_number(item, is_share) for item in value]
        if None not in numbers:
            yield from (numbers, value[::-1])
        if all(isinstance(item, str) for item in value):
            yield [part for item in value for part in items_in(item)]
        if len(value) == 1:
            yield value[0]
        return
    if (number := _number(value, is_share)) is not None:
        yield number
    if (word := str(value).strip().lower()) in _TRUTHS:
        yield _TRUTHS[word]
    if isinstance(value, str):
        yield from (value.strip(), word, f"#{word}")
        with suppress(ValueError):
            yield "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(word))


def _number(value: Any, is_share: bool) -> float | None:
    # Three digits after a comma may be thousands, so that is not guessed at.
    found = re.fullmatch(r"\s*(-?\d{0,9}\.\d+|-?\d{1,9}(?:,\d{1,2})?)\s*(%?)\s*", str(value))
    if not found or (found[2] and not is_share):
        return None
    number = float(found[1].replace(",", "."))
    if found[2] or (is_share and 2 <= number <= 100):
        number = round(number / 100, 9)
    return int(number) if number.is_integer() else number
