"""Bots play through the player's commands, and know only what the screen shows."""

from components import Playtest
from components.expedition import Muster, Today
from systems import App, resource
from systems.expedition.bots import tallies
from systems.expedition.bots.players import BeelineBot, CarefulBot, RandomBot, RandomPlanterBot


def build(app: App) -> None:
    app.add_bot("careful", CarefulBot)
    app.add_bot("beeline", BeelineBot)
    app.add_bot("random", RandomBot)
    app.add_bot("random-planter", RandomPlanterBot)
    app.add_resource(
        Playtest(
            lambda difficulty, party: [Muster(tuple(party), difficulty)],
            lambda: resource(Today).day,
            tallies.TABLES,
            "days",
        ),
        saved=False,
    )
    app.add_tally(object, tallies.what_mattered)
