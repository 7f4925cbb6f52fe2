"""What the careful bot thinks things are worth, in coins."""

import esper

from components import Health
from components.actors import Effects
from components.expedition import Choose, Encounter, Guardian, Monster
from components.expedition.entries import rouses
from systems import resource
from systems.actors import health_worth, rule_of
from systems.expedition.options import ATTACK, FEINT, LEAVE, SNEAK, Option, blow_of, options
from systems.expedition.party import most_focus, stores, the_party
from systems.expedition.party_effects import FOCUS_WORTH, GOLD_WORTH, supplies_worth


def best_choice(day_worth: float) -> Choose:
    encounter, focus = resource(Encounter), stores().focus
    if encounter.over:
        return Choose(LEAVE)
    # Focus that is about to overflow is free, and Focus is there for the guardians.
    focus_worth = FOCUS_WORTH * (0.4 if focus >= most_focus() else 1)
    ranked, offered = [], options()
    for option in (option for option in offered if not option.barred):
        for spent in range(option.check.useful_focus(focus) + 1 if option.check else 1):
            worth = _in_fight(option, spent, offered[0]) if encounter.monster else _at_site(option, spent, day_worth)
            ranked.append((worth - spent * focus_worth, Choose(option.key, spent)))
    return max(ranked, key=lambda pair: pair[0])[1]


def _at_site(option: Option, focus: int, day_worth: float) -> float:
    if option.choice is None:
        return 0.01
    choice, odds = option.choice, option.check.odds(focus) if option.check else 1
    price = (
        choice.price.get("gold", 0) * GOLD_WORTH
        + choice.price.get("focus", 0) * FOCUS_WORTH
        - supplies_worth(-choice.price.get("supplies", 0))
    )
    good, bad = (_worth(effects, choice.victory, day_worth) for effects in (choice.success, choice.failure))
    return odds * good + (1 - odds) * bad - price


def _worth(effects: Effects, victory: Effects | None, day_worth: float) -> float:
    worth = sum(effect.worth(the_party(), day_worth) for effect in effects.given)
    return worth + (_worth(victory, None, day_worth) if victory and rouses(effects) else 0)


def _in_fight(option: Option, focus: int, attack: Option) -> float:
    encounter = resource(Encounter)
    monster = encounter.monster or 0
    kind, blow = rule_of(monster), sum(blow_of(monster).chances) * health_worth(the_party())
    left, guards = esper.component_for_entity(monster, Health).current, esper.has_component(monster, Guardian)
    assert option.check and attack.check
    wounds_a_round = sum(attack.check.chances)
    prize: float = (
        GOLD_WORTH * (kind.gold + esper.component_for_entity(monster, Monster).level)
        + supplies_worth(kind.meat)
        + 30 * guards
        + 8 * bool(encounter.roused_by)
    )

    def fighting_on(health: int) -> float:
        return prize - blow * max(0.25, health / max(0.1, wounds_a_round) - 0.45) if health > 0 else prize

    spread, odds = list(enumerate(option.check.spread(focus))), option.check.odds(focus)
    if option.key == ATTACK:
        return sum(chance * fighting_on(left - passes) for passes, chance in spread) - (1 - odds) * blow
    failed = (1 - odds) * (fighting_on(left) - blow)
    if option.key == FEINT:
        return failed + sum(chance * fighting_on(left - passes) for passes, chance in spread[option.check.need :])
    if option.key == SNEAK:
        return failed + odds * (30 * guards - 0.5)
    return supplies_worth(-1) - 3 - (1 - odds) * blow - 60 * guards
