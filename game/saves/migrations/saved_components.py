"""Finds and removes components in a save's plain data, where each value is listed with the entities that have it."""

from collections.abc import Container

from game.saves.encoding import Json


def fields_by_entity(game: Json, name: str) -> dict[int, Json]:
    """The fields of each component with this name. Entities whose components are equal may share one dict."""
    found = {}
    for data, entities in game["state"]["components"]:
        if _has_name(data, name):
            found.update(dict.fromkeys(map(int, entities), data["fields"]))
    return found


def hexes_by_entity(game: Json) -> dict[int, tuple[int, int]]:
    """The hex of each entity that has one, tiles included."""
    tiles = game["state"]["tiles"]
    found = dict(zip(tiles["entity"].tolist(), map(tuple, tiles["hex"].tolist()), strict=True))
    for data, entities in game["state"]["components"]:
        if isinstance(data, dict) and "hex" in data:
            found.update(dict.fromkeys(map(int, entities), tuple(data["hex"])))
    return found


def remove_components(game: Json, name: str, owners: Container[int] | None = None) -> None:
    """Takes the components with this name from these entities, or from all."""
    kept = []
    for data, entities in game["state"]["components"]:
        if not _has_name(data, name):
            kept.append((data, entities))
        elif owners is not None:
            kept.append((data, [entity for entity in map(int, entities) if entity not in owners]))
    game["state"]["components"] = [(data, entities) for data, entities in kept if len(entities)]


def remove_entity(game: Json, entity: int) -> None:
    """The entity must not be a tile."""
    state = game["state"]
    state["entities"] = state["entities"][state["entities"] != entity]
    kept = [
        (data, [other for other in map(int, entities) if other != entity]) for data, entities in state["components"]
    ]
    state["components"] = [(data, entities) for data, entities in kept if entities]


def _has_name(data: Json, name: str) -> bool:
    return isinstance(data, dict) and data.get("type") == name
