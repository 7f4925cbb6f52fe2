"""The preview of a planting or a fire: its ghost on the map, and its figures in a panel."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import esper

from components import Border, HexPos, Hover, Icon, Label, Layout, Line, Panel, Tag, Wash, column, row
from components.expedition import Plant, SeedRule
from components.expedition.run_state import BURNING
from components.expedition.run_view import Aim
from components.ui.looks import Figure, Shape
from components.ui.view_state import Pointer
from components.ui.widgets import Button, Gap, Grid, Widget
from components.world.cell import NOTHING
from systems import inbox, is_known, resource, rules, set_resource, surface
from systems.actors import are_unwelcome
from systems.core.relief import outline
from systems.core.tiles import cell_at
from systems.expedition.beacons import beacons
from systems.expedition.monsters import monsters_in_view
from systems.expedition.outlook import Cells, outlook
from systems.expedition.party import here, stores
from systems.expedition.rites import rite_of
from systems.expedition.seeds.kindling import kindling, why_not_burn
from systems.expedition.seeds.planting import Sowing, beds, sowing, why_not_plant
from systems.expedition.seeds.prospects import NIGHTS, Prospect, Span, odds_of_meeting, of_burning, of_planting
from systems.expedition.words import counted, percent
from systems.land.changes_page import change_swatch, how_often
from systems.land.land_view import effects_in_words
from systems.ui.toolbar import key_label

WIDTH = 250
_ANSWERS_SHOWN = 3
# Less than this many days reads as no change.
_NOTICEABLE = 0.05


@dataclass(frozen=True)
class Ghost:
    """`basis` is what it was worked out for. `barred` says why a click would do nothing."""

    basis: object = None
    barred: str | None = None
    sowing: Sowing | None = None
    shapes: tuple[Shape, ...] = ()
    ways: dict[HexPos, Span] = field(default_factory=dict)
    clocks: dict[HexPos, Span] = field(default_factory=dict)
    answers: dict[str, list[HexPos]] = field(default_factory=dict)
    cells: Cells = field(default_factory=dict)
    rite: str = ""
    warnings: tuple[str, ...] = ()


class GhostSystem(esper.Processor):
    """Reads the Aim, Hover, and any event, since any may change the land. Writes the Ghost."""

    def process(self, dt: float) -> None:
        aim = resource(Aim)
        pos = aim.pinned or resource(Hover).pos
        basis = (aim.seed, aim.fire, pos, aim.sure, resource(Layout)) if aim.seed or aim.fire else None
        if basis != resource(Ghost).basis or (basis and inbox(object)):
            set_resource(_ghost(basis, aim, pos) if basis else Ghost())


def shapes() -> tuple[Shape, ...]:
    # Among the slots' outlines, the keyboard's cursor needs one of its own.
    cursor = resource(Pointer).cursor if resource(Ghost).basis else None
    return (*resource(Ghost).shapes, Border([cursor] if cursor else [], "accent", 5))


def panel() -> Panel | None:
    aim, ghost, seeds = resource(Aim), resource(Ghost), rules().entries(SeedRule)
    if not (aim.seed or aim.fire):
        return None
    if aim.seed:
        rule = seeds[aim.seed]
        title = row(Icon(rule.prop, 30), Label(seeds.name_of(aim.seed), "title", lines=1))
        about = [Label(text, "small", color) for text, color in ((rule.text, "good"), (rule.price, "danger")) if text]
    else:
        title = row(Icon("icon_fire", 30), Label("Fire", "title"))
        about = [Label(f"It takes the whole day. The figures are for {NIGHTS} days of burning.", "small")]
    plant = aim.seed and aim.pinned and Plant(aim.seed, aim.pinned, aim.sure)
    face = row(Label("Plant" + f", for {len(aim.sure)} Focus" * bool(aim.sure)), key_label("plant"))
    button = Button(face, plant, selected=True) if plant else None
    content = column(
        title, *about * (not plant), *_figures(ghost), Label(_next_step(aim, ghost), "small", "accent"), button
    )
    return Panel(content, "top-right", WIDTH, filled=True, solid=bool(plant), layer=1)


def _ghost(basis: object, aim: Aim, pos: HexPos | None) -> Ghost:
    view, layout = outlook(), resource(Layout)
    around: list[Shape] = [Border(reach := beds() if aim.seed else kindling(), "ink", 5), Border(reach, "accent", 2.5)]
    for goal in view.goals:
        around += _dotted(view.blight_route(goal), "blight", 0.12)
        around += _dotted(view.route(view.way_to(goal)), "route", -0.12)
    barred = "" if pos is None else why_not_plant(Plant(aim.seed, pos, aim.sure)) if aim.seed else why_not_burn(pos)
    if pos is None or barred:
        return Ghost(basis, barred, shapes=tuple(around))
    sown = sowing(aim.seed, pos, aim.sure) if aim.seed else None
    prospect = of_planting(sown) if sown else of_burning(pos)
    answers, drawn = prospect.answers(), list(_new_land(sown, prospect, pos, aim.sure))
    for name, hexes in list(answers.items())[:_ANSWERS_SHOWN]:
        for x, y in map(surface, hexes):
            spot, color = ((x, y + layout.height * 0.27),), change_swatch(rules().change[name], 0).color
            drawn += [Line(spot, "ink", 15), Line(spot, "hover", 12), Line(spot, color, 9)]
    ways = {goal: prospect.way_to(goal) for goal in view.goals}
    return Ghost(
        basis,
        None,
        sown,
        (*around, *drawn),
        ways,
        prospect.clocks(),
        answers,
        prospect.most,
        _rite_odds(sown, prospect) if sown else "",
        tuple(_warnings(sown, prospect)),
    )


def _rite_odds(sown: Sowing, prospect: Prospect) -> str:
    for pos, beacon in beacons():
        rite = None if beacon.lit else rite_of(beacon)
        if rite and pos.distance(sown.root) <= rite.furthest + 1:
            odds = odds_of_meeting(pos, beacon, sown, prospect)
            return f"Meets beacon {beacon.number + 1}'s rite: {percent(odds)}" * bool(odds or rite.seed == sown.seed)
    return ""


def _warnings(sown: Sowing | None, prospect: Prospect) -> Iterator[str]:
    underfoot = [*prospect.cells.get(here(), ()), prospect.most.get(here(), NOTHING)]
    harms = [effects for cell in underfoot for _, effects in cell.effects(rules(), "on_rest") if are_unwelcome(effects)]
    if harms:
        yield f"It can reach your own hex: {effects_in_words(harms[0])} if you rest there."
    if sown and sown.palette:
        if same := sum(is_known(pos) and cell_at(pos).terrain == sown.palette[0] for pos in sown.odds):
            yield f"Already {rules().terrain.name_of(sown.palette[0]).lower()}: {counted(same, 'hex')}."
        if not (rules().terrain[sown.palette[0]].passable or sown.odds.keys().isdisjoint(monsters_in_view().values())):
            yield "A monster that cannot stay there steps aside, unhurt."


def _dotted(route: list[HexPos], color: str, aside: float) -> Iterator[Line]:
    layout = resource(Layout)
    points = [((x + aside * layout.width, y),) for x, y in map(surface, route)]
    yield from (Line(point, shade, width) for point in points for shade, width in (("ink", 11), (color, 7)))


def _new_land(sown: Sowing | None, prospect: Prospect, root: HexPos, sure: tuple[HexPos, ...]) -> Iterator[Shape]:
    state = rules().entries(SeedRule)[sown.seed].set if sown else BURNING
    look = rules().terrain[sown.palette[0]] if sown and sown.palette else rules().state[state or ""]
    color, odds, layout = look.color or "accent", sown.odds if sown else {root: 1.0}, resource(Layout)
    later = [*(sown.beyond if sown else ()), *(pos for pos in prospect.cells if state and pos not in odds)]
    held = {here(), *monsters_in_view().values()}
    yield Wash(tuple(later), color, 0.4)
    for pos, chance in odds.items():
        yield Wash((pos,), color, 0.95 if chance == 1 else 0.6)
        yield Line(outline(pos), "hover", 3 if chance == 1 else 1.5, closed=True)
        if pos != root:
            yield from [Figure(pos, "slot_open")] * (chance < 1 and pos not in held) + [Figure(pos, "slot_sure")] * (
                pos in sure
            )
            # In the unknown, the toss is only for which of the seed's terrains it is.
            if is_known(pos) or not (sown and sown.palette):
                yield Tag(pos, percent(chance), "focus" if chance == 1 else "text", layout.height * 0.28, 30)
    yield Figure(root, (rules().entries(SeedRule)[sown.seed].prop if sown else "icon_fire") or "slot_sure")


def _figures(ghost: Ghost) -> Iterator[Widget]:
    if ghost.ways:
        heading = (
            Label("Days gained", "small", "quiet"),
            Label("walk", "small", "route"),
            Label("Blight", "small", "blight"),
        )
        rows = [
            (Label(f"Beacon {beacon.number + 1}", "small"), _span(ghost.ways[pos]), _span(ghost.clocks[pos]))
            for pos, beacon in beacons()
            if pos in ghost.ways
        ]
        yield from (Gap(0, 2), Grid((heading, *rows), dense=True))
        when = f"after {NIGHTS} days" if ghost.sowing and not ghost.sowing.palette else "on known land"
        yield Label(f"Worst to best luck, {when}. Gold dots are your ways, and violet the Blight's.", "code", "quiet")
    yield from (Label(text, "small", "danger") for text in ghost.warnings)
    if ghost.sowing and ghost.sowing.palette and (misty := sum(not is_known(pos) for pos in ghost.cells)):
        yield Label(f"In the mist it runs on, over {counted(misty, 'hex')}.", "small")
    if ghost.rite:
        yield Label(ghost.rite, "heading", lines=2)
    for name, hexes in list(ghost.answers.items())[:_ANSWERS_SHOWN]:
        rule = rules().change[name]
        text = f"{rules().change.name_of(name)}: {counted(len(hexes), 'hex')}, {how_often(rule)}"
        yield row(change_swatch(rule, 24), Label(text, "small", lines=3))


def _span(span: Span) -> Label:
    worst, best = (f"{days:+.1f}".replace("-", "−") if abs(days) >= _NOTICEABLE else "0" for days in span)
    color = "danger" if span.worst <= -_NOTICEABLE else "good" if span.best >= _NOTICEABLE else "faint"
    return Label(worst if worst == best else f"{worst} to {best}", "small", color, lines=1)


def _next_step(aim: Aim, ghost: Ghost) -> str:
    if ghost.barred:
        return ghost.barred
    if aim.pinned:
        focus = " Or first click a slot: 1 Focus makes it certain." * (stores().focus > len(aim.sure))
        return f"Click the seed again to plant it.{focus} Esc cancels."
    return f"Click a hex inside the line to {'set it down' if aim.seed else 'light it'}. Esc cancels."
