"""The bots that `hexfarer simulate` runs. A bot sends the player's commands, and knows only what the player sees."""

from components import Playtest
from components.expedition import Muster, Today
from systems import App, resource
from systems.expedition.bots.players import BeelineBot, CarefulBot, RandomBot, RandomPlanterBot
from systems.expedition.bots.tallies import TALLIED_TABLES, entries_that_mattered


def build(app: App) -> None:
    app.add_bot("careful", CarefulBot)
    app.add_bot("beeline", BeelineBot)
    app.add_bot("random", RandomBot)
    app.add_bot("random-planter", RandomPlanterBot)
    app.add_resource(
        Playtest(
            lambda difficulty, party: [Muster(tuple(party), difficulty)],
            lambda: resource(Today).day,
            TALLIED_TABLES,
            "days",
        ),
        saved=False,
    )
    app.add_tally(object, entries_that_mattered)
