"""What the map warns of: tomorrow's Blight, and how each monster fares."""

from collections.abc import Iterator
from functools import lru_cache

import esper

from components import Border, Ending, Health, HexPos, Layout, Tag, Wash
from components.actors import ActionRule, ConditionRule
from components.expedition import Fooled, Guardian, Root
from components.expedition.run_state import Winded
from components.expedition.run_view import Doomed
from components.ui.looks import Shape
from systems import has_resource, inbox, is_known, resource, rules, set_resource
from systems.actors import conditions_of
from systems.expedition.blight import days_until_blight, taken_tonight
from systems.expedition.monsters import has_left, monsters_in_view
from systems.expedition.view.tonight import Tonight
from systems.expedition.words import percent


class DoomSystem(esper.Processor):
    """Reads any event, since any may change the Blight's course. Writes Doomed."""

    def process(self, dt: float) -> None:
        if inbox(object) or not has_resource(Doomed):
            set_resource(Doomed(tuple(filter(is_known, taken_tonight()))))


def shapes() -> Iterator[Shape]:
    if has_resource(Ending):
        return
    doomed, layout = resource(Doomed).hexes, resource(Layout)
    yield Wash(doomed, "blight_coming", 0.4)
    yield _front(doomed)
    for monster, (pos, _) in esper.get_components(HexPos, Guardian):
        # It never moves, so the party knows that it is there. A root shows from afar anyway.
        if is_known(pos) and monster not in monsters_in_view() and not esper.has_component(monster, Root):
            yield Tag(pos, "Guarded", "danger", layout.height * 0.38, 60)
    for monster, pos in monsters_in_view().items():
        yield from _tags_of(monster, pos, layout.height)


def _tags_of(monster: int, pos: HexPos, height: float) -> Iterator[Tag]:
    """Its health is short, so that it finds room at its feet. The rest is left out where there is none."""
    health, attack = esper.component_for_entity(monster, Health), resource(Tonight).attacks.get(monster)
    yield Tag(pos, str(health.current), "danger" if attack else "text", height * 0.24, 200, "icon_health")
    words = [f"{len(check.chances)} at {percent(check.chances[0])}"] if attack and (check := attack.check) else []
    words += [rules().entries(ConditionRule).name_of(name).lower() for name in conditions_of(monster)]
    words += ["has fled" if has_left(monster) else "unaware"] * esper.has_component(monster, Fooled)
    words += ["winded"] * esper.has_component(monster, Winded)
    if words:
        icon = rules().entries(ActionRule)[attack.action].prop if attack else None
        yield Tag(pos, ", ".join(words), "danger" if attack else "accent", height * 0.46, 110, icon)


@lru_cache(maxsize=1)
def _front(doomed: tuple[HexPos, ...]) -> Border:
    """Where tomorrow's Blight will end."""
    fallen = [near for pos in doomed for near in pos.neighbors() if days_until_blight(near) in (0, 1)]
    return Border(doomed, "blight", joins=fallen)
