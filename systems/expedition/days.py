"""The turn: morning's roll, and the ways of ending it."""

import esper

from components import Checkpoint, TurnEnded
from components.expedition.events import Befalls, Daybreak, Dusk, EndDay, Happened, Morning
from components.expedition.run_state import Ending, Today
from components.expedition.tables import DayRule
from components.world.world_state import Daylight
from systems import emit, has_resource, inbox, resource, rules, set_resource, stream
from systems.expedition.queries.company import bonus, credit
from systems.expedition.queries.figures import the_party
from systems.expedition.queries.turn import is_night, refuses


class DaySystem(esper.Processor):
    """Reads EndDay, Daybreak and Befalls.
    Writes Today, the party's movement, Daylight, Dusk, TurnEnded, Morning and Checkpoint.
    """

    def process(self, dt: float) -> None:
        if inbox(EndDay) and not refuses():
            emit(Dusk())
        for befalls in inbox(Befalls):
            party = the_party()
            party.movement = max(0, party.movement + befalls.effects.movement)
            party.rested &= befalls.effects.movement >= 0
            if befalls.effects.takes_day:
                emit(Dusk())
        if inbox(Daybreak) and not has_resource(Ending):
            _begin_day()


def _begin_day() -> None:
    today, party, rule = resource(Today), the_party(), rules().table(DayRule)
    today.day += 1
    slots = max(0, rule.movement_slots + bonus("movement_slots"))
    today.roll = tuple(stream("movement").random() < rule.movement_chance for _ in range(slots))
    party.movement, party.rested = rule.movement + sum(today.roll), True
    credit("movement_slots")
    set_resource(Daylight(rule.night_color) if is_night() else Daylight())
    if today.day > 1:
        emit(TurnEnded())
        if is_night() and not is_night(-1):
            emit(Happened("Night falls. Monsters grow bold."))
    emit(Morning())
    emit(Checkpoint())
