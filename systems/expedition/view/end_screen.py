"""The end of a run: the cause, the score, the route on the map, and the seed."""

import esper
import numpy as np

from components import Fog, Layout, Line
from components.expedition.events import Muster
from components.expedition.run_state import Company, Ending, Today
from components.expedition.run_view import HIDE, SHOW, Epilogue
from components.expedition.tables import DifficultyRule
from components.ui.camera import Camera
from components.ui.menu import NewGame, Open, ToTitle
from components.ui.view_state import Controls
from components.ui.widgets import Button, Gap, Icon, Label, Panel, button, column, row
from components.world.world_state import Seed
from systems import has_resource, resource, rules
from systems.expedition.queries.company import class_of
from systems.expedition.queries.figures import beacons, here, next_beacon, the_party
from systems.expedition.view.words import counted
from systems.ui.chart import Chart, Frame

_WIDTH, _CHART = 496, (460, 250)


class EpilogueSystem(esper.Processor):
    """Reads the Ending and Controls. Writes the Epilogue."""

    def process(self, dt: float) -> None:
        epilogue, controls = resource(Epilogue), resource(Controls)
        if not has_resource(Ending):
            return
        epilogue.hidden = controls.pressed(HIDE) or (
            epilogue.hidden and not any(map(controls.pressed, (SHOW, "end day")))
        )
        if (basis := (resource(Layout), resource(Camera).interface_scale)) != epilogue.basis:
            frame = _frame()
            epilogue.basis, epilogue.chart, epilogue.marks = basis, Chart(frame, stained=0.35).bitmap(), _marks(frame)


def panel() -> Panel | None:
    epilogue = resource(Epilogue)
    if epilogue.chart is None or epilogue.hidden:
        return None
    ending, company, seed = resource(Ending), resource(Company), resource(Seed).text
    won, lit = ending.cause == "won", sum(beacon.lit for _, beacon in beacons())
    title = Label("Victory" if won else "Defeat", "headline", "accent" if won else "danger")
    heroes = row(*(Icon(class_of(hero).prop, 44, dim=not hero.health) for hero in company.heroes), dense=True)
    level = rules().entries(DifficultyRule).name_of(company.difficulty)
    again = NewGame("expedition", seed, (Muster(tuple(hero.kind for hero in company.heroes), company.difficulty),))
    content = column(
        row(title, Gap(), heroes),
        Label(ending.text, "story"),
        epilogue.chart,
        row(
            Label(f"{counted(resource(Today).day, 'day')} · {lit} of {len(beacons())} beacons"),
            Gap(),
            Label(f"Score {ending.score:,}", "title", "accent"),
        ),
        Label(f"Seed {seed} · {level}", "quiet", lines=2),
        row(
            button("New run", Open("new run")),
            button("Same seed", again),
            button("The map", HIDE),
            Button(Label("Title"), ToTitle()),
        ),
    )
    return Panel(content, "center", _WIDTH, filled=True, modal="end", marks=epilogue.marks)


def _frame() -> Frame:
    """Large enough for all that was seen, and the beacon that was next."""
    world, scale = resource(Layout), resource(Camera).interface_scale
    width, height = (int(side * scale) for side in _CHART)
    xs, ys = world.to_pixels(*np.array([*resource(Fog).known, next_beacon() or here()]).T)
    shrink = min(width / (np.ptp(xs) + 5 * world.width), height / (np.ptp(ys) + 5 * world.height))
    center = world.pick((xs.min() + xs.max()) / 2, (ys.min() + ys.max()) / 2)
    return Frame(Layout(world.orientation, world.width * shrink, world.height * shrink), center, width, height)


def _marks(frame: Frame) -> tuple[Line, ...]:
    """The trail, with a dot on its end and on each beacon."""
    trail = tuple(frame.place(*pos) for pos in the_party().trail)
    dots = [(frame.within(frame.place(*pos), 8), "accent" if beacon.lit else "faint") for pos, beacon in beacons()]
    marks = [Line(trail, "ink", 4.5), Line(trail, "text", 2)]
    for point, color in [(trail[-1], "text"), *dots]:
        marks += [Line((point,), "ink", 13), Line((point,), color, 9)]
    return tuple(marks)
