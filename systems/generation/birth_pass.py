"""The pass that runs the changes marked `at_birth`."""

from components import States
from components.rules import Rules
from systems.terrain.board import Area, Legend
from systems.terrain.changes import fired, winners
from systems.terrain.land import Land


def reach(rules: Rules) -> int:
    return max((rule.furthest for rule in rules.change.values() if rule.at_birth), default=0)


def change_at_birth(land: Land) -> None:
    if not (names := [name for name, rule in land.rules.change.items() if rule.at_birth]):
        return
    legend = Legend(land.rules)
    area = Area(land.seed, legend, land.corner, legend.codes_of(land), land.climate)
    for firing in winners([fired(name, area, area.codes > 0, 0) for name in names]):
        for code in dict.fromkeys(firing.codes.tolist()):
            cell = firing.cells[code]
            alike = firing.only(firing.codes == code)
            # A deck's counts are exact.
            if not land.rules.world.deck:
                land.terrain[alike.qs - land.corner.q, alike.rs - land.corner.r] = land.palette.index[cell.terrain]
            if cell.states:
                states = States(cell.states, cell.timers)
                land.attached.setdefault(States, {}).update(dict.fromkeys(alike.hexes, states))
