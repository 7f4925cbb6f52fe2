"""The heroes' moves: each who stands has one a turn."""

import esper

from components import HexPos
from components.actors import Spent, Use
from components.expedition import Act, AllStrike, FightRule
from systems import inbox, rules
from systems.actors import actions_of, attempt, perform, standing
from systems.actors.actions import useful_focus
from systems.expedition.monsters import monsters_in_view
from systems.expedition.party import here, heroes, refuses, stores, the_party


class FightSystem(esper.Processor):
    """Reads Act and AllStrike. Writes the heroes' moves, and the Focus paid."""

    def process(self, dt: float) -> None:
        for act in inbox(Act):
            use = hero_use(act.hero, act.action, act.pos)
            if not refuses(use if isinstance(use, str) else None) and isinstance(use, Use):
                _make([use], act.focus)
        for order in inbox(AllStrike):
            uses = all_strikes(order.pos)
            if not refuses(None if uses else "Nobody can strike there." if ready_heroes() else "Every hero has acted."):
                _make(uses, order.focus)


def ready_heroes() -> list[int]:
    return [hero for hero in standing(the_party()) if not esper.has_component(hero, Spent)]


def seen_places(pos: HexPos | None = None) -> dict[int, HexPos]:
    """The party, on its hex or on `pos`, and the monsters that it sees."""
    return {the_party(): pos or here(), **monsters_in_view()}


def hero_use(number: int, action: str, pos: HexPos) -> Use | str:
    """The move, or why it cannot be made."""
    hero = heroes()[number] if 0 <= number < len(heroes()) else None
    if hero not in standing(the_party()) or hero is None or action not in actions_of(hero):
        return "No standing hero has that move."
    return attempt(hero, action, pos, seen_places()) if hero in ready_heroes() else "That hero has acted today."


def all_strikes(pos: HexPos) -> list[Use]:
    """The weakest first, since that is where Focus does most."""
    uses = (hero_use(number, rules().table(FightRule).strike or "", pos) for number in range(len(heroes())))
    return sorted((use for use in uses if isinstance(use, Use)), key=lambda use: use.check.chances if use.check else ())


def shares_of(uses: list[Use], focus: int) -> list[int]:
    """How much of the Focus each gets."""
    shares, left = [], min(focus, stores().focus)
    for use in uses:
        shares.append(useful_focus(use, left))
        left -= shares[-1]
    return shares


def _make(uses: list[Use], focus: int) -> None:
    for use, share in zip(uses, shares_of(uses, focus), strict=True):
        stores().focus -= share
        perform(use, share, "heroes")
