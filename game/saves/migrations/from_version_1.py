"""Migrates a save of release 0.1.0, which wrote version 1 of the format, to version 2.

During this migration, `game["entities"]` holds each entity's encoded components by the names of their classes.
"""

import json
from importlib.resources import files
from typing import Any
from zlib import crc32

import numpy as np

from game.saves.packing import Json

_Components = dict[str, Json]

# This entity holds the resources.
_RESOURCES = 1
_DIRECTIONS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]

# The last column of a row in the sandbox's journal is 0 to 5 for a tile that grew from the parent in that direction.
# These are its other values: for a tile that grew with no parent, and for the tiles that stood near a growing one.
_FIRST_TILE = 6
_NEARBY_GROWN_TILE = 7
_NEARBY_PAINTED_TILE = 8

# Version 2 added these names to the base game's rules: tables, keys of single tables, and keys of entries.
_NEW_TABLES = "change period state edge road condition world action rite boon animation"
_NEW_KEYS_OF_TABLES = {
    "rivers": "avoid move_cost seek",
    "party": "costs actions",
    "ground": "hazard",
    "beacons": "out boons",
    "blight": "early_days root root_distance root_lead awake_prop",
    "score": "saved_site",
    "fight": "company company_beyond strike blow",
    "shaping": "most_seeds offer_every offer_size plant_reach toss fire_turns",
}
_NEW_KEYS_OF_ENTRIES = {
    "terrain": "on_enter on_rest pictures overhang height",
    "prop": "motion",
    "field": "middle origin shape mix",
    "site": "likes names reward near far_from where",
    "monster": "beside actions armor band surrounds arena near far_from where",
    "event": "on beside scene near far_from where",
    "class": "seed most_seeds plant_reach toss actions sows",
    "item": "most_seeds plant_reach toss actions sows",
    "seed": "price weight set spares animation",
    "hint": "until icon",
}

# Version 1 saved these classes under their Python names.
_CLASS_NAMES = """
    Terrain Sprite River Site Marker Coat Tint Seed Home Draws Fog Daylight Caption
    Today Beacon Visited Foraged Blight Roll Encounter Ending Chronicle
"""
_NEW_CLASS_NAMES = {"DrawnMap": "drawn_map"} | {name: name.lower() for name in _CLASS_NAMES.split()}


def read(contents: Json) -> Json:
    """Returns the game from the parsed JSON of a version 1 file. Raises ValueError if the checksum does not match."""
    game = contents["game"]
    if contents["checksum"] != crc32(json.dumps(game, separators=(",", ":")).encode()):
        raise ValueError("its contents do not match its checksum")
    return game


def upgrade(game: Json) -> None:
    """Changes a game of version 1 into one of version 2, in place."""
    _index_components(game)
    _compact_sandbox_history(game)
    _split_actors_into_components(game)
    _mark_names_that_belong_to_mods(game)
    _add_turn_and_timers(game)
    _add_rules_that_were_code(game)
    _put_the_fight_on_the_map(game)
    for components in game["entities"].values():
        components.update({name: _reencode(data) for name, data in components.items()})
    _lay_out_as_version_2(game)


def _instance(name: str, **fields: Json) -> Json:
    """Returns an encoded instance of the class with this saved name."""
    return {"type": name, "fields": fields}


def _index_components(game: Json) -> None:
    game["entities"] = {
        entity: {_component_key(data, index): data for index, data in enumerate(components)}
        for entity, components in game["state"].pop("components")
    }


def _component_key(data: Json, index: int) -> str:
    """Returns the name of an encoded component's class, "hex" for a HexPos, or else its index as text."""
    if not isinstance(data, dict):
        return str(index)
    return str(data.get("type", "hex" if "hex" in data else index))


def _compact_sandbox_history(game: Json) -> None:
    """Converts the sandbox's undo history and its journal of growth from an object for each tile to arrays.

    The component Birth, which each grown tile had, becomes the tag `wild`.
    """
    for components in game["entities"].values():
        if components.pop("Birth", None):
            components["wild"] = _instance("wild")
    resources = game["entities"][_RESOURCES]
    if "Journal" not in resources:
        return
    history = resources["History"]["fields"]
    steps = resources["Journal"]["fields"]["steps"]
    steps_done = len(steps)
    tiles = game["state"]["tiles"]
    terrain_indices = {terrain: index for index, terrain in enumerate(tiles["terrains"])}
    terrain_index_at = _terrain_index_by_hex(tiles)

    # Each stroke records the length that the journal has once that stroke is undone or redone.
    done: list[Json] = []
    journal_length = steps_done
    for stroke in reversed(history["done"]):
        journal_length -= len(stroke["fields"]["steps"])
        done.insert(0, _compact_stroke(stroke["fields"], journal_length, len(terrain_index_at), terrain_indices))
    undone: list[Json] = []
    for stroke in reversed(history["undone"]):
        steps = steps + stroke["fields"]["steps"]
        undone.insert(0, _compact_stroke(stroke["fields"], len(steps), len(terrain_index_at), terrain_indices))

    rows = _journal_rows(steps, terrain_index_at, terrain_indices)
    resources["History"] = _instance("history", done=done, undone=undone)
    resources["Journal"] = _instance("journal", rows=rows, steps=steps_done, terrains=list(terrain_indices))


def _terrain_index_by_hex(tiles: Json) -> dict[Any, int]:
    hexes = zip(tiles["q"], tiles["r"], strict=True)
    return dict(zip(hexes, tiles["terrain"], strict=True))


def _compact_stroke(stroke: Json, journal_length: int, tile_count: int, terrain_indices: dict[str, int]) -> Json:
    """Returns one entry of the undo history as version 2 holds it. New terrains are added to `terrain_indices`."""
    old_cells = stroke["cells"].get("dict", ())
    rows = []
    features = []
    for pos, cell in old_cells:
        terrain_index = -1
        is_wild = False
        if cell:
            terrain_index = terrain_indices.setdefault(cell["fields"]["terrain"], len(terrain_indices))
            components = cell["fields"]["parts"]["tuple"]
            tile_features = [component for component in components if component["type"] != "Birth"]
            is_wild = len(tile_features) < len(components)
            # A stroke on one hex may have placed a site. Undoing it removes that site only if the hex is listed here.
            if tile_features or len(old_cells) == 1:
                features.append([pos, {"tuple": tile_features}])
        rows.append((*pos["hex"], terrain_index, is_wild, -1))
    return _instance(
        "stroke",
        landmarks=stroke["landmarks"],
        steps=journal_length,
        tiles=tile_count,
        reloads=-stroke["stale"],
        cells=np.array(rows, np.int32).reshape(-1, 5),
        parts={"dict": features},
    )


def _journal_rows(steps: list[Json], terrain_index_at: dict[Any, int], terrain_indices: dict[str, int]) -> Json:
    """Returns the journal of growth as an array of rows: (step, q, r, terrain index, role).

    Each step has a row for every tile that it grew, and for every tile that already lay within two hexes of those.
    """
    offsets = [(q, r) for q in range(-2, 3) for r in range(-2, 3) if abs(q + r) <= 2]
    # A grown tile is recorded with its present terrain. The game works out its earlier terrain when it needs that.
    terrain_and_role_at: dict[Any, tuple[int, int]] = {}
    rows: list[tuple[int, ...]] = []
    for number, step in enumerate(steps):
        for pos, terrain in _decode_pairs(step["fields"]["painted"]):
            terrain_and_role_at.pop(pos, None)
            if terrain:
                terrain_index = terrain_indices.setdefault(terrain, len(terrain_indices))
                terrain_and_role_at[pos] = terrain_index, _NEARBY_PAINTED_TILE
        parents = dict(_decode_pairs(step["fields"]["children"]))
        for (q, r), parent in parents.items():
            role = _FIRST_TILE
            if parent:
                parent_q, parent_r = parent["hex"]
                role = _DIRECTIONS.index((parent_q - q, parent_r - r))
            rows.append((number, q, r, -1, role))
        nearby = {(q + dq, r + dr) for q, r in parents for dq, dr in offsets}
        rows += [(number, *pos, *terrain_and_role_at[pos]) for pos in sorted(nearby & terrain_and_role_at.keys())]
        terrain_and_role_at |= {pos: (terrain_index_at.get(pos, 0), _NEARBY_GROWN_TILE) for pos in parents}
    return np.array(rows, np.int32).reshape(-1, 5)


def _decode_pairs(encoded: Json) -> list[tuple[Any, Json]]:
    """Turns an encoded tuple of (hex, value) pairs into a list of ((q, r), encoded value)."""
    pairs = (pair["tuple"] for pair in encoded["tuple"])
    return [(tuple(pos["hex"]), value) for pos, value in pairs]


def _split_actors_into_components(game: Json) -> None:
    """Replaces the one large component of the party, of each monster and of each Skirmish unit with small ones."""
    entities = game["entities"]
    entities[_RESOURCES].get("Chronicle", {}).get("fields", {}).pop("mattered", None)
    for entity, components in list(entities.items()):
        if "Party" in components:
            _split_party(game, entity)
        elif "Monster" in components:
            _split_monster(game["state"], components)
        elif components.get("skirmish.Unit", {}).get("fields"):
            _split_skirmish_unit(game["state"], components)


def _split_party(game: Json, party_entity: int) -> None:
    """Splits the party's component, and makes an entity of each hero. Version 1 kept the heroes in a list."""
    state = game["state"]
    entities = game["entities"]
    party = entities[party_entity].pop("Party")["fields"]
    company = entities[_RESOURCES].pop("Company")["fields"]
    stores = entities[_RESOURCES].pop("Stores")["fields"]
    movement = party.pop("movement")
    rested = party.pop("rested")
    items = stores.pop("items")
    party["difficulty"] = company["difficulty"]
    entities[party_entity] |= _actor_components(
        "party",
        "",
        "heroes",
        party=party,
        stores=stores,
        mover={"speed": movement, "points": movement, "rested": rested, "costs": {"table": {"planted": 6.0}}},
        inventory={"items": items},
        vision={"radius": state["rules"].get("party", {}).get("sight", 4)},
        explorer={},
    )
    for encoded_hero in company["heroes"]:
        hero = encoded_hero["fields"]
        rule = _rule_with_defaults(state, "class", hero["kind"], health=8)
        health = {"current": hero["health"], "most": rule["health"]}
        components = _actor_components(
            "class", hero["kind"], "heroes", health=health, member_of={"group": party_entity}
        )
        entities.setdefault(state["next_entity"], {}).update(components)
        state["next_entity"] += 1


def _split_monster(state: Json, components: _Components) -> None:
    monster = components.pop("Monster")["fields"]
    rule = _rule_with_defaults(state, "monster", monster["kind"], health=4, movement=3, sight=4, costs={})
    max_health = rule["health"] + monster["level"] * state["rules"].get("fight", {}).get("level_health", 1)
    parts: Json = {"monster": {"level": monster["level"]}}
    if monster["fooled_for"]:
        parts["fooled"] = {"turns": monster["fooled_for"]}
    old_flags = {"guardian": "guards", "hunting": "hunting", "engaged": "pounced", "winded": "winded"}
    parts |= {tag: {} for tag, flag in old_flags.items() if monster[flag]}
    parts |= _health_mover_and_vision(rule, monster["health"], max_health, monster["movement"])
    components |= _actor_components("monster", monster["kind"], "monsters", **parts)


def _split_skirmish_unit(state: Json, components: _Components) -> None:
    # The old component stays, because a player's own copy of the old Skirmish mod still reads it.
    components["skirmish.Unit"]["obsolete"] = True
    unit = components["skirmish.Unit"]["fields"]
    rule = _rule_with_defaults(state, "soldier", unit["kind"], health=3, movement=3, sight=4, costs={})
    movement_left = rule["movement"] if unit["ready"] else 0
    parts = _health_mover_and_vision(rule, unit["health"], rule["health"], movement_left)
    components |= _actor_components("soldier", unit["kind"], unit["side"], **parts)


def _rule_with_defaults(state: Json, table: str, entry: str, **defaults: Json) -> Json:
    rule = state["rules"].get(table, {}).get(entry) or state["retired"].get(table, {}).get(entry, {})
    return defaults | rule


def _actor_components(table: str, entry: str, faction: str, **fields_by_name: Json) -> _Components:
    """Returns an actor's encoded components: one for each keyword argument, and then its Kind and its Faction."""
    fields_by_name |= {"kind": {"table": table, "id": entry}, "faction": {"id": faction}}
    return {name: _instance(name, **fields) for name, fields in fields_by_name.items()}


def _health_mover_and_vision(rule: Json, health: int, max_health: int, movement_left: float) -> dict[str, Json]:
    return {
        "health": {"current": health, "most": max(health, max_health)},
        "mover": {"speed": rule["movement"], "costs": {"table": rule["costs"]}, "points": movement_left},
        "vision": {"radius": rule["sight"]},
    }


def _mark_names_that_belong_to_mods(game: Json) -> None:
    """Puts "@" before each table or key whose name the base game took in version 2, since a mod must have added it."""

    def mark(table: Json, names: str) -> None:
        table.update({f"@{name}": table.pop(name) for name in names.split() if name in table})

    for document in (game["state"]["rules"], game["state"]["retired"]):
        mark(document, _NEW_TABLES)
        for table, names in _NEW_KEYS_OF_TABLES.items():
            mark(document.get(table, {}), names)
        for table, names in _NEW_KEYS_OF_ENTRIES.items():
            for entry in document.get(table, {}).values():
                mark(entry, names)


def _add_turn_and_timers(game: Json) -> None:
    """Adds the engine's turn counter and tile timers, in place of those that Seasons and Wildfire kept themselves."""
    resources = game["entities"][_RESOURCES]
    rules = game["state"]["rules"]
    calendar = _mark_obsolete(resources, "seasons.Calendar", turn=int)
    turns_passed = calendar["turn"] if calendar else 0
    turn = resources["Today"]["fields"]["day"] if "Today" in resources else turns_passed + 1
    resources["turn"] = _instance("turn", number=turn)

    for components in game["entities"].values():
        underneath = _mark_obsolete(components, "seasons.Underneath", terrain=str, cover=str)
        if underneath:
            last_turn = turn + _turns_left_in_season(rules["season"], turns_passed) - 1
            revert = {"tuple": [underneath["terrain"], last_turn]}
            components["reverts"] = _instance("reverts", steps={"tuple": [revert]})
        fire = _mark_obsolete(components, "wildfire.Burning", turns=int)
        if fire:
            turns_left = rules.get("wildfire", {}).get("turns", 2) - fire["turns"]
            timer = {"tuple": ["burning", turn + turns_left - 1]}
            components["states"] = _instance("states", ids={"tuple": ["burning"]}, timers={"tuple": [timer]})
            # The state now draws the flames, which the mod drew with a Tint and a Marker.
            rules["state"] = {"burning": {"color": "#ff5a1f", "props": ["flames"]}}
            components.pop("Tint", None)
            components.pop("Marker", None)


def _mark_obsolete(components: _Components, name: str, **field_types: type) -> Json:
    """Marks a mod's component as obsolete and returns its fields. Returns None if it lacks fields of these types.

    The component stays in the save, because a player's own copy of the old mod still reads it.
    """
    fields = components.get(name, {}).get("fields", {})
    if not all(type(fields.get(field)) is kind for field, kind in field_types.items()):
        return None
    components[name]["obsolete"] = True
    return fields


def _turns_left_in_season(seasons: Json, turns_passed: int) -> int:
    season_by_turn = [name for name, season in seasons.items() for _ in range(season.get("turns", 6))]
    rest_of_year = season_by_turn[turns_passed % len(season_by_turn) :]
    return rest_of_year.count(rest_of_year[0])


def _add_rules_that_were_code(game: Json) -> None:
    """Gives an expedition the rules for planting, fire and the moves of a fight, which release 0.1.0 had in its code.

    They come from version_1_additions.json, a copy of those rules in release 0.2.0 that must never be edited.
    """
    is_expedition = "Today" in game["entities"][_RESOURCES]
    if not is_expedition:
        return
    rules = game["state"]["rules"]
    additions = json.loads(files(__package__).joinpath("version_1_additions.json").read_bytes())
    for table, new_entries in additions["entries"].items():
        rules[table] = new_entries | rules.get(table, {})
    rules.setdefault("ground", {})["hazard"] = additions["hazard"]
    for table, new_keys_by_entry in additions["keys"].items():
        for name, entry in rules.get(table, {}).items():
            entry.update(new_keys_by_entry.get(name, {}))


def _put_the_fight_on_the_map(game: Json) -> None:
    """Turns a fight that was under way in the Encounter panel into a monster that is engaged on the map."""
    entities = game["entities"]
    encounter = entities[_RESOURCES].get("Encounter", {}).get("fields")
    if not encounter:
        return
    monster = entities.get(encounter.pop("monster") or 0)
    rousing_choice = encounter.pop("roused_by")
    if not encounter["site"] or (monster and not encounter["over"]):
        del entities[_RESOURCES]["Encounter"]
    for field in ("foe", "round", "prize"):
        del encounter[field]
    for roll in encounter["rolls"]:
        del roll["fields"]["hostile"]
    if not monster:
        return
    monster["engaged"] = _instance("engaged")
    if encounter["site"] and rousing_choice:
        monster["roused"] = _instance("roused", site=encounter["site"], choice=rousing_choice)
    _move_off_shared_hex(game, monster)


def _move_off_shared_hex(game: Json, monster: _Components) -> None:
    """Moves the monster to a free neighbouring tile if it shares a hex. An event put its monster on the party's hex."""
    other_actors = [other for other in game["entities"].values() if "mover" in other and other is not monster]
    occupied = [tuple(actor["hex"]["hex"]) for actor in other_actors]
    q, r = monster["hex"]["hex"]
    if (q, r) not in occupied:
        return
    tiles = game["state"]["tiles"]
    terrain_rules = game["state"]["rules"]["terrain"]
    is_passable = [terrain_rules.get(terrain, {}).get("passable", True) for terrain in tiles["terrains"]]
    terrain_index_at = _terrain_index_by_hex(tiles)
    neighbors = ((q + dq, r + dr) for dq, dr in _DIRECTIONS)
    free = [pos for pos in neighbors if pos in terrain_index_at and pos not in occupied]
    destination = max(free, key=lambda pos: is_passable[terrain_index_at[pos]], default=(q, r))
    monster["hex"] = {"hex": list(destination)}


def _reencode(data: Json) -> Json:
    """Returns a value as version 2 encodes it, with stable class names and with numpy arrays in place of lists."""
    match data:
        case list():
            return [_reencode(item) for item in data]
        case {"hexes": coordinates}:
            return {"hexes": np.array(coordinates, np.int64).reshape(-1, 2)}
        case {"array": [dtype, shape, items]}:
            values = [float(item["float"]) if isinstance(item, dict) else item for item in items]
            return np.array(values, dtype).reshape(shape)
        case {"type": "Landmarks", "fields": fields}:
            # Beacons were the only kind of mark that a map could have.
            marks = {"tuple": [{"tuple": ["beacon", pos]} for pos in fields["beacons"]["tuple"]]}
            return _instance("landmarks", start=fields["start"], marks=marks, center=fields["center"])
        case {"type": _}:
            return _reencode_instance(data)
        case {"table": table}:
            return {"table": _reencode_values(table)}
        case dict():
            return _reencode_values(data)
    return data


def _reencode_values(table: dict[str, Json]) -> dict[str, Json]:
    return {key: _reencode(value) for key, value in table.items()}


def _reencode_instance(data: Json) -> Json:
    name = data["type"]
    instance = data | {"type": _NEW_CLASS_NAMES.get(name, name)}
    for key in ("fields", "extra"):
        if key in data:
            instance[key] = _reencode_values(data[key])
    is_class_of_a_mod = "." in name
    if is_class_of_a_mod:
        # Release 0.1.0 did not check annotations, and a mod's `int` field often held a float or None.
        fields = data.get("fields", {})
        instance["unchecked"] = [field for field, value in fields.items() if isinstance(value, float | None)]
    return instance


def _lay_out_as_version_2(game: Json) -> None:
    """Gives the state, the log and the list of mods the layout of version 2."""
    state = game["state"]
    entities = game.pop("entities")
    tiles = state["tiles"]
    state["tiles"] = {
        "entity": np.array(tiles["entity"], np.int64),
        "hex": np.array([tiles["q"], tiles["r"]], np.int64).T,
        "terrain": np.array(tiles["terrain"], np.uint16),
        "terrains": tiles["terrains"],
    }
    state["entities"] = np.array(sorted(entities.keys() - tiles["entity"]), np.int64)
    state["components"] = [(data, [entity]) for entity, components in entities.items() for data in components.values()]
    state["beats"] = []
    game["queued"] = []

    # The commands of release 0.1.0 cannot be replayed, so the log starts empty.
    origin = {"seed": game.pop("origin")["seed"], "rules": {}}
    code = {mod["id"]: mod["code"] for mod in game["mods"] if mod.get("code")}
    game["log"] = {"origin": origin, "commands": [], "trail": np.empty(0, np.uint32), "code": code}
    del game["commands"], game["trail"], game["code_changed"]

    # Version 1 stored only the merged rules of all mods, so those become the base game's rules.
    game["mods"] = [{"id": "base", "sheets": [state["rules"]]}, *game["mods"]]
