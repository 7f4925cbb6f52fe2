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

# A vein's time is counted in hundredths of a night, so that its sums are exact.
ONE_NIGHT = 100


class BlightSystem(esper.Processor):
    """Reads BlightLand, and the stages "blight" and "exposure".

    Writes the veins, blighted land, the villages' fates, VeinsGrew, VillageLost and RunEnded, and wounds the party.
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
    """The current leg's veins by their entities, the beacon's first. One that has arrived stays until the leg ends."""
    return dict(sorted(esper.get_component(Vein)))


def is_blighted(pos: HexPos) -> bool:
    return tile_at(pos) is not None and BLIGHTED in cell_at(pos).states


def days_until_blight(pos: HexPos) -> int | None:
    """How many nights must pass before a vein takes this hex, as the land stands. None if no line runs there."""
    if is_blighted(pos):
        return 0
    for vein in veins().values():
        if pos in vein.ahead:
            as_far_as_pos = vein.line[: vein.line.index(pos) + 1]
            return nights_left(replace(vein, line=as_far_as_pos), LandView())
    return None


def entry_time(cell: Cell) -> int:
    """The time that a vein needs to enter a hex, in hundredths of a night."""
    return max(1, round(ground_values(cell).blight * ONE_NIGHT))


def nights_left(vein: Vein, land: LandView) -> int:
    """The vein reaches its target in so many nights. With 1, that is tonight, and with 0 it has arrived."""
    if not vein.ahead:
        return 0
    time = sum(entry_time(land.cell_at(pos)) for pos in vein.ahead)
    return max(1, math.ceil((time - vein.progress) / ONE_NIGHT))


def vein_after(vein: Vein, nights: int, land: LandView) -> Vein:
    """The vein after so many nights. A negative number holds it back for that long."""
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
    return max(0, rules().table(BlightRule).damage - round(ward))


def advance_veins(nights: int) -> None:
    for entity, before in veins().items():
        after = vein_after(before, nights, LandView())
        taken = after.behind[before.head + 1 :]
        place_vein(entity, after)
        if not taken:
            continue
        blight_hexes(taken)
        emit(VeinsGrew(taken))
        if not after.ahead:
            _overrun(after.target)


def place_vein(entity: int, vein: Vein) -> None:
    """Gives an entity this vein, and moves its marker to the vein's head."""
    esper.add_component(entity, vein)
    esper.add_component(entity, vein.behind[-1])
    prop = rules().table(BlightRule).prop
    if prop and vein.ahead:
        esper.add_component(entity, Marker(prop, landmark=True, speed=3))
    else:
        esper.try_remove_component(entity, Marker)


def wither_veins() -> None:
    """Removes the veins and cleans their land. A village that was lost stays blighted."""
    for entity, vein in veins().items():
        set_state([pos for pos in vein.behind if pos != vein.target], BLIGHTED, held=False)
        esper.delete_entity(entity, immediate=True)


def blight_hexes(hexes: Iterable[HexPos]) -> None:
    hexes = list(filter(in_world, hexes))
    for pos in hexes:
        if tile_at(pos) is None:
            grow_tile(pos)
    set_state(hexes, BLIGHTED)


def blighted_state(rules: Rules) -> Document:
    """The keys of `[blight]` fill in the state that a vein leaves, so that changes and tests of a place can name it."""
    rule = rules.table(BlightRule)
    return {"state": {BLIGHTED: {"color": rule.color, "stain": rule.stain, "props": rule.props}}}


def _overrun(target: HexPos) -> None:
    village = villages().get(target)
    if village:
        village.fate = "lost"
        emit(VillageLost(target))
        emit(Happened(f"The Blight has taken {village.name}."))
    elif target == next_beacon():
        emit(RunEnded("blight", "The Blight has taken the beacon, unlit."))
