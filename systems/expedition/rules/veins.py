"""The veins of Blight: how they crawl, when they arrive, and the land that they leave behind."""

import math
from collections.abc import Iterable
from dataclasses import replace

import esper

from components import Cell, Document, HexPos, Marker, Rules
from components.expedition import BlightRule, Happened, RunEnded, Vein, VeinsGrew, VillageLost
from components.expedition.events import BlightLand
from components.expedition.run_state import BLIGHTED
from systems import cell_at, emit, grow_tile, in_stage, in_world, inbox, rules, set_state, tile_at
from systems.actors import LandView, stat, wound
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.queries import here, next_beacon, the_party, villages
from systems.expedition.rules.stats import ground_values

# Times for the veins of Blight are integers in hundredths of a night, so that adding them gives no rounding errors.
ONE_NIGHT = 100
# The figure at the head of a vein of Blight glides over the map at this many hexes a second.
_HEAD_SPEED = 3


class BlightSystem(esper.Processor):
    """Moves the veins of Blight each night, and wounds a party that spends the night on blighted land.

    Reads BlightLand, and the stages "blight" and "exposure".
    Writes the veins, blighted land, the villages' fates, VeinsGrew, VillageLost and RunEnded.
    """

    def process(self, dt: float) -> None:
        for event in inbox(BlightLand):
            blight_hexes(event.hexes)
        if in_stage("blight"):
            advance_veins(1)
        if in_stage("exposure") and is_blighted(here()):
            wounds = blight_damage(stat(the_party(), "blight_ward"))
            if wounds:
                emit(Happened(f"The Blight burns: {pluralize(wounds, 'wound')}."))
                wound(the_party(), wounds, "blight")


def veins() -> dict[int, Vein]:
    """Returns the current veins of Blight, keyed by entity. The vein that leads to the beacon comes first.

    A vein that has already reached its village is still included, until the beacon is lit.
    """
    return dict(sorted(esper.get_component(Vein)))


def is_blighted(pos: HexPos) -> bool:
    """Returns whether a hex has the tile state `blighted`, which a vein of Blight leaves on each hex that it enters."""
    return tile_at(pos) is not None and BLIGHTED in cell_at(pos).states


def days_until_blight(pos: HexPos) -> int | None:
    """Returns the number of nights until a vein of Blight enters a hex, if the terrain stays as it is.

    The result is 1 if that happens tonight, 0 if the hex is blighted already, and None if no vein is heading through
    it.
    """
    if is_blighted(pos):
        return 0
    for vein in veins().values():
        if pos in vein.ahead:
            line_to_pos = vein.line[: vein.line.index(pos) + 1]
            return nights_left(replace(vein, line=line_to_pos), LandView())
    return None


def entry_time(cell: Cell) -> int:
    """Returns the time that a vein of Blight needs to enter a hex, in hundredths of a night."""
    return max(1, round(ground_values(cell).blight * ONE_NIGHT))


def nights_left(vein: Vein, land: LandView) -> int:
    """Returns the nights until a vein of Blight reaches its beacon or village: 1 for tonight, and 0 if it is there."""
    if not vein.ahead:
        return 0
    time = sum(entry_time(land.cell_at(pos)) for pos in vein.ahead)
    return max(1, math.ceil((time - vein.progress) / ONE_NIGHT))


def vein_after(vein: Vein, nights: int, land: LandView) -> Vein:
    """Returns a vein of Blight as it will be after some nights. Negative `nights` delay the vein by that long."""
    head = vein.head
    progress = vein.progress + nights * ONE_NIGHT
    for pos in vein.ahead:
        time = entry_time(land.cell_at(pos))
        if progress < time:
            break
        progress -= time
        head += 1
    return Vein(vein.line, head, progress)


def blight_damage(ward: float) -> int:
    """Returns the wounds that the party takes in a night on blighted land. `ward` is its protection, `blight_ward`."""
    return max(0, rules().table(BlightRule).damage - round(ward))


def advance_veins(nights: int) -> None:
    """Moves every vein of Blight on by some nights, and blights the hexes that the veins enter."""
    for entity, before in veins().items():
        after = vein_after(before, nights, LandView())
        place_vein(entity, after)
        taken = after.behind[before.head + 1 :]
        if not taken:
            continue
        blight_hexes(taken)
        emit(VeinsGrew(taken))
        if not after.ahead:
            _lose_village_or_beacon(after.target)


def _lose_village_or_beacon(pos: HexPos) -> None:
    """Handles the Blight's arrival on this hex: a village there is lost, and an unlit beacon there loses the run."""
    village = villages().get(pos)
    if village:
        village.fate = "lost"
        emit(VillageLost(pos))
        emit(Happened(f"The Blight has taken {village.name}."))
    elif pos == next_beacon():
        emit(RunEnded("blight", "The Blight has taken the beacon, unlit."))


def place_vein(entity: int, vein: Vein) -> None:
    """Stores a `Vein` of Blight on an entity, and moves the entity and its figure to the hex at the vein's head."""
    esper.add_component(entity, vein)
    esper.add_component(entity, vein.behind[-1])
    prop = rules().table(BlightRule).prop
    if prop and vein.ahead:
        esper.add_component(entity, Marker(prop, landmark=True, speed=_HEAD_SPEED))
    else:
        esper.try_remove_component(entity, Marker)


def wither_veins() -> None:
    """Removes all veins of Blight, and clears the Blight from their hexes. A village that was lost stays blighted."""
    for entity, vein in veins().items():
        set_state([pos for pos in vein.behind if pos != vein.target], BLIGHTED, held=False)
        esper.delete_entity(entity, immediate=True)


def blight_hexes(hexes: Iterable[HexPos]) -> None:
    """Gives hexes the tile state `blighted`. Only a tile can hold a state, so missing tiles are created first."""
    hexes = list(filter(in_world, hexes))
    grow_missing_tiles(hexes)
    set_state(hexes, BLIGHTED)


def grow_missing_tiles(hexes: Iterable[HexPos]) -> None:
    for pos in hexes:
        if tile_at(pos) is None:
            grow_tile(pos)


def derive_blighted_state(rules: Rules) -> Document:
    """Returns the definition of the tile state `blighted` as parsed TOML, worked out from the table `[blight]`.

    With this definition, terrain-change rules and place tests (`on`, `near` and so on) can refer to blighted land.
    """
    rule = rules.table(BlightRule)
    return {"state": {BLIGHTED: {"color": rule.color, "stain": rule.stain, "props": rule.props}}}
