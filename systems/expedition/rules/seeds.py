"""The hand of seeds: which seeds a leg deals, what shape each has, and what each makes of a hex."""

from components import Cell, Document, HexPos, Rules, Seed, Turn
from components.expedition import MonsterRule, SeedRule, ShapingRule
from components.expedition.run_state import BLIGHTED, BURNING, PLANTED
from components.grid import DIRECTIONS
from systems import cached, draw_weighted, hex_rolls, resource, rules, stream
from systems.actors import perks_of, rule_of, stat
from systems.expedition.rules.queries import beacons_lit, heroes, party_stat, party_state, stores, the_party
from systems.expedition.rules.spawning import guardian_kind


def deal_seeds() -> None:
    """Replaces the party's hand with new seeds, all of different kinds."""
    hand_size = party_stat("most_seeds", rules().table(ShapingRule).most_seeds)
    hand = _guaranteed_seeds()[:hand_size]
    others = {seed: weight for seed, weight in seed_weights().items() if seed not in hand}
    hand += draw_weighted(stream("seeds"), others, hand_size - len(hand))
    # The hand is shown in the order of the rules.
    stores().seeds = [seed for seed in rules().entries(SeedRule) if seed in hand]


def _guaranteed_seeds() -> list[str]:
    """Returns the seeds that this leg deals before any random ones, the most important first."""
    seeds = []
    guardian = guardian_kind(beacons_lit())
    feared = rules().entries(MonsterRule)[guardian].fears if guardian else None
    if feared and feared in seed_weights():
        seeds.append(feared)
    if beacons_lit() == 0:
        class_seeds = [rule_of(hero).seed for hero in heroes()]
        seeds += [seed for seed in class_seeds if seed and can_grow(seed)]
        if party_state().first_run:
            seeds += seed_weights()
    return list(dict.fromkeys(seeds))


def seed_weights() -> dict[str, float]:
    """Returns the kinds of seed that can be dealt in this world, with their weights."""
    return {seed: rule.weight for seed, rule in rules().entries(SeedRule).items() if rule.weight and can_grow(seed)}


def give_seed(seed: str) -> None:
    """Adds the seed with this id to the party's hand. Like the rest of the hand, it is lost when the leg ends."""
    stores().seeds.append(seed)


def shape_of(seed: str, turns: int = 0) -> list[HexPos]:
    """Returns the hexes that a kind of seed grows in this leg, as offsets from the hex on which it is planted.

    The middle, `HexPos(0, 0)`, comes first. Each of its six neighbours is included with the chance `shaping.toss`.
    That chance is decided by the world's seed, the leg and the kind, so the shape is the same all through a leg.
    `turns` rotates the shape counter-clockwise, by sixths of a circle, as in `Plant`.
    """
    chance = stat(the_party(), "toss", rules().table(ShapingRule).toss)
    rolls = hex_rolls(resource(Seed).text, f"shape {beacons_lit()} {seed}", range(6), [0] * 6)
    neighbors = [DIRECTIONS[(side + turns) % 6] for side, roll in enumerate(rolls) if roll < chance]
    return [HexPos(0, 0), *neighbors]


@cached(Rules)
def seed_terrain(seed: str) -> str | None:
    """Returns the terrain that a seed grows in this world, or None. Terrain that also grows wild is preferred."""
    rule = rules().entries(SeedRule)[seed]
    terrains = rules().terrain
    matching = [key for word in rule.grows for key in terrains if terrains[key].matches(key, [word])]
    allowed = [key for key in matching if not terrains[key].matches(key, rule.but)] or matching
    wild = [key for key in allowed if terrains[key].weight and terrains[key].inside is None]
    return next(iter(wild or allowed), None)


def can_grow(seed: str) -> bool:
    """Returns whether a seed can change anything in this world, whose rules may lack the seed's terrain."""
    rule = rules().entries(SeedRule)[seed]
    return bool(seed_terrain(seed) if rule.grows else rule.set)


def why_seed_fails(seed: str, cell: Cell) -> str | None:
    """Returns the reason that a seed does not grow on this ground, or None if it does."""
    if not cell.terrain:
        return "The world ends there."
    if cell.site:
        return "Nothing grows over a site."
    if BLIGHTED in cell.states:
        return "Nothing grows over the Blight."
    if not cell.words(rules()).isdisjoint(rules().entries(SeedRule)[seed].spares):
        return f"It does not take on {rules().terrain.name_of(cell.terrain).lower()}."
    return None


def planted_cell(seed: str, cell: Cell) -> Cell:
    """Returns what a hex becomes when a seed grows on it. A hex that gets new terrain loses its old states."""
    terrain = seed_terrain(seed)
    if terrain:
        cell = cell._replace(terrain=terrain, states=(), timers=(), reverts=())
    states_from_perks = [getattr(rule, "sows", {}).get(seed) for _, rule in perks_of(the_party())]
    for state in (PLANTED, rules().entries(SeedRule)[seed].set, *states_from_perks):
        if state and rules().state.defines(state):
            lasts = rules().state[state].lasts
            last_turn = resource(Turn).number + lasts - 1 if lasts else lasts
            cell = cell.with_state(state, True, last_turn)
    return cell._replace(grown=True)


def burnt_terrain(rules: Rules) -> str | None:
    """Returns the terrain that a fire leaves behind in this world, or None if the rules have no such terrain."""
    words = rules.table(ShapingRule).leaves
    return next((terrain for word in words for terrain in rules.terrains_named(word)), None)


def derive_planting_rules(rules: Rules) -> Document:
    """Returns the states `planted` and `burning` and the change `fire_spreads`, filled in from `[shaping]`."""
    rule = rules.table(ShapingRule)
    # `planted` is defined here so that no mod can remove it. Without it, the party could wall itself in.
    states: dict[str, object] = {PLANTED: {}}
    if BURNING in rules.state:
        ash = next((word for word in rule.leaves if rules.terrains_named(word)), None)
        states[BURNING] = {"lasts": rule.fire_turns, "leaves": ash}
    changes = {"fire_spreads": {"on": rule.burns}} if "fire_spreads" in rules.change else {}
    return {"state": states, "change": changes}
