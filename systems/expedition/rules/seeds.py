"""The seeds that a leg deals, their shapes, and what each makes of a hex."""

from components import Cell, Document, HexPos, Rules, Seed, Turn
from components.expedition import MonsterRule, SeedRule, ShapingRule
from components.expedition.run_state import BLIGHTED, BURNING, PLANTED
from components.grid import DIRECTIONS
from systems import cached, draw_weighted, hex_rolls, resource, rules, stream
from systems.actors import perks_of, rule_of, stat
from systems.expedition.rules.queries import beacons_lit, heroes, party_stat, party_state, stores, the_party
from systems.expedition.rules.spawning import guardian_for


def deal_seeds() -> None:
    """Replaces the hand with seeds of different kinds. The one that the leg's guardian fears is always among them."""
    count = party_stat("most_seeds", rules().table(ShapingRule).most_seeds)
    guardian = guardian_for(beacons_lit())
    feared = guardian and rules().entries(MonsterRule)[guardian].fears
    certain = [feared] if feared and feared in seed_weights() else []
    if beacons_lit() == 0:
        own = [rule_of(hero).seed for hero in heroes()]
        certain += [seed for seed in own if seed and can_grow(seed)]
        certain += seed_weights() if party_state().first_run else []
    hand = list(dict.fromkeys(certain))[:count]
    others = {seed: weight for seed, weight in seed_weights().items() if seed not in hand}
    hand += draw_weighted(stream("seeds"), others, count - len(hand))
    stores().seeds = [seed for seed in rules().entries(SeedRule) if seed in hand]


def seed_weights() -> dict[str, float]:
    """The kinds of seed that can be dealt in this world, with their weights."""
    return {seed: rule.weight for seed, rule in rules().entries(SeedRule).items() if rule.weight and can_grow(seed)}


def give_seed(seed: str) -> None:
    """Adds a seed to the hand, until the leg ends."""
    stores().seeds.append(seed)


def shape_of(seed: str, turns: int = 0) -> list[HexPos]:
    """The hexes that a seed of this kind grows in this leg, as offsets from where it is planted. The middle is first.

    Each of the middle's six spawn points is a coin toss. The tosses follow from the world's code, the leg and the kind.
    """
    chance = stat(the_party(), "toss", rules().table(ShapingRule).toss)
    tosses = hex_rolls(resource(Seed).text, f"shape {beacons_lit()} {seed}", range(6), [0] * 6)
    children = [DIRECTIONS[(side + turns) % 6] for side, toss in enumerate(tosses) if toss < chance]
    return [HexPos(0, 0), *children]


@cached(Rules)
def seed_terrain(seed: str) -> str | None:
    """The terrain that a seed grows in this world. Terrain that also grows wild comes first."""
    rule = rules().entries(SeedRule)[seed]
    terrains = rules().terrain
    named = [key for word in rule.grows for key in terrains if terrains[key].matches(key, [word])]
    allowed = [key for key in named if not terrains[key].matches(key, rule.but)] or named
    wild = [key for key in allowed if terrains[key].weight and terrains[key].inside is None]
    return next(iter(wild or allowed), None)


def can_grow(seed: str) -> bool:
    rule = rules().entries(SeedRule)[seed]
    return bool(seed_terrain(seed) if rule.grows else rule.set)


def why_seed_fails(seed: str, cell: Cell) -> str | None:
    """Why a seed does not take on a hex like this one, if it does not."""
    if not cell.terrain:
        return "The world ends there."
    if cell.site or BLIGHTED in cell.states:
        return f"Nothing grows over {'a site' if cell.site else 'the Blight'}."
    if not cell.words(rules()).isdisjoint(rules().entries(SeedRule)[seed].spares):
        return f"It does not take on {rules().terrain.name_of(cell.terrain).lower()}."
    return None


def planted_cell(seed: str, cell: Cell) -> Cell:
    """What a seed makes of a hex. New ground has none of the old ground's states."""
    terrain = seed_terrain(seed)
    if terrain:
        cell = cell._replace(terrain=terrain, states=(), timers=(), reverts=())
    from_perks = [getattr(rule, "sows", {}).get(seed) for _, rule in perks_of(the_party())]
    for state in (PLANTED, rules().entries(SeedRule)[seed].set, *from_perks):
        if state and rules().state.defines(state):
            lasts = rules().state[state].lasts
            cell = cell.with_state(state, True, lasts and resource(Turn).number + lasts - 1)
    return cell._replace(grown=True)


def burnt_terrain(rules: Rules) -> str | None:
    """What fire leaves in this world."""
    leaves = rules.table(ShapingRule).leaves
    return next((terrain for name in leaves for terrain in rules.terrains_named(name)), None)


def fire_rules(rules: Rules) -> Document:
    """The keys of `[shaping]` fill in the state and the change that are the fire."""
    rule = rules.table(ShapingRule)
    ash = next((name for name in rule.leaves if rules.terrains_named(name)), None)
    fire = {BURNING: {"lasts": rule.fire_turns, "leaves": ash}} if BURNING in rules.state else {}
    spreading = {"fire_spreads": {"on": rule.burns}} if "fire_spreads" in rules.change else {}
    # No mod can take `planted` away, since it is what keeps the party from walling itself in.
    return {"state": {PLANTED: {}, **fire}, "change": spreading}
