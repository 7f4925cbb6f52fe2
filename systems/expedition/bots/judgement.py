"""What the careful bot thinks things are worth, in coins."""

from components import HexPos
from components.actors import Effects
from components.expedition import Choose, Encounter
from components.expedition.entries import rouses
from systems import resource, rules
from systems.actors import StepCost, worth_of
from systems.core.tiles import cell_at
from systems.expedition.blight import blight_burn, days_until_blight
from systems.expedition.options import LEAVE, Option, options
from systems.expedition.party import most_focus, stores, the_party
from systems.expedition.party_effects import FOCUS_WORTH, GOLD_WORTH, supplies_worth


def best_choice(day_worth: float) -> Choose:
    encounter, focus = resource(Encounter), stores().focus
    if encounter.over:
        return Choose(LEAVE)
    # Focus that is about to overflow is free.
    focus_worth = FOCUS_WORTH * (0.4 if focus >= most_focus() else 1)
    ranked = []
    for option in (option for option in options() if not option.barred):
        for spent in range(option.check.useful_focus(focus) + 1 if option.check else 1):
            worth = _at_site(option, spent, day_worth)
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


def loss_by_resting(pos: HexPos) -> float:
    """What the ground and the Blight would do to the party there tonight."""
    burn = blight_burn(the_party()) if days_until_blight(pos) in (0, 1) else 0
    burnt = -worth_of(rules().effects(health=-burn), the_party()) if burn else 0
    return burnt + StepCost.of(the_party()).loss(cell_at(pos), "on_rest")
