"""Lets tests share generated land. Growing the land round the start takes half the time of beginning an expedition."""

from dataclasses import replace

from systems.generation.endless import EndlessWorld

MAX_SHARED_SQUARES = 60

generate_square = EndlessWorld._generate_square
# The squares that were used last come last.
squares = {}


def shared_square(world, corner, side):
    """Returns the land that an earlier game grew from the same seed, rules and passes, or else grows it."""
    key = (world.seed, repr(world.growth.rules.document), tuple(world._passes), corner, side)
    land = squares.pop(key, None) or generate_square(world, corner, side)
    # The palette is left out, because it would keep the rules of a closed game in memory.
    squares[key] = replace(land, palette=None)
    if len(squares) > MAX_SHARED_SQUARES:
        del squares[next(iter(squares))]
    return replace(land, palette=world.growth)


def share_worlds(monkeypatch):
    monkeypatch.setattr(EndlessWorld, "_generate_square", shared_square)
