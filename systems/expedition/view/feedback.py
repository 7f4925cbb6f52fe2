"""Helps the player to follow the game with sounds, animations, floating text and light."""

from collections import Counter
from collections.abc import Iterator

import esper

from components import Clock, Decal, FloatingText, Fog, HexPos, LandChanged, Layout, Shape
from components.actors import Acted, Damaged, Moved
from components.expedition import BeaconLit, Camped, Morning, Planted, RunEnded, SeedRule, VeinsGrew, VillageLost
from components.expedition.events import FightBegan, Refused
from components.grid import Point
from systems import animate, cached_until_change, drawn_at, float_text, hold_beats, inbox, resource, rules, sound
from systems.actors import position_of
from systems.expedition.rules.queries import beacons, here, is_night, the_party

# The hexes of a planted seed are animated one after another, this many seconds apart.
_SECONDS_PER_PLANTED_HEX = 0.11
# After a damage number appears, the game pauses this long, so that the player can tell one attack from the next.
_PAUSE_AFTER_POPUP_SECONDS = 0.55


class CueSystem(esper.Processor):
    """Plays a sound or an animation for game events, such as a step or a planting. Reads every event."""

    def process(self, dt: float) -> None:
        for event in inbox(object):
            _play_cue(event)


def _play_cue(event: object) -> None:
    match event:
        case Refused():
            sound("refuse")
        case FightBegan():
            sound("threat")
        case Moved(entity) if entity == the_party():
            sound("step")
        case Morning():
            sound("night" if is_night() else "morning")
        case Planted(seed, hexes):
            for number, pos in enumerate(hexes, 1):
                animation = rules().entries(SeedRule)[seed].animation or "plant"
                animate(animation, pos, _SECONDS_PER_PLANTED_HEX * number)
        case Camped():
            animate("rest", here())
        case BeaconLit(pos):
            animate("beacon", pos)
        case RunEnded(cause):
            animate("victory" if cause == "won" else "defeat", here(), delay=0.5)
        case LandChanged(rule, hexes):
            visible_hexes = resource(Fog).in_view.intersection(hexes)
            if visible_hexes:
                float_text(FloatingText(min(visible_hexes), rules().change.name_of(rule), "accent"))
        case VeinsGrew(hexes):
            for pos in hexes:
                animate("blight", pos)
        case VillageLost(pos):
            sound("blight")
            float_text(FloatingText(pos, "Lost", "danger"))


class PopupSystem(esper.Processor):
    """Shows damage numbers and the results of rolls over the actors, and pauses the game so that they can be read.

    Reads Acted and Damaged. Writes floating text.
    """

    def __init__(self) -> None:
        self._pause_until = 0.0

    def process(self, dt: float) -> None:
        in_view = resource(Fog).in_view
        for acted in inbox(Acted):
            if acted.roll and acted.use.origin in in_view:
                text = f"{sum(acted.roll.slots)} of {len(acted.roll.slots)} pass"
                self._show(FloatingText(acted.use.origin, text, "text" if acted.succeeded else "quiet"))
        damage_by_hex = Counter[HexPos]()
        for damaged in inbox(Damaged):
            damage_by_hex[position_of(damaged.entity)] += damaged.amount
        for pos in damage_by_hex.keys() & in_view:
            self._show(FloatingText(pos, f"−{damage_by_hex[pos]}", "danger"))
        if resource(Clock).now < self._pause_until:
            hold_beats()

    def _show(self, text: FloatingText) -> None:
        float_text(text)
        self._pause_until = resource(Clock).now + _PAUSE_AFTER_POPUP_SECONDS


def light_shapes() -> Iterator[Shape]:
    """Yields a glow round each lit beacon and, on dark days, round the party."""
    yield from _glows(drawn_at(the_party()))


@cached_until_change
def _glows(party: Point) -> Iterator[Shape]:
    for pos, beacon in beacons():
        if beacon.lit:
            yield Decal(resource(Layout).center(pos), "glow", "#ffe08a", 6, 0.3)
    if is_night():
        yield Decal(party, "glow", "#ffc86a", 6, 0.28)
