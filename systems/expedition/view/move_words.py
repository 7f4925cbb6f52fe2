"""A move in the player's words: what it asks for, and what it would do here."""

from collections.abc import Iterator
from dataclasses import replace

import esper

from components import Health, Icon, Label, row
from components.actors import ActionRule, Effects, MemberOf, Use
from components.ui.widgets import Gap, Widget, table
from systems import rules
from systems.actors import ConditionEffect, describe, foreseen, results_of
from systems.actors.conditions import condition_in_words
from systems.expedition.words import percent
from systems.generation.places import in_words

_SLOTS_IN_A_ROW = 6


def about_action(action: str) -> str:
    """Made from its keys."""
    rule = rules().entries(ActionRule)[action]
    reach = " to ".join(map(str, rule.range)) if isinstance(rule.range, list) else str(rule.range)
    needs = [f"range {reach}"] * (rule.target != "self") + ["from above"] * rule.above + ["in a line"] * rule.charge
    needs += [
        f"from {text}" if text.endswith("ground") else text for text in (in_words(rule.stands) if rule.stands else ())
    ]
    needs += [f"{slots:+} slots on {word} ground" for word, slots in rule.bonus.items()]
    needs += [f"when hurt to {rule.hurt_to} health"] * (rule.hurt_to is not None) + ["if left alone"] * rule.idle
    needs += [f"+{rule.pack} slot for each packmate"] * bool(rule.pack)
    does = [*(f"{text} a pass" for text in describe(rule.each)), *describe(rule.success)]
    does += [
        f"then itself {text}" if rule.afterwards.find(ConditionEffect) else text for text in describe(rule.afterwards)
    ]
    name = rules().entries(ActionRule).name_of(action)
    if does and not rule.text:
        does[-1] += _meaning(rule.afterwards) or _meaning(rule.success)
    does += [f"or else {text}{_meaning(rule.failure)}" for text in describe(rule.failure)]
    return f"{name}{f' ({_listed(needs)})' * bool(needs)}: {_listed(does)}. {rule.text}".strip()


def odds_line(uses: list[Use], focus: list[int], slot: str = "slot_open") -> Widget | None:
    """The slots of one move, or of several that are made together."""
    chances = [each for use, sure in zip(uses, focus, strict=True) if use.check for each in use.check.with_focus(sure)]
    if not chances:
        return None
    icons = [Icon("slot_sure" if chance == 1 else slot, 16) for chance in chances]
    low, high = (percent(pick(chance for chance in chances if chance < 1 or min(chances) == 1)) for pick in (min, max))
    text = f"{len(chances)} at {low if low == high else f'{low[:-1]}–{high}'}"
    return row(
        replace(table(icons, min(len(icons), _SLOTS_IN_A_ROW)), dense=True), Gap(), Label(text, "small", lines=1)
    )


def outcome_lines(use: Use, focus: int, color: str, briefly: bool = False) -> Iterator[Label]:
    check = use.check
    each, success, own, failure = (
        _listed([seen.text for _, seen in foreseen(use, part)]) for part in ("each", "success", "afterwards", "failure")
    )
    if each and check and not briefly:
        yield Label(f"{each[0].upper()}{each[1:]} a pass: usually {sum(check.with_focus(focus)):.1f}.", "small", color)
    own = f"{'you are' if esper.has_component(use.actor, MemberOf) else 'it is'} {own}" if _catches(use) else own
    if (result := _listed([success, own])) and (not check or check.odds(focus)):
        terms = f"{percent(check.odds(focus))} to pass {check.need} or more" if check else "Certain"
        meaning = "" if briefly else _meaning(rules().entries(ActionRule)[use.action].success)
        yield Label(f"{terms}: {result}{meaning}.", "small", color)
    elif not each:
        yield Label("From here, it would do nothing.", "small", "danger")
    if failure and check:
        yield Label(
            f"Otherwise: {failure}{_meaning(rules().entries(ActionRule)[use.action].failure)}.", "small", "danger"
        )


def slaying_odds(uses: list[Use], focus: list[int]) -> float:
    """That these moves, all against one target, fell it between them."""
    health, wounds = esper.try_component(uses[0].target, Health), {0: 1.0}
    for use, sure in zip(uses, focus, strict=True):
        before, wounds, results = wounds, {}, results_of(use, sure)
        for total, chance in (
            (had + each.wounds, odds * each.chance) for had, odds in before.items() for each in results
        ):
            wounds[total] = wounds.get(total, 0) + chance
    return round(sum(chance for total, chance in wounds.items() if health and total >= health.current), 9)


def _meaning(effects: Effects) -> str:
    """What the condition that they bring does, in brackets."""
    caught = effects.find(ConditionEffect)
    return f" ({condition_in_words(caught.condition)})" if caught and caught.condition else ""


def _catches(use: Use) -> bool:
    """Whether all that it does to the actor is to give it a condition."""
    return [type(each) for each in rules().entries(ActionRule)[use.action].afterwards.given] == [ConditionEffect]


def _listed(parts: list[str]) -> str:
    return ", ".join(filter(None, parts))
