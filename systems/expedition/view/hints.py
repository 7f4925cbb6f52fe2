"""A first run teaches itself: one hint at a time, each when it applies. A lesson stays until it has been done."""

from collections.abc import Callable

import esper

from components import Controls, Ending, Icon, Label, LandChanged, Panel, Settings, column, row
from components.actors import Acted
from components.expedition import DayRule, Encounter, Morning, Planted
from components.expedition.entries import HintRule
from components.expedition.view_state import HintState
from systems import coming_changes, has_resource, inbox, is_known, key_button, resource, rules, set_resource
from systems.expedition.rules.beacons import rite_of
from systems.expedition.rules.encounters import waiting_events
from systems.expedition.rules.queries import (
    beacons,
    here,
    heroes,
    is_night,
    known_monsters,
    party_mover,
    party_state,
    plant_reach,
    stores,
)
from systems.expedition.rules.veins import veins

_WIDTH = 480
_LOW_SUPPLIES = 5
_FIGHTING_DISTANCE = 3


def _is_beside_a_line() -> bool:
    return any(pos.distance(here()) <= plant_reach() for vein in veins().values() for pos in vein.ahead[:-1])


_SITUATIONS: dict[str, Callable[[], object]] = {
    "start": lambda: True,
    "walked": lambda: len(party_state().trail) > 1,
    "tired": lambda: party_mover().points < 1,
    "site": waiting_events,
    "monster": lambda: any(pos.distance(here()) <= _FIGHTING_DISTANCE for pos in known_monsters().values()),
    "hungry": lambda: rules().table(DayRule).eats and stores().supplies <= _LOW_SUPPLIES,
    "blight": lambda: any(vein.head for vein in veins().values()),
    "night": is_night,
    "seed": lambda: stores().seeds and _is_beside_a_line(),
    "rite": lambda: any(rite_of(beacon) for _, beacon in beacons()),
    "answer": coming_changes,
    "planted": lambda: party_state().shaped,
}


class HintSystem(esper.Processor):
    """Reads Morning, Planted, LandChanged, Acted and Controls. Writes the Advice, and the hints seen."""

    def process(self, dt: float) -> None:
        advice = resource(HintState)
        is_dismissed = resource(Controls).pressed("dismiss")
        if advice.looked and not (inbox(object) or is_dismissed):
            return
        hints = rules().entries(HintRule)
        settings = resource(Settings)
        deeds = _deeds()
        done = [key for key, rule in hints.items() if rule.until in deeds]
        if advice.hint and advice.hint in hints and (is_dismissed or (inbox(Morning) and not hints[advice.hint].until)):
            done.append(advice.hint)
        seen = tuple(dict.fromkeys([*settings.hints_seen, *done]))
        if seen != settings.hints_seen:
            set_resource(settings.model_copy(update={"hints_seen": seen}))
        advice.hint = next((key for key, rule in hints.items() if key not in seen and _SITUATIONS[rule.when]()), None)
        # Play reads an event one frame after the view does, so the next frame looks again.
        advice.looked = not inbox(object)


def panel() -> Panel | None:
    hint = resource(HintState).hint
    if hint is None or has_resource(Ending) or has_resource(Encounter) or stores().boons:
        return None
    rule = rules().entries(HintRule)[hint]
    dismiss = key_button("dismiss", "Skip" if rule.until else "OK")
    content = row(Icon(rule.icon, 30) if rule.icon else None, column(Label(rule.text, "small", "accent")), dismiss)
    return Panel(content, "top", _WIDTH, filled=True)


def _deeds() -> set[str]:
    """What the player has just done, of all that a lesson may ask."""
    deeds = {
        "walked": len(party_state().trail) > 1,
        "planted": inbox(Planted),
        "answered": any(is_known(pos) for event in inbox(LandChanged) for pos in event.hexes),
        "fought": any(acted.use.actor in heroes() for acted in inbox(Acted)),
    }
    return {deed for deed, done in deeds.items() if done}
