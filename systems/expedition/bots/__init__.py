"""Bots play through the player's commands, and know only what the screen shows."""

from collections.abc import Callable
from functools import partial

from components.expedition import Muster, Today
from components.playtest import Bot, Playtest
from systems import App, resource
from systems.expedition.bots import tallies
from systems.expedition.bots.careful import CarefulBot
from systems.expedition.bots.gardening import RandomGardener
from systems.expedition.bots.simple import BeelineBot, RandomBot
from systems.expedition.bots.tour import NearestFirst


def build(app: App) -> None:
    bots: dict[str, Callable[[], Bot]] = {
        "careful": CarefulBot,
        "beeline": BeelineBot,
        "random": RandomBot,
        "random-planter": partial(CarefulBot, gardener=RandomGardener),
        "nearest-first": partial(CarefulBot, planner=NearestFirst),
    }
    app.add_resource(
        Playtest(
            bots,
            lambda difficulty, party: [Muster(tuple(party), difficulty)],
            lambda: resource(Today).day,
            tallies.TABLES,
        )
    )
    app.add_tally(object, tallies.what_mattered)
