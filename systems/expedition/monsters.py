"""Finds the monsters."""

import esper

from components import HexPos
from components.expedition import Monster
from systems import is_known


def monsters() -> dict[int, HexPos]:
    """Each with its hex, the oldest first."""
    return {entity: pos for entity, (pos, _) in sorted(esper.get_components(HexPos, Monster))}


def known_monsters() -> dict[int, HexPos]:
    """The monsters on known land. The map always shows these, and no others act, so the forecast leaves nobody out."""
    return {entity: pos for entity, pos in monsters().items() if is_known(pos)}
