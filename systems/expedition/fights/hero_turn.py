"""The heroes' moves. Each standing hero has one a day, and any of them ends the day's walking."""

import esper

from components import HexPos
from components.actors import Spent, Use
from components.expedition import Act, AllStrike, FightRule
from systems import inbox, rules
from systems.actors import actions_of, attempt, perform, standing, useful_focus
from systems.expedition.party import heroes, party_mover, refuses, stores, the_party
from systems.expedition.what_if import WhatIf


class FightSystem(esper.Processor):
    """Reads Act and AllStrike. Writes the heroes' moves, the party's movement, and the Focus paid."""

    def process(self, dt: float) -> None:
        for act in inbox(Act):
            use = hero_use(act.hero, act.action, act.pos, WhatIf())
            if not refuses(use if isinstance(use, str) else None) and isinstance(use, Use):
                _make([use], act.focus)
        for order in inbox(AllStrike):
            uses = all_strikes(order.pos, WhatIf())
            why_not = "Nobody can strike there." if ready_heroes() else "Every hero has acted."
            if not refuses(None if uses else why_not):
                _make(uses, order.focus)


def ready_heroes() -> list[int]:
    return [hero for hero in standing(the_party()) if not esper.has_component(hero, Spent)]


def hero_use(number: int, action: str, pos: HexPos, what_if: WhatIf) -> Use | str:
    """The move, or why it cannot be made."""
    hero = heroes()[number] if 0 <= number < len(heroes()) else None
    if hero is None or hero not in standing(the_party()) or action not in actions_of(hero):
        return "No standing hero has that move."
    if hero not in ready_heroes():
        return "That hero has acted today."
    return attempt(hero, action, pos, what_if.places, what_if)


def all_strikes(pos: HexPos, what_if: WhatIf) -> list[Use]:
    """The strikes that fell the monster on a hex, or all that can be made. Heroes left over keep their move."""
    strike = rules().table(FightRule).strike or ""
    attempts = [hero_use(number, strike, pos, what_if) for number in range(len(heroes()))]
    trial = what_if.copy()
    uses = []
    for use in attempts:
        if isinstance(use, Use) and (use.check or trial.places.get(use.target) == pos):
            uses.append(use)
            trial.perform(use)
    return uses


def _make(uses: list[Use], focus: int) -> None:
    party_mover().points = 0
    party_mover().rested = False
    for use in uses:
        spent = useful_focus(use, min(focus, stores().focus))
        focus -= spent
        stores().focus -= spent
        perform(use, spent, "heroes")
