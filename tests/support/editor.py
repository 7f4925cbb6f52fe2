"""Compares whole maps in tests of the sandbox's undo."""

import esper

from components import Landmarks
from components.resources import Journal
from systems import Tiles, resource


def editor_state():
    """Returns all that undo must restore: every tile's components, the landmarks, and the length of the journal."""
    tiles = {pos: set(map(repr, esper.components_for_entity(tile))) for pos, tile in resource(Tiles).at.items()}
    return tiles, resource(Landmarks), resource(Journal).steps
