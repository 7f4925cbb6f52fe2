"""The heroes' buttons, and the preview of the move that is armed or pointed at."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import esper

from components import Border, Button, Ending, Health, Hover, Icon, Label, Layout, Line, Panel, column, row
from components.actors import ActionRule, Use
from components.expedition import Encounter
from components.expedition.run_view import Aim, Move
from components.ui.looks import Shape
from components.ui.view_state import Pointer
from components.ui.widgets import Gap, Row, Widget
from systems import has_resource, inbox, resource, rules, set_resource
from systems.actors import actions_of, foreseen, kind_name, results_of
from systems.core.pondering import pondering
from systems.expedition.fights.aftermath import alarmed_by
from systems.expedition.fights.hero_turn import all_strikes, hero_use, shares_of
from systems.expedition.monsters import is_alert, monsters_in_view
from systems.expedition.party import here, heroes, stores
from systems.expedition.view.aim import bid, strike_target, targets_of
from systems.expedition.view.arrows import arrow
from systems.expedition.view.ghost import WIDTH
from systems.expedition.view.move_words import about_action, odds_line, outcome_lines, slaying_odds
from systems.expedition.words import percent
from systems.ui.toolbar import key_button, key_label

_BUTTONS_IN_A_ROW, _LETTERS_SHOWN = 5, 9


@dataclass(frozen=True)
class MovePreview:
    """`buttons` has each hero's. `uses` are those that a click would make."""

    basis: object = None
    buttons: dict[int, Widget] = field(default_factory=dict)
    uses: tuple[Use, ...] = ()
    shapes: tuple[Shape, ...] = ()
    content: Widget | None = None


class MovePreviewSystem(esper.Processor):
    """Reads the Aim, the Pointer, Hover, and any event, since any may change the odds. Writes the MovePreview."""

    def process(self, dt: float) -> None:
        spot, aim, kept = resource(Pointer).spot, resource(Aim), resource(MovePreview)
        pointed = spot.action if spot and (isinstance(spot.action, Move) or spot.action == "all strike") else None
        basis = (aim.move, aim.armed, pointed, resource(Hover).pos, bid(), resource(Layout)) if in_a_fight() else None
        if basis != kept.basis or (basis and inbox(object)):
            with pondering():
                set_resource(_preview(basis, pointed or aim.move) if basis else MovePreview())


def in_a_fight() -> bool:
    return bool(monsters_in_view()) and not (has_resource(Encounter) or has_resource(Ending))


def shapes() -> tuple[Shape, ...]:
    return resource(MovePreview).shapes


def panel() -> Panel | None:
    content = resource(MovePreview).content
    return Panel(content, "top-right", WIDTH, filled=True, solid=False, layer=1) if content else None


def party_buttons() -> Row | None:
    if not in_a_fight():
        return None
    able, gems = (
        bool((pos := strike_target()) and all_strikes(pos)),
        row(Icon("icon_focus", 18), str(bid()), dense=True),
    )
    about = "The Focus to spend on the next move, or on breaking away. Each makes one slot certain."
    return row(
        key_button("all strike", "All strike", enabled=able, hint="Each hero who has yet to act strikes."),
        Button(
            row(gems, key_label("bid focus")), "bid focus", selected=bid() > 0, enabled=stores().focus > 0, hint=about
        ),
    )


def _preview(basis: object, move: object) -> MovePreview:
    buttons = {hero: _buttons(number, hero) for number, hero in enumerate(heroes())}
    hovered, drawn = resource(Hover).pos, list[Shape]()
    if isinstance(move, Move):
        possible = targets_of(move)
        uses = [use for use in possible if use.pos == hovered] or possible[:1]
        drawn += [Border([use.pos], "accent") for use in possible]
        if (
            hovered
            and hovered in monsters_in_view().values()
            and isinstance(why := hero_use(move.hero, move.action, hovered), str)
        ):
            return MovePreview(basis, buttons, shapes=tuple(drawn), content=Label(why, "small", "danger"))
    else:
        pos = strike_target() if move or not resource(Aim).armed else None
        uses = all_strikes(pos) if pos and (move or pos == hovered) else []
    if not uses:
        return MovePreview(basis, buttons)
    drawn += [shape for use in uses[:1] for shape in movements(use, "accent")]
    return MovePreview(basis, buttons, tuple(uses), tuple(drawn), column(*_about(uses, isinstance(move, Move))))


def movements(use: Use, color: str | None) -> Iterator[Line | Border]:
    """From the actor to its target, and on to wherever the move would put either."""
    if color and use.origin != use.pos:
        yield from arrow([use.origin, use.pos], color, 2.5)
    for hit, seen in (each for part in ("each", "success", "afterwards") for each in foreseen(use, part)):
        if seen.path and hit.pos:
            is_forced = hit.target == use.target
            yield from arrow([hit.pos, *seen.path], "hover" if is_forced else "faint", 4 if is_forced else 2)
            yield from [Border(seen.path[-1:], "hover")] * is_forced


def _buttons(number: int, hero: int) -> Widget:
    actions, buttons = rules().entries(ActionRule), list[Widget]()
    nearest = min(monsters_in_view().values(), key=here().distance)
    for move in (Move(number, action) for action in actions_of(hero)):
        able, prop = bool(targets_of(move)), actions[move.action].prop
        why_not = "" if able or not isinstance(reason := hero_use(number, move.action, nearest), str) else f" {reason}"
        name = Label(actions.name_of(move.action)[:_LETTERS_SHOWN], "caption", lines=1)
        face = column(Icon(prop, 18) if prop else None, name, dense=True, align="center")
        buttons.append(
            Button(
                face,
                move,
                selected=move == resource(Aim).move,
                enabled=able,
                hint=about_action(move.action) + why_not,
                tight=True,
            )
        )
    rows = (buttons[first : first + _BUTTONS_IN_A_ROW] for first in range(0, len(buttons), _BUTTONS_IN_A_ROW))
    return column(*(row(*each, Gap(), dense=True) for each in rows), dense=True)


def _about(uses: list[Use], alone: bool) -> Iterator[Widget | None]:
    use, focus, actions = uses[0], shares_of(uses, bid()), rules().entries(ActionRule)
    title = f"{kind_name(use.actor)}: {actions.name_of(use.action).lower()}" if alone else "All strike"
    yield row(Icon(actions[use.action].prop, 26), Label(title, "heading", lines=2))
    yield odds_line(uses, focus)
    if alone:
        yield from outcome_lines(use, focus[0], "text")
    else:
        usual = sum(sum(each.check.with_focus(sure)) for each, sure in zip(uses, focus, strict=True) if each.check)
        yield Label(f"Usually {usual:.1f} pass.", "small")
    if use.target in monsters_in_view() and results_of(use)[-1].wounds:
        yield _rousing([each for each in alarmed_by(use.target) if each in monsters_in_view()], use.target)
    if resource(Aim).move:
        yield Label("Click a marked hex to make the move. Esc cancels.", "small", "accent")
    if use.target in monsters_in_view() and (health := esper.component_for_entity(use.target, Health)):
        left = Label(f"{kind_name(use.target)}, {health.current} health", "small", "quiet", lines=2)
        yield row(left, Gap(), Label(f"{percent(slaying_odds(uses, focus))} to slay", "heading", "text", lines=1))


def _rousing(alarmed: list[int], target: int) -> Label | None:
    others = sum(is_alert(each) for each in alarmed if each != target)
    who = ["it"] * (target in alarmed) + [f"{others} more"] * bool(others)
    return Label(f"A wound sets {' and '.join(who)} on you, past hiding.", "small", "danger") if who else None
