"""What is seen and heard of the expedition's events."""

from collections.abc import Iterator

import esper

from components import Decal, FloatingText, Fog, LandChanged, Layout, Shape
from components.actors import Moved
from components.expedition import BeaconLit, Camped, Morning, Planted, RunEnded, SeedRule, VeinsGrew, VillageLost
from components.expedition.events import FightBegan, Refused
from systems import animate, drawn_at, float_text, inbox, resource, rules, sound
from systems.expedition.rules.queries import beacons, here, is_night, the_party

# A child's leaves fly as it lands.
_CHILD_SECONDS = 0.11


class CueSystem(esper.Processor):
    """Reads the expedition's events. Writes animations, floating text and sounds."""

    def process(self, dt: float) -> None:
        in_view = resource(Fog).in_view
        for event in inbox(object):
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
                    for place, pos in enumerate(hexes):
                        animate(rules().entries(SeedRule)[seed].animation or "plant", pos, _CHILD_SECONDS * (place + 1))
                case Camped():
                    animate("rest", here())
                case BeaconLit(pos):
                    animate("beacon", pos)
                case RunEnded(cause):
                    animate("victory" if cause == "won" else "defeat", here(), 0.5)
                case LandChanged(rule, hexes) if seen := in_view.intersection(hexes):
                    float_text(FloatingText(min(seen), rules().change.name_of(rule), "accent"))
                case VeinsGrew(hexes):
                    for pos in hexes:
                        animate("blight", pos)
                case VillageLost(pos):
                    sound("blight")
                    float_text(FloatingText(pos, "Lost", "danger"))


def lights() -> Iterator[Shape]:
    """Lit beacons glow, and on dark days so does the party's lantern."""
    layout = resource(Layout)
    yield from (Decal(layout.center(pos), "glow", "#ffe08a", 6, 0.3) for pos, beacon in beacons() if beacon.lit)
    if is_night():
        yield Decal(drawn_at(the_party()), "glow", "#ffc86a", 6, 0.28)
