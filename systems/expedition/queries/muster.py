"""Who sets out."""

from itertools import chain, cycle, islice

from components.errors import UserError, suggestion
from components.expedition.entries import ClassRule
from components.expedition.events import Muster
from components.expedition.run_state import Company, Hero
from components.expedition.tables import DifficultyRule, PartyRule
from systems import rules


def usual_muster() -> Muster:
    """The rules' own choice, filled up from whatever classes and difficulties there are."""
    rule, classes, levels = rules().table(PartyRule), rules().entries(ClassRule), rules().entries(DifficultyRule)
    if not (classes and levels):
        raise UserError("An expedition needs at least one [class] and one [difficulty] in the rules.")
    others = [kind for kind in classes if kind not in rule.classes]
    return Muster(
        tuple(islice(chain(rule.classes, others, cycle(classes)), rule.size)), rule.difficulty or next(iter(levels))
    )


def company_from(muster: Muster) -> Company:
    usual, classes, levels = usual_muster(), rules().entries(ClassRule), rules().entries(DifficultyRule)
    kinds, level = muster.classes or usual.classes, muster.difficulty or usual.difficulty or ""
    if level not in levels:
        raise UserError(f'There is no difficulty "{level}". {suggestion(level, levels)}')
    if unknown := [kind for kind in kinds if kind not in classes]:
        raise UserError(f'There is no class "{unknown[0]}". {suggestion(unknown[0], classes)}')
    if len(kinds) != len(usual.classes):
        raise UserError(f"A party has {len(usual.classes)} heroes, not {len(kinds)}.")
    return Company([Hero(kind, classes[kind].health) for kind in kinds], level)
