"""Reads the journal of growth directly, since nothing else records which tile was the parent of each child."""

import pytest

from components import HexPos
from components.resources import Journal
from components.sandbox import GrowFrontier
from game import Game
from systems import resource, terrain_at
from systems.generation.journal import recorded_birth_at
from tests.support.marks import slow_after


def parent_by_child():
    """Returns the hex of each child's parent. In the journal, a role below 6 is the direction of the parent."""
    rows = resource(Journal).rows.tolist()
    return {HexPos(q, r): HexPos(q, r).neighbors()[role] for _, q, r, _, role in rows if role < 6}


@pytest.mark.parametrize(("chance", "tolerance"), slow_after(1, [(0.2, 0.02), (0, 0), (0.5, 0.02), (1, 0)]))
def test_children_change_as_often_as_change_chance_says(mod, chance, tolerance):
    game = Game(1, ["classic", mod(f"generation.change_chance = {chance}")], "sandbox")
    game.play(*[GrowFrontier()] * 40)
    parents = parent_by_child()
    for child in list(parents)[::500]:
        assert recorded_birth_at(resource(Journal), child).parent == terrain_at(parents[child])
    changed_count = sum(terrain_at(child) != terrain_at(parent) for child, parent in parents.items())
    assert changed_count / len(parents) == pytest.approx(chance, abs=tolerance)
