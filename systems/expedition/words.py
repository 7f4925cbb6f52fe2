"""Numbers and effects in the player's words."""

from components.actors import Effects
from components.expedition.entries import rouses
from systems.actors import describe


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


def stakes(effects: Effects, victory: Effects | None = None) -> str:
    spoils = describe(victory) if victory and rouses(effects) else []
    return (", ".join(describe(effects)) or "nothing") + (f" for {', '.join(spoils)}" if spoils else "")
