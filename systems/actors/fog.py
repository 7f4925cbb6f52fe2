"""Asks what a faction has seen, and lifts its fog of war. A tile is generated when its hex is first seen."""

from collections.abc import Iterable

import esper

from components import Fog, HexPos, Place
from components.actors import Discovered, Explorer, Faction, Mover
from components.cell import Cells
from components.grid.borders import hexes_of
from components.messages import FogChanged
from components.resources import Journal, ProvisionalFog
from systems import (
    emit,
    has_resource,
    in_world,
    remove_resource,
    request_tiles,
    resource,
    set_resource,
    sides,
    try_resource,
)
from systems.actors.queries import faction_of
from systems.core.fog import all_fogs, own_fog, remembered_cell, scenery_on_map
from systems.core.messages import MessageQueue
from systems.core.undo import LAND_WAS_SEEN, mark_revealed


def fog_of(faction: str) -> Fog:
    """Returns a faction's `Fog`, whose sets `known` and `in_view` hold the hexes that it has seen and that it sees now.

        if enemy_hex in fog_of("red").in_view: ...

    A faction has a fog from the time when it first has an `Explorer`. Until then, the result is an empty Fog that is no
    part of the game. In a game that has the resource `Fog`, every faction's fog is that resource.
    """
    if resource(MessageQueue).in_play_phases:
        create_faction_fogs()
    return try_resource(Fog) or own_fog(faction) or Fog(faction=faction)


def create_faction_fogs() -> None:
    """Gives a fog to each faction that has an `Explorer` and no fog yet, unless the game's fog is shared."""
    if has_resource(ProvisionalFog):
        _split_provisional_fog()
    if has_resource(Fog) or has_resource(Journal):
        return
    for faction in sorted(_exploring_factions()):
        if own_fog(faction) is None:
            esper.create_entity(Fog(faction=faction))


def _exploring_factions() -> set[str]:
    return {faction.id for _, (_, faction) in esper.get_components(Explorer, Faction)}


def _split_provisional_fog() -> None:
    """Gives rival factions a fog each, if land was revealed before they had Explorers. Each knows that land."""
    explorers = _exploring_factions()
    rivals = explorers | {side.id for side in sides()}
    if not explorers or len(rivals) < 2 or not has_resource(Fog):
        return
    known = resource(Fog).known
    remove_resource(Fog)
    remove_resource(ProvisionalFog)
    for faction in sorted(rivals):
        fog = Fog(faction=faction)
        esper.create_entity(fog)
        discover(fog, known)
        remember_landmarks(fog, known)


def places_seen_by(faction: str | None) -> dict[int, HexPos]:
    """Returns the hex of each actor that a faction sees, by entity. A faction with no fog of its own sees them all."""
    fog = own_fog(faction)
    places = {entity: pos for entity, (pos, _) in sorted(esper.get_components(HexPos, Mover))}
    if fog is None:
        return places
    return {entity: pos for entity, pos in places.items() if pos in fog.in_view or faction_of(entity) == faction}


def actors_seen_by(faction: str | None) -> dict[HexPos, int]:
    """Returns those of `actors_at()` that a faction knows of: its own actors, and all others that it has in view.

        enemies = [unit for unit in actors_seen_by("red").values() if faction_of(unit) != "red"]

    A bot that uses this, `remembered_cells` and `is_known(pos, faction)` knows no more than a person would. A faction
    that has no fog of its own sees every actor.
    """
    return {pos: entity for entity, pos in places_seen_by(faction).items()}


def remembered_cells(faction: str | None) -> Cells:
    """Returns the hexes that have changed out of a faction's sight, each with the `Cell` that the faction last saw.

    `LandView(remembered_cells("red"))` is thus the known land as red believes it to be. The result is empty for a
    faction that has no fog of its own.
    """
    fog = own_fog(faction)
    if fog is None:
        return {}
    return {pos: remembered_cell(memory) for pos, memory in fog.tiles.items() if pos not in fog.in_view}


def reveal(hexes: Iterable[HexPos], faction: str | None = None) -> None:
    """Lifts the fog of war from hexes, requests their tiles, and emits `Discovered` for those that were unknown.

    The land and the landmarks there become known as they are now, to one `faction` or else to all. Units stay hidden,
    because the sight of actors with `Explorer` decides which hexes are in view.

    A game with no fog at all gets the resource `Fog`, and from then on shows only the known hexes. While that game has
    no `Explorer`, the revealed hexes also come into view. If rival factions get Explorers later, each gets its own fog
    after all. The editor has no fog, so there this only requests the tiles.
    """
    is_editor = has_resource(Journal)
    if is_editor:
        request_tiles(hexes)
        return
    create_faction_fogs()
    if faction is None and not all_fogs():
        set_resource(Fog())
        set_resource(ProvisionalFog())
    fogs = [fog for fog in all_fogs() if faction is None or fog.faction in (None, faction)]
    if not fogs:
        raise ValueError(f'The faction "{faction}" has no fog to lift. Give it an actor with the tag Explorer first.')
    revealed = set(hexes)
    for fog in fogs:
        discover(fog, revealed)
        out_of_view = revealed - fog.in_view
        if out_of_view and not fog.stays_lifted:
            _refresh_memory(fog, out_of_view)


def _refresh_memory(fog: Fog, hexes: set[HexPos]) -> None:
    """Makes a fog show the tiles and the landmarks on these hexes as they are now."""
    # Even the news that nothing has changed there is knowledge, which an undo could not take back.
    mark_revealed(LAND_WAS_SEEN)
    outdated = tuple(sorted(hexes.intersection(fog.tiles)))
    for pos in outdated:
        del fog.tiles[pos]
    if outdated:
        emit(FogChanged(outdated, fog.faction))
    remember_landmarks(fog, hexes)


def discover(fog: Fog, hexes: set[HexPos]) -> None:
    """Adds hexes to those that a fog knows, and emits the events for any that were unknown."""
    discovered = tuple(sorted(filter(in_world, hexes - fog.known)))
    if not discovered:
        return
    fog.known.update(discovered)
    if fog.stays_lifted or (fog.faction is None and not esper.get_component(Explorer)):
        fog.in_view.update(discovered)
    request_tiles(discovered)
    emit(Discovered(discovered, fog.faction))
    emit(FogChanged(discovered, fog.faction))


def remember_landmarks(fog: Fog, hexes: set[HexPos]) -> None:
    """Makes a faction remember the landmarks that are now on or beside these hexes, unless it has them in view."""
    if fog.faction is None or not hexes:
        return

    def is_affected(place: Place) -> bool:
        return not hexes.isdisjoint(hexes_of(place)) and fog.in_view.isdisjoint(hexes_of(place))

    fog.landmarks = {place: memories for place, memories in fog.landmarks.items() if not is_affected(place)}
    for place, memory in scenery_on_map():
        if is_affected(place):
            fog.landmarks[place] = (*fog.landmarks.get(place, ()), memory)
