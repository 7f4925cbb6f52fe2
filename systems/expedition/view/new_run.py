"""The page that sets up a run: party, world, difficulty and seed. It shows the best runs so far."""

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
    Row,
    Settings,
    UserError,
    Worlds,
    button,
    column,
    row,
    table,
)
from components.actors import ActionRule
from components.expedition import ClassRule, DifficultyRule, Muster, PartyRule, SeedRule
from components.expedition.view_state import NewRunForm, PickClass, PickDifficulty, PickRecord, PickWorld
from systems import paged, resource, rules, sound
from systems.expedition.rules.descriptions import base_power, describe_action, describe_perks, format_percent
from systems.expedition.rules.run import default_muster

_LONGEST_SEED = 60
_CARDS_SHOWN, _WORLDS_SHOWN, _RECORDS_SHOWN = 6, 9, 3
_SKILLS = ("might", "wits", "stealth")


class DraftSystem(esper.Processor):
    """Reads Controls while the page is in front. Writes the Draft."""

    def process(self, dt: float) -> None:
        if resource(Menu).front != "new run":
            return
        draft, controls, classes = resource(NewRunForm), resource(Controls), rules().entries(ClassRule)
        try:
            usual, draft.fault = default_muster(), None
        except UserError as error:
            draft.fault = str(error)
            return
        chosen = [kind for kind in (usual.classes if draft.classes is None else draft.classes) if kind in classes]
        for pick in controls.asked(PickClass):
            if pick.kind in chosen and len(classes) >= len(usual.classes):
                chosen = [kind for kind in chosen if kind != pick.kind]
            else:
                chosen.append(pick.kind)
        # With a full party, the hero who was chosen first makes room.
        draft.classes = tuple(chosen[-len(usual.classes) :])
        levels = [usual.difficulty or "", draft.difficulty, *(pick.level for pick in controls.asked(PickDifficulty))]
        draft.difficulty = [level for level in levels if level in rules().entries(DifficultyRule)][-1]
        draft.world = [draft.world, *(pick.world for pick in controls.asked(PickWorld))][-1]
        for record in (pick.record for pick in controls.asked(PickRecord)):
            draft.seed, draft.world = record.seed[:_LONGEST_SEED], record.world or None
            draft.difficulty = (
                record.difficulty if record.difficulty in rules().entries(DifficultyRule) else draft.difficulty
            )
        for letter in controls.typed:
            draft.seed = draft.seed[:-1] if letter == "\b" else (draft.seed + letter)[:_LONGEST_SEED]
        if any(
            isinstance(action, PickClass | PickDifficulty | PickWorld | PickRecord) for action, _ in controls.intents
        ):
            sound("click")


def new_run_page() -> Panel:
    draft, size, levels = resource(NewRunForm), rules().table(PartyRule).size, rules().entries(DifficultyRule)
    if draft.fault or draft.classes is None or not levels.defines(draft.difficulty):
        return Panel(column(draft.fault, button("Back", Back(), "Escape")), "center", modal="no run")
    shown, pager = paged(list(rules().entries(ClassRule)), _CARDS_SHOWN)
    hardness = [
        Button(Label(levels.name_of(key), lines=1), PickDifficulty(key), selected=key == draft.difficulty)
        for key in levels
    ]
    muster = Muster(draft.classes, draft.difficulty, first_run=not resource(Settings).records)
    go = NewGame("expedition", draft.seed.strip() or None, (muster,), draft.world)
    seed = row(
        Label(f"{draft.seed}|", lines=1), None if draft.seed else Label("Type one, or leave it to chance", "quiet")
    )
    count = Label(f"Choose {size} heroes: {len(draft.classes)} chosen", color="accent")
    about_world = resource(Worlds).offered.get(draft.world or "", ("", ""))[1]
    about_level = Label(f"{levels[draft.difficulty].text} {about_world}".strip(), "quiet", lines=2)
    content = column(
        row(Label("New run", "title"), Gap(), count),
        table([_card(kind, kind in draft.classes) for kind in shown], 3),
        pager,
        row(Label("Difficulty", "heading"), table(hardness, min(4, len(hardness))), about_level, Gap()),
        _worlds(draft.world),
        row(Label("Seed", "heading"), column(Button(seed, None))),
        _records(),
        row(button("Back", Back(), "Escape"), button("Set out", go, enabled=len(draft.classes) == size, selected=True)),
    )
    return Panel(content, "center", 990, filled=True, modal="new run", first=go, takes_text=True)


def _worlds(chosen: str | None) -> Row | None:
    offered = resource(Worlds).offered
    worlds = [(None, "Usual"), *((key, name) for key, (name, _) in offered.items())][:_WORLDS_SHOWN]
    buttons = (Button(Label(name, "small", lines=1), PickWorld(key), selected=key == chosen) for key, name in worlds)
    return row(Label("World", "heading"), *buttons, Gap()) if offered else None


def _records() -> Row | None:
    """A click on one sets up its seed again."""
    best = resource(Settings).records[:_RECORDS_SHOWN]
    buttons = (
        Button(Label(f"{each.score:,} · {each.text} · seed {each.seed}", "small", lines=1), PickRecord(each))
        for each in best
    )
    return row(Label("Best runs", "heading", lines=1), *buttons, Gap()) if best else None


def _card(kind: str, chosen: bool) -> Button:
    classes = rules().entries(ClassRule)
    rule = classes[kind]
    figures = {"health": str(rule.health)} | {skill: format_percent(getattr(rule, skill)) for skill in _SKILLS}
    cells = [row(Icon(f"icon_{name}", 15), Label(f"{name} {figures[name]}", "small"), dense=True) for name in figures]
    stats = table(cells, 2)
    about = column(Label(classes.name_of(kind), "title", "accent" if chosen else None, lines=1), stats, dense=True)
    perks = Label(". ".join(describe_perks(rule)) or rule.text, "small", lines=3)
    seeds = rules().entries(SeedRule)
    seed = row(Icon(seeds[rule.seed].prop), Label(f"{seeds.name_of(rule.seed)} seed", "small")) if rule.seed else None
    actions = rules().entries(ActionRule)
    moves = [
        row(
            Icon(actions[key].prop),
            Label(describe_action(key, base_power(key, rule)), "small", "quiet", lines=4),
            Gap(0, 36),
        )
        for key in rule.actions[:2]
    ]
    card = column(row(Icon(rule.prop, 56), about), row(perks, Gap(), seed), *moves, dense=True)
    return Button(card, PickClass(kind), selected=chosen, hint=rule.text)
