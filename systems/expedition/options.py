"""What the party can do in the encounter at hand. The panel, the bots and the rules all read this one list."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper

from components import HexPos
from components.actors import Check
from components.expedition import Encounter, EventRule, Visited
from components.expedition.entries import Choice
from components.expedition.events import EVENT_OPTION
from systems import resource, rules, tile_at, try_resource
from systems.expedition.party import stores, the_party
from systems.expedition.skills import best_check

LEAVE = "leave"


@dataclass(frozen=True)
class Option:
    """`choice` is set for an event's own options. `barred` says why it cannot be taken."""

    key: str
    text: str
    check: Check | None = None
    choice: Choice | None = None
    barred: str | None = None


def options() -> list[Option]:
    encounter = resource(Encounter)
    return [Option(LEAVE, "Go on")] if encounter.over else [*_at_site(visit_at(encounter.site)), Option(LEAVE, "Leave")]


def is_visited(site: HexPos) -> bool:
    return esper.try_component(tile_at(site) or 0, Visited) is not None


def visit_at(site: HexPos) -> Visited:
    return esper.component_for_entity(tile_at(site) or 0, Visited)


def item_in(item: str | None, offer: int) -> str | None:
    """The item that an effect names, or else the one on offer at the site where the party is."""
    encounter = try_resource(Encounter)
    offers = visit_at(encounter.site).offers if encounter else ()
    return item or (offers[offer - 1] if 0 < offer <= len(offers) else None)


def _at_site(visit: Visited) -> Iterator[Option]:
    for key, choice in rules().entries(EventRule)[visit.event].choice.items():
        check = best_check(choice.skill, choice.slots, choice.need) if choice.skill else None
        offer = getattr(choice.success, "offer", 0)
        if not (offer and choice.stay and item_in(getattr(choice.success, "item", None), offer) is None):
            yield Option(EVENT_OPTION + key, choice.text, check, choice, _why_barred(key, choice, visit))


def _why_barred(key: str, choice: Choice, visit: Visited) -> str | None:
    if choice.once and key in visit.chosen:
        return "Done already."
    in_vain = [effect.in_vain(the_party()) for effect in choice.success.given]
    if choice.price and in_vain and all(in_vain):
        return in_vain[0]
    return next((f"Not enough {what}." for what, cost in choice.price.items() if getattr(stores(), what) < cost), None)
