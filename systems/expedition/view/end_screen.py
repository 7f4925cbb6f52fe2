"""The end screen, which shows the land that the party shaped and the score, and records the run's result."""

import math
from collections.abc import Iterator

import esper

from components import (
    END_PAGE,
    Back,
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
    Widget,
    Worlds,
    button,
    column,
    row,
)
from components.expedition import DifficultyRule, RunEnded, Today
from components.expedition.view_state import SKIP, SURVEY_SECONDS, Epilogue, PickLevel
from systems import has_resource, inbox, resource, rules, set_resource, sound
from systems.actors import health_share, rule_of
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.ending import score_lines
from systems.expedition.rules.queries import difficulty, heroes, party_state
from systems.expedition.view.ladder import highest_open_level, level_text, record_win, top_level
from systems.expedition.view.results import outline

_END_PAGE_WIDTH = 340
_MAX_RECORDS_KEPT = 10
_SECONDS_PER_SCORE_LINE = 0.35
# The score begins to appear this many seconds after the run has ended.
_SCORE_SECONDS = 5.0
# The end screen's animation is over this many seconds after the run has ended.
_EPILOGUE_SECONDS = 10.0


class EpilogueSystem(esper.Processor):
    """Animates the end screen, which first shows the land that the party planted and then the score, line by line.

    Reads the Ending, RunEnded and Controls. Writes the Epilogue, the Progress, and the best runs in the Settings.
    """

    def __init__(self) -> None:
        # This stays False if a finished run is loaded from a save. The end screen then appears without its animation.
        self._saw_run_end = False

    def process(self, dt: float) -> None:
        if inbox(RunEnded):
            self._saw_run_end = True
        if not has_resource(Ending):
            return
        epilogue = resource(Epilogue)
        if epilogue.seconds is None:
            # A run in the list of best runs is replayed from its world seed, which cannot reproduce a hand-drawn map.
            if not has_resource(DrawnMap):
                _add_to_best_runs(resource(Ending))
            is_won = resource(Ending).cause == "won"
            if is_won:
                epilogue.opened_level = _climb_ladder()
            epilogue.lines = score_lines(is_won)
            is_animated = self._saw_run_end and not resource(Settings).reduced_motion
            epilogue.seconds = 0 if is_animated else _EPILOGUE_SECONDS
        lines_before = _score_lines_shown()
        elapsed = _EPILOGUE_SECONDS if resource(Controls).pressed(SKIP) else dt
        epilogue.seconds = min(_EPILOGUE_SECONDS, epilogue.seconds + elapsed)
        if lines_before < _score_lines_shown() <= len(epilogue.lines) + 1:
            sound("pass")
        resource(Clock).stay_awake(0.2 if epilogue.seconds < _EPILOGUE_SECONDS else 0)


def _climb_ladder() -> int | None:
    """Records the win in the player's progress, and returns the level that the win has opened, if any."""
    open_before = highest_open_level()
    record_win()
    return highest_open_level() if highest_open_level() > open_before else None


def _add_to_best_runs(ending: Ending) -> None:
    """Adds the finished run to the best runs in the settings. A run that is loaded again is not added twice."""
    outcome = "won" if ending.cause == "won" else "lost"
    new_record = Record(
        score=ending.score,
        seed=resource(Seed).text,
        text=f"{outcome} on day {resource(Today).day}",
        world=resource(Worlds).played or "",
        difficulty=party_state().difficulty,
        level=party_state().level,
    )
    settings = resource(Settings)
    best_first = sorted(dict.fromkeys([*settings.records, new_record]), key=lambda record: -record.score)
    set_resource(settings.model_copy(update={"records": tuple(best_first[:_MAX_RECORDS_KEPT])}))


def _score_lines_shown() -> int:
    """Returns how many lines of the score the end screen's animation has revealed so far."""
    seconds_of_scoring = (resource(Epilogue).seconds or 0) - _SCORE_SECONDS
    return max(0, math.ceil(seconds_of_scoring / _SECONDS_PER_SCORE_LINE))


def epilogue_shapes() -> Iterator[Shape]:
    """Yields the overlay that gradually traces the party's trail and outlines the hexes that the party planted."""
    progress = ((resource(Epilogue).seconds or 0) - SURVEY_SECONDS) / (_SCORE_SECONDS - SURVEY_SECONDS)
    if progress <= 0:
        return
    state = party_state()
    trail = state.trail[: math.ceil(progress * len(state.trail))]
    planted = state.shaped[: math.ceil(progress * len(state.shaped))]
    yield from outline(planted, "accent")
    yield Line(trail, "ink", 4)
    yield Line(trail, "text", 2)


def end_page() -> Panel | None:
    """Returns the end screen, or None before the run has ended.

    For the first few seconds the screen shows only its heading, and any key skips ahead to the score.
    """
    seconds = resource(Epilogue).seconds
    if seconds is None:
        return None
    if seconds < _SCORE_SECONDS:
        return Panel(column(*_end_heading()), "top-right", _END_PAGE_WIDTH, filled=True, modal=END_PAGE, otherwise=SKIP)
    difficulty_name = rules().entries(DifficultyRule).name_of(party_state().difficulty)
    level = f" · Level {party_state().level}" if party_state().level else ""
    content = column(
        *_end_heading(),
        Gap(0, 4),
        *_score_rows(difficulty_name),
        Label(f"World code {resource(Seed).text} · {difficulty_name}{level}", "quiet", lines=3),
        *_ladder_rows(),
        row(button("New run", Open("new run")), button("Same world", PlayAgain(same_seed=True))),
        row(button("The map", Back()), button("Title", ToTitle())),
    )
    return Panel(content, "top-right", _END_PAGE_WIDTH, filled=True, modal=END_PAGE)


def _ladder_rows() -> Iterator[Widget]:
    """Yields the news that a win has opened a level, with a button to play it, or that the top level is won."""
    opened_level = resource(Epilogue).opened_level
    icon = Icon("icon_ladder", 32)
    if resource(Ending).cause == "won" and party_state().level == top_level() > 0:
        yield row(icon, Label("You have won the top level.", "heading"), Gap(0, 44))
    elif opened_level:
        heading = Label(f"Level {opened_level} is open", "heading")
        yield row(icon, column(heading, Label(level_text(opened_level), lines=3), dense=True), Gap(0, 52))
        yield button(f"Play level {opened_level}", (Open("new run"), PickLevel(opened_level)), selected=True)


def _end_heading() -> Iterator[Widget]:
    ending = resource(Ending)
    title = Label("Victory", "headline", "accent") if ending.cause == "won" else Label("Defeat", "headline", "danger")
    portraits = row(*(Icon(rule_of(hero).prop, 40, dim=not health_share(hero)) for hero in heroes()), dense=True)
    days = pluralize(resource(Today).day, "day")
    hexes = pluralize(len(party_state().shaped), "hex")
    yield row(title, Gap(), portraits)
    yield Label(ending.text, "story")
    yield Label(f"In {days}, you shaped {hexes}.", color="accent")


def _score_rows(difficulty_name: str) -> Iterator[Widget]:
    """Yields the end screen's rows for the parts of the score, and then the row for the total.

    A row that the animation has not revealed yet is blank, so that the panel keeps its size.
    """
    parts = {caption: f"{points:,}" for caption, points in resource(Epilogue).lines.items()}
    if difficulty().score != 1:
        parts[difficulty_name] = f"× {difficulty().score:g}"
    lines_shown = _score_lines_shown()
    for index, (caption, value) in enumerate(parts.items()):
        yield row(caption, Gap(), Label(value, "heading", "text")) if index < lines_shown else Label(" ")
    total = f"{resource(Ending).score:,}" if lines_shown > len(parts) else " "
    yield row(Label("Score", "title", "accent"), Gap(), Label(total, "figure", "accent"))
