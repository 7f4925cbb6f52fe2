"""The end of a run: first the land that the party shaped, and then its score, line by line."""

import math
from collections.abc import Iterator

import esper

from components import (
    END_PAGE,
    Back,
    Border,
    Clock,
    Controls,
    DrawnMap,
    Ending,
    Gap,
    Icon,
    Label,
    Line,
    Open,
    Panel,
    PlayAgain,
    Record,
    Seed,
    Settings,
    Shape,
    ToTitle,
    Worlds,
    button,
    column,
    row,
)
from components.expedition import DifficultyRule, RunEnded, Today
from components.expedition.view_state import SCORE_SECONDS, SKIP, SURVEY_SECONDS, Epilogue
from systems import has_resource, inbox, resource, rules, set_resource, sound, try_resource
from systems.actors import health_share, rule_of
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.queries import difficulty, heroes, party_state
from systems.expedition.rules.run import score_lines

_WIDTH = 340
_RECORDS_KEPT = 10
_LINE_SECONDS, _ALL_SHOWN = 0.35, 10.0


class EpilogueSystem(esper.Processor):
    """Reads the Ending, RunEnded and Controls. Writes the Epilogue, and the Settings' records."""

    def __init__(self) -> None:
        self._seen_it_end = False

    def process(self, dt: float) -> None:
        epilogue = resource(Epilogue)
        self._seen_it_end |= bool(inbox(RunEnded))
        if not has_resource(Ending):
            return
        if epilogue.seconds is None:
            # A best run is played again from its seed, which would not give a drawn map.
            if not has_resource(DrawnMap):
                _keep_record(resource(Ending))
            epilogue.lines = score_lines(resource(Ending).cause == "won")
            epilogue.seconds = 0 if self._seen_it_end and not resource(Settings).reduced_motion else _ALL_SHOWN
        before, step = _lines_shown(), _ALL_SHOWN if resource(Controls).pressed(SKIP) else dt
        epilogue.seconds = min(_ALL_SHOWN, epilogue.seconds + step)
        if before < _lines_shown() <= len(epilogue.lines) + 1:
            sound("pass")
        resource(Clock).stay_awake(0.2 * (epilogue.seconds < _ALL_SHOWN))


def shapes() -> Iterator[Shape]:
    """The party's trail draws itself, and what it planted lights up."""
    epilogue = resource(Epilogue)
    if (done := ((epilogue.seconds or 0) - SURVEY_SECONDS) / (SCORE_SECONDS - SURVEY_SECONDS)) > 0:
        trail, shaped = (each[: math.ceil(done * len(each))] for each in (party_state().trail, party_state().shaped))
        yield from (
            Border(shaped, "ink", 5),
            Border(shaped, "accent", 2.5),
            Line(trail, "ink", 4),
            Line(trail, "text", 2),
        )


def page() -> Panel | None:
    epilogue = resource(Epilogue)
    if epilogue.seconds is None:
        return None
    ending, level, seed = resource(Ending), party_state().difficulty, resource(Seed).text
    won, name = ending.cause == "won", rules().entries(DifficultyRule).name_of(level)
    title = Label("Victory" if won else "Defeat", "headline", "accent" if won else "danger")
    faces = row(*(Icon(rule_of(hero).prop, 40, dim=not health_share(hero)) for hero in heroes()), dense=True)
    shaped = f"In {pluralize(resource(Today).day, 'day')}, you shaped {pluralize(len(party_state().shaped), 'hex')}."
    heading = row(title, Gap(), faces), Label(ending.text, "story"), Label(shaped, color="accent")
    if epilogue.seconds < SCORE_SECONDS:
        return Panel(column(*heading), "top-right", _WIDTH, filled=True, modal=END_PAGE, otherwise=SKIP)
    points = {text: f"{worth:,}" for text, worth in epilogue.lines.items()}
    points |= {name: f"× {difficulty().score:g}"} if difficulty().score != 1 else {}
    lines = [
        row(text, Gap(), Label(worth, "heading", "text")) if place < _lines_shown() else Label(" ")
        for place, (text, worth) in enumerate(points.items())
    ]
    total = f"{ending.score:,}" if _lines_shown() > len(points) else " "
    content = column(
        *heading,
        Gap(0, 4),
        *lines,
        row(Label("Score", "title", "accent"), Gap(), Label(total, "figure", "accent")),
        Label(f"Seed {seed} · {name}", "quiet", lines=3),
        row(button("New run", Open("new run")), button("Same seed", PlayAgain(same_seed=True))),
        row(button("The map", Back()), button("Title", ToTitle())),
    )
    return Panel(content, "top-right", _WIDTH, filled=True, modal=END_PAGE)


def _lines_shown() -> int:
    return max(0, math.ceil(((resource(Epilogue).seconds or 0) - SCORE_SECONDS) / _LINE_SECONDS))


def _keep_record(ending: Ending) -> None:
    """A finished run that is opened again makes the same record, which counts once."""
    settings, worlds, level = resource(Settings), try_resource(Worlds), party_state().difficulty
    text = f"{'won' if ending.cause == 'won' else 'lost'} on day {resource(Today).day}"
    world = (worlds and worlds.played) or ""
    record = Record(score=ending.score, seed=resource(Seed).text, text=text, world=world, difficulty=level)
    best = sorted(dict.fromkeys([*settings.records, record]), key=lambda each: -each.score)
    set_resource(settings.model_copy(update={"records": tuple(best[:_RECORDS_KEPT])}))
