"""Takes a choice in an encounter, and makes its roll."""

import esper

from components import Notice
from components.expedition.events import Choose, Chosen, EncounterEnded, Mattered, Rolled
from components.expedition.run_state import Encounter, Stores
from systems import emit, has_resource, inbox, remove_resource, resource, stream
from systems.expedition.queries.company import perks
from systems.expedition.queries.options import LEAVE, Option, options


class ChoiceSystem(esper.Processor):
    """Reads Choose. Writes the price and the Focus paid, the Encounter's rolls, Rolled, Chosen and EncounterEnded."""

    def process(self, dt: float) -> None:
        for choose in inbox(Choose):
            offered = options() if has_resource(Encounter) else []
            option = next((option for option in offered if option.key == choose.option), None)
            if option is None or option.barred:
                emit(Notice(option.barred or "" if option else "That is not a choice here."))
            elif option.key == LEAVE:
                emit(EncounterEnded(resource(Encounter).prize))
                remove_resource(Encounter)
            else:
                _take(option, choose.focus)


def _take(option: Option, focus: int) -> None:
    encounter, stores, check = resource(Encounter), resource(Stores), option.check
    encounter.rolls, encounter.report, encounter.gains = [], [], []
    for what, amount in option.choice.price.items() if option.choice else ():
        setattr(stores, what, getattr(stores, what) - amount)
    if check is None:
        emit(Chosen(option.key, 0, True))
        return
    focus = check.useful_focus(min(focus, stores.focus))
    stores.focus -= focus
    roll = check.roll(stream("checks"), focus)
    encounter.rolls.append(roll)
    emit(Rolled(roll))
    emit(Chosen(option.key, sum(roll.slots), sum(roll.slots) >= check.need))
    for kind in check.rollers if len(check.rollers) == 1 else ():
        emit(Mattered("class", kind))
    for mattered, rule in perks():
        if check.skill in rule.skills:
            emit(mattered)
