"""A check is a row of slots. The odds that are shown and the roll that is made both come from here."""

import math
from dataclasses import dataclass
from random import Random

from components.expedition import PartyRule
from components.expedition.entries import ConditionKeys, Skill
from components.expedition.run_state import Roll
from systems import rules
from systems.actors import kind_name, perks_of, rule_of, standing, stat
from systems.expedition.party import heroes, the_party


@dataclass(frozen=True)
class Check:
    """`rollers` are the heroes whose chances these are."""

    who: str
    chances: tuple[float, ...]
    need: int
    skill: Skill | None = None
    rollers: tuple[int, ...] = ()

    @property
    def can_succeed(self) -> bool:
        return self.need <= len(self.chances)

    def with_focus(self, focus: int) -> tuple[float, ...]:
        """Focus goes to the weakest slots, which come first."""
        return tuple(1.0 if place < focus else chance for place, chance in enumerate(sorted(self.chances)))

    def spread(self, focus: int = 0) -> list[float]:
        """The chance of each number of passes, from none up.

        >>> Check("", (0.5, 0.5), 1).spread(), Check("", (0.5, 0.5), 1).spread(focus=1)
        ([0.25, 0.5, 0.25], [0.0, 0.5, 0.5])
        """
        counts = [1.0]
        for chance in self.with_focus(focus):
            counts = [miss * (1 - chance) + hit * chance for miss, hit in zip([*counts, 0], [0, *counts], strict=True)]
        return counts

    def odds(self, focus: int = 0) -> float:
        return 1.0 if self.with_focus(focus).count(1.0) >= self.need else sum(self.spread(focus)[self.need :])

    def useful_focus(self, focus: int) -> int:
        """More than the passes that are needed would be wasted."""
        return max(0, min(focus, self.need, len(self.chances)))

    def roll(self, rng: Random, focus: int = 0, hostile: bool = False) -> Roll:
        # Sure slots draw too, so that spending Focus changes no other slot's luck.
        return Roll(self.who, tuple(rng.random() < chance for chance in self.with_focus(focus)), focus, hostile)


def check_by(rollers: list[int], skill: Skill, need: int, extra: float = 0) -> Check:
    """A slot for each of these heroes, who may be named more than once."""
    chances = {hero: chance_of(hero, skill, extra) for hero in dict.fromkeys(rollers)}
    names = set(map(kind_name, chances))
    return Check(
        min(names) if len(names) == 1 else "The party",
        tuple(chances[hero] for hero in rollers),
        need,
        skill,
        tuple(chances),
    )


def chance_of(hero: int, skill: Skill, extra: float = 0) -> float:
    own: float = getattr(rule_of(hero), skill)
    perks = [rule for _, rule in perks_of(the_party())]
    extra += math.fsum(getattr(rule, skill) for rule in perks if isinstance(rule, ConditionKeys))
    raised = stat(hero, skill, own + extra + math.fsum(getattr(rule, "skills", {}).get(skill, 0) for rule in perks))
    return max(0, min(raised, max(own, rules().table(PartyRule).best_chance)))


def best_at(skill: Skill) -> int:
    return max(standing(the_party()) or heroes(), key=lambda hero: getattr(rule_of(hero), skill))
