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

# This is the id of the entity that holds all the resources.
_RESOURCES = 1
_DIRECTIONS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]

# The sandbox's Journal records how the map grew, with a row for each tile involved in a growth step. The row's last
# column is the tile's role. 0 to 5 means that the tile grew from the neighbour in that direction. The other roles are
# below: a tile that grew from no neighbour, and a grown or painted tile that only stood nearby.
_FIRST_TILE = 6
_NEARBY_GROWN_TILE = 7
_NEARBY_PAINTED_TILE = 8

# The base game's rules gained these names in version 2: new tables, new keys in tables such as `[party]`, and new keys
# in entries such as `[monster.wolf]`. A version 1 save that has any of them got it from a mod.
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

# Version 1 saved these classes under their Python names. Version 2 saves them under lower-case names.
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
    """Converts a save's contents from format version 1 to version 2, in place."""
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
    """Moves the saved components to `game["entities"][entity id][class name]`, where the other steps edit them."""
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
    """Converts the sandbox's undo history and its Journal (the record of how tiles grew) to compact arrays.

    Version 1 stored an object for each tile in both. It also gave each grown tile the component Birth, which becomes
    the tag `wild`.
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

    # A stroke is one entry of the undo history. In version 2, it records how many growth steps the Journal will have
    # after that stroke is undone or redone.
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
    """Maps each (q, r) in a version 1 save's tile columns to the index of its terrain in `tiles["terrains"]`."""
    hexes = zip(tiles["q"], tiles["r"], strict=True)
    return dict(zip(hexes, tiles["terrain"], strict=True))


def _compact_stroke(stroke: Json, journal_length: int, tile_count: int, terrain_indices: dict[str, int]) -> Json:
    """Converts one entry of the sandbox's undo history to version 2. New terrains are added to `terrain_indices`."""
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
            # An edit of a single hex may have placed a site there. Undo removes that site only if the hex is listed in
            # `features`, so the hex is listed even if it had no features before.
            if tile_features or len(old_cells) == 1:
                features.append([pos, {"tuple": tile_features}])
        # The last column is for tile states and timers, which version 1 lacked. -1 means that they did not change.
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
    """Converts the sandbox's record of how tiles grew to an array of rows: (step, q, r, terrain index, role).

    Each growth step has a row for every tile that it grew, and for every older tile within two hexes of a new one. The
    role says which of those a tile is.
    """
    offsets = [(q, r) for q in range(-2, 3) for r in range(-2, 3) if abs(q + r) <= 2]
    # Version 1 did not record the terrain that a tile first grew as, so the tile's terrain at the time of the save is
    # used. The game works out the earlier terrain when it needs to.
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
    """Splits version 1's Party, Monster and Skirmish Unit components into small ones, such as Health and Mover."""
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
    """Splits version 1's Party into small components, and turns each hero in its list into an entity."""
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
    """Replaces version 1's Monster with small components, such as Health and Mover, and a tag for each flag."""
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
    """Adds the engine's actor components, such as Health and Mover, to a unit of the old Skirmish mod."""
    # The old Unit component is kept, because a player may have a copy of the old Skirmish mod that still reads it.
    components["skirmish.Unit"]["obsolete"] = True
    unit = components["skirmish.Unit"]["fields"]
    rule = _rule_with_defaults(state, "soldier", unit["kind"], health=3, movement=3, sight=4, costs={})
    movement_left = rule["movement"] if unit["ready"] else 0
    parts = _health_mover_and_vision(rule, unit["health"], rule["health"], movement_left)
    components |= _actor_components("soldier", unit["kind"], unit["side"], **parts)


def _rule_with_defaults(state: Json, table: str, entry: str, **defaults: Json) -> Json:
    """Returns an entry of the saved rules, such as `[monster.wolf]`, with `defaults` for any missing keys.

    An entry that was removed from the rules is looked up among the retired entries.
    """
    rule = state["rules"].get(table, {}).get(entry) or state["retired"].get(table, {}).get(entry, {})
    return defaults | rule


def _actor_components(table: str, entry: str, faction: str, **fields_by_name: Json) -> _Components:
    """Returns an actor's encoded components: Kind, Faction, and one for each keyword, as in `health={...}`."""
    fields_by_name |= {"kind": {"table": table, "id": entry}, "faction": {"id": faction}}
    return {name: _instance(name, **fields) for name, fields in fields_by_name.items()}


def _health_mover_and_vision(rule: Json, health: int, max_health: int, movement_left: float) -> dict[str, Json]:
    """Returns the encoded fields of an actor's Health, Mover and Vision, keyed by their saved class names."""
    return {
        "health": {"current": health, "most": max(health, max_health)},
        "mover": {"speed": rule["movement"], "costs": {"table": rule["costs"]}, "points": movement_left},
        "vision": {"radius": rule["sight"]},
    }


def _mark_names_that_belong_to_mods(game: Json) -> None:
    """Prefixes "@" to each of a mod's tables and keys whose name the base game began to use in version 2.

    The prefix keeps the mod's values from being read as the base game's new tables and keys.
    """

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
    """Adds the engine's Turn and its timers on tiles, from the counters of the old Seasons and Wildfire mods."""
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
            # The old Wildfire mod drew flames with a Tint and a Marker. The tile state "burning" now draws them.
            rules["state"] = {"burning": {"color": "#ff5a1f", "props": ["flames"]}}
            components.pop("Tint", None)
            components.pop("Marker", None)


def _mark_obsolete(components: _Components, name: str, **field_types: type) -> Json:
    """Marks an old mod's component as obsolete and returns its fields.

    Returns None, and marks nothing, if the component is absent or lacks fields with these names and types.

    The component stays in the save, because a player may have a copy of the old mod that still reads it.
    """
    fields = components.get(name, {}).get("fields", {})
    if not all(type(fields.get(field)) is kind for field, kind in field_types.items()):
        return None
    components[name]["obsolete"] = True
    return fields


def _turns_left_in_season(seasons: Json, turns_passed: int) -> int:
    """Returns how many turns of the current season remain, including this turn, in the old Seasons mod."""
    season_by_turn = [name for name, season in seasons.items() for _ in range(season.get("turns", 6))]
    rest_of_year = season_by_turn[turns_passed % len(season_by_turn) :]
    return rest_of_year.count(rest_of_year[0])


def _add_rules_that_were_code(game: Json) -> None:
    """Adds the rules for planting, fire and combat moves to a saved expedition. Release 0.1.0 had them in code.

    The added rules come from version_1_additions.json. That file is a copy of them from release 0.2.0, and must never
    be edited.
    """
    # Only an expedition has the resource Today.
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
    """Converts a fight in progress. Version 1 ran fights in the Encounter panel, and version 2 runs them on the map."""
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
    """Moves the monster to a free neighbouring tile, preferably a passable one, if it shares a hex with an actor.

    In version 1, an encounter at a site put its monster on the party's own hex.
    """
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
            # In version 1, beacons were the only kind of mark that a map could have, so each becomes a "beacon" mark.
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
    """Converts an encoded instance of a class to version 2, including its class name and all its field values."""
    name = data["type"]
    instance = data | {"type": _NEW_CLASS_NAMES.get(name, name)}
    for key in ("fields", "extra"):
        if key in data:
            instance[key] = _reencode_values(data[key])
    is_class_of_a_mod = "." in name
    if is_class_of_a_mod:
        # Release 0.1.0 did not check type annotations, and a mod's `int` field often held a float or None. Listing such
        # fields as "unchecked" lets them load as they are.
        fields = data.get("fields", {})
        instance["unchecked"] = [field for field, value in fields.items() if isinstance(value, float | None)]
    return instance


def _lay_out_as_version_2(game: Json) -> None:
    """Rearranges the save's world state, command log and list of mods into the structure of version 2."""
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

    # Version 1 stored only the merged rules of all mods together. They now become the base game's rules.
    game["mods"] = [{"id": "base", "sheets": [state["rules"]]}, *game["mods"]]
