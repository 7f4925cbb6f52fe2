"""Faults of a world's shape and of mixed fields, which no single key shows."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from components.rules import Rules
from game.mods.faults import Key

# The keys that clash, and what is wrong with them.
Clash = tuple[list[Key], str]


def shape_clashes(rules: Rules, *, is_whole: bool) -> Iterator[Clash]:
    """[world] `is_whole` unless a key was left out for a fault of its own. After that, counts would only mislead."""
    world = rules.world
    if world.radius is not None and world.size:
        advice = 'Over another mod\'s world, start afresh with mod.replaces = ["world"].'
        yield [("world", "radius"), ("world", "size")], f"a world has a radius or a size, but not both. {advice}"
    elif not (world.deck and is_whole):
        pass
    elif not world.is_finite:
        yield [("world", "deck")], "a deck needs a finite world. Add world.radius or world.size."
    elif (cards := sum(world.deck.values())) != world.hex_count:
        mend = f"{'Add' if cards < world.hex_count else 'Take out'} {abs(cards - world.hex_count):,}"
        keys: list[Key] = [("world", "size" if world.size else "radius"), ("world", "deck")]
        yield keys, f"the deck has {cards:,} tiles, but the world has {world.hex_count:,} hexes. {mend}."
    for name, rule in rules.field.items():
        if rule.own_share < 0:
            total = f"{1 - rule.own_share:.9g}"
            yield [("field", name, "mix")], f"without their signs, the shares add up to {total}. The most is 1."
    try:
        TopologicalSorter({name: rule.mix for name, rule in rules.field.items()}).prepare()
    except CycleError as error:
        ring = error.args[1][::-1]
        chain = f"{ring[0]} mixes in {', which mixes in '.join(ring[1:])}"
        links: list[Key] = [("field", ring[place], "mix", other) for place, other in enumerate(ring[1:])]
        yield links, f"mixes may not form a ring, but {chain}. Take one of them out."
