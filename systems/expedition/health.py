"""Wounds, healing, falling and returning."""

import esper

from components import RulesChanged
from components.expedition.events import BeaconLit, Befalls, CompanyChanged, Happened, Hurt, RunEnded
from components.expedition.run_state import Company
from components.expedition.tables import BeaconRule
from systems import emit, has_resource, inbox, resource, rules
from systems.expedition.queries.company import class_of, name_of, standing

_LAST_WORDS = {
    "hunger": "The last hero has starved.",
    "monsters": "The last hero has fallen in battle.",
    "blight": "The Blight has taken the last hero.",
    "mishap": "The last hero has met with an accident.",
}


class HealthSystem(esper.Processor):
    """Reads Hurt, Befalls, BeaconLit and RulesChanged. Writes the heroes' health, CompanyChanged and RunEnded."""

    def process(self, dt: float) -> None:
        for hurt in inbox(Hurt):
            _hurt(hurt)
        for befalls in inbox(Befalls):
            _heal(max(0, befalls.effects.health), revive=befalls.effects.revive)
            if befalls.effects.health < 0:
                _hurt(Hurt(-befalls.effects.health, "mishap"))
        for _ in inbox(BeaconLit):
            _heal(rules().table(BeaconRule).heals, revive=True)
        if inbox(RulesChanged) and has_resource(Company):
            _heal(0, revive=False)


def _hurt(hurt: Hurt) -> None:
    for seat, hero in enumerate(resource(Company).heroes):
        if hero.health > 0 and hurt.seat in (None, seat):
            hero.health = max(0, hero.health - hurt.amount)
            if hero.health == 0:
                emit(Happened(f"{name_of(hero)} has fallen."))
                emit(CompanyChanged())
                if not standing():
                    emit(RunEnded(hurt.cause, _LAST_WORDS[hurt.cause]))


def _heal(amount: int, revive: bool) -> None:
    for hero in standing():
        hero.health = min(class_of(hero).health, hero.health + amount)
    fallen = next((hero for hero in resource(Company).heroes if hero.health == 0), None)
    if revive and fallen and standing():
        fallen.health = max(1, min(class_of(fallen).health, rules().table(BeaconRule).heals))
        emit(Happened(f"{name_of(fallen)} returns."))
        emit(CompanyChanged())
