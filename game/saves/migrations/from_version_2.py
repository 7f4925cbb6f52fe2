"""Migrates a save of release 0.2.0, which wrote version 2 of the format, to version 3.

Most of the work is for saved expeditions, which are called runs. In version 2, the Blight (the hazard that chases the
party) spread over the map like a flood, and the beacons could be lit in any order. In version 3, a run is a fixed
sequence of legs, each of which is the journey to one beacon.
"""

from collections.abc import Container, Iterable, Iterator
from copy import deepcopy

import numpy as np

from game.saves.packing import Json, pack_as_array

_Hex = tuple[int, int]

# Version 2's Blight stored the level at which it would reach each hex. This level meant "never".
_NEVER = 2**29
_DELETED_FIELDS = {
    "party": ("venture", "watched", "bid"),
    "today": ("next_offer",),
    "beacon": ("chain", "vigils"),
}
# These queued commands are dropped from an old save. Only "plant" still exists, but it would now grow a different shape
# from the one that the player chose, so the player keeps the seed card instead.
_DROPPED_COMMANDS = ("burn", "eat_seeds", "hurry", "keep_vigil", "take_seed", "plant")

# These tables of the rules hold named entries, such as `[monster.wolf]`. Any other table named in this module, such as
# `[party]`, holds its keys directly.
_TABLES_OF_ENTRIES = "action boon change class difficulty event field item monster rite seed site"
_DELETED_KEYS = {
    "beacons": "out leg_cost holds",
    "blight": "grace speed days_to_spare rough rally early_days root root_distance root_lead root_setback awake_prop",
    "fight": "flee_slots flee_drops",
    "shaping": "offer_every offer_size seed_food seed_reach fire_reach",
    "difficulty": "slack",
    "rite": "days",
}
_NEW_TABLES = ("leg", "level", "trait")
_NEW_PERK_KEYS = "movement taught_to move_bonus seed_bonus force impact chains each_leg on_plant on_slay on_attacked"
_NEW_KEYS = {
    "party": "items",
    "blight": "prop",
    "fight": "guardian_level_health",
    "action": "power",
    "score": "level",
    "boon": f"{_NEW_PERK_KEYS} monster_trait guardian_trait lead groups beacon_heals pairs_with",
    "class": _NEW_PERK_KEYS,
    "difficulty": "lead health",
    "item": _NEW_PERK_KEYS,
    "change": "toward spacing count after",
    "event": "toward",
    "field": "picture",
    "monster": "fears toward move_costs",
    "rite": "toward",
    "seed": "wounds burns_back",
    "site": "scenery toward count",
    "world": "connected",
}
# These keys have had new defaults since version 2. An old save gets the old defaults, so that it plays as before.
_OLD_DEFAULTS: dict[str, Json] = {
    "party": {"gold": 6, "focus": 2, "most_focus": 4},
    "day": {"movement": 3, "movement_slots": 3, "eats": 1, "nights": 2},
    "beacons": {"nearest": 20, "furthest": 30},
    "blight": {"damage": 2},
    "fight": {"safe_radius": 7, "hexes_per_level": 22, "level_health": 1},
    "difficulty": {"supplies": 12, "monsters": 0.012},
    "monster": {"attack": 3, "gold": 2},
}
_OLD_PARTY_ACTIONS = ("strike", "feint", "hide")
_OLD_HINTS = "goal monster tired hungry rite plant answer walked root site blight night seed"
# Effects, such as `{ seeds = 3 }`, can occur at any depth in these tables of the rules, under any of _EFFECT_KEYS.
_TABLES_WITH_EFFECTS = ("action", "boon", "condition", "event", "site", "state", "terrain")
_EFFECT_KEYS = (
    "each", "success", "failure", "afterwards", "victory", "gain", "reward", "each_turn", "on_enter", "on_rest",
)  # fmt: skip

# These values make up the rules table `[leg]` for a run saved in version 2. Such a run has single monsters, not groups.
# It also needs extra days for each leg, because its rules still have dice fights, rites at the beacons, and camping.
_LEG_OF_OLD_RUN = {"fight_days": 7, "groups": 0, "groups_added": 0}
# In version 2, a difficulty's `slack` multiplied the days allowed for the walk to a beacon. Version 3 adds a fixed
# number of days instead, which is worked out here for a walk of the usual length.
_OLD_SLACK = 1.4
_USUAL_WALK_DAYS = 14
_MAX_EXTRA_DAYS = 20
_NEW_EMBER_KEYS = {"wounds": 3, "burns_back": 3}
_VEIN_PROP = "root_awake"
# The expedition's interface draws these props, which the rules of an older save lack.
_INTERFACE_PROPS: dict[str, Json] = {
    "icon_beacon": {"pictures": ["base:icon_beacon.png"]},
    "icon_ladder": {"pictures": ["base:icon_ladder.png"]},
    "icon_no": {"pictures": ["base:icon_no.png"]},
    "icon_skull": {"pictures": ["base:icon_skull.png"]},
    "icon_warning": {"pictures": ["base:icon_warning.png"]},
    "icon_zoom": {"pictures": ["base:icon_zoom.png"]},
    "pointer": {"pictures": ["base:pointer.png"], "size": 0.5},
}
_ROOT_TEXT = "It lashes whoever comes near. The Blight no longer spreads from it."

# In release 0.1.0, the Seasons mod changed these terrains in each season. Today's Seasons mod has `[change]` rules that
# do the same, so the migration need not add them.
_BUNDLED_SEASON_CHANGES = {
    "autumn": {"forest": "red_forest"},
    "winter": {"grass": "frost", "forest": "frostwood", "taiga": "frostwood", "shallows": "ice"},
}


def upgrade(game: Json) -> None:
    """Converts a save's contents from format version 2 to version 3, in place."""
    _store_setup_commands(game)
    _mark_turns_in_undo_history(game)
    _write_out_season_changes(game)
    _mark_prop_keys_that_belong_to_mods(game)
    _upgrade_expedition_rules(game)
    for blight in fields_by_entity(game, "blight").values():
        _upgrade_run(game, blight)
    _upgrade_skirmish(game)
    _mark_turn_as_ending(game)


def _store_setup_commands(game: Json) -> None:
    """Moves the commands that set up the game, before Start, from the command log to the key `setup`.

    The rest of the command log is discarded.
    """
    log = game["log"]
    setup = []
    log_has_the_start = not log["origin"].get("state")
    if log_has_the_start:
        for command in log["commands"]:
            if command["type"] == "start":
                break
            setup.append(command)
    game["setup"] = pack_as_array(setup or _commands_to_muster_party(game))
    # The commands of release 0.2.0 cannot be replayed under the current code.
    log["commands"] = []
    log["trail"] = np.empty(0, np.uint32)
    log["size"] = 0
    log["origin"]["state"] = None


def _commands_to_muster_party(game: Json) -> list[Json]:
    """Returns a list with the encoded Muster command for the saved party's hero classes and difficulty.

    The list is empty if the saved game has no party.
    """
    parties = fields_by_entity(game, "party")
    if not parties:
        return []
    (party,) = parties.values()
    kinds = sorted(fields_by_entity(game, "kind").items())
    classes = [kind["id"] for _, kind in kinds if kind["table"] == "class"]
    return [{"type": "muster", "fields": {"classes": {"tuple": classes}, "difficulty": party["difficulty"]}}]


def _mark_turns_in_undo_history(game: Json) -> None:
    """Sets `automatic` on each entry of the sandbox's undo history: True for a turn's end, False for a user's edit.

    Version 2 did not record this. An entry counts as a turn's end if the next entry began in a later turn.
    """
    for history in fields_by_entity(game, "history").values():
        (turn,) = fields_by_entity(game, "turn").values()
        turn_after = turn["number"]
        for stroke in reversed(history["done"]):
            turn_before = stroke["fields"].get("turn") or turn_after
            stroke["fields"]["automatic"] = turn_before < turn_after
            turn_after = turn_before


def _mark_turn_as_ending(game: Json) -> None:
    """Sets the new field `Turn.is_ending` if the game was saved midway through the stages that end a turn."""
    if any(beat["type"] == "stage" for beat in game["state"]["beats"]):
        for turn in fields_by_entity(game, "turn").values():
            turn["is_ending"] = True


def _write_out_season_changes(game: Json) -> None:
    """Converts each season's old `changes` key, such as `grass = "frost"`, into `[change]` rules.

    Each rule goes into the merged rules, and into the stored rules file that set that pair of terrains. Its id, such as
    "winter grass", is the one that release 0.2.0 gave it.

    Today's Seasons mod ignores `changes`. The key is kept, because a player may have a copy of the old mod that still
    reads it.
    """
    rules = game["state"]["rules"]
    # In a save that was just migrated from version 1, the base game's only rules file is the merged rules dict itself.
    is_from_version_1 = game["mods"][0]["sheets"][0] is rules
    terrains = list(rules.get("terrain", {}))
    rules_files = [rules_file for mod in game["mods"] for rules_file in mod.get("sheets", [])]
    for season, changes in _season_changes(rules).items():
        for old_terrain, new_terrain in changes.items():
            # A mod other than Seasons may have its own table "season", whose `changes` do not name terrains.
            if old_terrain not in terrains or new_terrain not in terrains:
                continue
            setters = [file for file in rules_files if old_terrain in _season_changes(file).get(season, {})]
            is_bundled_change = _BUNDLED_SEASON_CHANGES.get(season, {}).get(old_terrain) == new_terrain
            if is_bundled_change and is_from_version_1:
                continue
            change_id = f"{season} {old_terrain}"
            change = {"during": [season], "on": [old_terrain], "to": new_terrain, "lasts": season}
            change |= rules.get("change", {}).get(change_id, {})
            for document in [rules, *setters[-1:]]:
                document.setdefault("change", {})[change_id] = deepcopy(change)


def _season_changes(document: Json) -> dict[str, Json]:
    """Returns each season's `changes` table from parsed rules, keyed by the season's id.

    The types are checked, because a mod other than Seasons may have a table "season" with any structure.
    """
    seasons = document.get("season")
    if not isinstance(seasons, dict):
        return {}
    return {
        name: season["changes"]
        for name, season in seasons.items()
        if isinstance(season, dict) and isinstance(season.get("changes"), dict)
    }


def _mark_prop_keys_that_belong_to_mods(game: Json) -> None:
    """Puts "@" before a prop's keys `frames` and `fps`, which in version 2 only a mod's own code can have declared."""
    origin = game["log"]["origin"]
    documents = [game["state"]["rules"], game["state"]["retired"], origin["rules"], origin.get("retired")]
    documents += [rules_file for mod in game["mods"] for rules_file in mod.get("sheets", [])]
    for document in filter(None, documents):
        for prop in document.get("prop", {}).values():
            for key in ("frames", "fps"):
                if isinstance(prop, dict) and key in prop:
                    prop[f"@{key}"] = prop.pop(key)


def _upgrade_expedition_rules(game: Json) -> None:
    """Upgrades the expedition's tables in every copy of the rules that the save holds.

    This applies to a sandbox save too, because the base game's rules include those tables in every mode.
    """
    base_files = game["mods"][0]["sheets"]
    # A game made with `new-game` may lack the expedition's tables, such as `[beacons]`, and then needs no upgrade.
    if not any("beacons" in rules_file for rules_file in base_files):
        return
    state = game["state"]
    origin = game["log"]["origin"]
    mod_files = [rules_file for mod in game["mods"][1:] for rules_file in mod.get("sheets", [])]
    merged = [rules for rules in (state["rules"], origin["rules"]) if rules]
    retired = [state["retired"], origin.get("retired", {})]
    outdated_hints = _outdated_hints(state["rules"], mod_files)
    documents = [*merged, *retired, *base_files, *mod_files]
    for document in documents:
        _mark_names_that_belong_to_mods(document)
    for rules in merged:
        for table in _OLD_DEFAULTS:
            rules.setdefault(table, {})
    # The mods' stored rules get no new keys. Otherwise a mod that nobody has edited would seem to differ from its copy
    # in the save.
    for document in [*merged, *retired, *base_files]:
        _add_keys(document, state["rules"])
    for document in documents:
        _delete_keys(document, outdated_hints)
    # The props go first, so that they have the same place in the merged rules as when the files are merged again.
    for document in [*merged, base_files[0]]:
        document["prop"] = deepcopy(_INTERFACE_PROPS) | document.get("prop", {})


def _outdated_hints(rules: Json, mod_files: list[Json]) -> set[str]:
    """Returns the ids of the saved hints to delete, because they describe how release 0.2.0 played.

    They are the base game's hints that no mod changed, and any hint about the Blight's roots, which are gone.
    """
    changed_by_mods = {name for rules_file in mod_files for name in rules_file.get("hint", {})}
    about_roots = {name for name, hint in rules.get("hint", {}).items() if hint.get("when") == "root"}
    return (set(_OLD_HINTS.split()) - changed_by_mods) | about_roots


def _mark_names_that_belong_to_mods(document: Json) -> None:
    """Prefixes "@" to each of a mod's tables and keys whose name the base game began to use in version 3.

    The prefix keeps the mod's values from being read as the base game's new tables and keys.
    """
    for table in _NEW_TABLES:
        if table in document:
            document[f"@{table}"] = document.pop(table)
    for table, names in _NEW_KEYS.items():
        for keys in _dicts_of_keys(document, table):
            keys.update({f"@{name}": keys.pop(name) for name in names.split() if name in keys})


def _add_keys(document: Json, rules: Json) -> None:
    """Adds keys to one copy of the saved rules (`document`), so that an old expedition plays as it did.

    `rules` are the save's merged rules. A new key names an action, a site or a prop only if `rules` define it.
    """
    for table, defaults in _OLD_DEFAULTS.items():
        for keys in _dicts_of_keys(document, table):
            keys.update({name: value for name, value in defaults.items() if name not in keys})
    for party in _dicts_of_keys(document, "party"):
        party.setdefault("actions", [action for action in _OLD_PARTY_ACTIONS if action in rules.get("action", {})])
    for difficulty in _dicts_of_keys(document, "difficulty"):
        extra_days = round((difficulty.get("slack", _OLD_SLACK) - 1) * _USUAL_WALK_DAYS)
        difficulty["lead"] = -min(extra_days, _MAX_EXTRA_DAYS)
    if "beacons" in document:
        village = {"village_site": "village"} if "village" in rules.get("site", {}) else {}
        document["leg"] = _LEG_OF_OLD_RUN | village
    if "blight" in document and _VEIN_PROP in rules.get("prop", {}):
        document["blight"]["prop"] = _VEIN_PROP
    ember = document.get("seed", {}).get("ember", {})
    if ember.get("set") == "burning":
        ember.update(_NEW_EMBER_KEYS)
    if "blight_root" in document.get("monster", {}):
        document["monster"]["blight_root"]["text"] = _ROOT_TEXT


def _delete_keys(document: Json, outdated_hints: set[str]) -> None:
    """Removes outdated keys and hints from one copy of the saved rules, and converts its `seeds` effects."""
    for table, names in _DELETED_KEYS.items():
        for keys in _dicts_of_keys(document, table):
            _delete(keys, names.split())
    _delete(document.get("hint", {}), outdated_hints)
    for table in _TABLES_WITH_EFFECTS:
        for effects in _effect_tables_in(document.get(table, {})):
            _reduce_offer_to_one_seed(effects)


def _dicts_of_keys(document: Json, table: str) -> list[Json]:
    """Returns the dicts that hold a rules table's keys: one for each entry of "monster", but just one for "party"."""
    if table not in document:
        return []
    candidates = document[table].values() if table in _TABLES_OF_ENTRIES.split() else [document[table]]
    return [keys for keys in candidates if isinstance(keys, dict)]


def _effect_tables_in(table: Json) -> Iterator[Json]:
    """Yields each table of effects, such as a `reward` or an `on_enter`, at any depth in a table of the rules."""
    for name, value in table.items():
        if isinstance(value, dict):
            if name in _EFFECT_KEYS:
                yield value
            yield from _effect_tables_in(value)


def _reduce_offer_to_one_seed(effects: Json) -> None:
    """Changes the effect `seeds = 2` or `seeds = 3` to `seeds = 1`.

    In version 2, the player chose one of that many seed cards. In version 3, the player would get them all.
    """
    if effects.get("seeds") in (2, 3):
        effects["seeds"] = 1


def _upgrade_run(game: Json, blight: Json) -> None:
    """Converts a saved expedition, whose Blight spread like a flood, into one that goes from beacon to beacon."""
    hexes = hexes_by_entity(game)
    (fog,) = fields_by_entity(game, "fog").values()
    fog["stays_lifted"] = True
    fog["in_view"] = deepcopy(fog["known"])
    goal = _chain_beacons(game, blight, hexes, known=_decode_hex_set(fog["known"]))
    flooded = _flooded_hexes(blight)
    # Version 2 drew the Blight with a Coat component on each tile. Version 3 uses a tile state instead.
    _remove_components(game, "coat", {entity for entity, pos in hexes.items() if pos in flooded})
    _remove_components(game, "blight")
    _remove_components(game, "winded")
    _turn_roots_into_monsters(game)
    _take_offered_seeds(game)
    for name, deleted in _DELETED_FIELDS.items():
        for fields in fields_by_entity(game, name).values():
            _delete(fields, deleted)
    game["queued"] = [command for command in game["queued"] if command.get("type") not in _DROPPED_COMMANDS]
    for command in game["queued"]:
        if command.get("type") == "walk_to":
            _delete(command["fields"], ("focus",))
    # The save may hold the remaining steps of a walk or a night. The new steps go before those, so that the leg of the
    # run has begun, and the Blight can spread, when that night goes on.
    game["state"]["beats"][:0] = _opening_beats(game, blight, flooded, goal)


def _chain_beacons(game: Json, blight: Json, hexes: dict[int, _Hex], known: set[_Hex]) -> _Hex | None:
    """Numbers the beacons in the order that the party must light them. Returns the first unlit one's hex, or None.

    The lit beacons come first. The others follow in the order in which version 2's Blight would have reached them.
    """
    beacons = fields_by_entity(game, "beacon")

    def sort_key(entity: int) -> tuple[int, int]:
        beacon = beacons[entity]
        nights_left = _nights_until_flooded(blight, hexes[entity]) or _NEVER
        return 0 if beacon["lit"] else nights_left, beacon["number"]

    chain = sorted(beacons, key=sort_key)
    for number, entity in enumerate(chain):
        beacons[entity]["number"] = number
        # Release 0.2.0 placed a beacon's guardian as soon as the player had seen the beacon's hex.
        beacons[entity]["guarded"] = hexes[entity] in known
    for party in fields_by_entity(game, "party").values():
        party["legs"] = len(chain)
    return next((hexes[entity] for entity in chain if not beacons[entity]["lit"]), None)


def _opening_beats(game: Json, blight: Json, flooded: set[_Hex], goal: _Hex | None) -> list[Json]:
    """Returns the encoded `Beat` events to run when an old expedition is loaded.

    They blight the hexes that version 2's Blight covered (`flooded`), and begin the leg to the beacon at `goal`.
    """
    if goal is None:
        # All beacons are lit, so the run is won and no Blight remains.
        return []
    hexes = {"tuple": [{"hex": list(pos)} for pos in sorted(flooded)]}
    blight_land = {"type": "blight_land", "fields": {"hexes": hexes}}
    if fields_by_entity(game, "ending"):
        return [blight_land]
    begin_leg = {"type": "begin_leg", "fields": {"days": _nights_until_flooded(blight, goal)}}
    (party,) = fields_by_entity(game, "party")
    if hexes_by_entity(game)[party] == goal:
        # The party stands on the beacon, so blighting the land could trigger the check that lights it. The leg that
        # leads to this beacon must begin first.
        return [begin_leg, blight_land]
    return [blight_land, begin_leg]


def _nights_until_flooded(blight: Json, pos: _Hex) -> int | None:
    """Returns in how many nights version 2's Blight would have reached a hex, or None if it never would have.

    The Blight had a `level`, which rose by `pace` each night once `wait` nights had passed. It covered a hex when that
    level reached the hex's value in the array `arrival`.
    """
    q, r = pos
    corner_q, corner_r = blight["corner"]["hex"]
    column = q - corner_q
    row = r - corner_r
    columns, rows = blight["arrival"].shape
    if not (0 <= column < columns and 0 <= row < rows):
        return None
    arrival = int(blight["arrival"][column, row])
    if arrival >= _NEVER:
        return None
    return max(1, int(blight["wait"] - (blight["level"] - arrival) // blight["pace"]))


def _flooded_hexes(blight: Json) -> set[_Hex]:
    """Returns the hexes that version 2's Blight had covered when the game was saved."""
    flooded = np.argwhere(blight["arrival"] <= blight["level"]) + blight["corner"]["hex"]
    return {(q, r) for q, r in flooded.tolist()}


def _decode_hex_set(encoded: Json) -> set[_Hex]:
    """Returns the (q, r) pairs in an encoded set of hexes. The result is empty for any other encoding."""
    return {(q, r) for q, r in encoded["hexes"].tolist()} if "hexes" in encoded else set()


def _turn_roots_into_monsters(game: Json) -> None:
    """Converts version 2's roots of the Blight. A living root stays as a monster, and a dead one is deleted."""
    kinds = fields_by_entity(game, "kind")
    markers = fields_by_entity(game, "marker")
    monster_rules = game["state"]["rules"].get("monster", {})
    for root in fields_by_entity(game, "root"):
        if root not in kinds:
            remove_entity(game, root)
        elif root in markers:
            # The picture of a woken root now marks the tip of a vein of Blight, so the root gets its usual picture.
            prop = monster_rules.get(kinds[root]["id"], {}).get("prop", markers[root]["prop"])
            markers[root].update(prop=prop, color="#ffffff", landmark=False)
    _remove_components(game, "root")


def _take_offered_seeds(game: Json) -> None:
    """Gives the party the first seed card of each choice of cards that the player had not yet made.

    Release 0.2.0 did the same when the player did not choose.
    """
    for stores in fields_by_entity(game, "stores").values():
        stores["seeds"] += [offer[0] for offer in stores.pop("offers", [])]
    for encounter in fields_by_entity(game, "encounter").values():
        for gain in encounter.get("gains", []):
            _reduce_offer_to_one_seed(gain["table"])


def _upgrade_skirmish(game: Json) -> None:
    """Prepares a battle of the mod Skirmish for today's mod, which adds the sides. The old mod can still play it."""
    components = game["state"]["components"]
    for data, owners in list(components):
        if _is_instance_of(data, "skirmish.Battle"):
            # This resource holds only the selected unit, which today's mod does not save.
            data["obsolete"] = True
            movers = fields_by_entity(game, "mover")
            # Blue's turn is under way, and a unit without movement points has acted in it.
            spent = {unit for unit, mover in movers.items() if not mover.get("points")}
            spent -= fields_by_entity(game, "spent").keys()
            additions = [
                ({"type": "current_side", "fields": {"id": "blue"}}, list(owners)),
                ({"type": "spent", "fields": {}}, sorted(spent)),
                ({"type": "health_bar", "fields": {}}, sorted(movers)),
            ]
            components += [(added, entities) for added, entities in additions if entities]


def fields_by_entity(game: Json, name: str) -> dict[int, Json]:
    """Returns the encoded fields of the component class saved as `name`, keyed by entity id.

    Entities with equal components may share one dict of fields, so editing that dict changes them all.
    """
    found = {}
    for data, entities in game["state"]["components"]:
        if _is_instance_of(data, name):
            found.update(dict.fromkeys(map(int, entities), data["fields"]))
    return found


def hexes_by_entity(game: Json) -> dict[int, _Hex]:
    """Returns the hex of each saved entity that has one, including the tiles."""
    tiles = game["state"]["tiles"]
    found = dict(zip(tiles["entity"].tolist(), map(tuple, tiles["hex"].tolist()), strict=True))
    for data, entities in game["state"]["components"]:
        if isinstance(data, dict) and "hex" in data:
            found.update(dict.fromkeys(map(int, entities), tuple(data["hex"])))
    return found


def remove_entity(game: Json, entity: int) -> None:
    """Removes an entity and its components from the save. The entity must not be a tile."""
    state = game["state"]
    state["entities"] = state["entities"][state["entities"] != entity]
    groups = [(data, _without(owners, {entity})) for data, owners in state["components"]]
    state["components"] = [(data, owners) for data, owners in groups if owners]


def _remove_components(game: Json, name: str, entities: Container[int] | None = None) -> None:
    """Removes the components with this saved name from the given entities, or else from all entities."""
    groups = []
    for data, owners in game["state"]["components"]:
        if not _is_instance_of(data, name):
            groups.append((data, owners))
        elif entities is not None:
            groups.append((data, _without(owners, entities)))
    game["state"]["components"] = [(data, owners) for data, owners in groups if len(owners)]


def _without(entities: Iterable[int], removed: Container[int]) -> list[int]:
    return [entity for entity in map(int, entities) if entity not in removed]


def _is_instance_of(data: Json, name: str) -> bool:
    """Returns whether encoded data is an instance of the class that is saved as `name`."""
    return isinstance(data, dict) and data.get("type") == name


def _delete(table: Json, keys: Iterable[str]) -> None:
    for key in keys:
        table.pop(key, None)
