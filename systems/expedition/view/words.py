"""Numbers and effects in the player's words."""

from collections.abc import Iterator

from components.expedition.entries import Effects, ItemRule, MonsterRule, SeedRule
from systems import rules
from systems.expedition.queries.options import item_in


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


def signed(amount: int, what: str) -> str:
    return f"{'+' if amount > 0 else '−'}{abs(amount)} {what}"


def stakes(effects: Effects, offers: tuple[str, ...], victory: Effects | None = None) -> str:
    parts = list(_parts(effects, offers))
    if victory and effects.rouses and (spoils := list(_parts(victory, offers))):
        parts[-1] += f" for {', '.join(spoils)}"
    return ", ".join(parts) or "nothing"


def _parts(effects: Effects, offers: tuple[str, ...]) -> Iterator[str]:
    amounts = {
        "supplies": effects.supplies,
        "gold": effects.gold,
        "Focus": effects.focus,
        "health each": effects.health,
        "movement": effects.movement,
    }
    yield from (signed(amount, what) for what, amount in amounts.items() if amount)
    if item := item_in(effects, offers):
        items = rules().entries(ItemRule)
        yield f"{items.name_of(item)} ({items[item].text.rstrip('.')})"
    if effects.seed:
        seeds = rules().entries(SeedRule)
        yield f"{seeds.name_of(effects.seed)} ({seeds[effects.seed].text.rstrip('.')})"
    if effects.blight:
        yield f"the Blight {'waits' if effects.blight > 0 else 'gains'} {counted(abs(effects.blight), 'day')}"
    if effects.reveal:
        yield f"see the land within {effects.reveal}"
    if effects.rumors:
        yield f"{counted(effects.rumors, 'site')} marked"
    if effects.revive:
        yield "a fallen hero returns"
    if effects.takes_day:
        yield "the day ends"
    if effects.rouses:
        yield f"a fight ({rules().entries(MonsterRule).name_of(effects.monster)})" if effects.monster else "a fight"
