"""Helps the player to follow the game: sounds, animations and floating text, tutorial hints, and a hex's tooltip."""

from collections import Counter
from collections.abc import Callable, Iterator

import esper

from components import (
    Clock,
    Column,
    Controls,
    Decal,
    FloatingText,
    Fog,
    HexPos,
    Icon,
    Label,
    LandChanged,
    Layout,
    Panel,
    Settings,
    Shape,
    Site,
    column,
    row,
)
from components.actors import Acted, ActionRule, ConditionRule, Damaged, Moved
from components.expedition import (
    BeaconLit,
    Camped,
    DayRule,
    FightRule,
    Guardian,
    Morning,
    Planted,
    RunEnded,
    SeedRule,
    SiteKeys,
    VeinsGrew,
    VillageLost,
    Visited,
)
from components.expedition.entries import HintRule
from components.expedition.events import FightBegan, Refused
from components.expedition.view_state import HintState
from systems import (
    animate,
    cell_at,
    coming_changes,
    drawn_at,
    float_text,
    hold_beats,
    inbox,
    is_known,
    key_button,
    resource,
    rules,
    set_resource,
    sound,
    tile_at,
)
from systems.actors import (
    action_range,
    actions_of,
    conditions_of,
    describe_condition,
    kind_name,
    position_of,
    rule_of,
    step_cost,
)
from systems.expedition.rules.beacons import rite_of
from systems.expedition.rules.descriptions import base_power, describe_action, describe_boon, pluralize
from systems.expedition.rules.encounters import is_scenery, waiting_events
from systems.expedition.rules.queries import (
    beacon_at,
    beacons,
    here,
    heroes,
    is_night,
    known_monsters,
    party_mover,
    party_state,
    plant_reach,
    stores,
    the_party,
    villages,
)
from systems.expedition.rules.run import forage_at
from systems.expedition.rules.stats import ground_values
from systems.expedition.rules.veins import days_until_blight, veins
from systems.expedition.view.cards import is_card_shown

# The hexes of a planted seed are animated one after another, this many seconds apart.
_SECONDS_PER_PLANTED_HEX = 0.11
# After a damage number appears, the game pauses this long, so that the player can tell one attack from the next.
_PAUSE_AFTER_POPUP_SECONDS = 0.55
_HINT_WIDTH = 480
_SUPPLIES_FOR_HUNGER_HINT = 5
_DISTANCE_FOR_MONSTER_HINT = 3
_VILLAGE_FATE_TEXTS = {"saved": "You saved it.", "lost": "The Blight has taken it."}


class CueSystem(esper.Processor):
    """Plays a sound or an animation for game events, such as a step or a planting. Reads every event."""

    def process(self, dt: float) -> None:
        for event in inbox(object):
            _play_cue(event)


def _play_cue(event: object) -> None:
    match event:
        case Refused():
            sound("refuse")
        case FightBegan():
            sound("threat")
        case Moved(entity) if entity == the_party():
            sound("step")
        case Morning():
            sound("night" if is_night() else "morning")
        case Planted(seed, hexes):
            for number, pos in enumerate(hexes, 1):
                animation = rules().entries(SeedRule)[seed].animation or "plant"
                animate(animation, pos, _SECONDS_PER_PLANTED_HEX * number)
        case Camped():
            animate("rest", here())
        case BeaconLit(pos):
            animate("beacon", pos)
        case RunEnded(cause):
            animate("victory" if cause == "won" else "defeat", here(), delay=0.5)
        case LandChanged(rule, hexes):
            visible_hexes = resource(Fog).in_view.intersection(hexes)
            if visible_hexes:
                float_text(FloatingText(min(visible_hexes), rules().change.name_of(rule), "accent"))
        case VeinsGrew(hexes):
            for pos in hexes:
                animate("blight", pos)
        case VillageLost(pos):
            sound("blight")
            float_text(FloatingText(pos, "Lost", "danger"))


class PopupSystem(esper.Processor):
    """Shows damage numbers and the results of rolls over the actors, and pauses the game so that they can be read.

    Reads Acted and Damaged. Writes floating text.
    """

    def __init__(self) -> None:
        self._pause_until = 0.0

    def process(self, dt: float) -> None:
        in_view = resource(Fog).in_view
        for acted in inbox(Acted):
            if acted.roll and acted.use.origin in in_view:
                text = f"{sum(acted.roll.slots)} of {len(acted.roll.slots)} pass"
                self._show(FloatingText(acted.use.origin, text, "text" if acted.succeeded else "quiet"))
        damage_by_hex = Counter[HexPos]()
        for damaged in inbox(Damaged):
            damage_by_hex[position_of(damaged.entity)] += damaged.amount
        for pos in damage_by_hex.keys() & in_view:
            self._show(FloatingText(pos, f"−{damage_by_hex[pos]}", "danger"))
        if resource(Clock).now < self._pause_until:
            hold_beats()

    def _show(self, text: FloatingText) -> None:
        float_text(text)
        self._pause_until = resource(Clock).now + _PAUSE_AFTER_POPUP_SECONDS


def light_shapes() -> Iterator[Shape]:
    """Yields a glow round each lit beacon and, on dark days, round the party."""
    for pos, beacon in beacons():
        if beacon.lit:
            yield Decal(resource(Layout).center(pos), "glow", "#ffe08a", 6, 0.3)
    if is_night():
        yield Decal(drawn_at(the_party()), "glow", "#ffc86a", 6, 0.28)


def _has_walked() -> bool:
    return len(party_state().trail) > 1


def _is_monster_near() -> bool:
    return any(pos.distance(here()) <= _DISTANCE_FOR_MONSTER_HINT for pos in known_monsters().values())


def _can_plant_on_a_vein() -> bool:
    """Returns whether the party holds a seed, and is within planting reach of a hex that the Blight will cross."""
    hexes_ahead = (pos for vein in veins().values() for pos in vein.ahead[:-1])
    return bool(stores().seeds) and any(pos.distance(here()) <= plant_reach() for pos in hexes_ahead)


# Maps each value that `when` can have in a `[hint]` rule to a function that tests whether such a hint applies now.
_HINT_TRIGGERS: dict[str, Callable[[], object]] = {
    "start": lambda: True,
    "walked": _has_walked,
    "tired": lambda: party_mover().points < 1,
    "site": waiting_events,
    "monster": _is_monster_near,
    "hungry": lambda: rules().table(DayRule).eats and stores().supplies <= _SUPPLIES_FOR_HUNGER_HINT,
    "blight": lambda: any(vein.head for vein in veins().values()),
    "night": is_night,
    "seed": _can_plant_on_a_vein,
    "rite": lambda: any(rite_of(beacon) for _, beacon in beacons()),
    "answer": coming_changes,
    "planted": lambda: party_state().shaped,
}


class HintSystem(esper.Processor):
    """Chooses the tutorial hint to show, and records in the settings which hints should not be shown again.

    A hint whose rule sets `until` stays until the player has done that task. Other hints disappear the next morning.
    Reads Morning, Planted, LandChanged, Acted and Controls. Writes the HintState and the Settings.
    """

    def process(self, dt: float) -> None:
        state = resource(HintState)
        is_dismissed = resource(Controls).pressed("dismiss")
        if state.is_current and not (inbox(object) or is_dismissed):
            return
        settings = resource(Settings)
        seen = tuple(dict.fromkeys([*settings.hints_seen, *_finished_hints(state.hint, is_dismissed)]))
        if seen != settings.hints_seen:
            set_resource(settings.model_copy(update={"hints_seen": seen}))
        hints = rules().entries(HintRule)
        due_hints = (hint for hint, rule in hints.items() if hint not in seen and _HINT_TRIGGERS[rule.when]())
        state.hint = next(due_hints, None)
        # The systems that change the game read an event one frame later than this system does. So after any event, the
        # hint is chosen again in the next frame, when those changes have been made.
        state.is_current = not inbox(object)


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


def hint_panel() -> Panel | None:
    hint = resource(HintState).hint
    if hint is None or is_card_shown():
        return None
    rule = rules().entries(HintRule)[hint]
    icon = Icon(rule.icon, 30) if rule.icon else None
    dismiss = key_button("dismiss", "Skip" if rule.until else "OK")
    return Panel(row(icon, column(Label(rule.text, "small", "accent")), dismiss), "top", _HINT_WIDTH, filled=True)


def tile_tooltip(pos: HexPos) -> Column:
    """Returns the expedition's lines for a hex's tooltip.

    The lines describe any beacon, village or site, and then the monster on the hex or, if there is none, the ground.
    """
    monsters = [monster for monster, monster_pos in known_monsters().items() if monster_pos == pos]
    lines = _monster_lines(monsters[0]) if monsters else _ground_lines(pos)
    return column(*_landmark_lines(pos), *lines, dense=True)


def _landmark_lines(pos: HexPos) -> Iterator[Label]:
    """Yields the tooltip's lines about the beacon, village or unblighted site on a hex, if there is one."""
    beacon = beacon_at(pos)
    village = villages().get(pos)
    tile = tile_at(pos) or 0
    site = esper.try_component(tile, Site)
    if beacon:
        status = "lit" if beacon.lit else "stand on it to light it"
        yield Label(f"Beacon {beacon.number + 1}: {status}", "heading")
    elif village:
        yield Label(village.name, "heading", lines=1)
        reward = f"Save it: {describe_boon(village.boon)}" if village.boon else "Save it for score."
        yield Label(_VILLAGE_FATE_TEXTS.get(village.fate, reward), "small", "accent")
    elif site and days_until_blight(pos) != 0:
        visit = esper.try_component(tile, Visited)
        is_empty = is_scenery(tile) or (visit and visit.used_up)
        text = "Nothing here for you." if is_empty else rules().site[site.id].own(SiteKeys).text
        if text:
            yield Label(text, "small", "accent")


def _ground_lines(pos: HexPos) -> Iterator[Label]:
    """Yields the tooltip's lines about a hex's ground: its effects on combat, food and the Blight."""
    cell = cell_at(pos)
    ground = ground_values(cell)
    traits = {
        "cover from shots": ground.cover > 0,
        "high ground": ground.vantage > 0 and cell.passable(rules()),
        f"a push into it does {pluralize(ground.hazard, 'wound')}": ground.hazard > 0,
        f"forage {forage_at(pos)}": rules().table(DayRule).eats and step_cost(the_party(), pos),
        "speeds a vein": ground.blight < 1,
        "slows a vein": ground.blight > 1,
    }
    text = ", ".join(trait for trait, applies in traits.items() if applies)
    if text:
        yield Label(text.capitalize(), "small", "quiet")
    days = days_until_blight(pos)
    if days:
        yield Label("The vein comes tonight" if days == 1 else f"The vein comes in {days} days", "small", "blight")


def _monster_lines(monster: int) -> Iterator[Label]:
    """Yields the tooltip's lines about a monster: its name, movement, sight, combat moves and status conditions."""
    rule = rule_of(monster)
    actions = rules().entries(ActionRule)
    movement = "It stands fast" if esper.has_component(monster, Guardian) else f"It moves {rule.movement}"
    yield Label(kind_name(monster), "heading", "danger", lines=1)
    yield Label(f"{movement}, and sees {rule.sight}. {rule.text}".strip(), "small")
    for action in _actions_with_default_blow(monster):
        # Moves that a monster uses on itself, such as healing, are not listed if it has a `text`, which should describe
        # them already. Moves marked `idle` are always listed.
        is_in_text = rule.text and actions[action].target == "self" and not actions[action].idle
        if not is_in_text:
            yield Label(describe_action(action, base_power(action, rule)), "small", "quiet")
    for condition in conditions_of(monster):
        name = rules().entries(ConditionRule).name_of(condition)
        yield Label(f"{name}: {describe_condition(condition)}", "small", "accent")


def _actions_with_default_blow(monster: int) -> list[str]:
    """Returns a monster's combat moves, plus the default attack `fight.blow` if it has no melee attack of its own."""
    actions = rules().entries(ActionRule)
    own_actions = actions_of(monster)
    has_melee = any(
        actions[action].target == "enemy" and 1 in action_range(monster, action) and not actions[action].stands
        for action in own_actions
    )
    blow = rules().table(FightRule).blow
    if blow and blow in actions and not has_melee:
        return [*own_actions, blow]
    return own_actions
