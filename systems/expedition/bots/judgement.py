"""What the careful bot thinks things are worth, in coins."""

import esper

from components.expedition.entries import Effects, MonsterRule
from components.expedition.events import Choose
from components.expedition.run_state import Company, Encounter, Monster, Stores
from systems import resource, rules
from systems.expedition.queries.company import class_of, most_focus, standing
from systems.expedition.queries.options import ATTACK, FEINT, LEAVE, SNEAK, Option, blow_of, item_in, options, visit_at

_FOCUS = 1.6
_ITEM = 11
_FIGHT = 7


def best_choice(day_worth: float) -> Choose:
    encounter, focus = resource(Encounter), resource(Stores).focus
    if encounter.over:
        return Choose(LEAVE)
    # Focus that is about to overflow is free, and Focus is there for the guardians.
    focus_worth = _FOCUS * (0.4 if focus >= most_focus() else 1)
    ranked, offered = [], options()
    for option in (option for option in offered if not option.barred):
        for spent in range(option.check.useful_focus(focus) + 1 if option.check else 1):
            worth = _in_fight(option, spent, offered[0]) if encounter.monster else _at_site(option, spent, day_worth)
            ranked.append((worth - spent * focus_worth, Choose(option.key, spent)))
    return max(ranked, key=lambda pair: pair[0])[1]


def vigor() -> float:
    """The party's health, as a share of its best."""
    return sum(hero.health for hero in standing()) / sum(class_of(hero).health for hero in resource(Company).heroes)


def _health_worth() -> float:
    return 0.45 + 1.6 * (1 - vigor())


def _supplies_worth(change: int) -> float:
    def of(amount: int) -> float:
        return 2.6 * min(amount, 6) + 1.3 * min(max(amount - 6, 0), 8) + 0.6 * min(max(amount - 14, 0), 10)

    held = resource(Stores).supplies
    return of(max(0, held + change)) - of(held)


def _at_site(option: Option, focus: int, day_worth: float) -> float:
    if option.choice is None:
        return 0.01
    choice, odds = option.choice, option.check.odds(focus) if option.check else 1
    price = (
        choice.price.get("gold", 0) * 0.8
        + choice.price.get("focus", 0) * _FOCUS
        - _supplies_worth(-choice.price.get("supplies", 0))
    )
    good, bad = (_worth(effects, choice.victory, day_worth) for effects in (choice.success, choice.failure))
    return odds * good + (1 - odds) * bad - price


def _worth(effects: Effects, victory: Effects | None, day_worth: float) -> float:
    stores, item = resource(Stores), item_in(effects, visit_at(resource(Encounter).site).offers)
    health = sum(max(-hero.health, min(effects.health, class_of(hero).health - hero.health)) for hero in standing())
    falls = sum(hero.health + effects.health <= 0 for hero in standing())
    revives = effects.revive and len(standing()) < len(resource(Company).heroes)
    worth = (
        _supplies_worth(effects.supplies)
        + max(effects.gold, -stores.gold) * 0.8
        + min(effects.focus, most_focus() - stores.focus) * _FOCUS
        + health * _health_worth()
        + 16 * (revives - falls)
        + _ITEM * (item is not None and item not in stores.items)
        + 1.5 * bool(effects.seed)
        + 0.35 * effects.reveal
        + 1.0 * effects.rumors
        + day_worth * (effects.blight - 0.7 * effects.takes_day + effects.movement / 5)
    )
    if victory and effects.rouses:
        worth += _worth(victory, None, day_worth) + 3 - _FIGHT * _health_worth()
    return worth


def _in_fight(option: Option, focus: int, attack: Option) -> float:
    encounter = resource(Encounter)
    monster = esper.component_for_entity(encounter.monster or 0, Monster)
    kind, blow = rules().entries(MonsterRule)[monster.kind], sum(blow_of(monster).chances) * _health_worth()
    assert option.check and attack.check
    wounds_a_round = sum(attack.check.chances)
    prize = (
        0.8 * (kind.gold + monster.level)
        + _supplies_worth(kind.meat)
        + 30 * monster.guards
        + 8 * bool(encounter.roused_by)
    )

    def fighting_on(health: int) -> float:
        return prize - blow * max(0.25, health / max(0.1, wounds_a_round) - 0.45) if health > 0 else prize

    spread, odds = list(enumerate(option.check.spread(focus))), option.check.odds(focus)
    if option.key == ATTACK:
        return sum(chance * fighting_on(monster.health - passes) for passes, chance in spread) - (1 - odds) * blow
    failed = (1 - odds) * (fighting_on(monster.health) - blow)
    if option.key == FEINT:
        return failed + sum(
            chance * fighting_on(monster.health - passes) for passes, chance in spread[option.check.need :]
        )
    if option.key == SNEAK:
        return failed + odds * (30 * monster.guards - 0.5)
    return _supplies_worth(-1) - 3 - (1 - odds) * blow - 60 * monster.guards
