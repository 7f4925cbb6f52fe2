"""Where the monsters are."""

import esper

from components import Fog, HexPos
from components.actors import Hunting
from components.expedition import Beacon, Fooled, Guardian, Monster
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


def foes_in_view() -> dict[int, HexPos]:
    """All but those that have left the party alone for good."""
    return {monster: pos for monster, pos in monsters_in_view().items() if not has_left(monster)}


def has_left(monster: int) -> bool:
    return (esper.try_component(monster, Fooled) or Fooled(0)).for_good


def drive_off(monster: int) -> None:
    if not esper.has_component(monster, Guardian):
        esper.add_component(monster, Fooled(1, for_good=True))
        esper.try_remove_component(monster, Hunting)


def beacon_hexes() -> list[HexPos]:
    """No monster walks onto these."""
    return [pos for _, (pos, _) in esper.get_components(HexPos, Beacon)]
