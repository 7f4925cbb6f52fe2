"""Looks at whole maps and at the undo history, for tests of the sandbox."""

import esper

from components import HexPos, Landmarks
from components.resources import Journal
from components.sandbox import History
from systems import Tiles, resource


def components_by_hex(component_class):
    return dict(pair for _, pair in esper.get_components(HexPos, component_class))


def editor_state():
    """Returns all that undo must restore: every tile's components, the landmarks, and the length of the journal."""
    tiles = {pos: set(map(repr, esper.components_for_entity(tile))) for pos, tile in resource(Tiles).at.items()}
    return tiles, resource(Landmarks), resource(Journal).steps


def undo_steps():
    """Returns what made each step that can be undone, oldest first. That is "user" or "turn"."""
    return ["turn" if stroke.automatic else "user" for stroke in resource(History).done]


def hexes_kept_for_turns():
    """Returns how many changed hexes the history holds in order to undo turns."""
    return sum(len(stroke.cells) for stroke in resource(History).done if stroke.automatic)
