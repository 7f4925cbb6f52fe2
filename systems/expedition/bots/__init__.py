"""Adds the bots that `hexfarer simulate` runs. A bot sends the player's commands, and knows only what a player sees."""

from components import Playtest
from components.expedition import Muster, Today
from systems import App, resource
from systems.expedition.bots.players import BeelineBot, CarefulBot, OffLineBot, RandomBot, RandomPlanterBot
from systems.expedition.bots.tallies import entries_that_mattered

# The report of `hexfarer simulate` lists every entry of these rule tables, even an entry that was never used.
_TALLIED_TABLES = ("class", "site", "item", "monster", "event", "seed", "action", "rite", "boon")


def build(app: App) -> None:
    """Registers the bots, and tells `hexfarer simulate` how to set up a run and what to count in it."""
    app.add_bot("careful", CarefulBot)
    app.add_bot("beeline", BeelineBot)
    app.add_bot("random", RandomBot)
    app.add_bot("random-planter", RandomPlanterBot)
    app.add_bot("off-line", OffLineBot)
    playtest = Playtest(
        setup=lambda difficulty, party, level: [Muster(tuple(party), difficulty, level=level)],
        turn=lambda: resource(Today).day,
        tables=_TALLIED_TABLES,
        unit="days",
    )
    app.add_resource(playtest)
    app.add_tally(object, entries_that_mattered)
