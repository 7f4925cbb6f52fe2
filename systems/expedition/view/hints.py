"""The hints of a first run. A hint appears when its lesson can be tried, and points at the place on the map."""

import math
from collections.abc import Callable, Iterator
from itertools import product

import esper

from components import (
    Button,
    Clock,
    Controls,
    Decal,
    HexPos,
    Hover,
    Icon,
    Label,
    LandChanged,
    Panel,
    Settings,
    Shape,
    Wash,
    row,
)
from components.actors import Acted
from components.expedition import DayRule, Morning, Plant, Planted
from components.expedition.entries import HintRule
from components.expedition.view_state import Aim, HintState
from systems import (
    cached_until_change,
    coming_changes,
    inbox,
    is_known,
    is_settled,
    resource,
    rules,
    set_resource,
    surface,
    try_resource,
)
from systems.actors import rule_of
from systems.expedition.rules.beacons import rite_of
from systems.expedition.rules.encounters import waiting_events
from systems.expedition.rules.night import is_attack
from systems.expedition.rules.queries import (
    beacons,
    heroes,
    is_night,
    known_monsters,
    next_beacon,
    party_mover,
    party_state,
    stores,
)
from systems.expedition.rules.seeds import plan_planting, shape_of, why_not_plant
from systems.expedition.rules.veins import nights_left, veins
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.cards import is_card_shown
from systems.expedition.view.framing import is_close_up
from systems.expedition.view.preview import PartyOutlook, days_to_beacon

_HINT_WIDTH = 560
_SUPPLIES_FOR_HUNGER_HINT = 5
# The arrow that points at a hint's hex bobs this high above the hex, in world pixels.
_POINTER_HEIGHT = 105
_POINTER_BOB = 22


def _has_walked() -> bool:
    return len(party_state().trail) > 1


def _can_attack() -> bool:
    monster_hexes = known_monsters().values()
    return any(use.pos in monster_hexes for uses in resource(PartyOutlook).uses_by_move.values() for use in uses)


def _best_planting() -> Plant | None:
    """Returns the planting that would gain the most days on the clocks, or None if no planting would gain any.

    A planting that would lengthen the party's own walk is left out. While a seed is selected, only that seed counts,
    turned as the player has turned it.
    """
    aim = resource(Aim)
    now = WhatIf()
    if aim.move:
        return None
    line_hexes = {pos for vein in now.veins.values() for pos in vein.line[vein.head :]}
    seeds = [aim.seed] if aim.seed else stores().seeds
    feared_seeds = {rule_of(monster).fears for monster in now.monsters}
    candidates = []
    for seed, pos in product(seeds, now.here.spiral(now.plant_reach)):
        plant = Plant(seed, pos, aim.turns)
        if line_hexes.isdisjoint(pos.spiral(1)) or why_not_plant(plant, now):
            continue
        after = now.copy()
        plan_planting(plant, now).apply_to(after)
        gains = [_nights_gained(entity, now, after) for entity in now.veins]
        if max(gains) > 0 and min(gains) >= 0:
            candidates.append(((seed not in feared_seeds, gains), plant, after))
    days_now = resource(PartyOutlook).days_to_beacon or math.inf
    # This order spares the seed that the guardian fears. After that it prefers the beacon's vein, which is the first.
    for _, plant, after in sorted(candidates, key=lambda candidate: candidate[0], reverse=True):
        if (days_to_beacon(after) or math.inf) <= days_now:
            return plant
    return None


def _nights_gained(vein: int, now: WhatIf, after: WhatIf) -> int:
    return nights_left(after.veins[vein], after.land) - nights_left(now.veins[vein], now.land)


# Maps each value that `when` can have in a `[hint]` rule to a function that tests whether such a hint applies now. If
# the function returns a planting, the map points at it.
_HINT_TRIGGERS: dict[str, Callable[[], object]] = {
    "start": lambda: True,
    "walked": _has_walked,
    "tired": lambda: party_mover().points < 1 and not resource(PartyOutlook).can_light_beacon,
    "site": waiting_events,
    "monster": _can_attack,
    "crowded": lambda: _can_attack() and not is_close_up(),
    "hunted": lambda: any(map(is_attack, resource(PartyOutlook).staying.night.uses)),
    "hungry": lambda: rules().table(DayRule).eats and stores().supplies <= _SUPPLIES_FOR_HUNGER_HINT,
    "blight": lambda: any(vein.head for vein in veins().values()),
    "night": is_night,
    "seed": _best_planting,
    "rite": lambda: any(rite_of(beacon) for _, beacon in beacons()),
    "answer": coming_changes,
    "planted": lambda: party_state().shaped,
}


class HintSystem(esper.Processor):
    """Chooses the tutorial hint to show, and records in the settings which hints should not be shown again.

    A hint whose rule sets `until` stays until the player has done that task. Other hints disappear the next morning.
    Reads Morning, Planted, LandChanged, Acted, the Aim and Controls. Writes the HintState and the Settings.
    """

    def __init__(self) -> None:
        # The hint is chosen again when the party's outlook, the aim, the zoom or the hints already seen have changed.
        self._outlook: PartyOutlook | None = None
        self._view_state: object = None

    def process(self, dt: float) -> None:
        is_dismissed = resource(Controls).pressed("dismiss")
        outlook = try_resource(PartyOutlook)
        if inbox(object) or is_dismissed or outlook is not self._outlook:
            _record_as_seen(_finished_hints(resource(HintState).hint, is_dismissed))
        view_state = (resource(Aim), is_close_up(), resource(Settings).hints_seen)
        if not is_settled():
            # The suggested planting may no longer gain anything.
            resource(HintState).planting = None
        elif outlook and (outlook is not self._outlook or view_state != self._view_state):
            self._outlook = outlook
            self._view_state = view_state
            set_resource(_choose_hint())


def _record_as_seen(hints: list[str]) -> None:
    settings = resource(Settings)
    seen = tuple(dict.fromkeys([*settings.hints_seen, *hints]))
    if seen != settings.hints_seen:
        set_resource(settings.model_copy(update={"hints_seen": seen}))


def _choose_hint() -> HintState:
    """Returns the first hint in the rules that applies now, and that the player has not finished with."""
    for hint, rule in rules().entries(HintRule).items():
        subject = hint not in resource(Settings).hints_seen and _HINT_TRIGGERS[rule.when]()
        if subject:
            return HintState(hint, subject if isinstance(subject, Plant) else None)
    return HintState()


def _finished_hints(shown_hint: str | None, is_dismissed: bool) -> list[str]:
    """Returns the ids of the tutorial hints that should not be shown again.

    These are the hints whose task the player has done, and the hint on the screen if it is dismissed or has expired.
    """
    hints = rules().entries(HintRule)
    tasks_done = _tasks_done()
    finished = [hint for hint, rule in hints.items() if rule.until in tasks_done]
    if shown_hint and shown_hint in hints:
        has_expired = inbox(Morning) and not hints[shown_hint].until
        if is_dismissed or has_expired:
            finished.append(shown_hint)
    return finished


def _tasks_done() -> set[str]:
    """Returns the tutorial tasks that the player has just done, such as "planted". A hint's `until` names a task."""
    tasks = {
        "walked": _has_walked(),
        "planted": inbox(Planted),
        "answered": any(is_known(pos) for event in inbox(LandChanged) for pos in event.hexes),
        "fought": any(acted.use.actor in heroes() for acted in inbox(Acted)),
    }
    return {task for task, is_done in tasks.items() if is_done}


@cached_until_change
def hint_panel() -> Panel | None:
    hint = resource(HintState).hint
    if hint is None or is_card_shown():
        return None
    rule = rules().entries(HintRule)[hint]
    icon = Icon(rule.icon, 26) if rule.icon else None
    dismiss = Button(Icon("slot_fail", 16), "dismiss", hint="Put this hint away.", bare=True)
    return Panel(row(icon, Label(rule.text, color="accent"), dismiss), "top", _HINT_WIDTH)


def hint_shapes() -> Iterator[Shape]:
    """Points at the beacon when the party can light it, or else at the planting that the hint suggests."""
    for target in _hinted():
        yield _pointer(target) if isinstance(target, HexPos) else target


@cached_until_change
def _hinted() -> Iterator[HexPos | Wash]:
    """Yields the hex to point at, after the stripes over the shape of a suggested planting."""
    planting = resource(HintState).planting
    outlook = try_resource(PartyOutlook)
    beacon = next_beacon()
    if is_card_shown() or not is_settled():
        return
    if beacon and outlook and outlook.can_light_beacon:
        yield beacon
    elif planting and resource(Hover).pos != planting.pos:
        hexes = [planting.pos + offset for offset in shape_of(planting.seed, planting.turns)]
        yield Wash(hexes, "hover", 0.45, striped=True)
        yield planting.pos


def _pointer(pos: HexPos) -> Decal:
    x, y = surface(pos)
    height = _POINTER_HEIGHT + _POINTER_BOB * math.sin(5 * resource(Clock).ambient_time())
    return Decal((x, y + height), "pointer")
