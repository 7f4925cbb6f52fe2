"""The menu pages before and after a run: the form that sets up a new run, and the end screen with the score."""

import math
from collections.abc import Iterator

import esper

from components import (
    END_PAGE,
    Back,
    Border,
    Button,
    Clock,
    Controls,
    DrawnMap,
    Ending,
    Gap,
    Icon,
    Label,
    Line,
    Menu,
    NewGame,
    Open,
    Panel,
    PlayAgain,
    Record,
    Row,
    Seed,
    Settings,
    Shape,
    ToTitle,
    UserError,
    Widget,
    Worlds,
    button,
    column,
    row,
    table,
)
from components.actors import ActionRule
from components.expedition import ClassRule, DifficultyRule, Muster, PartyRule, RunEnded, SeedRule, Today
from components.expedition.view_state import (
    SCORE_SECONDS,
    SKIP,
    SURVEY_SECONDS,
    Epilogue,
    NewRunForm,
    PickClass,
    PickDifficulty,
    PickRecord,
    PickWorld,
)
from systems import has_resource, inbox, paged, resource, rules, set_resource, sound, try_resource
from systems.actors import health_share, rule_of
from systems.expedition.rules.descriptions import base_power, describe_action, describe_perks, format_percent, pluralize
from systems.expedition.rules.queries import difficulty, heroes, party_state
from systems.expedition.rules.run import default_muster, score_lines
from systems.expedition.rules.stats import SKILLS

_NEW_RUN_WIDTH = 990
_MAX_SEED_LENGTH = 60
_CLASSES_PER_PAGE = 6
_CLASS_COLUMNS = 3
_MAX_DIFFICULTY_COLUMNS = 4
_MAX_MOVES_SHOWN = 2
_MAX_WORLDS_SHOWN = 9
_MAX_RECORDS_SHOWN = 3

_END_PAGE_WIDTH = 340
_MAX_RECORDS_KEPT = 10
_SECONDS_PER_SCORE_LINE = 0.35
# The end screen's animation is over this many seconds after the run has ended.
_EPILOGUE_SECONDS = 10.0


class DraftSystem(esper.Processor):
    """Applies the player's clicks and typing on the menu page "new run". Reads Controls. Writes the NewRunForm."""

    def process(self, dt: float) -> None:
        if resource(Menu).front != "new run":
            return
        form = resource(NewRunForm)
        try:
            default = default_muster()
        except UserError as error:
            form.error = str(error)
            return
        form.error = None
        _update_classes(form, default)
        _update_difficulty(form, default)
        controls = resource(Controls)
        for world_pick in controls.asked(PickWorld):
            form.world = world_pick.world
        for record_pick in controls.asked(PickRecord):
            _copy_record(form, record_pick.record)
        for letter in controls.typed:
            is_backspace = letter == "\b"
            form.seed = form.seed[:-1] if is_backspace else (form.seed + letter)[:_MAX_SEED_LENGTH]
        if any(controls.asked(pick) for pick in (PickClass, PickDifficulty, PickWorld, PickRecord)):
            sound("click")


def _update_classes(form: NewRunForm, default: Muster) -> None:
    """Adds each hero class that the player has clicked to the form's party, or removes it if it was chosen already."""
    classes = rules().entries(ClassRule)
    party_size = len(default.classes)
    previous = default.classes if form.classes is None else form.classes
    chosen = [class_id for class_id in previous if class_id in classes]
    # If the rules have fewer classes than the party has heroes, a click adds a class again instead of removing it.
    can_deselect = len(classes) >= party_size
    for pick in resource(Controls).asked(PickClass):
        if pick.kind in chosen and can_deselect:
            chosen = [class_id for class_id in chosen if class_id != pick.kind]
        else:
            chosen.append(pick.kind)
    # If the party is too large now, the heroes who were chosen first are dropped.
    form.classes = tuple(chosen[-party_size:])


def _update_difficulty(form: NewRunForm, default: Muster) -> None:
    """Sets the form's difficulty to the latest choice that the rules define, or else to the default."""
    picked = [pick.level for pick in resource(Controls).asked(PickDifficulty)]
    for level in (default.difficulty, form.difficulty, *picked):
        if level and level in rules().entries(DifficultyRule):
            form.difficulty = level


def _copy_record(form: NewRunForm, record: Record) -> None:
    """Fills the new-run form with the world seed, kind of world and difficulty of one of the player's best runs."""
    form.seed = record.seed[:_MAX_SEED_LENGTH]
    form.world = record.world or None
    if record.difficulty in rules().entries(DifficultyRule):
        form.difficulty = record.difficulty


def new_run_page() -> Panel:
    """Returns the menu page on which the player chooses the heroes, difficulty, kind of world and world seed."""
    form = resource(NewRunForm)
    back = button("Back", Back(), "Escape")
    if form.error or form.classes is None or not rules().entries(DifficultyRule).defines(form.difficulty):
        return Panel(column(form.error, back), "center", modal="no run")
    party_size = rules().table(PartyRule).size
    shown_classes, pager = paged(list(rules().entries(ClassRule)), _CLASSES_PER_PAGE)
    muster = Muster(form.classes, form.difficulty, first_run=not resource(Settings).records)
    start = NewGame("expedition", form.seed.strip() or None, (muster,), form.world)
    count = Label(f"Choose {party_size} heroes: {len(form.classes)} chosen", color="accent")
    skills_note = Label("Might, wits and stealth are chances at events.", "quiet", lines=1)
    content = column(
        row(Label("New run", "title"), Gap(), skills_note, Gap(), count),
        table([_class_card(class_id, class_id in form.classes) for class_id in shown_classes], _CLASS_COLUMNS),
        pager,
        _difficulty_row(form),
        _world_row(form.world),
        _seed_row(form.seed),
        _best_runs_row(),
        row(back, button("Set out", start, enabled=len(form.classes) == party_size, selected=True)),
    )
    return Panel(content, "center", _NEW_RUN_WIDTH, filled=True, modal="new run", first=start, takes_text=True)


def _class_card(class_id: str, is_chosen: bool) -> Button:
    """Returns the button that chooses a hero class. It shows the class's stats, bonuses, seed card and combat moves."""
    classes = rules().entries(ClassRule)
    rule = classes[class_id]
    name = Label(classes.name_of(class_id), "title", "accent" if is_chosen else None, lines=1)
    heading = row(Icon(rule.prop, 56), column(name, _class_stats(rule), dense=True))
    perks = Label(". ".join(describe_perks(rule)) or rule.text, "small", lines=3)
    seeds = rules().entries(SeedRule)
    seed = row(Icon(seeds[rule.seed].prop), Label(f"{seeds.name_of(rule.seed)} seed", "small")) if rule.seed else None
    moves = [_class_move_row(action, rule) for action in rule.actions[:_MAX_MOVES_SHOWN]]
    content = column(heading, row(perks, Gap(), seed), *moves, dense=True)
    return Button(content, PickClass(class_id), selected=is_chosen, hint=rule.text)


def _class_stats(rule: ClassRule) -> Widget:
    stats = {"health": str(rule.health)} | {skill: format_percent(getattr(rule, skill)) for skill in SKILLS}
    cells = [
        row(Icon(f"icon_{name}", 15), Label(f"{name} {text}", "small"), dense=True) for name, text in stats.items()
    ]
    return table(cells, 2)


def _class_move_row(action: str, rule: ClassRule) -> Row:
    description = Label(describe_action(action, base_power(action, rule)), "small", "quiet", lines=4)
    return row(Icon(rules().entries(ActionRule)[action].prop), description, Gap(0, 36))


def _difficulty_row(form: NewRunForm) -> Row:
    """Shows a button for each difficulty, followed by the descriptions of the chosen difficulty and world."""
    levels = rules().entries(DifficultyRule)
    buttons = [
        Button(Label(levels.name_of(level), lines=1), PickDifficulty(level), selected=level == form.difficulty)
        for level in levels
    ]
    _, world_description = resource(Worlds).offered.get(form.world or "", ("", ""))
    description = Label(f"{levels[form.difficulty].text} {world_description}".strip(), "quiet", lines=2)
    button_table = table(buttons, min(_MAX_DIFFICULTY_COLUMNS, len(buttons)))
    return row(Label("Difficulty", "heading"), button_table, description, Gap())


def _world_row(chosen_world: str | None) -> Row | None:
    """Returns a row with a button for each kind of world, or None if only the usual world is on offer."""
    offered = resource(Worlds).offered
    if not offered:
        return None
    worlds = [(None, "Usual"), *((world, name) for world, (name, _) in offered.items())]
    buttons = (
        Button(Label(name, "small", lines=1), PickWorld(world), selected=world == chosen_world)
        for world, name in worlds[:_MAX_WORLDS_SHOWN]
    )
    return row(Label("World", "heading"), *buttons, Gap())


def _seed_row(seed: str) -> Row:
    """Returns the row with the text field in which the player types the world seed."""
    placeholder = None if seed else Label("Type one, or leave it to chance", "quiet")
    text_field = Button(row(Label(f"{seed}|", lines=1), placeholder), None)
    return row(Label("World code", "heading", lines=1), column(text_field))


def _best_runs_row() -> Row | None:
    """Returns a row of the player's best runs, or None if there are none. Clicking a run copies its settings."""
    buttons = []
    for record in resource(Settings).records[:_MAX_RECORDS_SHOWN]:
        label = Label(f"{record.score:,} · {record.text} · world {record.seed}", "small", lines=1)
        buttons.append(Button(label, PickRecord(record)))
    return row(Label("Best runs", "heading", lines=1), *buttons, Gap()) if buttons else None


class EpilogueSystem(esper.Processor):
    """Animates the end screen, which first shows the land that the party planted and then the score, line by line.

    Reads the Ending, RunEnded and Controls. Writes the Epilogue, and the best runs in the Settings.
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
            epilogue.lines = score_lines(resource(Ending).cause == "won")
            is_animated = self._saw_run_end and not resource(Settings).reduced_motion
            epilogue.seconds = 0 if is_animated else _EPILOGUE_SECONDS
        lines_before = _score_lines_shown()
        elapsed = _EPILOGUE_SECONDS if resource(Controls).pressed(SKIP) else dt
        epilogue.seconds = min(_EPILOGUE_SECONDS, epilogue.seconds + elapsed)
        if lines_before < _score_lines_shown() <= len(epilogue.lines) + 1:
            sound("pass")
        resource(Clock).stay_awake(0.2 if epilogue.seconds < _EPILOGUE_SECONDS else 0)


def _add_to_best_runs(ending: Ending) -> None:
    """Adds the finished run to the best runs in the settings. A run that is loaded again is not added twice."""
    worlds = try_resource(Worlds)
    world = worlds.played if worlds else None
    outcome = "won" if ending.cause == "won" else "lost"
    new_record = Record(
        score=ending.score,
        seed=resource(Seed).text,
        text=f"{outcome} on day {resource(Today).day}",
        world=world or "",
        difficulty=party_state().difficulty,
    )
    settings = resource(Settings)
    best_first = sorted(dict.fromkeys([*settings.records, new_record]), key=lambda record: -record.score)
    set_resource(settings.model_copy(update={"records": tuple(best_first[:_MAX_RECORDS_KEPT])}))


def _score_lines_shown() -> int:
    """Returns how many lines of the score the end screen's animation has revealed so far."""
    seconds_of_scoring = (resource(Epilogue).seconds or 0) - SCORE_SECONDS
    return max(0, math.ceil(seconds_of_scoring / _SECONDS_PER_SCORE_LINE))


def epilogue_shapes() -> Iterator[Shape]:
    """Yields the overlay that gradually traces the party's trail and outlines the hexes that the party planted."""
    progress = ((resource(Epilogue).seconds or 0) - SURVEY_SECONDS) / (SCORE_SECONDS - SURVEY_SECONDS)
    if progress <= 0:
        return
    state = party_state()
    trail = state.trail[: math.ceil(progress * len(state.trail))]
    planted = state.shaped[: math.ceil(progress * len(state.shaped))]
    yield Border(planted, "ink", 5)
    yield Border(planted, "accent", 2.5)
    yield Line(trail, "ink", 4)
    yield Line(trail, "text", 2)


def end_page() -> Panel | None:
    """Returns the end screen, or None before the run has ended.

    For the first few seconds the screen shows only its heading, and any key skips ahead to the score.
    """
    seconds = resource(Epilogue).seconds
    if seconds is None:
        return None
    if seconds < SCORE_SECONDS:
        return Panel(column(*_end_heading()), "top-right", _END_PAGE_WIDTH, filled=True, modal=END_PAGE, otherwise=SKIP)
    difficulty_name = rules().entries(DifficultyRule).name_of(party_state().difficulty)
    content = column(
        *_end_heading(),
        Gap(0, 4),
        *_score_rows(difficulty_name),
        Label(f"World code {resource(Seed).text} · {difficulty_name}", "quiet", lines=3),
        row(button("New run", Open("new run")), button("Same world", PlayAgain(same_seed=True))),
        row(button("The map", Back()), button("Title", ToTitle())),
    )
    return Panel(content, "top-right", _END_PAGE_WIDTH, filled=True, modal=END_PAGE)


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
