"""How long the player waits for what is shown beforehand, at the positions that the careful bot plays through."""

from functools import partial

import numpy as np

from components import Ending
from components.expedition import Act, Encounter, Plant, Today, WalkTo
from systems import has_resource, resource
from systems.core.bots import new_bot
from systems.expedition import here, next_beacon, stores
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.preview import PreviewSystem, days_to_beacon, preview_of
from tests.benchmarks.measuring import Figure, milliseconds
from tests.support.desk import Desk

SEEDS = ("pass", "larder", "moat", "hill", "crag", "ember")
# A fifth of a second.
LIMIT = 200


def previews():
    positions = []
    walks = []
    moves = []
    plantings = []
    for seed in (101, 102, 103):
        desk = Desk(mode="expedition", seed=seed)
        desk.game.reschedule(view=False)
        bot = new_bot("careful")
        while not has_resource(Ending):
            command = bot()
            if not has_resource(Encounter):
                positions.append(milliseconds(partial(PreviewSystem().process, 0)))
                walks.append(_preview_time(WalkTo(next_beacon())))
            if not (has_resource(Encounter) or resource(Today).planted):
                plantings.append(_planting_time(len(plantings)))
            if isinstance(command, Act):
                moves.append(_preview_time(command))
            desk.game.play(command)
    times_by_work = {
        "A new position's targets and night": positions,
        "The walk to the beacon and its night": walks,
        "A hero's move and its night": moves,
        "A planting, its night and the walk after it": plantings,
    }
    for work, times in times_by_work.items():
        yield Figure(f"{work}: the median, against a fifth of a second", np.median(times), LIMIT, 1)
        yield Figure("The same: the 99th percentile", np.percentile(times, 99), LIMIT, 1)


def _preview_time(command):
    return milliseconds(lambda: preview_of(command, WhatIf()))


def _planting_time(count):
    """Times the preview of one planting. Successive values of `count` give every kind of seed and hex in reach."""
    plant = Plant(SEEDS[count % len(SEEDS)], here().spiral(2)[1 + count % 17])
    held = stores().seeds
    stores().seeds = [plant.seed]
    taken = milliseconds(lambda: days_to_beacon(preview_of(plant, WhatIf()).after))
    stores().seeds = held
    return taken
