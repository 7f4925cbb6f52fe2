"""How long the player waits for what is shown beforehand, at the positions that the careful bot plays through."""

import numpy as np

from components import Ending, Hover
from components.expedition import Encounter, Today
from components.expedition.run_view import Aim
from systems import has_resource, resource, set_resource
from systems.core.bots import new_bot
from systems.expedition import here, stores
from systems.expedition.monsters import monsters_in_view
from systems.expedition.view.ghost import GhostSystem
from systems.expedition.view.tonight import Tonight, TonightSystem
from tests.benchmarks.measuring import Figure, milliseconds
from tests.support.desk import Desk

SEEDS = ("pass", "larder", "moat", "hill", "crag", "ember")
# A fifth of a second.
LIMIT = 200


def previews():
    plantings, nights = [], []
    for seed in (101, 102, 103):
        desk = Desk(mode="expedition", seed=seed)
        desk.game.reschedule(view=False)
        bot = new_bot("careful")
        while not has_resource(Ending):
            if not (has_resource(Encounter) or resource(Today).planted):
                plantings.append(_planting(len(plantings)))
            if monsters_in_view():
                set_resource(Tonight())
                nights.append(milliseconds(lambda: TonightSystem().process(0)))
            desk.game.play(bot())
    for work, times in (
        ("A planting's ghost and figures", plantings),
        ("The night's forecast and unsafe hexes", nights),
    ):
        yield Figure(f"{work}: the median, against a fifth of a second", np.median(times), LIMIT, 1)
        yield Figure("The same: the 99th percentile", np.percentile(times, 99), LIMIT, 1)


def _planting(count):
    held, stores().seeds = stores().seeds, [seed := SEEDS[count % len(SEEDS)]]
    set_resource(Aim(seed))
    resource(Hover).pos = here().spiral(2)[1 + count % 17]
    taken = milliseconds(lambda: GhostSystem().process(0))
    stores().seeds = held
    set_resource(Aim())
    GhostSystem().process(0)
    return taken
