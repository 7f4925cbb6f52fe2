"""Tests directly how the encoder of saves treats edges and corners."""

import json
from dataclasses import dataclass

from components.grid import Corner, Edge, HexPos, borders
from game.saves.encoding import Encoder
from systems import App
from systems.core.values import is_immutable


@dataclass
class Fences:
    gate: Edge
    rails: set[Edge]
    posts: dict[Corner, int]


def test_edges_and_corners_are_encoded_as_immutable_values_whose_types_are_checked():
    app = App("sandbox", has_window=False)
    app.declare(borders)
    encoder = Encoder(app.saved_classes.names | {Fences: "Fences"})
    pos = HexPos(0, 0)
    fences = Fences(pos.edges()[3], set(pos.edges()), dict.fromkeys(pos.corners(), 2))
    assert "unchecked" not in json.dumps(encoder.encode(fences))
    assert is_immutable(Edge | Corner)
