"""Turns a world's seed, which may be any integer or text, into one standard form."""

import re
from random import randrange
from unicodedata import normalize

_RANDOM_SEED_LIMIT = 1_000_000


def normalize_seed(seed: int | str) -> str:
    """Returns a seed as text. All spellings of a number give the same seed, as do both ways of typing an accent.

    >>> [normalize_seed(seed) for seed in (7, "007", "+7", "-0", "moor")]
    ['7', '7', '7', '0', 'moor']
    """
    number = re.fullmatch(r"\s*([-+]?)0*([0-9]+)\s*", str(seed))
    if number:
        sign, digits = number.groups()
        return f"-{digits}" if sign == "-" and digits != "0" else digits
    # A command-line argument that is not valid UTF-8 contains surrogates, which could not be saved.
    return normalize("NFC", str(seed).encode(errors="backslashreplace").decode())


def seed_or_random(seed: str | None) -> str:
    return normalize_seed(randrange(_RANDOM_SEED_LIMIT) if seed is None else seed)


def parse_typed_seed(text: str) -> str:
    """Returns the seed that a person typed, without the spaces around it. A blank text gives a random seed.

    Do not use this for the seed of a save or a map, which must keep its spaces in order to keep its world.
    """
    return seed_or_random(text.strip() or None)
