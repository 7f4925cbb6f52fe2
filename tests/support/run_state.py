"""Reads and sets up the state of an expedition. The tests' access to its private state is gathered here."""

import esper

from components import HexPos
from components.actors import Inventory, Mover
from components.expedition import Party
from components.expedition.run_state import Chronicle, Wayside
from systems import is_known, resource, tile_at
from systems.expedition import beacons, monsters, the_party
from systems.expedition.rules.queries import refresh_party
from systems.expedition.rules.veins import blight_hexes, nights_left, place_vein, wither_veins
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.preview import preview_of

__all__ = ["WhatIf", "blight_hexes", "nights_left", "place_vein", "refresh_party", "wither_veins"]


def party_state():
    return esper.component_for_entity(the_party(), Party)


def party_mover():
    return esper.component_for_entity(the_party(), Mover)


def gear():
    return esper.component_for_entity(the_party(), Inventory).items


def beacons_lit():
    return sum(beacon.lit for _, beacon in beacons())


def known_monsters():
    return {monster: pos for monster, pos in monsters().items() if is_known(pos)}


def chronicle_lines():
    return resource(Chronicle).lines


def choose_for_event(pos):
    """Gives the scenery site on a hex an event, as a leg does."""
    esper.add_component(tile_at(pos), Wayside())


def event_sites():
    """Returns the hexes of the sites that have been chosen for an event."""
    return {pos for _, (pos, _) in esper.get_components(HexPos, Wayside)}


def preview(command=None):
    """Returns what the player would be shown before sending a command. With None, that is only the night's forecast."""
    return preview_of(command, WhatIf())
