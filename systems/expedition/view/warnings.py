"""What the map warns of: tomorrow's Blight, and how each monster fares."""

from collections.abc import Iterator
from functools import lru_cache

import esper

from components import Border, Health, HexPos, Layout, Tag, Wash
from components.actors import ConditionRule
from components.expedition import Fooled, Guardian, Root
from components.expedition.run_state import Winded
from components.expedition.run_view import Doomed
from components.ui.looks import Shape
from systems import has_resource, inbox, is_known, resource, rules, set_resource
from systems.actors import conditions_of
from systems.expedition.blight import days_until_blight, taken_tonight
from systems.expedition.monsters import monsters_in_view
from systems.expedition.view.tonight import Tonight


class DoomSystem(esper.Processor):
    """Reads any event, since any may change the Blight's course. Writes Doomed."""

    def process(self, dt: float) -> None:
        if inbox(object) or not has_resource(Doomed):
            set_resource(Doomed(tuple(filter(is_known, taken_tonight()))))


def shapes() -> Iterator[Shape]:
    doomed, layout = resource(Doomed).hexes, resource(Layout)
    yield Wash(doomed, "blight_coming", 0.4)
    yield _front(doomed)
    for monster, (pos, _) in esper.get_components(HexPos, Guardian):
        # It never moves, so the party knows that it is there. A root shows from afar anyway.
        if is_known(pos) and monster not in monsters_in_view() and not esper.has_component(monster, Root):
            yield Tag(pos, "Guarded", "danger", layout.height * 0.38, 60)
    for monster, pos in monsters_in_view().items():
        health = esper.component_for_entity(monster, Health)
        traits = [rules().entries(ConditionRule).name_of(name).lower() for name in conditions_of(monster)]
        traits += [text for tag, text in ((Fooled, "unaware"), (Winded, "winded")) if esper.has_component(monster, tag)]
        odds = resource(Tonight).odds.get(monster)
        words = " · ".join(filter(None, (str(health.current), odds, ", ".join(traits))))
        color = "danger" if odds else "accent" if traits else "text"
        yield Tag(pos, words, color, layout.height * 0.36, 200, "icon_health")


@lru_cache(maxsize=1)
def _front(doomed: tuple[HexPos, ...]) -> Border:
    """Where tomorrow's Blight will end."""
    fallen = [near for pos in doomed for near in pos.neighbors() if days_until_blight(near) in (0, 1)]
    return Border(doomed, "blight", joins=fallen)
