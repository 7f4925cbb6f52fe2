"""The menu page that sets up a new run: its heroes, level, difficulty, kind of world and world seed."""

import esper

from components import (
    Back,
    Button,
    Controls,
    Gap,
    Icon,
    Label,
    Menu,
    NewGame,
    Panel,
    Pointer,
    Record,
    Row,
    Settings,
    TextField,
    UserError,
    Widget,
    Worlds,
    button,
    column,
    row,
    table,
)
from components.actors import ActionRule
from components.expedition import ClassRule, DifficultyRule, Muster, PartyRule, SeedRule
from components.expedition.view_state import NewRunForm, PickClass, PickDifficulty, PickLevel, PickRecord, PickWorld
from systems import paged, resource, rules, sound
from systems.expedition.rules.descriptions import base_power, describe_action, describe_perks, format_percent
from systems.expedition.rules.start import default_muster
from systems.expedition.rules.stats import SKILLS
from systems.expedition.view.ladder import best_level_in, best_level_with, highest_open_level, level_text, top_level

_NEW_RUN_WIDTH = 990
_CLASSES_PER_PAGE = 6
_CLASS_COLUMNS = 3
_MAX_DIFFICULTY_COLUMNS = 4
_MAX_LEVELS_SHOWN = 10
_MAX_MOVES_SHOWN = 2
_MAX_WORLDS_SHOWN = 9
_MAX_RECORDS_SHOWN = 3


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
        _update_level(form, default)
        form.seed.apply(controls.text_edits)
        if any(controls.asked(pick) for pick in (PickClass, PickDifficulty, PickLevel, PickWorld, PickRecord)):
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
    picked = [pick.difficulty for pick in resource(Controls).asked(PickDifficulty)]
    for difficulty_id in (default.difficulty, form.difficulty, *picked):
        if difficulty_id and difficulty_id in rules().entries(DifficultyRule):
            form.difficulty = difficulty_id


def _update_level(form: NewRunForm, default: Muster) -> None:
    """Sets the form's level to the latest choice, as far as the ladder is open.

    Levels above 0 are played on the default difficulty, so the later of the two choices overrules the earlier one.
    """
    controls = resource(Controls)
    level = highest_open_level() if form.level is None else form.level
    if any(pick.difficulty != default.difficulty for pick in controls.asked(PickDifficulty)):
        level = 0
    for pick in controls.asked(PickLevel):
        level = pick.level
    form.level = max(0, min(level, highest_open_level()))
    if form.level and default.difficulty:
        form.difficulty = default.difficulty


def _copy_record(form: NewRunForm, record: Record) -> None:
    """Fills the new-run form with the world seed, kind of world, difficulty and level of a best run."""
    form.seed.set_text(record.seed)
    form.world = record.world or None
    form.level = record.level
    if record.difficulty in rules().entries(DifficultyRule):
        form.difficulty = record.difficulty


def new_run_page() -> Panel:
    """Returns the menu page on which the player chooses the heroes, level, difficulty, world and world seed."""
    form = resource(NewRunForm)
    back = button("Back", Back(), "Escape")
    if form.error or form.classes is None or not rules().entries(DifficultyRule).defines(form.difficulty):
        return Panel(column(form.error, back), "center", modal="no run")
    party_size = rules().table(PartyRule).size
    shown_classes, pager = paged(list(rules().entries(ClassRule)), _CLASSES_PER_PAGE)
    level = form.level or 0
    is_first_run = not (resource(Settings).records or level)
    muster = Muster(form.classes, form.difficulty, is_first_run, level)
    start = NewGame("expedition", form.seed.text.strip() or None, (muster,), form.world)
    is_ready = len(form.classes) == party_size
    count = Label(f"Choose {party_size} heroes: {len(form.classes)} chosen", color="accent")
    skills_note = Label("Might, wits and stealth are chances at events.", "quiet", lines=1)
    content = column(
        row(Label("New run", "title"), Gap(), skills_note, Gap(), _badge_legend(), count),
        table([_class_card(class_id, class_id in form.classes) for class_id in shown_classes], _CLASS_COLUMNS),
        pager,
        _level_row(level),
        _difficulty_row(form),
        _world_row(form.world),
        _seed_row(form.seed, start if is_ready else None),
        _best_runs_row(),
        row(back, button("Set out", start, enabled=is_ready, selected=True)),
    )
    return Panel(content, "center", _NEW_RUN_WIDTH, filled=True, modal="new run", first=start)


def _class_card(class_id: str, is_chosen: bool) -> Button:
    """Returns the button that chooses a hero class. It shows the class's stats, bonuses, seed card and combat moves."""
    classes = rules().entries(ClassRule)
    rule = classes[class_id]
    name = Label(classes.name_of(class_id), "title", "accent" if is_chosen else None, lines=1)
    name_row = row(name, Gap(), _best_level_badge(best_level_with(class_id)))
    heading = row(Icon(rule.prop, 56), column(name_row, _class_stats(rule), dense=True))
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


def _best_level_badge(level: int | None) -> Row | None:
    """Returns a small ladder with the best level won, or None if there was no win or the rules have no levels."""
    if level is None or not top_level():
        return None
    return row(Icon("icon_ladder", 16), Label(str(level), "tag", "accent"), dense=True)


def _badge_legend() -> Row | None:
    if not highest_open_level():
        return None
    return row(Icon("icon_ladder", 16), Label("best level won", "quiet", lines=1), Gap(24), dense=True)


def _level_row(chosen_level: int) -> Widget | None:
    """Returns the levels' buttons and the chosen level's rule, or only one quiet line before the first win."""
    if not top_level():
        return None
    if not highest_open_level():
        return Label("Win a run to open a ladder of harder levels.", "quiet", lines=1)
    buttons = _level_buttons(chosen_level)
    rule = Label(_describe_level(chosen_level), lines=1)
    note = Label(_pointed_hint(buttons) or _ladder_note(chosen_level), "small", "quiet", lines=1)
    return row(Label("Level", "heading"), row(*buttons, dense=True), column(rule, note, dense=True))


def _level_buttons(chosen_level: int) -> list[Button]:
    """Returns a button for each open level, followed by one disabled button that stands for all the locked levels."""
    highest = highest_open_level()
    # Of a long ladder, only the levels around the chosen one are shown.
    first = max(0, min(chosen_level - _MAX_LEVELS_SHOWN // 2, highest + 1 - _MAX_LEVELS_SHOWN))
    buttons = [
        Button(Label(str(level)), PickLevel(level), selected=level == chosen_level, hint=_describe_level(level))
        for level in range(first, highest + 1)[:_MAX_LEVELS_SHOWN]
    ]
    if highest < top_level():
        first_locked = highest + 1
        locked = f"{first_locked} to {top_level()}" if first_locked < top_level() else str(first_locked)
        hint = f"Win on level {highest} to open level {first_locked}."
        buttons.append(Button(Label(f"{locked} locked", lines=1), None, enabled=False, hint=hint))
    return buttons


def _describe_level(level: int) -> str:
    return f"Level {level}: {level_text(level)}"


def _pointed_hint(buttons: list[Button]) -> str | None:
    """Returns the hint of the unselected button that the player points at, if any. A menu page has no tooltips."""
    pointer = resource(Pointer)
    spot = pointer.focus if pointer.by_keyboard else pointer.spot
    hints = [level_button.hint for level_button in buttons if not level_button.selected]
    return spot.hint if spot and spot.hint in hints else None


def _ladder_note(level: int) -> str:
    if level > 1:
        return "The rules of the lower levels hold too. Point at a level to read its rule."
    return "Each win opens the next level, which adds one rule."


def _difficulty_row(form: NewRunForm) -> Row:
    """Shows a button for each difficulty, followed by the descriptions of the chosen difficulty and world."""
    difficulties = rules().entries(DifficultyRule)
    buttons = [
        Button(Label(difficulties.name_of(key), lines=1), PickDifficulty(key), selected=key == form.difficulty)
        for key in difficulties
    ]
    _, world_description = resource(Worlds).offered.get(form.world or "", ("", ""))
    description = Label(f"{difficulties[form.difficulty].text} {world_description}".strip(), "quiet", lines=2)
    button_table = table(buttons, min(_MAX_DIFFICULTY_COLUMNS, len(buttons)))
    return row(Label("Difficulty", "heading"), button_table, description, Gap())


def _world_row(chosen_world: str | None) -> Row | None:
    """Returns a row with a button for each kind of world, or None if only the usual world is on offer."""
    offered = resource(Worlds).offered
    if not offered:
        return None
    worlds = [(None, "Usual"), *((world, name) for world, (name, _) in offered.items())]
    buttons = []
    for world, name in worlds[:_MAX_WORLDS_SHOWN]:
        content = row(Label(name, "small", lines=1), _best_level_badge(best_level_in(world)), dense=True)
        buttons.append(Button(content, PickWorld(world), selected=world == chosen_world))
    return row(Label("World", "heading"), *buttons, Gap())


def _seed_row(seed: TextField, start: NewGame | None) -> Row:
    """Returns the row with the text field in which the player types the world seed. Enter there asks for `start`."""
    text_field = seed.widget(on_enter=start, placeholder="Type one, or leave it to chance")
    return row(Label("World code", "heading", lines=1), column(text_field))


def _best_runs_row() -> Row | None:
    """Returns a row of the player's best runs, or None if there are none. Clicking a run copies its settings."""
    buttons = []
    for record in resource(Settings).records[:_MAX_RECORDS_SHOWN]:
        level = f" · level {record.level}" if record.level else ""
        label = Label(f"{record.score:,} · {record.text}{level} · world {record.seed}", "small", lines=1)
        buttons.append(Button(label, PickRecord(record)))
    return row(Label("Best runs", "heading", lines=1), *buttons, Gap()) if buttons else None
