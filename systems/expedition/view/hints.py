"""A first run teaches itself: one hint at a time, each when it applies, and never again."""

from collections.abc import Callable

import esper

from components import Ending, Fog, Label, Panel, column, row
from components.expedition import Encounter, Morning
from components.expedition.entries import HintRule
from components.expedition.run_state import Blight
from components.expedition.run_view import Advice
from components.ui.settings import Settings
from components.ui.view_state import Controls
from components.ui.widgets import Gap
from systems import has_resource, inbox, is_known, resource, rules, set_resource, site_at
from systems.expedition.beacons import beacons
from systems.expedition.blight import roots
from systems.expedition.days import is_night
from systems.expedition.monsters import monsters_in_view
from systems.expedition.party import party_mover, party_moves, party_state, stores
from systems.expedition.rites import rite_of
from systems.land.forecast import coming_changes
from systems.ui.toolbar import key_button

_SITUATIONS: dict[str, Callable[[], object]] = {
    "start": lambda: True,
    "walked": lambda: len(party_state().trail) > 1,
    "tired": lambda: party_mover().points < 1,
    "site": lambda: any(map(site_at, resource(Fog).in_view)),
    "monster": monsters_in_view,
    "hungry": lambda: stores().supplies <= 5,
    "blight": lambda: resource(Blight).level,
    "night": is_night,
    "seed": lambda: stores().seeds and len(party_state().trail) > 1,
    "rite": lambda: any(is_known(pos) and rite_of(beacon) for pos, beacon in beacons()),
    "root": lambda: any(map(is_known, roots())),
    "answer": coming_changes,
}


class HintSystem(esper.Processor):
    """Reads Morning, Moved and Controls. Writes the Advice, and the Settings' list of hints seen."""

    def process(self, dt: float) -> None:
        advice, settings, hints = resource(Advice), resource(Settings), rules().entries(HintRule)
        # The opening hint has been acted on at the first step; any other stays for the rest of its day.
        acted = inbox(Morning) or (advice.hint and hints[advice.hint].when == "start" and party_moves())
        if advice.hint and (acted or resource(Controls).pressed("dismiss")):
            set_resource(settings := settings.model_copy(update={"hints_seen": (*settings.hints_seen, advice.hint)}))
            advice.hint, advice.looked = None, False
        if inbox(object) or not advice.looked:
            fresh = (key for key, rule in hints.items() if key not in settings.hints_seen and _SITUATIONS[rule.when]())
            advice.hint, advice.looked = next(fresh, advice.hint), True


def panel() -> Panel | None:
    hint = resource(Advice).hint
    if hint is None or has_resource(Ending):
        return None
    text = Label(rules().entries(HintRule)[hint].text, color="accent", lines=8)
    dismiss = None if has_resource(Encounter) else row(Gap(), key_button("dismiss", "Got it"))
    return Panel(column(text, dismiss), "top-left", 244, solid=False, filled=True, last=True, layer=-1)
