"""The cards, which are large panels that ask the player to choose an encounter's option or one of several boons."""

import math
from collections.abc import Callable, Iterator

import esper

from components import (
    Button,
    Clock,
    Controls,
    Ending,
    Gap,
    Icon,
    Label,
    Panel,
    Row,
    Scene,
    Settings,
    Undo,
    Widget,
    button,
    column,
    row,
)
from components.actors import Acted, Effects, Roll
from components.expedition import (
    BoonRule,
    Choose,
    Chosen,
    Encounter,
    EncounterEnded,
    EventRule,
    LegRule,
    Morning,
    Rolled,
    TakeBoon,
)
from components.expedition.view_state import SKIP, BidFocus, RollReveal
from systems import (
    cached_until_change,
    can_undo,
    has_resource,
    inbox,
    is_settled,
    key_label,
    resource,
    rules,
    site_at,
    sound,
    terrain_rule_at,
    try_resource,
)
from systems.actors import describe
from systems.expedition.rules.boons import describe_partners
from systems.expedition.rules.descriptions import describe_boon, describe_stakes, format_percent
from systems.expedition.rules.encounters import Option, options, visit_at
from systems.expedition.rules.queries import max_focus, stores, villages
from systems.expedition.view.aim import focus_bid

_CARD_WIDTH = 400
_SCENE_HEIGHT = 116
# A shop's panel reserves this height for the result of a purchase, so that its buttons do not shift after a click.
_RECEIPT_HEIGHT = 20
# A roll is revealed one dice slot at a time, with this pause between slots.
_SECONDS_PER_SLOT = 0.13
# To skip the animation of a dice roll, its start time is set this many seconds into the past, so that it has ended.
_SKIPPED_SECONDS = 99


def is_card_shown() -> bool:
    """Returns whether an encounter, a choice of boons or the end of the run covers the right side of the window."""
    return has_resource(Encounter) or has_resource(Ending) or bool(stores().boons)


class RevealSystem(esper.Processor):
    """Animates an encounter's dice roll by showing its dice slots one at a time.

    It also stores how many Focus points the player has chosen to spend on the next roll.

    Reads Chosen, Acted, Rolled, Morning, EncounterEnded, the Encounter and Controls. Writes the RollReveal.
    """

    def __init__(self) -> None:
        self._start_time = 0.0

    def process(self, dt: float) -> None:
        reveal = resource(RollReveal)
        encounter = try_resource(Encounter)
        for bid in resource(Controls).asked(BidFocus):
            reveal.focus = bid.focus
        if inbox(Chosen, Acted, Rolled, Morning, EncounterEnded):
            reveal.focus = 0
        if inbox(Chosen) or not encounter:
            self._start_time = resource(Clock).now
            reveal.flipped = 0
            reveal.rolling = bool(encounter and encounter.rolls)
            if encounter and not encounter.rolls:
                sound("gain")
        if encounter and reveal.rolling:
            self._flip_slots(reveal, encounter.rolls)

    def _flip_slots(self, reveal: RollReveal, rolls: list[Roll]) -> None:
        """Advances the roll's animation: reveals the dice slots whose time has come, and plays a pass or fail sound."""
        clock = resource(Clock)
        clock.stay_awake()
        if resource(Settings).reduced_motion or resource(Controls).pressed(SKIP):
            self._start_time = clock.now - _SKIPPED_SECONDS
        slots_due = int((clock.now - self._start_time) / _SECONDS_PER_SLOT)
        slots = [passed for roll in rolls for passed in roll.slots]
        just_flipped = slots[reveal.flipped : slots_due]
        if just_flipped:
            sound("pass" if just_flipped[-1] else "fail")
        reveal.flipped = slots_due
        reveal.rolling = slots_due <= len(slots) or not is_settled()


def frozen_during_rolls(make_panel: Callable[[], Panel | None]) -> Callable[[], Panel | None]:
    """Wraps a function that builds a panel, so that the panel does not change while a dice roll is being animated.

    Otherwise the panel could give away the roll's result early.
    """
    last_panel = None

    def frozen_panel() -> Panel | None:
        nonlocal last_panel
        if not resource(RollReveal).rolling:
            last_panel = make_panel()
        return last_panel

    return frozen_panel


def encounter_panel() -> Panel | None:
    """Returns the current encounter's panel, or None if there is no encounter.

    The panel shows a picture, the last dice rolls, and the options with their odds and outcomes.
    """
    encounter = try_resource(Encounter)
    if encounter is None:
        return None
    reveal = resource(RollReveal)
    if reveal.rolling:
        content = column(_encounter_heading(encounter), *_roll_rows(encounter.rolls, reveal.flipped))
        return Panel(content, "top-right", _CARD_WIDTH, filled=True, modal="roll", otherwise=SKIP)
    return _options_panel(encounter)


@cached_until_change
def _options_panel(encounter: Encounter) -> Panel:
    lines = list(_last_result_lines(encounter))
    offered = options()
    is_shop = any(option.choice and option.choice.stay for option in offered)
    if is_shop:
        lines = [row(column(*lines, dense=True), Gap(0, _RECEIPT_HEIGHT))]
    lines.append(Gap(0, 2))
    lines += [_option_button(option, number) for number, option in enumerate(offered, 1)]
    if max_focus() and any(option.check for option in offered):
        lines.append(_focus_button())
    if can_undo():
        lines.append(button("Undo", Undo(), "U"))
    content = column(_encounter_heading(encounter), *lines)
    return Panel(content, "top-right", _CARD_WIDTH, filled=True, modal=f"encounter {encounter.over}")


def _encounter_heading(encounter: Encounter) -> Widget:
    """Shows a picture of the site on its terrain, and the event's name and story."""
    events = rules().entries(EventRule)
    event_id = visit_at(encounter.site).event
    site = site_at(encounter.site)
    site_prop = rules().site[site].prop if site else None
    foreground = events[event_id].scene or [site_prop or ""]
    terrain = terrain_rule_at(encounter.site)
    background = (*terrain.props[:3], *terrain.rare_props[:2])
    scene = Scene(terrain.color, tuple(foreground), background, _CARD_WIDTH, _SCENE_HEIGHT)
    title = Label(events.name_of(event_id), "title", lines=3)
    return column(scene, Gap(0, 4), title, Label(events[event_id].text, "story"), dense=True)


def _last_result_lines(encounter: Encounter) -> Iterator[Widget]:
    """Shows the result of the player's last choice in an encounter: the dice, the story, and any gains and losses."""
    yield from _roll_rows(encounter.rolls, math.inf)
    report = " ".join(encounter.report)
    if report:
        yield Label(report)
    for gain in encounter.gains:
        effects = rules().schema.effects_model.model_validate(gain, extra="ignore")
        if effects.given:
            for text, color in describe_stakes(effects):
                yield Label(text, color=color)


def _roll_rows(rolls: list[Roll], slots_flipped: float) -> Iterator[Row]:
    """Yields a row of dice slots for each roll that the animation has reached.

    `slots_flipped` is the number of slots that have been revealed, counted over all the rolls.
    """
    for roll in rolls:
        if slots_flipped < 0:
            return
        icons = (Icon(_slot_icon(roll, index, slots_flipped), 30) for index in range(len(roll.slots)))
        yield row(row(*icons, dense=True), Label(roll.who, "quiet", lines=1))
        slots_flipped -= len(roll.slots)


def _slot_icon(roll: Roll, index: int, slots_flipped: float) -> str:
    """Returns the icon for one dice slot of a roll: not yet revealed, made certain by Focus, passed or failed."""
    if index >= slots_flipped:
        return "slot_open"
    if index < roll.sure:
        return "slot_sure"
    return "slot_pass" if roll.slots[index] else "slot_fail"


def _option_button(option: Option, number: int) -> Button:
    """Returns the button for an encounter's option, with its key, price, odds and possible outcomes."""
    key = f"option {number}"
    check = option.check
    focus = check.useful_focus(focus_bid()) if check else 0
    prices = option.choice.price if option.choice else {}
    price = ", ".join(f"{amount} {currency}" for currency, amount in prices.items())
    title = row(
        key_label(key),
        Label(option.text, "heading", "text", lines=2),
        Label(f"for {price}", color="accent", lines=1) if price else None,
        Gap(),
        *_odds_widgets(option, focus),
    )
    content = column(title, *_outcome_widgets(option), dense=True)
    hint = None
    if check:
        chances = ", ".join(map(format_percent, check.with_focus(focus)))
        hint = f"{check.who} rolls {check.skill}, and needs {check.need} of these to pass: {chances}."
    return Button(content, Choose(option.key, focus), enabled=not option.barred, key=key, hint=hint)


def _odds_widgets(option: Option, focus: int) -> Iterator[Widget]:
    """Shows the skill, dice slots and chance of success of an encounter's option, or why it cannot be chosen."""
    check = option.check
    if option.barred:
        yield Label(option.barred, "small")
    elif check:
        slots = (Icon("slot_sure" if index < focus else "slot_open", 15) for index in range(len(check.chances)))
        yield Icon(f"icon_{check.skill}", 18)
        yield row(*slots, dense=True)
        yield Label(format_percent(check.odds(focus)), "figure")


def _outcome_widgets(option: Option) -> Iterator[Widget]:
    """Shows what an encounter's option leads to. An option with a dice roll shows both success and failure."""
    choice = option.choice
    if choice and option.check:
        yield _outcome_widget("slot_pass", choice.success, choice.victory)
        yield _outcome_widget("icon_no", choice.failure, choice.victory)
    elif choice:
        yield _outcome_widget(None, choice.success, choice.victory)


def _outcome_widget(icon: str | None, effects: Effects, victory: Effects) -> Widget:
    """Lists the effects of one outcome. `victory` is the reward for winning any fight that those effects start."""
    lines = column(*(Label(text, "small", color) for text, color in describe_stakes(effects, victory)), dense=True)
    return row(Icon(icon, 15), lines) if icon else lines


def _focus_button() -> Button:
    """Returns the button that sets how many Focus points to spend on a roll.

    Each click adds one point. A click at the party's total goes back to 0.
    """
    bid = focus_bid()
    available = stores().focus
    gems = row(*(Icon("icon_focus", 18, dim=index >= bid) for index in range(available)), dense=True)
    if available:
        text = f"Spend {bid} of {available} Focus: each makes one slot certain"
    else:
        text = "No Focus left. Seeing new land brings it back."
    content = row(key_label("spend focus"), Label(text, "small", "focus"), Gap(), gems)
    return Button(content, BidFocus((bid + 1) % (available + 1)), enabled=available > 0, key="spend focus")


@cached_until_change
def boon_panel() -> Panel | None:
    """Returns the panel on which the player picks a boon after lighting a beacon, or None if no boon is on offer."""
    if not stores().boons:
        return None
    buttons = (_boon_button(boon, number) for number, boon in enumerate(stores().boons, 1))
    content = column(*_village_rewards(), Label("Take one boon", "title"), *buttons)
    return Panel(content, "top-right", _CARD_WIDTH, filled=True, modal="boons")


def _village_rewards() -> Iterator[Widget]:
    """Yields a row for each boon that a village of the leg that has just ended has given."""
    boon_rules = rules().entries(BoonRule)
    decided = [village for village in villages().values() if village.fate != "threatened"]
    for village in decided[max(0, len(decided) - rules().table(LegRule).villages) :]:
        if village.fate == "saved" and village.boon:
            text = Label(f"{village.name} gives {boon_rules.name_of(village.boon)}", color="good", lines=1)
            yield Button(
                row(Icon(boon_rules[village.boon].prop), text), None, hint=describe_boon(village.boon), bare=True
            )


def _boon_button(boon: str, number: int) -> Button:
    boon_rules = rules().entries(BoonRule)
    key = f"option {number}"
    immediate_gains = ", ".join(describe(boon_rules[boon].gain))
    partners = describe_partners(boon)
    details = column(
        row(Label(boon_rules.name_of(boon), "heading", lines=1), Gap(), key_label(key)),
        Label(describe_boon(boon), "small"),
        Label(partners, "small", "accent", lines=1) if partners else None,
        Label(f"Now: {immediate_gains}", "small", "good", lines=2) if immediate_gains else None,
        dense=True,
    )
    picture = Scene("accent", (boon_rules[boon].prop or "",), (), 72, 72)
    return Button(row(picture, details), TakeBoon(boon), key=key)
