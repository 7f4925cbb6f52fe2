"""Turns numbers, bonuses, combat moves and effects into the text that the player reads."""

from components.actors import ActionRule, Effect, Effects
from components.expedition import BoonRule, FightRule
from components.expedition.entries import SeedRule, starts_fight
from components.expedition.perks import Perks
from systems import describe_place, rules
from systems.actors import TURN_WORTH, WoundEffect, describe, stat
from systems.expedition.rules.queries import the_party

_PERK_FORMATS = {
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
    "force": "pushes go {:g} further",
    "impact": "{:+g} wounds from a push into harm",
    "lead": "the veins come {:g} days sooner",
    "groups": "{:+g} groups of monsters",
    "beacon_heals": "{:+g} health from a beacon",
    "toss": "larger seed shapes ({:+.0%} a hex)",
}
# These keys of a class, an item or a boon hold numbers, but are not bonuses, so `describe_perks` leaves them out.
_NON_PERK_KEYS = {"health", "might", "wits", "stealth", "weight", "worth"}


def pluralize(count: float, noun: str) -> str:
    """Returns a number and its noun, which is in the plural unless the number is 1.

    >>> pluralize(1, "day"), pluralize(2, "hex")
    ('1 day', '2 hexes')
    """
    plural = f"{noun}es" if noun.endswith("x") else f"{noun}s"
    return f"{count:g} {noun if count == 1 else plural}"


def format_change(change: int) -> str:
    """Returns a number with a plus sign or a typographic minus sign.

    >>> format_change(3), format_change(-2)
    ('+3', '−2')
    """
    return f"{change:+}".replace("-", "−")


def format_percent(chance: float) -> str:
    """Returns a chance as a percentage. An uncertain chance is never rounded to 0% or 100%.

    >>> format_percent(0.998), format_percent(1), format_percent(0.001), format_percent(0.5)
    ('99%', '100%', '1%', '50%')
    """
    if 0 < chance < 1:
        chance = min(0.99, max(0.01, chance))
    return f"{chance:.0%}"


def describe_perks(rule: Perks) -> list[str]:
    """Returns a line of text, such as "+1 sight", for each bonus that a class, an item or a boon gives the party.

    Numeric keys that a mod has added to the rule are described too.
    """
    lines = [f"{word} ground costs {cost:g}" for word, cost in rule.costs.items()]
    for key, value in rule:
        if value and type(value) in (int, float) and key not in _NON_PERK_KEYS:
            default_format = "{:+g} " + key.replace("_", " ")
            lines.append(_PERK_FORMATS.get(key, default_format).format(value))
    lines += [f"{bonus:+.0%} {skill}" for skill, bonus in rule.skills.items()]
    for seed, state in rule.sows.items():
        lines.append(f"{rules().entries(SeedRule).name_of(seed)} grows {rules().state.name_of(state).lower()}")
    return [line[0].upper() + line[1:] for line in lines]


def describe_boon(boon: str) -> str:
    rule = rules().entries(BoonRule)[boon]
    return rule.text or ". ".join(describe_perks(rule))


def describe_action(action: str, power: int | None = None) -> str:
    """Returns a one-line description of a combat move: its name, its requirements and its results.

    `power` is the move's strength for the hero or monster that has it, as `base_power` returns it.
    """
    actions = rules().entries(ActionRule)
    rule = actions[action]
    title = actions.name_of(action)
    requirements = _describe_requirements(rule)
    if requirements:
        title += f" ({', '.join(requirements)})"
    return f"{title}: {', '.join(_describe_results(rule, power))}. {rule.text}".strip()


def _describe_requirements(rule: ActionRule) -> list[str]:
    """Returns a short phrase for each requirement of a combat move, such as "range 2" or "from above"."""
    phrases = []
    if rule.target != "self" and rule.range != 1:
        reach = " to ".join(map(str, rule.range)) if isinstance(rule.range, list) else rule.range
        phrases.append(f"range {reach}")
    if rule.above:
        phrases.append("from above")
    if rule.charge:
        phrases.append("in a line")
    if rule.idle:
        phrases.append("if left alone")
    if rule.stands:
        phrases += describe_place(rule.stands)
    return phrases


def _describe_results(rule: ActionRule, power: int | None) -> list[str]:
    """Returns a short phrase for each result of a combat move, such as "2 wounds"."""
    wound_effect = rule.each.find(WoundEffect)
    if wound_effect and power and not rule.is_rolled:
        phrases = [pluralize(wound_effect.wounds * power, "wound")]
    else:
        # The effects in `each` apply once for each die that passes or, without a roll, for each point of power.
        unit = "pass" if rule.is_rolled else "point"
        phrases = [f"{text} a {unit}" for text in describe(rule.each)]
    phrases += describe(rule.success)
    phrases += [f"then itself {text}" for text in describe(rule.afterwards)]
    return phrases


def base_power(action: str, owner: object, actor: int | None = None) -> int | None:
    """Returns the strength of a combat move before height, cover and armour, or None if its rule has no `power`.

    `owner` is the rule of the class or monster that has the move. If `actor` is given, that entity's bonuses count too.
    """
    rule = rules().entries(ActionRule)[action]
    power: int | None
    if not isinstance(rule.power, str):
        power = rule.power
    elif actor is not None:
        power = round(stat(actor, rule.power, vars(owner).get(rule.power, 0)))
    elif rule.power == "strike_slots":
        power = rules().table(FightRule).strike_slots
    else:
        power = vars(owner).get(rule.power, 0)
    return power + rule.more_slots if power else power


def describe_stakes(effects: Effects, victory: Effects | None = None) -> list[tuple[str, str]]:
    """Describes the outcome of an encounter's choice, as up to three (text, colour) lines.

    The lines list the good effects, the harmful effects, and the prize (`victory`) for winning any fight that starts.
    """
    gains: list[str] = []
    harms: list[str] = []
    for effect in effects.given:
        text = effect.describe()
        if text and _is_harmful(effect):
            harms.append(text)
        elif text:
            gains.append(text)
    lines = [(", ".join(texts), color) for texts, color in ((gains, "good"), (harms, "danger")) if texts]
    if victory and victory.given and starts_fight(effects):
        lines.append((f"win, and gain {', '.join(describe(victory))}", "accent"))
    return lines or [("nothing", "quiet")]


def _is_harmful(effect: Effect) -> bool:
    """Returns whether an effect is bad for the party: it takes something, starts a fight, or has negative worth."""
    takes_something_away = any(type(value) is int and value < 0 for _, value in effect)
    return takes_something_away or starts_fight(effect) or effect.worth(the_party(), TURN_WORTH) < 0
