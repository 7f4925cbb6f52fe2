"""Where the monsters are."""

import esper

from components import Fog, HexPos
from components.expedition import Beacon, Fooled, Monster
from components.expedition.run_state import Winded
from systems import resource
from systems.core.pondering import pondered


def monsters() -> dict[int, HexPos]:
    """Each with its hex, the oldest first."""
    return {entity: pos for entity, (pos, _) in sorted(esper.get_components(HexPos, Monster))}


@pondered
def monsters_in_view() -> dict[int, HexPos]:
    return {entity: pos for entity, pos in monsters().items() if pos in resource(Fog).in_view}


def is_alert(monster: int) -> bool:
    """Whether it would act tonight, and mind the party's walking away."""
    return not (esper.has_component(monster, Fooled) or esper.has_component(monster, Winded))


def beacon_hexes() -> list[HexPos]:
    """No monster walks onto these."""
    return [pos for _, (pos, _) in esper.get_components(HexPos, Beacon)]
