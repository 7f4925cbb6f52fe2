"""Encounters at sites such as ruins: what happens on arrival, which options the player has, and their outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper

from components import Coat, Ending, HexPos, Notice, Site
from components.actors import ApplyEffects, Check, Effects
from components.expedition import (
    Choice,
    Choose,
    Chosen,
    Encounter,
    EncounterEnded,
    EventRule,
    ItemRule,
    Rolled,
    SiteFound,
    SiteKeys,
    Slain,
    Visited,
)
from components.expedition.entries import starts_fight
from components.expedition.events import EVENT_OPTION_PREFIX, Refused
from components.expedition.run_state import Roused, Wayside
from systems import (
    draw_weighted,
    emit,
    has_resource,
    inbox,
    mark_revealed,
    remove_resource,
    resource,
    rules,
    seeded_random,
    set_resource,
    site_at,
    stream,
    suits_at,
    tile_at,
    try_resource,
)
from systems.expedition.rules.queries import gear, party_moves, stores, the_party
from systems.expedition.rules.stats import check_by_best_hero
from systems.expedition.rules.veins import is_blighted

# The key of the option that ends an encounter.
LEAVE = "leave"
_ITEMS_ON_OFFER = 3


@dataclass(frozen=True)
class Option:
    """An action that the party can take in the current `Encounter`, as listed by `options()`."""

    key: str
    """The text to pass to `Choose`: `"leave"`, or the key of an event's choice after a dot, such as `".ring"`."""
    text: str
    """The words on the option's button."""
    check: Check | None = None
    """The dice roll that the option needs, or None if it always succeeds."""
    choice: Choice | None = None
    """The option's rule, from `[event.ID.choice]`. It is None for leaving."""
    barred: str | None = None
    """The reason that the option cannot be taken now, or None if it can."""


def options() -> list[Option]:
    """Returns what the party can do in the current `Encounter`, with leaving last. Call it only during an encounter.

    The panel, the bots and the rules all use this list. To take an option, send `Choose(option.key)`.
    """
    encounter = resource(Encounter)
    if encounter.over:
        return [Option(LEAVE, "Go on")]
    return [*_event_options(visit_at(encounter.site)), Option(LEAVE, "Leave")]


def _event_options(visit: Visited) -> Iterator[Option]:
    for key, choice in rules().entries(EventRule)[visit.event].choice.items():
        if not _is_sold_out(choice):
            check = check_by_best_hero(choice.skill, choice.slots, choice.need) if choice.skill else None
            yield Option(EVENT_OPTION_PREFIX + key, choice.text, check, choice, _why_barred(key, choice, visit))


def _is_sold_out(choice: Choice) -> bool:
    """Returns whether a shop's choice should be hidden, because it sells a numbered item that this site lacks."""
    offer = getattr(choice.success, "offer", 0)
    named_item = getattr(choice.success, "item", None)
    return bool(offer) and choice.stay and item_to_give(named_item, offer) is None


def _why_barred(key: str, choice: Choice, visit: Visited) -> str | None:
    """Returns the reason that the party cannot take an encounter's choice now, or None if it can."""
    if choice.once and key in visit.chosen:
        return "Done already."
    # A choice with a price is disabled if none of its effects would do anything, so that the player wastes no payment.
    reasons_in_vain = [effect.in_vain(the_party()) for effect in choice.success.given]
    if choice.price and reasons_in_vain and all(reasons_in_vain):
        return reasons_in_vain[0]
    for currency, cost in choice.price.items():
        if getattr(stores(), currency) < cost:
            return f"Not enough {currency}."
    return None


def item_to_give(item: str | None, offer: int) -> str | None:
    """Returns the id of the item that an effect gives, or None if there is no such item.

    That is `item` if it is set. Otherwise it is item number `offer`, counted from 1, of those that the site of the
    current encounter offers.
    """
    if item:
        return item
    encounter = try_resource(Encounter)
    offers = visit_at(encounter.site).offers if encounter else ()
    return offers[offer - 1] if 0 < offer <= len(offers) else None


def is_visited(site: HexPos) -> bool:
    return esper.try_component(tile_at(site) or 0, Visited) is not None


def is_used_up(site: HexPos) -> bool:
    return is_visited(site) and visit_at(site).used_up


def visit_at(site: HexPos) -> Visited:
    return esper.component_for_entity(tile_at(site) or 0, Visited)


def is_scenery(tile: int) -> bool:
    """Returns whether a tile's site is only decoration, with no encounter.

    That is true of a site whose rule sets `scenery`, unless it has been picked for an encounter or already visited.
    """
    site = esper.component_for_entity(tile, Site)
    is_chosen = esper.has_component(tile, Wayside) or esper.has_component(tile, Visited)
    return rules().site[site.id].own(SiteKeys).scenery and not is_chosen


def waiting_events() -> list[HexPos]:
    """Returns the hexes of the sites that were picked for an encounter, and are neither used up nor blighted."""
    hexes = [pos for _, (pos, _) in sorted(esper.get_components(HexPos, Wayside))]
    return [pos for pos in hexes if not is_used_up(pos) and not is_blighted(pos)]


def has_new_event(pos: HexPos) -> bool:
    """Returns whether this hex has a site with an encounter that the party has not seen yet. A walk stops there."""
    tile = _event_site_tile(pos)
    if not tile or is_blighted(pos) or esper.has_component(tile, Visited):
        return False
    return bool(_event_weights(tile, pos))


def _event_site_tile(pos: HexPos) -> int | None:
    """Returns the entity of a hex's tile if the tile has a site that is not mere decoration, or else None."""
    tile = tile_at(pos)
    return tile if tile and esper.has_component(tile, Site) and not is_scenery(tile) else None


def _event_weights(tile: int, pos: HexPos) -> dict[str, float]:
    """Returns the ids of the `[event]` rules that can occur at a tile's site, with their weights for a random draw."""
    site = esper.component_for_entity(tile, Site).id
    events = rules().entries(EventRule)
    return {key: rule.weight for key, rule in events.items() if site in rule.at and rule.weight and suits_at(rule, pos)}


class ChoiceSystem(esper.Processor):
    """Pays for the option that the player picks in an encounter, and rolls its dice. SiteSystem applies the outcome.

    Reads Choose. Writes the Stores, the Encounter's rolls, Rolled, Chosen and EncounterEnded.
    """

    def process(self, dt: float) -> None:
        for choose in inbox(Choose):
            offered = options() if has_resource(Encounter) else []
            option = next((option for option in offered if option.key == choose.option), None)
            if option is None:
                emit(Refused("That is not a choice here."))
            elif option.barred:
                emit(Refused(option.barred))
            elif option.key == LEAVE:
                _end_encounter()
            else:
                _pay_and_roll(option, choose.focus)


def _pay_and_roll(option: Option, focus: int) -> None:
    """Pays an encounter option's price, rolls its dice with up to `focus` Focus points, and emits the result."""
    encounter = resource(Encounter)
    encounter.rolls = []
    encounter.report = []
    encounter.gains = []
    price = option.choice.price if option.choice else {}
    for currency, cost in price.items():
        setattr(stores(), currency, getattr(stores(), currency) - cost)
    check = option.check
    if check is None:
        emit(Chosen(option.key, passes=0, succeeded=True))
        return
    focus = check.useful_focus(min(focus, stores().focus))
    stores().focus -= focus
    roll = check.roll(stream("checks"), focus)
    encounter.rolls.append(roll)
    emit(Rolled(roll, check.skill, check.rollers))
    passes = sum(roll.slots)
    emit(Chosen(option.key, passes, succeeded=passes >= check.need))


def _end_encounter() -> None:
    emit(EncounterEnded())
    remove_resource(Encounter)


class LostSiteSystem(esper.Processor):
    """Ends the Encounter if a mod has deleted the site's tile, before the encounter's panel tries to draw that site.

    Writes EncounterEnded.
    """

    def process(self, dt: float) -> None:
        encounter = try_resource(Encounter)
        if encounter and not is_visited(encounter.site):
            _end_encounter()


class SiteSystem(esper.Processor):
    """Opens an Encounter when the party comes to a site, and applies the outcome of each choice.

    Reads Moved, Chosen, Slain and EncounterEnded.
    Writes Visited, the Encounter, SiteFound, ApplyEffects and a used site's Coat.
    """

    def process(self, dt: float) -> None:
        for moved in party_moves():
            if _can_open_encounter():
                _enter_hex(moved.pos, is_end_of_walk=moved.arrived)
        for chosen in inbox(Chosen):
            if chosen.event_choice:
                _apply_outcome(chosen.event_choice, chosen.succeeded)
        if inbox(Slain, EncounterEnded) and _can_open_encounter():
            # Each prize for winning a site's fight is shown in its own Encounter, so only one is paid now. The next is
            # paid when that Encounter ends.
            for _, (pos, visit) in sorted(esper.get_components(HexPos, Visited)):
                if visit.owed:
                    _pay_victory(pos, visit)
                    break


def _can_open_encounter() -> bool:
    return not (has_resource(Encounter) or has_resource(Ending))


def _enter_hex(pos: HexPos, is_end_of_walk: bool) -> None:
    """Opens the encounter of the site that the party has just stepped onto, if there is one.

    A site that the party has visited before opens again only if the party's walk ends there.
    """
    tile = _event_site_tile(pos)
    if not tile:
        return
    reason = _why_site_is_closed(pos)
    if reason:
        if is_end_of_walk:
            emit(Notice(reason))
    elif not is_visited(pos):
        _begin_first_visit(tile, pos)
    elif is_end_of_walk:
        set_resource(Encounter(pos))


def _why_site_is_closed(pos: HexPos) -> str | None:
    """Returns the message that says why a site has no encounter for the party now, or None if the site is open."""
    if is_blighted(pos):
        return "The Blight has ruined this place."
    if is_used_up(pos):
        return "There is nothing more here."
    if any(roused.site == pos for _, roused in esper.get_component(Roused)):
        return "Deal first with what you roused here."
    return None


def _begin_first_visit(tile: int, pos: HexPos) -> None:
    """Picks a random `[event]` and random items for a site that the party has just found, and opens its encounter.

    Events that have not occurred in this run yet are preferred.
    """
    events = _event_weights(tile, pos)
    if not events:
        return
    met = {visit.event for _, visit in esper.get_component(Visited)}
    new_events = {key: weight for key, weight in events.items() if key not in met}
    items = {key: rule.weight for key, rule in rules().entries(ItemRule).items() if rule.weight and key not in gear()}
    mark_revealed("You have seen what this place holds.")
    rng = seeded_random(f"site {pos.q} {pos.r}")
    offers = draw_weighted(rng, items, _ITEMS_ON_OFFER)
    event = draw_weighted(rng, new_events or events, 1)[0]
    esper.add_component(tile, Visited(event, tuple(offers)))
    emit(SiteFound(event))
    set_resource(Encounter(pos))


def _apply_outcome(choice_key: str, succeeded: bool) -> None:
    """Applies the success or failure effects of the encounter's choice that the player has just taken."""
    encounter = resource(Encounter)
    visit = visit_at(encounter.site)
    choice = rules().entries(EventRule)[visit.event].choice[choice_key]
    effects = choice.success if succeeded else choice.failure
    visit.chosen.append(choice_key)
    encounter.over = starts_fight(effects) or not choice.stay
    _apply_and_report(effects)
    # If the choice starts a fight that has a prize, the site stays usable until the party has won that prize.
    is_prize_at_stake = starts_fight(effects) and choice.victory.model_fields_set
    if not choice.stay and not is_prize_at_stake:
        _use_up(encounter.site, visit)


def _pay_victory(pos: HexPos, visit: Visited) -> None:
    """Gives the party the prize for winning a fight that began at this site, and shows it in an encounter."""
    choice = rules().entries(EventRule)[visit.event].choice.get(visit.owed or "")
    visit.owed = None
    if choice and choice.victory.model_fields_set:
        set_resource(Encounter(pos, over=True, report=["You have won."]))
        _apply_and_report(choice.victory)
        if not choice.stay:
            _use_up(pos, visit)


def _apply_and_report(effects: Effects) -> None:
    """Applies effects to the party, and lists them on the encounter's panel."""
    encounter = resource(Encounter)
    if effects.text:
        encounter.report.append(effects.text)
    # The keys that start a fight are left out, because FightEffect reports the fight once it has chosen the monster.
    encounter.gains.append(effects.model_dump(exclude={"monster", "ambush"}, exclude_defaults=True, by_alias=True))
    emit(ApplyEffects(effects, the_party()))


def _use_up(pos: HexPos, visit: Visited) -> None:
    """Marks a site as having nothing more to offer, and draws the site's `used_prop` on its tile."""
    visit.used_up = True
    tile = tile_at(pos)
    site = site_at(pos)
    prop = rules().site[site].own(SiteKeys).used_prop if site else None
    if tile and prop and not is_blighted(pos):
        # A Coat is a tint with props on top. With a strength of 0, only the prop is drawn and the colour is unused.
        esper.add_component(tile, Coat("#808080", 0, (prop,)))
