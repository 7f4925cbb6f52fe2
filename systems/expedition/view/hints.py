"""A first run teaches itself: one hint at a time, each when it applies. A lesson stays until it has been done."""

from collections.abc import Callable, Iterator

import esper

from components import Border, Ending, Fog, HexPos, Icon, Label, LandChanged, Panel, Shape, Tag, column, row
from components.actors import Acted
from components.expedition import Encounter, Morning, Plant, Planted, SeedRule, Today
from components.expedition.entries import HintRule
from components.expedition.run_state import Blight
from components.expedition.run_view import Advice, Aim
from components.ui.settings import Settings
from components.ui.view_state import Controls
from systems import has_resource, inbox, is_known, resource, rules, set_resource, site_at
from systems.core.mail import Mail
from systems.expedition.beacons import beacons, next_beacon
from systems.expedition.blight import roots
from systems.expedition.days import is_night
from systems.expedition.monsters import foes_in_view
from systems.expedition.party import here, heroes, party_mover, party_state, stores
from systems.expedition.rites import rite_of, seeds_for_rites
from systems.expedition.seeds.planting import beds, sowing, why_not_plant
from systems.expedition.seeds.prospects import of_planting
from systems.land.forecast import coming_changes
from systems.ui.toolbar import key_button

_SITUATIONS: dict[str, Callable[[], object]] = {
    "start": lambda: True,
    "walked": lambda: len(party_state().trail) > 1,
    "tired": lambda: party_mover().points < 1,
    "site": lambda: any(map(site_at, resource(Fog).in_view)),
    "monster": foes_in_view,
    "hungry": lambda: stores().supplies <= 5,
    "blight": lambda: resource(Blight).level,
    "night": is_night,
    "seed": lambda: stores().seeds and len(party_state().trail) > 1,
    "rite": lambda: any(is_known(pos) and rite_of(beacon) for pos, beacon in beacons()),
    "root": lambda: any(map(is_known, roots())),
    "answer": coming_changes,
    "planted": lambda: "planted" in _done(),
}
_IN_A_FIGHT = ("start", "monster", "rite")
_WIDTH = 480
# In days: an example lengthens the walk by less than this.
_HINDRANCE = 0.05


class HintSystem(esper.Processor):
    """Reads Morning, Planted, LandChanged, Acted and Controls. Writes the Advice, and the hints seen."""

    def __init__(self) -> None:
        self._search: Iterator[tuple[str, HexPos] | None] = iter(())
        self._basis: object = None

    def process(self, dt: float) -> None:
        advice, settings, hints = resource(Advice), resource(Settings), rules().entries(HintRule)
        dismissed, shown = resource(Controls).pressed("dismiss"), hints.get(advice.hint or "")
        if inbox(object) or dismissed or not advice.looked:
            deeds, seen = _deeds(), settings.hints_seen
            over = [key for key, rule in hints.items() if rule.until in deeds and key not in seen]
            if advice.hint and shown and (dismissed or (inbox(Morning) and not shown.until)):
                over.append(advice.hint)
            if over:
                set_resource(settings := settings.model_copy(update={"hints_seen": (*seen, *dict.fromkeys(over))}))
            fresh = (key for key, rule in hints.items() if key not in settings.hints_seen and _SITUATIONS[rule.when]())
            timely = (key for key in fresh if hints[key].when in _IN_A_FIGHT or not foes_in_view())
            advice.hint, advice.looked = next(timely, None), True
        self._find_example(advice, bool(advice.hint and hints[advice.hint].until in ("planted", "answered")))

    def _find_example(self, advice: Advice, wanted: bool) -> None:
        """One planting is tried in each frame, so that none is slow."""
        wanted = wanted and resource(Mail).settled and not (resource(Today).planted or has_resource(Encounter))
        if (basis := wanted and (here(), resource(Today).day, tuple(stores().seeds))) != self._basis:
            self._basis, advice.example, self._search = basis, None, _examples() if wanted else iter(())
        advice.example = advice.example or next(self._search, None)


def shapes() -> Iterator[Shape]:
    example, aim = resource(Advice).example, resource(Aim)
    if example and aim.seed == example[0] and not aim.pinned:
        yield from (Border([example[1]], "focus", 5), Tag(example[1], "Try here", "focus", stray=80))


def panel() -> Panel | None:
    hint, example = resource(Advice).hint, resource(Advice).example
    if hint is None or has_resource(Ending) or has_resource(Encounter) or stores().boons:
        return None
    rule, seeds = rules().entries(HintRule)[hint], rules().entries(SeedRule)
    text = rule.text + (f" Your {seeds.name_of(example[0])} would get an answer here." if example else "")
    dismiss = key_button("dismiss", "Skip" if rule.until else "OK")
    content = row(Icon(rule.icon, 36) if rule.icon else None, column(Label(text, "small", "accent")), dismiss)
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


def _done() -> set[str | None]:
    return {rule.until for key, rule in rules().entries(HintRule).items() if key in resource(Settings).hints_seen}


def _examples() -> Iterator[tuple[str, HexPos] | None]:
    goal = next_beacon()
    for seed in sorted(set(stores().seeds), key=lambda seed: (seed in seeds_for_rites(), seed)):
        for pos in beds()[:0:-1]:
            fits = is_known(pos) and not why_not_plant(Plant(seed, pos))
            prospect = of_planting(sowing(seed, pos)) if fits else None
            is_harmless = prospect and prospect.answers() and (not goal or prospect.way_to(goal).worst > -_HINDRANCE)
            yield (seed, pos) if is_harmless else None
