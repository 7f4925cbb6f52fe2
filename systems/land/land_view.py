"""What the map and the tooltip say about land that acts."""

from collections import defaultdict
from collections.abc import Iterator

from components import DrawnMap, Fog, HexPos, Label, Layout, Line, Rules, Turn, column, row
from components.cell import Cell
from components.rules.effects import ChanceEffects
from components.ui.camera import Camera, Rect
from components.ui.view_state import Controls
from components.ui.widgets import Column, Swatch, Widget
from systems import Tiles, cached, edge_between, resource, rules, surface, try_resource
from systems.actors import are_unwelcome, describe
from systems.core.turns import turn_word
from systems.terrain.forecast import changes_in_turn, coming_change_at, coming_changes, protected_hexes
from systems.terrain.queries import cell_at

# In world pixels. Further out than this zoom, or beyond so many, marks would only hide the map.
_MARK, _MARK_RISE = 34, 58
_FURTHEST_ZOOM = 0.06
_MOST_MARKS = 2500


def coming_change_dots() -> tuple[Line, ...]:
    """A dot on each tile that will change, in the colour of what it becomes."""
    # A game with fog shows them unless asked not to, since its player plans by them.
    fog = try_resource(Fog)
    shown = (fog is not None) != ("coming changes" in resource(Controls).switched_on)
    camera = resource(Camera)
    if not (shown and camera.zoom >= _FURTHEST_ZOOM and coming_changes()):
        return ()
    marks = _changes_in_view(camera.view, resource(Turn).number, tuple(protected_hexes()))
    if fog:
        marks = tuple(mark for mark in marks if mark[0] in fog.known)
    return _dots(marks, _MARK * camera.scale / camera.interface_scale) if len(marks) <= _MOST_MARKS else ()


@cached(Rules, Tiles, DrawnMap, Layout, max_size=1)
def _changes_in_view(view: Rect, turn: int, kept: tuple[HexPos, ...]) -> tuple[tuple[HexPos, Cell], ...]:
    marks = []
    for firing in changes_in_turn(turn, kept):
        xs, ys = resource(Layout).to_pixels(firing.qs, firing.rs)
        seen = firing.only((xs > view.left) & (xs < view.right) & (ys > view.bottom) & (ys < view.top))
        marks += [(pos, cell) for cell, hexes in seen.by_cell() for pos in hexes]
    return tuple(marks)


@cached(Rules, Tiles, Layout, max_size=1)
def _dots(marks: tuple[tuple[HexPos, Cell], ...], width: float) -> tuple[Line, ...]:
    dots = []
    for pos, cell in marks:
        differences = what_differs(cell_at(pos), cell)
        if differences:
            x, y = surface(pos)
            for share, color in ((1.55, "ink"), (1.3, "hover"), (1, differences[0][1])):
                dots.append(Line(((x, y + _MARK_RISE),), color, width * share))
    return tuple(dots)


def what_differs(now: Cell, then: Cell) -> list[tuple[str, str]]:
    """Each difference in words, with a colour for it."""
    terrain, states = rules().terrain, rules().state
    ground = terrain[then.terrain].color
    found = [(states.name_of(key).lower(), states[key].color or ground) for key in then.states if key not in now.states]
    found += [(terrain.name_of(then.terrain).lower(), ground)] if then.terrain != now.terrain else []
    return found + [
        (f"no longer {states.name_of(key).lower()}", ground) for key in now.states if key not in then.states
    ]


def effects_in_words(effects: ChanceEffects) -> str:
    return (f"{effects.chance:.0%} chance of " if effects.chance < 1 else "") + ", ".join(describe(effects))


def tooltip(pos: HexPos) -> Column | None:
    lines = list(_facts(pos))
    return column(*lines) if lines else None


def _facts(pos: HexPos) -> Iterator[Widget]:
    cell = cell_at(pos)
    for key, state in cell.state_rules(rules()).items():
        yield row(Swatch(state.color) if state.color else None, Label(rules().state.name_of(key), "heading", lines=2))
        if state.text:
            yield Label(f"{state.text[0].upper()}{state.text[1:]}.", "small", "quiet")
    for key, when in (("on_enter", "Entering"), ("on_rest", f"Ending a {turn_word()} here")):
        for _, effects in cell.effects(rules(), key):
            if describe(effects):
                yield Label(
                    f"{when}: {effects_in_words(effects)}", color="danger" if are_unwelcome(effects) else "accent"
                )
    sides = defaultdict(list)
    for near in pos.neighbors():
        sides[edge_between(pos, near)].append(near)
    for key in filter(None, sides):
        edge, count = rules().edge[key], len(sides[key])
        traits = ["no way across" if not edge.passable else f"+{edge.move_cost:g} to cross" * bool(edge.move_cost)]
        traits = list(filter(None, [*traits, "blocks sight" * edge.blocks_sight]))
        name = f"{rules().edge.name_of(key)} on {count} {'side' if count == 1 else 'sides'}"
        yield Label(f"{name}: {', '.join(traits)}" if traits else name)
    if (coming := coming_change_at(pos)) and (difference := what_differs(cell, coming[1])):
        difference += [("impassable", "")] * (cell.passable(rules()) and not coming[1].passable(rules()))
        yield Label(f"After this {turn_word()}: {', '.join(text for text, _ in difference)}", color="accent")
