"""The heroes, and what they and their gear are good at."""

from collections.abc import Iterator

from components.expedition.entries import ClassRule, ItemRule, Perks, Skill
from components.expedition.events import Mattered
from components.expedition.run_state import Company, Hero, Stores
from components.expedition.tables import DifficultyRule, PartyRule
from systems import emit, resource, rules


def standing() -> list[Hero]:
    return [hero for hero in resource(Company).heroes if hero.health > 0]


def class_of(hero: Hero) -> ClassRule:
    return rules().entries(ClassRule)[hero.kind]


def name_of(hero: Hero) -> str:
    return rules().entries(ClassRule).name_of(hero.kind)


def difficulty() -> DifficultyRule:
    return rules().entries(DifficultyRule)[resource(Company).difficulty]


def perks() -> Iterator[tuple[Mattered, Perks]]:
    """Those of the standing heroes and of the gear, each with the event that gives it credit."""
    for hero in standing():
        yield Mattered("class", hero.kind), class_of(hero)
    for item in resource(Stores).items:
        yield Mattered("item", item), rules().entries(ItemRule)[item]


def bonus(perk: str) -> int:
    return sum(getattr(rule, perk) for _, rule in perks())


def credit(perk: str) -> None:
    """Note, for the simulator's report, that a perk has just made a difference."""
    for mattered, rule in perks():
        if getattr(rule, perk):
            emit(mattered)


def chance_of(hero: Hero, skill: Skill, extra: float = 0) -> float:
    own: float = getattr(class_of(hero), skill)
    raised = own + extra + sum(rule.skills.get(skill, 0) for _, rule in perks())
    return max(0, min(raised, max(own, rules().table(PartyRule).best_chance)))


def best_at(skill: Skill) -> Hero:
    return max(standing() or resource(Company).heroes, key=lambda hero: getattr(class_of(hero), skill))


def most_focus() -> int:
    return max(0, rules().table(PartyRule).most_focus + bonus("most_focus"))
