"""Numbers and effects in the player's words."""

from components.actors import ActionRule, Effect, Effects
from components.expedition import FightRule
from components.expedition.entries import Perks, SeedRule, starts_fight
from systems import describe_place, rules
from systems.actors import TURN_WORTH, WoundEffect, describe, stat
from systems.expedition.rules.queries import the_party

_PERKS = {
    "sight": "{:+g} sight",
    "movement": "{:+g} movement",
    "night_sight": "{:+g} sight on dark days",
    "movement_slots": "{:+g} in the morning's slots",
    "forage": "{:+g} supplies in camp",
    "camp_heals": "{:+g} health in camp",
    "meat": "{:+g} supplies from each monster",
    "strike_slots": "{:+g} on the best strike",
    "armor": "{:+g} armour",
    "stealthy": "monsters see {:g} less",
    "blight_ward": "the Blight hurts {:g} less",
    "most_focus": "{:+g} room for Focus",
    "most_seeds": "{:+g} seed in each leg",
    "plant_reach": "{:+g} reach in planting",
    "toss": "larger seed shapes ({:+.0%} a hex)",
}
_NO_PERKS = {"health", "might", "wits", "stealth", "weight", "worth"}


def pluralize(count: float, noun: str) -> str:
    """
    >>> counted(1, "day"), counted(2, "hex")
    ('1 day', '2 hexes')
    """
    plural = f"{noun}es" if noun.endswith("x") else f"{noun}s"
    return f"{count:g} {noun if count == 1 else plural}"


def format_percent(chance: float) -> str:
    """Only what is certain reads as 0% or 100%.

    >>> percent(0.998), percent(1), percent(0.001), percent(0.5)
    ('99%', '100%', '1%', '50%')
    """
    return f"{chance if chance <= 0 or chance >= 1 else min(0.99, max(0.01, chance)):.0%}"


def describe_perks(rule: Perks) -> list[str]:
    """Made from its keys, so that a card leaves nothing out."""
    seeds, states = rules().entries(SeedRule), rules().state
    costs = [f"{word} ground costs {cost:g}" for word, cost in rule.costs.items()]
    skills = [f"{bonus:+.0%} {skill}" for skill, bonus in rule.skills.items()]
    numbers = ((key, value) for key, value in rule if key not in _NO_PERKS and type(value) in (int, float) and value)
    bonuses = [_PERKS.get(key, "{:+g} " + key.replace("_", " ")).format(value) for key, value in numbers]
    sows = [f"{seeds.name_of(seed)} grows {states.name_of(state).lower()}" for seed, state in rule.sows.items()]
    return [text[0].upper() + text[1:] for text in (*costs, *bonuses, *skills, *sows)]


def describe_action(action: str, power: int | None = None) -> str:
    """A move in one line, made from its keys. `power` is that of whoever makes it, before the ground counts."""
    actions = rules().entries(ActionRule)
    rule = actions[action]
    reach = " to ".join(map(str, rule.range)) if isinstance(rule.range, list) else str(rule.range)
    terms = [f"range {reach}"] if rule.target != "self" and rule.range != 1 else []
    terms += ["from above"] if rule.above else []
    terms += ["in a line"] if rule.charge else []
    terms += ["if left alone"] if rule.idle else []
    terms += describe_place(rule.stands) if rule.stands else []
    each = rule.each.find(WoundEffect)
    if each and power and not rule.is_rolled:
        results = [pluralize(each.wounds * power, "wound")]
    else:
        results = [f"{text} a {'pass' if rule.is_rolled else 'point'}" for text in describe(rule.each)]
    results += describe(rule.success) + [f"then itself {text}" for text in describe(rule.afterwards)]
    title = f"{actions.name_of(action)} ({', '.join(terms)})" if terms else actions.name_of(action)
    return f"{title}: {', '.join(results)}. {rule.text}".strip()


def base_power(action: str, owner: object, actor: int | None = None) -> int | None:
    """A certain move's power for a class or a kind of monster, on level ground. An `actor`'s perks count too."""
    rule = rules().entries(ActionRule)[action]
    stats = vars(owner) | {"strike_slots": rules().table(FightRule).strike_slots}
    power = stats.get(rule.power, 0) if isinstance(rule.power, str) else rule.power
    if actor is not None and isinstance(rule.power, str):
        power = round(stat(actor, rule.power, vars(owner).get(rule.power, 0)))
    return power and power + rule.more_slots


def describe_stakes(effects: Effects, victory: Effects | None = None) -> list[tuple[str, str]]:
    """What is gained, and then what is suffered, each with its colour."""
    told = [(text, _is_harm(effect)) for effect in effects.given if (text := effect.describe())]
    good, bad = ([text for text, is_harm in told if is_harm == harm] for harm in (False, True))
    spoils = (
        [f"win, and gain {', '.join(describe(victory))}"] if victory and victory.given and starts_fight(effects) else []
    )
    lines = ((good, "good"), (bad, "danger"), (spoils, "accent"))
    return [(", ".join(texts), color) for texts, color in lines if texts] or [("nothing", "quiet")]


def _is_harm(effect: Effect) -> bool:
    takes_away = any(type(value) is int and value < 0 for _, value in effect)
    return takes_away or starts_fight(effect) or effect.worth(the_party(), TURN_WORTH) < 0
