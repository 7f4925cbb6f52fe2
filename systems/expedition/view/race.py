"""Shows the race against the Blight: each vein with the line ahead of it, and a clock over each beacon and village."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import esper

from components import Badge, Clock, Countdown, Ending, Ghost, HexPos, Settings, Shape, Tendril, Trail, Undone, Wash
from components.expedition import BoonRule, Chosen, Morning, Plant, Planted, Vein
from components.grid import Point
from systems import (
    animate,
    cached_until_change,
    drawn_at,
    has_resource,
    inbox,
    resource,
    rules,
    sound,
    surface,
    try_resource,
)
from systems.actors import LandView
from systems.expedition.rules.boons import describe_reward
from systems.expedition.rules.encounters import waiting_events
from systems.expedition.rules.queries import here, known_monsters, villages
from systems.expedition.rules.veins import ONE_NIGHT, entry_time, nights_left, vein_after, veins
from systems.expedition.view.preview import PartyOutlook, Preview, days_to_beacon, days_to_light
from systems.expedition.view.results import outline

# A clock is marked as urgent, and throbs, once this many nights or fewer are left.
_URGENT_NIGHTS = 2
# The clock of the party's walk hangs this many world pixels below the beacon.
_WALK_CLOCK_DROP = 230
# After a planting, the land flips over for this long. Then a clock counts up its new days one by one.
_JUMP_DELAY_SECONDS = 0.7
_SECONDS_PER_GAINED_DAY = 0.3
_JUMP_SIZE = 0.45
# The tip of a vein reaches at least this fraction of the way to the next hex, so that the vein shows its direction.
_MIN_REACH = 0.55


@dataclass
class _Jump:
    """The animation of a clock that has gained days. The next of its `days_left` days is counted at `next_time`."""

    days_left: int
    next_time: float


class RaceSystem(esper.Processor):
    """Builds the overlay of the veins of Blight and their clocks, and celebrates when a vein has been held up.

    Reads the Preview, Planted, Chosen, Undone and Morning. The overlay is cached until an event or a new preview.
    """

    def __init__(self) -> None:
        self._last_preview: Preview | None = None
        self._shapes: list[Shape] = []
        self._clocks: dict[int, Countdown] = {}
        self._walk_clock: Countdown | None = None
        self._jumps: dict[int, _Jump] = {}
        self._heads_this_morning: dict[int, int] = {}

    def process(self, dt: float) -> None:
        preview = try_resource(Preview)
        if inbox(object) or preview is not self._last_preview:
            self._last_preview = preview
            old_clocks = self._clocks
            self._shapes = [*_line_shapes(preview), *_landmark_shapes()]
            self._clocks = {entity: _vein_clock(entity, vein, preview) for entity, vein in _moving_veins().items()}
            if inbox(Planted, Chosen):
                self._start_jumps(old_clocks)
            if inbox(Undone):
                self._jumps.clear()
            self._walk_clock = _walk_clock(preview) if preview else None
        if inbox(Morning):
            self._show_stalled_veins()
        for entity in self._clocks.keys() - self._heads_this_morning.keys():
            self._heads_this_morning[entity] = veins()[entity].head
        self._advance_jumps()

    def shapes(self) -> Iterator[Shape]:
        if has_resource(Ending):
            return
        yield from self._shapes
        yield from _tendrils(list(map(drawn_at, veins())))
        for entity, clock in self._clocks.items():
            yield _animated_clock(clock, self._jumps.get(entity))
        if self._walk_clock:
            yield self._walk_clock

    def _start_jumps(self, old_clocks: dict[int, Countdown]) -> None:
        for entity, clock in self._clocks.items():
            days_gained = clock.turns - old_clocks.get(entity, clock).turns
            if days_gained <= 0:
                continue
            animate("stall", veins()[entity].behind[-1], _JUMP_DELAY_SECONDS / 2)
            if not resource(Settings).reduced_motion:
                self._jumps[entity] = _Jump(days_gained, resource(Clock).now + _JUMP_DELAY_SECONDS)

    def _advance_jumps(self) -> None:
        clock = resource(Clock)
        for entity, jump in list(self._jumps.items()):
            clock.stay_awake(0.2)
            if clock.now < jump.next_time:
                continue
            if jump.days_left:
                jump.days_left -= 1
                jump.next_time += _SECONDS_PER_GAINED_DAY
                sound("pass" if jump.days_left else "gain")
            else:
                del self._jumps[entity]

    def _show_stalled_veins(self) -> None:
        """Makes each vein that has not advanced in the night thrash about, so that the player sees it held up."""
        heads = {entity: vein.head for entity, vein in _moving_veins().items()}
        for entity, head in heads.items():
            if self._heads_this_morning.get(entity) == head:
                animate("stall", veins()[entity].behind[-1])
        self._heads_this_morning = heads


def _moving_veins() -> dict[int, Vein]:
    return {entity: vein for entity, vein in veins().items() if vein.ahead}


@cached_until_change
def _tendrils(heads: list[Point]) -> Iterator[Tendril]:
    return map(_tendril, veins().values(), heads)


def _tendril(vein: Vein, head: Point) -> Tendril:
    """Returns the body of a vein, whose tip reaches as far toward the next hex as the vein has got."""
    x, y = head
    points = [*vein.behind[:-1], (x, y)]
    if vein.ahead:
        progress = max(0, vein.progress) / entry_time(LandView().cell_at(vein.ahead[0]))
        reach = _MIN_REACH + (1 - _MIN_REACH) * min(1, progress)
        head_x, head_y = surface(vein.behind[-1])
        next_x, next_y = surface(vein.ahead[0])
        points.append((x + (next_x - head_x) * reach, y + (next_y - head_y) * reach))
    return Tendril(points, "vein", "vein_glow")


def _line_shapes(preview: Preview | None) -> Iterator[Shape]:
    """Draws the line ahead of each vein as it would be after the previewed command, and stripes tonight's hexes."""
    land = preview.after.land if preview else LandView()
    for entity, real_vein in _moving_veins().items():
        vein = preview.after.veins.get(entity, real_vein) if preview else real_vein
        step_times = [entry_time(land.cell_at(pos)) for pos in vein.ahead]
        if not step_times:
            continue
        # The time that a vein must wait before it moves on, as after an ember, is part of its first step.
        step_times[0] -= min(0, vein.progress)
        yield Trail(vein.line[vein.head :], "blight", [time / ONE_NIGHT for time in step_times], band="vein")
        yield Wash(vein_after(vein, 1, land).behind[vein.head + 1 :], "blight_coming", 0.7, striped=True)
        if vein.head != real_vein.head:
            yield Ghost(entity, vein.behind[-1])


def _landmark_shapes() -> Iterator[Shape]:
    """Outlines the places that a vein threatens, crosses out lost villages, and marks each site with an encounter."""
    for vein in _moving_veins().values():
        width = 2 if vein.target in villages() else 5
        yield Wash([vein.target], "accent", 0.55)
        yield from outline([vein.target], "accent", width)
    # A mark on an occupied hex would seem to belong to the figure that stands there.
    occupied = {here(), *known_monsters().values()}
    for pos in sorted(set(waiting_events()) - occupied):
        yield Badge(
            pos, "?", "accent", drop=-70, hint="An event. Walk here for a choice that may bring seeds, gear or time."
        )
    for pos, village in villages().items():
        if village.fate == "lost":
            yield Badge(pos, icons=("icon_no",), drop=0, hint=f"The Blight has taken {village.name}.")


def _vein_clock(entity: int, vein: Vein, preview: Preview | None) -> Countdown:
    """Returns the clock over a vein's beacon or village, with the change that the previewed command would make."""
    nights = nights_left(vein, LandView())
    nights_after = nights_left(preview.after.veins.get(entity, vein), preview.after.land) if preview else nights
    icon, hint = _describe_stakes(vein.target)
    return Countdown(
        vein.target,
        nights,
        "blight",
        change=nights_after - nights,
        is_change_bad=nights_after < nights,
        is_urgent=nights <= _URGENT_NIGHTS,
        icon=icon,
        hint=hint,
    )


def _describe_stakes(target: HexPos) -> tuple[str | None, str]:
    """Returns the icon and the hint of the clock over a beacon or a village."""
    village = villages().get(target)
    if village is None:
        return "icon_beacon", "Days until the vein takes the beacon, and you lose."
    if village.boon is None:
        return "icon_gold", "Days until this village falls. Light the beacon first, for a higher final score."
    hint = f"Light the beacon in time to gain {describe_reward(village.boon)}"
    return rules().entries(BoonRule)[village.boon].prop, hint


def _walk_clock(preview: Preview) -> Countdown | None:
    """Returns a clock with the days that the party needs, if the previewed planting would change its walk."""
    days = resource(PartyOutlook).days_to_beacon
    beacon = preview.now.beacon
    if beacon is None or days is None or not isinstance(preview.command, Plant):
        return None
    change = (days_to_beacon(preview.after) or days) - days
    if not change:
        return None
    return Countdown(
        beacon,
        days_to_light(days),
        "route",
        change,
        is_change_bad=change > 0,
        icon="icon_movement",
        drop=_WALK_CLOCK_DROP,
    )


def _animated_clock(countdown: Countdown, jump: _Jump | None) -> Countdown:
    """Returns a clock as it looks in this frame: it swells as it counts each new day, and throbs when time is short."""
    clock = resource(Clock)
    if jump:
        seconds_to_next_day = jump.next_time - clock.now
        swell = seconds_to_next_day / _SECONDS_PER_GAINED_DAY if seconds_to_next_day <= _SECONDS_PER_GAINED_DAY else 0
        turns = max(1, countdown.turns - jump.days_left)
        size = 1.2 + _JUMP_SIZE * max(0, swell)
        return replace(countdown, turns=turns, color="good", change=jump.days_left, is_change_bad=False, size=size)
    if countdown.is_urgent:
        return replace(countdown, size=1.15 + 0.07 * math.sin(6 * clock.ambient_time()))
    return countdown
