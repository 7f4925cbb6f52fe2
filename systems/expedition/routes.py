"""Where the party is, and the ways that it knows."""

import esper

from components import HexPos
from components.expedition.party import Party
from components.grid import find_path
from systems import is_known, move_cost_at


def the_party() -> tuple[int, HexPos, Party]:
    ((entity, (pos, party)),) = esper.get_components(HexPos, Party)
    return entity, pos, party


def cost_to_enter(pos: HexPos) -> float | None:
    """None where the party cannot go, or knows nothing."""
    return move_cost_at(pos) if is_known(pos) else None


def known_route(goal: HexPos) -> list[HexPos] | None:
    """The cheapest way from the party over known tiles, its own hex included."""
    return find_path(the_party()[1], goal, cost_to_enter)
