"""What a click on the map means: walking there, or planting a seed."""

from collections.abc import Iterator

import esper

from components import Command, HexPos, Layout, Line, Wash
from components.expedition import Plant, WalkTo
from components.expedition.run_view import Aim
from components.ui.looks import Shape
from components.ui.view_state import Controls
from systems import inbox, resource
from systems.core.telling import tell
from systems.expedition.party import here, stores
from systems.expedition.shaping import can_plant_at

_BEDS_SHOWN = 12


class AimSystem(esper.Processor):
    """Reads Controls, and any event, since any ends the aiming. Writes the Aim."""

    def process(self, dt: float) -> None:
        if resource(Controls).pressed("plant"):
            _take_next_seed()
        elif inbox(object):
            resource(Aim).seed = None


def click(pos: HexPos) -> Command:
    seed = resource(Aim).seed
    return Plant(seed, pos) if seed else WalkTo(pos)


def shapes() -> Iterator[Shape]:
    aim, layout = resource(Aim), resource(Layout)
    if aim.seed:
        yield Wash(aim.beds, "accent", 0.35)
        yield from (Line(tuple(layout.corners(pos)), "accent", 2, closed=True) for pos in aim.beds)


def _take_next_seed() -> None:
    aim, seeds = resource(Aim), list(dict.fromkeys(stores().seeds))
    aim.seed = [*seeds, None][seeds.index(aim.seed) + 1 if aim.seed in seeds else 0]
    aim.beds = tuple(filter(can_plant_at, here().spiral(_BEDS_SHOWN)))
    if not seeds:
        tell("You have no seed. Shrines give them.")
    else:
        tell("Choose a golden tile to plant on." if aim.seed else "Not planting.")
