"""Migrates a save of release 0.2.0, which wrote version 2 of the format, to version 3.

Most of the work is for saved expeditions, which are called runs. In version 2 the Blight spread as a flood, and the
beacons could be lit in any order. Such a run goes on as a chain of legs, each of which is the journey to one beacon.
"""

from collections.abc import Container, Iterable, Iterator
from copy import deepcopy

import numpy as np

from game.saves.packing import Json, pack_as_array

_Hex = tuple[int, int]

# The flood's array of arrival levels has this value for a hex that the flood could never reach.
_NEVER = 2**29
_DELETED_FIELDS = {
    "party": ("venture", "watched", "bid"),
    "today": ("next_offer",),
    "beacon": ("chain", "vigils"),
}
# The command "plant" still exists, but it would now grow another shape than the player chose. The seed stays in hand.
_DROPPED_COMMANDS = ("burn", "eat_seeds", "hurry", "keep_vigil", "take_seed", "plant")

# These tables of the rules hold entries, such as `[monster.wolf]`. The other tables named below hold keys directly.
_TABLES_OF_ENTRIES = ("action", "boon", "class", "difficulty", "item", "monster", "rite", "seed", "site")
_DELETED_KEYS = {
    "beacons": "out leg_cost holds",
    "blight": "grace speed days_to_spare rough rally early_days root root_distance root_lead root_setback awake_prop",
    "fight": "flee_slots flee_drops",
    "shaping": "offer_every offer_size seed_food seed_reach fire_reach",
    "difficulty": "slack",
    "rite": "days",
}
_NEW_KEYS = {
    "blight": "prop",
    "fight": "guardian_level_health",
    "action": "power",
    "boon": "movement",
    "class": "movement",
    "difficulty": "lead health",
    "item": "movement",
    "monster": "fears",
    "seed": "wounds burns_back",
    "site": "scenery",
}
# These are the defaults of version 2, for the keys whose defaults have changed since.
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
# Within these tables of the rules, each of these keys holds a table of effects, at any depth.
_TABLES_WITH_EFFECTS = ("action", "boon", "condition", "event", "site", "state", "terrain")
_EFFECT_KEYS = (
    "each", "success", "failure", "afterwards", "victory", "gain", "reward", "each_turn", "on_enter", "on_rest",
)  # fmt: skip

# This is the table `[leg]` for an old run. Such a run has single monsters in place of groups, and needs extra days for
# what its rules still have: fights decided by dice, rites at the beacons, and camping.
_LEG_OF_OLD_RUN = {"fight_days": 7, "groups": 0, "groups_added": 0}
# A difficulty's `slack` multiplied the days allowed for a walk. It is converted to the extra days for a usual walk.
_OLD_SLACK = 1.4
_USUAL_WALK_DAYS = 14
_MAX_EXTRA_DAYS = 20
_NEW_EMBER_KEYS = {"wounds": 3, "burns_back": 3}
_VEIN_PROP = "root_awake"
_ROOT_TEXT = "It lashes whoever comes near. The Blight no longer spreads from it."

# Release 0.1.0 of the Seasons mod had these `changes`. The bundled mod now has [change] tables that do the same.
_BUNDLED_SEASON_CHANGES = {
    "autumn": {"forest": "red_forest"},
    "winter": {"grass": "frost", "forest": "frostwood", "taiga": "frostwood", "shallows": "ice"},
}


def upgrade(game: Json) -> None:
    """Changes a game of version 2 into one of version 3, in place."""
    _store_setup_commands(game)
    _mark_turns_in_undo_history(game)
    _write_out_season_changes(game)
    _upgrade_expedition_rules(game)
    for blight in fields_by_entity(game, "blight").values():
        _upgrade_run(game, blight)
    _mark_turn_as_ending(game)


def _store_setup_commands(game: Json) -> None:
    """Copies the commands that came before Start from the log to the key `setup`, and then empties the log."""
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
    """Returns the command that starts a run with the same heroes and difficulty, or nothing for other games."""
    parties = fields_by_entity(game, "party")
    if not parties:
        return []
    (party,) = parties.values()
    kinds = sorted(fields_by_entity(game, "kind").items())
    classes = [kind["id"] for _, kind in kinds if kind["table"] == "class"]
    return [{"type": "muster", "fields": {"classes": {"tuple": classes}, "difficulty": party["difficulty"]}}]


def _mark_turns_in_undo_history(game: Json) -> None:
    """Marks the entries of the sandbox's undo history that were passing turns, as opposed to the user's own edits.

    An entry was a passing turn if the entry after it began in a later turn.
    """
    for history in fields_by_entity(game, "history").values():
        (turn,) = fields_by_entity(game, "turn").values()
        turn_after = turn["number"]
        for stroke in reversed(history["done"]):
            turn_before = stroke["fields"].get("turn") or turn_after
            stroke["fields"]["automatic"] = turn_before < turn_after
            turn_after = turn_before


def _mark_turn_as_ending(game: Json) -> None:
    """Sets the new field `Turn.is_ending` if a stage of the turn's end was still waiting to run."""
    if any(beat["type"] == "stage" for beat in game["state"]["beats"]):
        for turn in fields_by_entity(game, "turn").values():
            turn["is_ending"] = True


def _write_out_season_changes(game: Json) -> None:
    """Adds a [change] table for each pair of terrains in a season's `changes`, a key that Seasons no longer reads.

    The table goes into the merged rules, and into the stored rules file that set the pair. It has the id under which
    release 0.2.0 derived it. The old key stays, because a player's own copy of the old mod still reads it.
    """
    rules = game["state"]["rules"]
    # The migration from version 1 stores the merged rules themselves as the base game's only file.
    is_from_version_1 = game["mods"][0]["sheets"][0] is rules
    terrains = list(rules.get("terrain", {}))
    rules_files = [rules_file for mod in game["mods"] for rules_file in mod.get("sheets", [])]
    for season, changes in _season_changes(rules).items():
        for old_terrain, new_terrain in changes.items():
            # Another mod may have a table "season" of its own, whose `changes` are not about terrains.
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
    """Returns the `changes` of each season that has them. Another mod's table "season" may have any other shape."""
    seasons = document.get("season")
    if not isinstance(seasons, dict):
        return {}
    return {
        name: season["changes"]
        for name, season in seasons.items()
        if isinstance(season, dict) and isinstance(season.get("changes"), dict)
    }


def _upgrade_expedition_rules(game: Json) -> None:
    """Upgrades every copy of the rules in the save. A save of any mode has the expedition's tables."""
    base_files = game["mods"][0]["sheets"]
    # A game made with `new-game` may leave the expedition out.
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
    # The mods' files get no new keys, so that a mod which has not been edited still equals its saved version.
    for document in [*merged, *retired, *base_files]:
        _add_keys(document, state["rules"])
    for document in documents:
        _delete_keys(document, outdated_hints)


def _outdated_hints(rules: Json, mod_files: list[Json]) -> set[str]:
    """Returns the hints that describe the old game: the base game's, unless a mod changed them, and any about roots."""
    changed_by_mods = {name for rules_file in mod_files for name in rules_file.get("hint", {})}
    about_roots = {name for name, hint in rules.get("hint", {}).items() if hint.get("when") == "root"}
    return (set(_OLD_HINTS.split()) - changed_by_mods) | about_roots


def _mark_names_that_belong_to_mods(document: Json) -> None:
    """Puts "@" before each table or key whose name the base game took in version 3, since a mod must have added it."""
    if "leg" in document:
        document["@leg"] = document.pop("leg")
    for table, names in _NEW_KEYS.items():
        for keys in _dicts_of_keys(document, table):
            keys.update({f"@{name}": keys.pop(name) for name in names.split() if name in keys})


def _add_keys(document: Json, rules: Json) -> None:
    """Adds the keys that make an old run play as it did. They refer only to entries in the save's merged `rules`."""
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
    for table, names in _DELETED_KEYS.items():
        for keys in _dicts_of_keys(document, table):
            _delete(keys, names.split())
    _delete(document.get("hint", {}), outdated_hints)
    for table in _TABLES_WITH_EFFECTS:
        for effects in _effect_tables_in(document.get(table, {})):
            _reduce_offer_to_one_seed(effects)


def _dicts_of_keys(document: Json, table: str) -> list[Json]:
    """Returns each entry of a table such as "monster", or the table itself for a single table such as "party"."""
    if table not in document:
        return []
    candidates = document[table].values() if table in _TABLES_OF_ENTRIES else [document[table]]
    return [keys for keys in candidates if isinstance(keys, dict)]


def _effect_tables_in(table: Json) -> Iterator[Json]:
    for name, value in table.items():
        if isinstance(value, dict):
            if name in _EFFECT_KEYS:
                yield value
            yield from _effect_tables_in(value)


def _reduce_offer_to_one_seed(effects: Json) -> None:
    """Changes the effect `seeds = 3` to 1. It used to offer a choice of one from three, and would now give all."""
    if effects.get("seeds") in (2, 3):
        effects["seeds"] = 1


def _upgrade_run(game: Json, blight: Json) -> None:
    hexes = hexes_by_entity(game)
    (fog,) = fields_by_entity(game, "fog").values()
    fog["stays_lifted"] = True
    fog["in_view"] = deepcopy(fog["known"])
    goal = _chain_beacons(game, blight, hexes, known=_decode_hex_set(fog["known"]))
    flooded = _flooded_hexes(blight)
    # The flood was drawn with a Coat on each of its tiles. Blighted land is now a state.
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
    # The leg begins before a saved walk or night goes on, so that the Blight already spreads in that night.
    game["state"]["beats"][:0] = _opening_beats(game, blight, flooded, goal)


def _chain_beacons(game: Json, blight: Json, hexes: dict[int, _Hex], known: set[_Hex]) -> _Hex | None:
    """Numbers the beacons in the order of the legs, and returns the hex of the first unlit beacon, if there is one.

    The lit beacons come first. The others follow in the order in which the flood would have reached them.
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
    """Returns the queued steps ("beats") that run on loading: blighting the flooded hexes, and beginning a leg."""
    if goal is None:
        # All beacons are lit, so the run is won and the Blight has withered.
        return []
    hexes = {"tuple": [{"hex": list(pos)} for pos in sorted(flooded)]}
    blight_land = {"type": "blight_land", "fields": {"hexes": hexes}}
    if fields_by_entity(game, "ending"):
        return [blight_land]
    begin_leg = {"type": "begin_leg", "fields": {"days": _nights_until_flooded(blight, goal)}}
    (party,) = fields_by_entity(game, "party")
    if hexes_by_entity(game)[party] == goal:
        # Any change to the land may light the beacon under the party, and that beacon's leg must have begun by then.
        return [begin_leg, blight_land]
    return [blight_land, begin_leg]


def _nights_until_flooded(blight: Json, pos: _Hex) -> int | None:
    """Returns the number that a beacon's clock on this hex showed, or None if the flood could never reach the hex.

    The flood's level rose by `pace` each night after `wait` nights. It took a hex at the level given in `arrival`.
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
    flooded = np.argwhere(blight["arrival"] <= blight["level"]) + blight["corner"]["hex"]
    return {(q, r) for q, r in flooded.tolist()}


def _decode_hex_set(encoded: Json) -> set[_Hex]:
    return {(q, r) for q, r in encoded["hexes"].tolist()} if "hexes" in encoded else set()


def _turn_roots_into_monsters(game: Json) -> None:
    """Leaves each living root of the Blight as a monster that never moves, and deletes the entities of dead roots."""
    kinds = fields_by_entity(game, "kind")
    markers = fields_by_entity(game, "marker")
    monster_rules = game["state"]["rules"].get("monster", {})
    for root in fields_by_entity(game, "root"):
        if root not in kinds:
            remove_entity(game, root)
        elif root in markers:
            # A woken root had the picture that now shows the head of a vein, so it gets its usual picture back.
            prop = monster_rules.get(kinds[root]["id"], {}).get("prop", markers[root]["prop"])
            markers[root].update(prop=prop, color="#ffffff", landmark=False)
    _remove_components(game, "root")


def _take_offered_seeds(game: Json) -> None:
    """Gives the party the first seed of each pending offer, as release 0.2.0 did when the player made no choice."""
    for stores in fields_by_entity(game, "stores").values():
        stores["seeds"] += [offer[0] for offer in stores.pop("offers", [])]
    for encounter in fields_by_entity(game, "encounter").values():
        for gain in encounter.get("gains", []):
            _reduce_offer_to_one_seed(gain["table"])


def fields_by_entity(game: Json, name: str) -> dict[int, Json]:
    """Returns the encoded fields of each entity's component with this saved name. Entities may share one dict."""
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
    return isinstance(data, dict) and data.get("type") == name


def _delete(table: Json, keys: Iterable[str]) -> None:
    for key in keys:
        table.pop(key, None)
