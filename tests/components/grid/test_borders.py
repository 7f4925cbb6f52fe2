"""The edges and corners that hexes share."""

import esper
import pytest
from hypothesis import given
from hypothesis import strategies as st

from components.grid import Corner, Edge, HexPos
from game import Game

ORIGIN = HexPos(0, 0)
hexes = st.builds(HexPos, st.integers(-60, 60), st.integers(-60, 60))


@given(hexes)
def test_an_edge_is_the_same_from_either_side(pos):
    for edge, near in zip(pos.edges(), pos.neighbors(), strict=True):
        assert {edge} == {Edge.between(pos, near), Edge.between(near, pos), Edge((near, pos))}
        assert edge.hexes == tuple(sorted([pos, near]))


@given(hexes)
def test_edges_and_corners_are_those_that_their_hexes_share(pos):
    for edge in pos.edges():
        one, other = edge.hexes
        assert sorted(edge.corners) == sorted(set(one.corners()) & set(other.corners()))
    for side, corner in enumerate(pos.corners()):
        nearby = {edge for near in pos.spiral(2) for edge in near.edges()}
        assert list(corner.edges) == sorted(edge for edge in nearby if set(edge.hexes) < set(corner.hexes))
        assert {pos.edges()[side], pos.edges()[(side + 1) % 6]} < set(corner.edges)


def test_hexes_edges_and_corners_never_equal_one_another_and_obey_eulers_formula():
    faces = set(ORIGIN.spiral(3))
    edges = {edge for pos in faces for edge in pos.edges()}
    corners = {corner for pos in faces for corner in pos.corners()}
    assert len(corners) - len(edges) + len(faces) == 1
    assert len(faces | edges | corners | {edge.hexes for edge in edges}) == len(faces) + 2 * len(edges) + len(corners)


@pytest.mark.parametrize("other", [ORIGIN, HexPos(1, 1), HexPos(-2, 0)])
def test_only_neighbours_share_an_edge_or_a_corner(other):
    with pytest.raises(ValueError, match="not neighbours"):
        Edge.between(ORIGIN, other)
    with pytest.raises(ValueError, match="not neighbours"):
        Corner((ORIGIN, HexPos(1, 0), other))


def test_a_corner_needs_three_hexes():
    with pytest.raises(ValueError, match="3 hexes, not 2"):
        Corner((ORIGIN, HexPos(1, 0)))


FENCES = """
from dataclasses import dataclass
from components import Corner, Edge

@dataclass
class Fences:
    gate: Edge
    rails: set[Edge]
    posts: dict[Corner, int]

def build(app):
    pass
"""


def test_edges_and_corners_survive_a_save(mod):
    folder = mod(FENCES, "fences/plugin.py").parent
    game = Game(1, [folder], "sandbox")
    fields = {"gate": ORIGIN.edges()[3], "rails": set(ORIGIN.edges()), "posts": dict.fromkeys(ORIGIN.corners(), 2)}
    entity = esper.create_entity(game.mod("fences").Fences(**fields))
    loaded = Game.load(game.save(), [folder])
    assert vars(esper.component_for_entity(entity, loaded.mod("fences").Fences)) == fields
