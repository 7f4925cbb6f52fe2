"""Numbers and effects in the player's words."""

from components.actors import Effects
from components.expedition.entries import Perks, SeedRule, rouses
from systems import rules
from systems.actors import describe

_PERKS = {
    "sight": "{:+g} sight",
    "night_sight": "{:+g} sight at night",
    "movement_slots": "{:+g} in the morning's slots",
    "forage": "{:+g} supplies in camp",
    "camp_heals": "{:+g} health in camp",
    "meat": "{:+g} supplies from each monster",
    "strike_slots": "{:+g} in the best strike's slots",
    "armor": "{:+g} armour",
    "stealthy": "monsters see {:g} less",
    "blight_ward": "the Blight hurts {:g} less",
    "most_focus": "{:+g} room for Focus",
    "most_seeds": "{:+g} room for seeds",
    "plant_reach": "{:+g} reach in planting",
    "toss": "{:+.0%} on a seed's tosses",
}
_NO_PERKS = {"health", "might", "wits", "stealth", "weight", "worth"}


def counted(count: float, noun: str) -> str:
    """
    >>> counted(1, "day"), counted(2, "hex")
    ('1 day', '2 hexes')
    """
    plural = f"{noun}es" if noun.endswith("x") else f"{noun}s"
    return f"{count:g} {noun if count == 1 else plural}"


def percent(chance: float) -> str:
    """Only what is certain reads as 0% or 100%.

    >>> percent(0.998), percent(1), percent(0.001), percent(0.5)
    ('99%', '100%', '1%', '50%')
    """
    return f"{chance if chance <= 0 or chance >= 1 else min(0.99, max(0.01, chance)):.0%}"


def perks_in_words(rule: Perks) -> list[str]:
    """Made from its keys, so that a card leaves nothing out."""
    seeds, states = rules().entries(SeedRule), rules().state
    costs = [f"{word} ground costs {cost:g}" for word, cost in rule.costs.items()]
    skills = [f"{bonus:+.0%} {skill}" for skill, bonus in rule.skills.items()]
    numbers = ((key, value) for key, value in rule if key not in _NO_PERKS and type(value) in (int, float) and value)
    bonuses = [_PERKS.get(key, "{:+g} " + key.replace("_", " ")).format(value) for key, value in numbers]
    sows = [f"{seeds.name_of(seed)} grows {states.name_of(state).lower()}" for seed, state in rule.sows.items()]
    return [text[0].upper() + text[1:] for text in (*costs, *bonuses, *skills, *sows)]


def stakes(effects: Effects, victory: Effects | None = None) -> str:
    spoils = describe(victory) if victory and rouses(effects) else []
    return (", ".join(describe(effects)) or "nothing") + (f"; win, and gain {', '.join(spoils)}" if spoils else "")
