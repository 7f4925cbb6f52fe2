"""Shows the race: each vein's line on the map, and the clock of each target, with what a planting would add to it."""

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
    Shape,
    Tag,
    Widget,
    column,
    row,
)
from components.expedition import BeaconRule, BoonRule, Encounter, Plant, SeedRule, Vein
from components.expedition.view_state import LookAt
from systems import has_resource, inbox, resource, rules, surface, try_resource
from systems.actors import LandView, rule_of
from systems.expedition.rules.beacons import describe_rite, rite_is_met, rite_of
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.encounters import waiting_events
from systems.expedition.rules.queries import beacon_at, known_monsters, stores, villages
from systems.expedition.rules.veins import nights_left, vein_after, veins
from systems.expedition.view.boon_cards import about_boon
from systems.expedition.view.preview import Choices, Preview, days_to_beacon

WIDTH = 220
_DOTS_A_HEX = 3
_URGENT_DAYS = 2


@dataclass(frozen=True)
class Clock:
    """The nights until a vein reaches its target, and those that the pointed command would add."""

    target: HexPos
    nights: int
    gain: int

    @property
    def text(self) -> str:
        days = "tonight" if self.nights == 1 else f"{self.nights} days"
        return f"{days} {self.gain:+}".replace("-", "−") if self.gain else days

    @property
    def color(self) -> str:
        if self.gain:
            return "good" if self.gain > 0 else "danger"
        return "danger" if self.nights <= _URGENT_DAYS else "blight"


class RaceSystem(esper.Processor):
    """Reads LookAt from the Controls, the Preview, and any event, since any may change a clock.

    Writes the Camera's goal. It keeps its shapes and its panel until one of those changes.
    """

    def __init__(self) -> None:
        self._preview: Preview | None = None
        self._shapes: list[Shape] = []
        self._content: Widget | None = None

    def process(self, dt: float) -> None:
        for look in resource(Controls).asked(LookAt):
            resource(Camera).goal = resource(Layout).center(look.pos)
        preview = try_resource(Preview)
        if inbox(object) or preview is not self._preview:
            self._preview = preview
            clocks = _clocks(preview)
            self._shapes = [*_lines(), *_tags(clocks)]
            self._content = column(*(_entry(clock, preview) for clock in clocks), dense=True) if clocks else None

    def shapes(self) -> list[Shape]:
        return [] if has_resource(Ending) else self._shapes

    def panel(self) -> Panel | None:
        if self._content is None or has_resource(Ending):
            return None
        # An event or a choice of boons takes the right side, and the clocks bear on both.
        anchor: Anchor = "top-left" if has_resource(Encounter) or stores().boons else "top-right"
        return Panel(self._content, anchor, WIDTH, filled=True)


def _clocks(preview: Preview | None) -> list[Clock]:
    land = LandView()
    clocks = []
    for entity, vein in veins().items():
        nights = nights_left(vein, land)
        after = nights_left(preview.after.veins.get(entity, vein), preview.after.land) if preview else nights
        if vein.ahead:
            clocks.append(Clock(vein.target, nights, after - nights))
    return clocks


def _lines() -> Iterator[Shape]:
    """A vein is solid where it has been and dotted where it will go. Tonight's part has larger dots."""
    for vein in veins().values():
        body = [surface(pos) for pos in vein.behind]
        yield Line(body, "ink", 13)
        yield Line(body, "blight_coming", 9)
        yield Line(body, "blight", 3)
        tonight = vein_after(vein, 1, LandView()).head
        for index in range(vein.head, len(vein.line) - 1):
            yield from _dots(vein, index, 9 if index < tonight else 5)


def _dots(vein: Vein, index: int, size: float) -> Iterator[Line]:
    (x, y), (next_x, next_y) = map(surface, vein.line[index : index + 2])
    for dot in range(1, _DOTS_A_HEX + 1):
        share = dot / _DOTS_A_HEX
        point = (x + (next_x - x) * share, y + (next_y - y) * share)
        grown = size * 1.5 if dot == _DOTS_A_HEX else size
        yield Line([point], "ink", grown + 4)
        yield Line([point], "blight", grown)


def _tags(clocks: list[Clock]) -> Iterator[Shape]:
    above = -0.85 * resource(Layout).height
    for clock in clocks:
        yield Tag(clock.target, clock.text, clock.color, above, 200, "icon_blight")
    for pos in waiting_events():
        yield Tag(pos, "?", "accent", 0.6 * above, 40)
    for pos, village in villages().items():
        if village.fate == "threatened":
            yield Tag(pos, village.name, "accent", -0.4 * above, 60)


def _entry(clock: Clock, preview: Preview | None) -> Button:
    village = villages().get(clock.target)
    name = village.name if village else "Beacon"
    heading = row(Label(name, "heading", "text", lines=1), Gap(), Label(clock.text, "heading", clock.color))
    if village is None:
        heals = rules().table(BeaconRule).heals
        hint = f"Light the beacon before its vein arrives, or you lose. Lighting it heals each hero by {heals}."
        return Button(
            column(heading, *_about_beacon(clock.target, preview), dense=True),
            LookAt(clock.target),
            hint=hint,
            bare=True,
        )
    reward = row(Icon("icon_gold", 18), Label("Score", "small", "quiet"), Gap())
    hint = "It adds to your score if it still stands when you light the beacon."
    if village.boon:
        boons = rules().entries(BoonRule)
        reward = row(
            Icon(boons[village.boon].prop, 18), Label(boons.name_of(village.boon), "small", "quiet", lines=1), Gap()
        )
        hint = f"If it still stands when you light the beacon: {about_boon(village.boon)}"
    return Button(column(heading, reward, dense=True), LookAt(clock.target), hint=hint, bare=True)


def _about_beacon(pos: HexPos, preview: Preview | None) -> Iterator[Widget]:
    choices = try_resource(Choices)
    if choices and choices.days_to_beacon:
        is_planting = preview and isinstance(preview.command, Plant)
        after = days_to_beacon(preview.after) if preview and is_planting else choices.days_to_beacon
        change = (after or choices.days_to_beacon) - choices.days_to_beacon
        text = f"Walk: {pluralize(choices.days_to_beacon, 'day')}" + (
            f" {change:+}".replace("-", "−") if change else ""
        )
        color = "quiet" if not change else "good" if change < 0 else "danger"
        yield row(Icon("icon_movement", 18), Label(text, "small", color), Gap())
    seeds = rules().entries(SeedRule)
    for monster, at in known_monsters().items():
        fears = rule_of(monster).fears
        if at == pos and fears:
            weakness = Label(f"Guardian fears: {seeds.name_of(fears)}", "small", "quiet", lines=2)
            yield row(Icon(seeds[fears].prop, 18), weakness, Gap())
    beacon = beacon_at(pos)
    rite = beacon and rite_of(beacon)
    if beacon and rite and not rite_is_met(pos, beacon):
        yield row(Icon(seeds[rite.seed].prop, 18), Label(f"Needs {describe_rite(rite)}", "small", "quiet"), Gap())
