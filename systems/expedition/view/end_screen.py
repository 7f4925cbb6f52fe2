"""The end of a run: the cause, the score, the route on the map, and the seed."""

import esper
import numpy as np

from components import Button, Ending, Fog, Icon, Label, Layout, Line, Panel, Seed, column, row
from components.actors import Kind
from components.expedition import DifficultyRule, Muster, Today
from components.expedition.run_view import Epilogue
from components.ui.camera import Camera
from components.ui.menu import Back, NewGame, Open, ToTitle, Worlds
from components.ui.settings import Record, Settings
from components.ui.widgets import Gap, button
from systems import has_resource, resource, rules, set_resource, try_resource
from systems.actors import health_share, rule_of
from systems.expedition.beacons import beacons, next_beacon
from systems.expedition.party import here, heroes, party_state
from systems.expedition.words import counted
from systems.ui.chart import Chart, Frame

_WIDTH, _CHART = 496, (460, 250)
_RECORDS_KEPT = 10


class EpilogueSystem(esper.Processor):
    """Reads the Ending. Writes the Epilogue, and the Settings' records."""

    def process(self, dt: float) -> None:
        epilogue = resource(Epilogue)
        if not has_resource(Ending):
            return
        if epilogue.basis is None:
            _keep_record(resource(Ending))
        if (basis := (resource(Layout), resource(Camera).interface_scale)) != epilogue.basis:
            frame = _frame()
            epilogue.basis, epilogue.chart, epilogue.marks = basis, Chart(frame, stained=0.35).bitmap(), _marks(frame)


def page() -> Panel | None:
    epilogue = resource(Epilogue)
    if epilogue.chart is None:
        return None
    ending, level, seed = resource(Ending), party_state().difficulty, resource(Seed).text
    won, lit = ending.cause == "won", sum(beacon.lit for _, beacon in beacons())
    title = Label("Victory" if won else "Defeat", "headline", "accent" if won else "danger")
    faces = row(*(Icon(rule_of(hero).prop, 44, dim=not health_share(hero)) for hero in heroes()), dense=True)
    muster = Muster(
        tuple(esper.component_for_entity(hero, Kind).id for hero in heroes()), level, party_state().first_run
    )
    world = worlds.played if (worlds := try_resource(Worlds)) else None
    how_far = f"{counted(resource(Today).day, 'day')} · {lit} of {len(beacons())} beacons"
    content = column(
        row(title, Gap(), faces),
        Label(ending.text, "story"),
        epilogue.chart,
        row(how_far, Gap(), Label(f"Score {ending.score:,}", "title", "accent")),
        Label(f"Seed {seed} · {rules().entries(DifficultyRule).name_of(level)}", "quiet", lines=2),
        row(
            button("New run", Open("new run")),
            button("Same seed", NewGame("expedition", seed, (muster,), world)),
            button("The map", Back()),
            Button(Label("Title"), ToTitle()),
        ),
    )
    return Panel(content, "center", _WIDTH, filled=True, modal="end", marks=epilogue.marks)


def _keep_record(ending: Ending) -> None:
    """A finished run that is opened again makes the same record, which counts once."""
    settings, worlds, level = resource(Settings), try_resource(Worlds), party_state().difficulty
    text = f"{'won' if ending.cause == 'won' else 'lost'} on day {resource(Today).day}"
    world = (worlds and worlds.played) or ""
    record = Record(score=ending.score, seed=resource(Seed).text, text=text, world=world, difficulty=level)
    best = sorted(dict.fromkeys([*settings.records, record]), key=lambda each: -each.score)
    set_resource(settings.model_copy(update={"records": tuple(best[:_RECORDS_KEPT])}))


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
    trail = tuple(frame.place(*pos) for pos in party_state().trail)
    dots = [(frame.within(frame.place(*pos), 8), "accent" if beacon.lit else "faint") for pos, beacon in beacons()]
    marks = [Line(trail, "ink", 4.5), Line(trail, "text", 2)]
    for point, color in [(trail[-1], "text"), *dots]:
        marks += [Line((point,), "ink", 13), Line((point,), color, 9)]
    return tuple(marks)
