"""Boons, which are bonuses for the rest of the run: how they are offered and taken, and what they trigger."""

import esper

from components.actors import ApplyEffects, Kind, Traits
from components.expedition import BeaconRule, BoonRule, Happened, LegBegan, Planted, Slain, TakeBoon, Today
from components.expedition.events import SetOut
from systems import draw_weighted, emit, inbox, is_known, resource, rules, stream
from systems.actors import ActionContext
from systems.expedition.rules.descriptions import describe_boon
from systems.expedition.rules.queries import monsters, party_mover, refuses, stores, the_party, threatened_villages
from systems.expedition.rules.spawning import give_traits
from systems.expedition.rules.travel import daily_movement


class BoonSystem(esper.Processor):
    """Gives the party the boon that the player picks, and withdraws the rest of the offer.

    Reads TakeBoon. Writes the boons on offer, the party's Traits and movement points, and ApplyEffects.
    """

    def process(self, dt: float) -> None:
        for command in inbox(TakeBoon):
            reason = None if command.boon in stores().boons else "That boon is not on offer."
            if not refuses(reason):
                _take_offered_boon(command.boon)


def _take_offered_boon(boon: str) -> None:
    """Gives the party a boon in time to count for the leg that has already begun."""
    stores().boons = []
    movement_before = daily_movement()
    give_boon(boon)
    if party_mover().rested:
        party_mover().points = max(0, party_mover().points + daily_movement() - movement_before)
    each_leg = rules().entries(BoonRule)[boon].each_leg
    if each_leg:
        emit(ApplyEffects(each_leg, the_party()))


class TriggerSystem(esper.Processor):
    """Applies the effects `each_leg`, `on_plant` and `on_slay` of the party's classes, gear, boons and levels.

    Reads SetOut, LegBegan, Planted and Slain. Writes ApplyEffects.
    """

    def process(self, dt: float) -> None:
        # The first leg is laid out before day 1. Its effects wait for that day, whose morning resets the movement.
        begins_first_day = bool(inbox(SetOut))
        if begins_first_day or (inbox(LegBegan) and resource(Today).day):
            _trigger("each_leg")
        for _ in inbox(Planted):
            _trigger("on_plant")
        for slain in inbox(Slain):
            if is_known(slain.pos):
                _trigger("on_slay")


def _trigger(key: str) -> None:
    for effects in ActionContext().perk_values(the_party(), key):
        emit(ApplyEffects(effects, the_party()))


def boons() -> list[str]:
    """Returns the ids of the party's boons, which are bonuses that last for the whole run.

    The boons that the player is being offered, but has not taken yet, are in `stores().boons`.
    """
    table = rules().schema.name_of(BoonRule)
    return [kind.id for kind in _party_traits().kinds if kind.table == table]


def partners_of(boon: str) -> list[str]:
    """Returns those of the party's boons that make a strong pair with this one, according to their `pairs_with`."""
    entries = rules().entries(BoonRule)
    return [held for held in boons() if held in entries[boon].pairs_with or boon in entries[held].pairs_with]


def describe_partners(boon: str) -> str:
    """Returns a text such as "Pairs with Gale", or "" if this boon would complete no pair."""
    names = ", ".join(map(rules().entries(BoonRule).name_of, partners_of(boon)))
    return f"Pairs with {names}" if names else ""


def describe_reward(boon: str) -> str:
    """Returns the name and the text of a boon that the party could win, and says if it would complete a pair."""
    partners = describe_partners(boon)
    text = f"{rules().entries(BoonRule).name_of(boon)}: {describe_boon(boon)}"
    return f"{text} {partners}." if partners else text


def draw_boons(count: int) -> list[str]:
    """Returns up to `count` random boons that the party lacks, and that are not on offer or promised by a village."""
    return draw_weighted(stream("boons"), _free_boon_weights(), count)


def _free_boon_weights() -> dict[str, float]:
    promised = [village.boon for village in threatened_villages()]
    taken = {*boons(), *stores().boons, *promised}
    return {boon: rule.weight for boon, rule in rules().entries(BoonRule).items() if rule.weight and boon not in taken}


def offer_boons() -> None:
    """Draws the boons from which the player picks one. If it can, the offer begins with one that completes a pair."""
    # If the player never chose from the previous beacon's offer, the party gets the first boon of that offer.
    if stores().boons:
        give_boon(stores().boons[0])
    # The old offer is cleared before drawing, so that its other boons can be offered again.
    stores().boons = []
    count = rules().table(BeaconRule).boons
    pair_weights = {boon: weight for boon, weight in _free_boon_weights().items() if partners_of(boon)}
    stores().boons = draw_weighted(stream("boons"), pair_weights, min(1, count))
    stores().boons += draw_boons(count - len(stores().boons))


def give_boon(boon: str) -> None:
    entries = rules().entries(BoonRule)
    kind = Kind(rules().schema.name_of(BoonRule), boon)
    esper.add_component(the_party(), Traits([*_party_traits().kinds, kind]))
    for monster in monsters():
        give_traits(monster, [entries[boon]])
    emit(Happened(f"New boon: {entries.name_of(boon)}.", is_routine=True))
    emit(ApplyEffects(entries[boon].gain, the_party()))


def _party_traits() -> Traits:
    return esper.try_component(the_party(), Traits) or Traits()
