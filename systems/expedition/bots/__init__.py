"""Bots play through the player's commands, and know only what the screen shows."""

from collections.abc import Iterable, Sequence

from components import Command
from components.expedition.entries import ClassRule, EventRule, ItemRule, MonsterRule
from components.expedition.events import Muster
from components.expedition.run_state import Chronicle, Ending, Today
from components.playtest import Outcome, Playtest
from systems import resource, rules, try_resource
from systems.expedition.bots.careful import CarefulBot
from systems.expedition.bots.simple import BeelineBot, RandomBot


def _setup(difficulty: str | None, party: Sequence[str]) -> list[Command]:
    return [Muster(tuple(party), difficulty)]


def _outcome() -> Outcome | None:
    ending = try_resource(Ending)
    if ending is None:
        return None
    tables: dict[str, Iterable[str]] = {
        "class": rules().entries(ClassRule),
        "site": rules().site,
        "item": rules().entries(ItemRule),
        "monster": rules().entries(MonsterRule),
        "event": rules().entries(EventRule),
    }
    counts = resource(Chronicle).mattered
    mattered = {table: {key: counts[table, key] for key in entries} for table, entries in tables.items()}
    return Outcome(ending.cause == "won", resource(Today).day, ending.cause, mattered)


PLAYTEST = Playtest({"careful": CarefulBot, "beeline": BeelineBot, "random": RandomBot}, _setup, _outcome)
