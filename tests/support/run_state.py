"""Reads and sets up the state of an expedition. The tests' access to its private state is gathered here."""

import esper

from components import HexPos
from components.actors import Inventory, Mover
from components.expedition import Party, Today, WalkTo
from components.expedition.events import Refused
from components.expedition.run_state import Chronicle, Wayside
from systems import is_known, resource, set_state, tile_at
from systems.actors import refill
from systems.expedition import beacons, monsters, the_party, veins
from systems.expedition.rules.seeds import seed_terrain
from systems.expedition.rules.veins import nights_left
from systems.expedition.rules.what_if import WhatIf
from systems.expedition.view.preview import preview_of


def party_state():
    return esper.component_for_entity(the_party(), Party)


def party_mover():
    return esper.component_for_entity(the_party(), Mover)


def gear():
    """Returns the list of the party's items, which a test may change."""
    return esper.component_for_entity(the_party(), Inventory).items


def beacons_lit():
    return sum(beacon.lit for _, beacon in beacons())


def known_monsters():
    return {monster: pos for monster, pos in monsters().items() if is_known(pos)}


def refresh_party():
    """Lets the party walk, fight and plant again, without a night in between."""
    resource(Today).planted = False
    refill(the_party())


def place_vein(entity, vein):
    """Gives an entity this vein, and moves the entity to the vein's head. The land is left as it is."""
    esper.add_component(entity, vein)
    esper.add_component(entity, vein.behind[-1])


def remove_veins():
    """Deletes the leg's veins and cleans their land, so that the run has no time limit."""
    for entity, vein in veins().items():
        set_state(vein.behind, "blighted", held=False)
        esper.delete_entity(entity, immediate=True)


def terrain_grown_by(seed):
    """Returns the terrain into which planting this seed turns a hex, under the active game's rules."""
    return seed_terrain(seed)


def has_refusal(events):
    """Returns whether these events say that a command was refused."""
    return any(isinstance(event, Refused) for event in events)


def chronicle_lines():
    """Returns the lines of the on-screen log of the run, oldest first."""
    return resource(Chronicle).lines


def choose_for_event(pos):
    """Gives the scenery site on a hex an event, as a leg does."""
    esper.add_component(tile_at(pos), Wayside())


def event_sites():
    """Returns the hexes of the sites that have been chosen for an event."""
    return {pos for _, (pos, _) in esper.get_components(HexPos, Wayside)}


def preview(command=None):
    """Returns what the player would be shown before sending a command. With None, that is only the night's forecast.

    The result has three states of the game: `now`, `after` the command, and after the following `night`.
    """
    return preview_of(command, WhatIf())


def route_to(goal):
    """Returns the route that the map shows while the pointer is on `goal`, beginning with the party's own hex."""
    return preview(WalkTo(goal)).route


def previewed_clocks(state):
    """Returns, for each vein's entity, the nights that the vein has left in one state of a preview."""
    return {entity: nights_left(vein, state.land) for entity, vein in state.veins.items()}
