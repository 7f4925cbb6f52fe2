"""The seeds that the party holds, and those that it is offered."""

from random import Random

import esper

from components import Turn
from components.expedition import Beacon, EatSeeds, Happened, Morning, SeedRule, ShapingRule, TakeSeed, Today
from components.expedition.run_state import PLANTED
from components.world.cell import Cell
from systems import emit, inbox, resource, rules, stream
from systems.actors import perks_of, rule_of
from systems.core.chance import draw
from systems.core.resources import once_per_rules
from systems.expedition.party import heroes, party_stat, party_state, refuses, stores, the_party


class HandSystem(esper.Processor):
    """Reads Morning, TakeSeed and EatSeeds. Writes the Stores, and Today."""

    def process(self, dt: float) -> None:
        for take in inbox(TakeSeed):
            if not refuses(_why_not(take)):
                if hand_is_full() and take.instead_of:
                    stores().seeds.remove(take.instead_of)
                _take(take.seed)
        for _ in inbox(EatSeeds):
            if not refuses(None if stores().offers and seed_food() else "No seeds that can be eaten are on offer."):
                _eat()
        if inbox(Morning):
            # A player who walks on without choosing is not left empty-handed.
            while stores().offers:
                _eat() if hand_is_full() else _take(stores().offers[0][0])
            _new_day(resource(Today), rules().table(ShapingRule), stream("seeds"))


@once_per_rules
def palette_of(seed: str) -> list[str]:
    """The terrains that it can grow in this world, the one that it starts with first."""
    rule, terrains = rules().entries(SeedRule)[seed], rules().terrain
    named = dict.fromkeys(key for name in rule.grows for key in terrains if terrains[key].matches(key, [name]))
    allowed = [key for key in named if not terrains[key].matches(key, rule.but)] or list(named)[:1]
    return [key for key in allowed if terrains[key].weight and terrains[key].inside is None] or allowed


def can_grow(seed: str) -> bool:
    rule = rules().entries(SeedRule)[seed]
    return bool(palette_of(seed) if rule.grows else rule.set)


def sown(seed: str, cell: Cell, terrain: str | None) -> Cell:
    """What a seed makes of a hex. New ground has none of the old one's states."""
    if terrain:
        cell = cell._replace(terrain=terrain, states=(), timers=(), reverts=())
    gifts = (getattr(rule, "sows", {}).get(seed, "") for _, rule in perks_of(the_party()))
    for state in filter(rules().state.defines, (PLANTED, rules().entries(SeedRule)[seed].set or "", *gifts)):
        lasts = rules().state[state].lasts
        cell = cell.with_state(state, True, lasts and resource(Turn).number + lasts - 1)
    return cell._replace(grown=True)


def most_seeds() -> int:
    return party_stat("most_seeds", rules().table(ShapingRule).most_seeds)


def seed_food() -> int:
    return rules().table(ShapingRule).seed_food


def hand_is_full() -> bool:
    return len(stores().seeds) >= most_seeds()


def give_seed(seed: str, *, even_if_full: bool = False) -> None:
    if hand_is_full() and not even_if_full:
        stores().offers.append([seed])
    else:
        stores().seeds.append(seed)


def starting_hand() -> list[str]:
    """Each hero's own seed, or any other if that one cannot grow here."""
    own = (rule_of(hero).seed for hero in heroes())
    held = ([seed] if seed and can_grow(seed) else draw(stream("seeds"), deck(), 1) for seed in own)
    return [seed for seeds in held for seed in seeds][: most_seeds()]


def deck() -> dict[str, float]:
    """The seeds that a morning can offer, with their weights."""
    seeds = {key: rule.weight for key, rule in rules().entries(SeedRule).items() if rule.weight and can_grow(key)}
    if party_state().first_run and not any(beacon.lit for _, beacon in esper.get_component(Beacon)):
        own = {rule_of(hero).seed for hero in heroes()}
        return {key: weight for key, weight in seeds.items() if key in own} or seeds
    return seeds


def _new_day(today: Today, rule: ShapingRule, rng: Random) -> None:
    today.planted = False
    if rule.offer_every and today.day >= today.next_offer:
        if today.next_offer and (seeds := draw(rng, deck(), rule.offer_size)):
            stores().offers.append(seeds)
        today.next_offer = today.day + rng.choice(rule.offer_every)


def _take(seed: str) -> None:
    del stores().offers[0]
    stores().seeds.append(seed)
    emit(Happened(f"New seed: {rules().entries(SeedRule).name_of(seed)}."))


def _eat() -> None:
    del stores().offers[0]
    stores().supplies += seed_food()
    if seed_food():
        emit(Happened(f"You eat the seeds on offer: +{seed_food()} supplies."))


def _why_not(take: TakeSeed) -> str | None:
    if not (stores().offers and take.seed in stores().offers[0]):
        return "That seed is not on offer."
    if hand_is_full() and take.instead_of not in stores().seeds:
        return "Your hand is full. Plant a seed first, or take up the one that you would give away."
    return None
