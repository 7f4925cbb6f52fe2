"""Shows the race against the Blight: each vein's path on the map, and a countdown for each beacon and village."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper

from components import (
    Anchor,
    Button,
    Camera,
    Controls,
    Ending,
    Gap,
    HexPos,
    Icon,
    Label,
    Layout,
    Line,
    Panel,
    Row,
    Shape,
    Tag,
    Widget,
    column,
    row,
)
from components.expedition import (
    BeaconRule,
    BoonRule,
    Plant,
    SeedRule,
    Vein,
)
from components.expedition.view_state import LookAt
from systems import has_resource, inbox, resource, rules, surface, try_resource
from systems.actors import LandView, rule_of
from systems.expedition.rules.beacons import describe_rite, rite_is_met, rite_of
from systems.expedition.rules.descriptions import describe_boon, pluralize
from systems.expedition.rules.encounters import waiting_events
from systems.expedition.rules.queries import (
    beacon_at,
    known_monsters,
    villages,
)
from systems.expedition.rules.veins import nights_left, vein_after, veins
from systems.expedition.view.cards import is_card_shown
from systems.expedition.view.hud import SIDE_PANEL_WIDTH
from systems.expedition.view.preview import PartyOutlook, Preview, days_to_beacon, format_change

# The hexes that a vein of Blight has yet to enter are marked on the map by a dotted line.
_DOTS_PER_HEX = 3
_TONIGHT_DOT_SIZE = 9
_LATER_DOT_SIZE = 5
# A countdown to the Blight's arrival is drawn in the "danger" colour once this many nights or fewer are left.
_URGENT_NIGHTS = 2


@dataclass(frozen=True)
class Countdown:
    """The time until a vein of Blight reaches its target, which is a beacon or a village."""

    target: HexPos
    nights: int
    nights_gained: int
    """The nights by which the command under the pointer would delay the vein. It is negative for a speed-up."""

    @property
    def text(self) -> str:
        time_left = "tonight" if self.nights == 1 else f"{self.nights} days"
        return f"{time_left} {format_change(self.nights_gained)}" if self.nights_gained else time_left

    @property
    def color(self) -> str:
        if self.nights_gained:
            return "good" if self.nights_gained > 0 else "danger"
        return "danger" if self.nights <= _URGENT_NIGHTS else "blight"


class RaceSystem(esper.Processor):
    """Builds the map overlay of the veins of Blight and the panel of countdowns to their arrival.

    Both are cached until the game or the preview changes.

    Reads the Preview, every event, and LookAt from the Controls. Writes the Camera's goal when a countdown is clicked.
    """

    def __init__(self) -> None:
        self._last_preview: Preview | None = None
        self._shapes: list[Shape] = []
        self._buttons: Widget | None = None

    def process(self, dt: float) -> None:
        for request in resource(Controls).asked(LookAt):
            resource(Camera).goal = resource(Layout).center(request.pos)
        preview = try_resource(Preview)
        if inbox(object) or preview is not self._last_preview:
            self._last_preview = preview
            countdowns = _countdowns(preview)
            self._shapes = [*_vein_lines(), *_map_tags(countdowns)]
            buttons = [_countdown_button(countdown, preview) for countdown in countdowns]
            self._buttons = column(*buttons, dense=True) if buttons else None

    def shapes(self) -> list[Shape]:
        return [] if has_resource(Ending) else self._shapes

    def panel(self) -> Panel | None:
        if self._buttons is None or has_resource(Ending):
            return None
        # A card, such as an encounter's, covers the top right corner. The player needs the countdowns in order to
        # choose an option, so they move to the left.
        anchor: Anchor = "top-left" if is_card_shown() else "top-right"
        return Panel(self._buttons, anchor, SIDE_PANEL_WIDTH, filled=True)


def _countdowns(preview: Preview | None) -> list[Countdown]:
    """Returns a countdown for each moving vein of Blight, with the change that the previewed command would make."""
    land = LandView()
    countdowns = []
    for entity, vein in veins().items():
        if not vein.ahead:
            continue
        nights = nights_left(vein, land)
        nights_after = nights_left(preview.after.veins.get(entity, vein), preview.after.land) if preview else nights
        countdowns.append(Countdown(vein.target, nights, nights_after - nights))
    return countdowns


def _vein_lines() -> Iterator[Line]:
    """Draws each vein of Blight: solid where it has been, and dotted where it will go. Tonight's dots are larger."""
    for vein in veins().values():
        points_behind = [surface(pos) for pos in vein.behind]
        yield Line(points_behind, "ink", 13)
        yield Line(points_behind, "blight_coming", 9)
        yield Line(points_behind, "blight", 3)
        head_after_tonight = vein_after(vein, 1, LandView()).head
        for index in range(vein.head, len(vein.line) - 1):
            yield from _segment_dots(vein, index, _TONIGHT_DOT_SIZE if index < head_after_tonight else _LATER_DOT_SIZE)


def _segment_dots(vein: Vein, index: int, size: float) -> Iterator[Line]:
    """Draws the dots from one hex of a vein's path to the next. The last dot, on the next hex's centre, is larger."""
    x, y = surface(vein.line[index])
    next_x, next_y = surface(vein.line[index + 1])
    for dot in range(1, _DOTS_PER_HEX + 1):
        fraction = dot / _DOTS_PER_HEX
        point = (x + (next_x - x) * fraction, y + (next_y - y) * fraction)
        dot_size = size * 1.5 if dot == _DOTS_PER_HEX else size
        yield Line([point], "ink", dot_size + 4)
        yield Line([point], "blight", dot_size)


def _map_tags(countdowns: list[Countdown]) -> Iterator[Tag]:
    """Yields the map's labels: countdowns, a "?" over each site with an encounter, and threatened villages' names."""
    above = -0.85 * resource(Layout).height
    for countdown in countdowns:
        yield Tag(countdown.target, countdown.text, countdown.color, drop=above, stray=200, icon="icon_blight")
    for pos in waiting_events():
        yield Tag(pos, "?", "accent", drop=0.6 * above, stray=40)
    for pos, village in villages().items():
        if village.fate == "threatened":
            yield Tag(pos, village.name, "accent", drop=-0.4 * above, stray=60)


def _countdown_button(countdown: Countdown, preview: Preview | None) -> Button:
    """Returns the button that shows the days until the Blight reaches a beacon or a village.

    A click on the button moves the camera to that place.
    """
    village = villages().get(countdown.target)
    if village is None:
        details = list(_beacon_details(countdown.target, preview))
        heals = rules().table(BeaconRule).heals
        hint = f"Light the beacon before its vein arrives, or you lose. Lighting it heals each hero by {heals}."
    elif village.boon:
        boon_rules = rules().entries(BoonRule)
        boon_name = Label(boon_rules.name_of(village.boon), "small", "quiet", lines=1)
        details = [_icon_row(boon_rules[village.boon].prop, boon_name)]
        hint = f"If it still stands when you light the beacon: {describe_boon(village.boon)}"
    else:
        details = [_icon_row("icon_gold", Label("Score", "small", "quiet"))]
        hint = "It adds to your score if it still stands when you light the beacon."
    name = Label(village.name if village else "Beacon", "heading", "text", lines=1)
    heading = row(name, Gap(), Label(countdown.text, "heading", countdown.color))
    return Button(column(heading, *details, dense=True), LookAt(countdown.target), hint=hint, bare=True)


def _beacon_details(pos: HexPos, preview: Preview | None) -> Iterator[Row]:
    """Yields the rows under the beacon's countdown.

    They show the days of walking to the beacon, the seed that its guardian is weak against, and any unmet requirement
    on the land round it.
    """
    outlook = try_resource(PartyOutlook)
    if outlook and outlook.days_to_beacon:
        yield _icon_row("icon_movement", _walking_time_label(outlook.days_to_beacon, preview))
    seeds = rules().entries(SeedRule)
    for monster, monster_pos in known_monsters().items():
        feared_seed = rule_of(monster).fears
        if monster_pos == pos and feared_seed:
            weakness = Label(f"Guardian fears: {seeds.name_of(feared_seed)}", "small", "quiet", lines=2)
            yield _icon_row(seeds[feared_seed].prop, weakness)
    beacon = beacon_at(pos)
    rite = rite_of(beacon) if beacon else None
    if beacon and rite and not rite_is_met(pos, beacon):
        yield _icon_row(seeds[rite.seed].prop, Label(f"Needs {describe_rite(rite)}", "small", "quiet"))


def _walking_time_label(days: int, preview: Preview | None) -> Label:
    """Shows the days of walking to the beacon, and how a previewed planting would change that number."""
    text = f"Walk: {pluralize(days, 'day')}"
    days_after = days
    if preview and isinstance(preview.command, Plant):
        days_after = days_to_beacon(preview.after) or days
    if days_after == days:
        return Label(text, "small", "quiet")
    return Label(f"{text} {format_change(days_after - days)}", "small", "good" if days_after < days else "danger")


def _icon_row(prop: str | None, label: Label) -> Row:
    return row(Icon(prop, 18), label, Gap())
