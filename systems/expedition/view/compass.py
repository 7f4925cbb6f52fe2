"""Where each beacon is, its clock and its rite, and when each root wakes."""

import math
from collections.abc import Iterator

import esper

from components import Button, Ending, HexPos, Icon, Label, Layout, Line, Panel, Tag, column, row
from components.expedition import Beacon, BeaconRule, BlightRule, Encounter, MonsterRule, Root, SeedRule
from components.expedition.run_view import Aim, LookAt
from components.ui.camera import Camera
from components.ui.looks import Blip, Shape
from components.ui.view_state import Controls
from components.ui.widgets import Gap, Widget
from systems import drawn_at, has_resource, inbox, resource, rules
from systems.core.mail import Mail
from systems.expedition.beacons import beacons, next_beacon, unlit_beacons
from systems.expedition.blight import days_until, days_until_blight, roots
from systems.expedition.days import usual_movement
from systems.expedition.monsters import foes_in_view, monsters_in_view
from systems.expedition.outlook import outlook
from systems.expedition.party import here, stores, the_party
from systems.expedition.rites import is_seen_to_be_met, rite_in_words, rite_of, takes_luck
from systems.expedition.view.ghost import WIDTH
from systems.expedition.words import counted

# A clock turns red when the walk there leaves no more than so many days.
_URGENT_DAYS = 3
# In world pixels: how far from the party an arrow's tip is, and its size.
_ARROW_REACH = 250
_ARROW_SIZE = 30
# In screen pixels: from its tip to the middle of its label.
_LABEL_GAP = 30
_LEFT_WIDTH = 244


class CompassSystem(esper.Processor):
    """Reads LookAt from the Controls, and any event, since any may change a clock. Writes the Camera's goal."""

    def __init__(self) -> None:
        self._basis: object = None
        self._stale = False
        self._content: Widget | None = None
        self._alarm = ""

    def process(self, dt: float) -> None:
        for look in resource(Controls).asked(LookAt):
            resource(Camera).goal = resource(Layout).center(look.pos)
        # Other panels need its room while something is aimed, fought or chosen.
        brief = resource(Aim).armed or bool(foes_in_view()) or has_resource(Encounter)
        basis = (brief, resource(Aim).seed, resource(Layout))
        self._stale |= bool(inbox(object))
        if (self._stale and resource(Mail).settled) or self._basis != basis:
            self._basis, self._stale = basis, False
            self._content = column(*_rows(brief), dense=True) if next_beacon() else None
            self._alarm = _alarm()

    def alarm(self) -> Panel | None:
        if not self._alarm or has_resource(Ending) or has_resource(Encounter):
            return None
        return Panel(row(Icon("icon_blight", 22), Label(self._alarm, "heading", "danger")), "top", 480, solid=False)

    def panel(self) -> Panel | None:
        # In a small window, it gives way to a preview.
        layer = -1 if resource(Aim).armed else 0
        if self._content and has_resource(Encounter):
            # An event takes the whole right side, and its choices cost days.
            return Panel(self._content, "top-left", _LEFT_WIDTH, filled=True)
        return Panel(self._content, "top-right", WIDTH, filled=True, layer=layer) if self._content else None


def arrows() -> Iterator[Shape]:
    """One towards each beacon that is out of sight, with its number. A chain shows only its next."""
    x, y = drawn_at(the_party())
    yield from (Blip(pos, "accent", 10) if beacon.lit else Blip(pos, "text", 8, True) for pos, beacon in beacons())
    for pos, beacon in beacons() if not (has_resource(Ending) or resource(Aim).armed or foes_in_view()) else ():
        if not beacon.lit and here().distance(pos) > 3 and (pos == next_beacon() or not beacon.chain):
            angle = _bearing(pos)
            beyond = _ARROW_REACH + _LABEL_GAP * resource(Camera).interface_scale / resource(Camera).scale
            tip, label = ((x + far * math.cos(angle), y + far * math.sin(angle)) for far in (_ARROW_REACH, beyond))
            left, right = (
                (tip[0] - _ARROW_SIZE * math.cos(angle + turn), tip[1] - _ARROW_SIZE * math.sin(angle + turn))
                for turn in (0.7, -0.7)
            )
            yield from (Line((left, tip, right), "ink", 9), Line((left, tip, right), "accent", 5))
            yield Tag(label, str(beacon.number + 1), "accent", stray=30, icon=rules().table(BeaconRule).prop)


def _rows(brief: bool) -> Iterator[Widget]:
    yield row(Label("Beacons", "heading"), Gap(), Icon("icon_blight", 14), Label("Blight in", "small", "blight"))
    yield from (_beacon(pos, beacon, brief) for pos, beacon in beacons() if not (beacon.lit and brief))
    if (rally := rules().table(BlightRule).rally) > 1 and not brief and len(unlit_beacons()) > 1:
        yield Label(f"With one left, the Blight runs {rally:g}× as fast", "code", "blight", lines=2)
    yield from (_root(pos, root) for pos, root in roots().items() if not brief or pos in monsters_in_view().values())


def _alarm() -> str:
    """Of the beacon that falls first, once the walk there leaves no day to spare."""
    clocks = ((days_until_blight(pos), beacon.number + 1, pos) for pos, beacon in beacons() if not beacon.lit)
    for clock, number, pos in sorted(each for each in clocks if each[0] is not None):
        if clock == 1:
            return f"The Blight takes beacon {number} tonight: end the day, and you lose."
        if clock and clock <= max(_URGENT_DAYS, walk := _days_away(pos)):
            advice = "Plant a shortcut, or a barrier." if clock <= walk else "Light it, or you lose."
            return f"Beacon {number} falls in {clock} days. {advice}"
    return ""


def _days_away(pos: HexPos) -> int:
    return math.ceil(min(999, outlook().movement_to(pos)) / usual_movement())


def _beacon(pos: HexPos, beacon: Beacon, brief: bool) -> Widget:
    number = Label(str(beacon.number + 1), "figure", "faint" if beacon.lit else "accent")
    if beacon.lit:
        return row(Icon("slot_pass", 20), number, Label("lit", "small", "faint"), Gap())
    rite, seeds = rite_of(beacon), rules().entries(SeedRule)
    walk, clock = _days_away(pos), days_until_blight(pos)
    is_urgent = clock is not None and clock - walk <= _URGENT_DAYS
    far = Label("here" if pos == here() else f"{counted(walk, 'day')} away", "small", lines=1)
    lines: list[Widget] = [
        row(_pointer(pos), number, far, Gap(), Label(_when(clock), "heading", "danger" if is_urgent else "text"))
    ]
    hint = f"{counted(here().distance(pos), 'hex')} away. The walk is a guess where the land is unknown."
    if rite:
        met = is_seen_to_be_met(pos, beacon)
        color, seed = "good" if met else "text" if rite.seed in stores().seeds else "quiet", seeds.name_of(rite.seed)
        needs = Label(f"{'Has' if met else 'Needs'} {rite_in_words(rite)}", "small", color, lines=2)
        lines += (
            []
            if brief and here().distance(pos) > 3 and rite.seed != resource(Aim).seed
            else [row(Icon(None, 18), Icon(seeds[rite.seed].prop, 18), needs, Gap())]
        )
        hint += f" Its rite takes a seed: {seed}{', and luck or Focus' * takes_luck(rite, pos)}."
        hint += f" Without the seed, you wait {counted(rite.days, 'day')} there for it."
    return Button(column(*lines, dense=True), LookAt(pos), hint=hint, bare=True)


def _root(pos: HexPos, root: Root) -> Button:
    days, rule = days_until(root.wakes), rules().table(BlightRule)
    prop = rules().entries(MonsterRule)[rule.root].prop if rule.root and days else rule.awake_prop
    state = Label(f"wakes {'tonight' if days == 1 else f'in {days} days'}" if days else "awake", "small", "blight", 1)
    content = row(_pointer(pos), Icon(prop, 20), Label("Root", "small", "quiet"), Gap(), state)
    setback = counted(rule.root_setback, "day")
    hint = f"A root of the Blight, {counted(here().distance(pos), 'hex')} away. It counts in every clock. "
    hint += f"Plant in its way, or tear it out to set it back {setback}."
    return Button(content, LookAt(pos), hint=hint, bare=True)


def _pointer(pos: HexPos) -> Icon:
    return Icon("icon_arrow", 20, 5 * round(math.degrees(_bearing(pos)) / 5), dim=pos == here())


def _bearing(goal: HexPos) -> float:
    x, y = resource(Layout).center(goal - here())
    return math.atan2(y, x)


def _when(days: int | None) -> str:
    return {None: "never", 0: "now", 1: "tonight"}.get(days, f"{days} days")
