"""A seed is any integer or text."""

import re
from random import randrange
from unicodedata import normalize


def normalize_seed(seed: int | str) -> str:
    """7, "7" and "007" are one seed, and so are the two ways of typing an accent."""
    if number := re.fullmatch(r"\s*(?:\+|(-))?0*([0-9]+)\s*", str(seed)):
        return number[2] if number[2] == "0" else f"{number[1] or ''}{number[2]}"
    return normalize("NFC", str(seed).encode(errors="backslashreplace").decode())


def seed_or_random(seed: str | None) -> str:
    return normalize_seed(randrange(1_000_000) if seed is None else seed)


def parse_typed_seed(text: str) -> str:
    """A seed as a person types it: trimmed, and a random one if it is blank.

    The seed of a save or a map is not typed, and keeps its spaces so that it keeps its world.
    """
    return seed_or_random(text.strip() or None)
