"""Names for sites, made by the seed from the parts in the rules."""

import math
from functools import lru_cache
from random import Random

from components import HexPos
from components.rules import Rules
from systems.core.chance import key_for

_WIDEST_PATTERN = 64


def site_name(seed: str, rules: Rules, site: str, pos: HexPos) -> str:
    """Names are dealt to a repeating pattern of small patches, so that no two sites near each other share one."""
    rule = rules.site[site]
    if not rule.names:
        return ""
    dealt = _dealt(key_for(seed, f"names {site}"), math.prod(map(len, rule.names)))
    # A patch is too small to hold two sites of one kind.
    side, patch = math.isqrt(len(dealt)), (rule.spacing + 1) // 2
    number, name = dealt[pos.q // patch % side * side + pos.r // patch % side], ""
    for parts in rule.names:
        number, place = divmod(number, len(parts))
        name += parts[place]
    return name.strip()


@lru_cache(maxsize=32)
def _dealt(key: int, possible: int) -> list[int]:
    rng, wanted = Random(key), min(_WIDEST_PATTERN, math.isqrt(possible)) ** 2
    # Of Random's methods, only `random` is promised to give the same numbers in every version of Python.
    dealt: dict[int, None] = {}
    while len(dealt) < wanted:
        dealt[int(rng.random() * possible)] = None
    return list(dealt)
