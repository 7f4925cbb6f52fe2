"""Takes a choice in an encounter, and makes its roll."""

import esper

from components.expedition import Choose, Chosen, Encounter, EncounterEnded, Rolled
from components.expedition.events import Refused
from systems import emit, has_resource, inbox, remove_resource, resource, stream, try_resource
from systems.expedition.options import LEAVE, Option, is_visited, options
from systems.expedition.party import stores


class ChoiceSystem(esper.Processor):
    """Reads Choose. Writes the price and the Focus paid, the Encounter's rolls, Rolled, Chosen and EncounterEnded."""

    def process(self, dt: float) -> None:
        for choose in inbox(Choose):
            offered = options() if has_resource(Encounter) else []
            option = next((option for option in offered if option.key == choose.option), None)
            if option is None or option.barred:
                emit(Refused(option.barred or "" if option else "That is not a choice here."))
            elif option.key == LEAVE:
                emit(EncounterEnded())
                remove_resource(Encounter)
            else:
                _take(option, choose.focus)


class LostSiteSystem(esper.Processor):
    """Ends the Encounter, with EncounterEnded, if a mod has deleted its site's tile. It runs before the view looks."""

    def process(self, dt: float) -> None:
        encounter = try_resource(Encounter)
        if encounter and not is_visited(encounter.site):
            emit(EncounterEnded())
            remove_resource(Encounter)


def _take(option: Option, focus: int) -> None:
    encounter, check = resource(Encounter), option.check
    encounter.rolls, encounter.report, encounter.gains = [], [], []
    for what, amount in option.choice.price.items() if option.choice else ():
        setattr(stores(), what, getattr(stores(), what) - amount)
    if check is None:
        emit(Chosen(option.key, 0, True))
        return
    focus = check.useful_focus(min(focus, stores().focus))
    stores().focus -= focus
    roll = check.roll(stream("checks"), focus)
    encounter.rolls.append(roll)
    emit(Rolled(roll, check.skill, check.rollers))
    emit(Chosen(option.key, sum(roll.slots), sum(roll.slots) >= check.need))
