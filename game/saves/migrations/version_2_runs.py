"""The expedition's part of the step from version 2 to version 3.

In version 2 the Blight was a flood, and beacons could be lit in any order. Such a run goes on as a chain of legs.
"""

from collections.abc import Iterable, Iterator
from copy import deepcopy

import numpy as np

from game.saves.encoding import Json
from game.saves.migrations.saved_components import fields_by_entity, hexes_by_entity, remove_components, remove_entity

Hex = tuple[int, int]

# The flood's arrival at a hex that it could never reach.
_NEVER = 2**29
_DELETED_FIELDS = {
    "party": ("venture", "watched", "bid"),
    "today": ("next_offer",),
    "beacon": ("chain", "vigils"),
}
# A planting still exists, but it would grow another shape than the player chose. Dropping it leaves the seed.
_DROPPED_COMMANDS = ("burn", "eat_seeds", "hurry", "keep_vigil", "take_seed", "plant")

# These tables hold entries, such as `[monster.wolf]`. The others that are named below hold their keys themselves.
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
# What a key meant when it was left out, wherever that has changed since.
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
_OLD_SLACK = 1.4
_OLD_HINTS = "goal monster tired hungry rite plant answer walked root site blight night seed"
# The tables in which effects can stand, at any depth.
_TABLES_WITH_EFFECTS = ("action", "boon", "condition", "event", "site", "state", "terrain")
_EFFECT_KEYS = (
    "each",
    "success",
    "failure",
    "afterwards",
    "victory",
    "gain",
    "reward",
    "each_turn",
    "on_enter",
    "on_rest",
)

# Old rules have stray monsters in place of groups. A long leg needs days for rolled fights, a rite and camping.
_LEG = {"fight_days": 7, "groups": 0, "groups_added": 0}
# `slack` multiplied the time for a walk. It becomes the days that it would have added to a walk of this length.
_USUAL_WALK_DAYS = 14
_EMBER = {"wounds": 3, "burns_back": 3}
_VEIN_PROP = "root_awake"
_ROOT_TEXT = "It lashes whoever comes near. The Blight no longer spreads from it."


def upgrade(game: Json) -> None:
    _upgrade_rules(game)
    for blight in fields_by_entity(game, "blight").values():
        _upgrade_run(game, blight)


def _upgrade_run(game: Json, blight: Json) -> None:
    hexes = hexes_by_entity(game)
    (fog,) = fields_by_entity(game, "fog").values()
    fog["stays_lifted"] = True
    fog["in_view"] = deepcopy(fog["known"])
    goal = _chain_beacons(game, blight, hexes, known=_hexes_in(fog["known"]))
    held = _held_by(blight)
    # The flood's look was a Coat on each of its tiles. Blighted land is a state now.
    remove_components(game, "coat", {entity for entity, pos in hexes.items() if pos in held})
    remove_components(game, "blight")
    remove_components(game, "winded")
    _disarm_roots(game)
    _take_offered_seeds(game)
    for name, deleted in _DELETED_FIELDS.items():
        for fields in fields_by_entity(game, name).values():
            _delete(fields, deleted)
    game["queued"] = [command for command in game["queued"] if command.get("type") not in _DROPPED_COMMANDS]
    for command in game["queued"]:
        if command.get("type") == "walk_to":
            _delete(command["fields"], ("focus",))
    # These come before the beats of a walk or a night that was under way, so the veins crawl in that night too.
    game["state"]["beats"][:0] = _opening_beats(game, blight, held, goal)


def _chain_beacons(game: Json, blight: Json, hexes: dict[int, Hex], known: set[Hex]) -> Hex | None:
    """Numbers the lit beacons first, and then the others by their clocks. Returns the hex of the first unlit one."""
    beacons = fields_by_entity(game, "beacon")

    def rank(entity: int) -> tuple[int, int]:
        clock = _clock_at(blight, hexes[entity]) or _NEVER
        return 0 if beacons[entity]["lit"] else clock, beacons[entity]["number"]

    chain = sorted(beacons, key=rank)
    for number, entity in enumerate(chain):
        beacons[entity]["number"] = number
        # A guardian was posted when its beacon's hex became known.
        beacons[entity]["guarded"] = hexes[entity] in known
    for party in fields_by_entity(game, "party").values():
        party["legs"] = len(chain)
    return next((hexes[entity] for entity in chain if not beacons[entity]["lit"]), None)


def _opening_beats(game: Json, blight: Json, held: set[Hex], goal: Hex | None) -> list[Json]:
    if goal is None:
        # The run is won, and the Blight has withered.
        return []
    hexes = {"tuple": [{"hex": list(pos)} for pos in sorted(held)]}
    blight_land = {"type": "blight_land", "fields": {"hexes": hexes}}
    if fields_by_entity(game, "ending"):
        return [blight_land]
    begin_leg = {"type": "begin_leg", "fields": {"days": _clock_at(blight, goal)}}
    (party,) = fields_by_entity(game, "party")
    if hexes_by_entity(game)[party] == goal:
        # Any change to the land may light the beacon under the party, and its leg must have begun by then.
        return [begin_leg, blight_land]
    return [blight_land, begin_leg]


def _arrival_at(blight: Json, pos: Hex) -> int:
    """The level at which the flood takes this hex."""
    corner_q, corner_r = blight["corner"]["hex"]
    column = pos[0] - corner_q
    row = pos[1] - corner_r
    columns, rows = blight["arrival"].shape
    return int(blight["arrival"][column, row]) if 0 <= column < columns and 0 <= row < rows else _NEVER


def _clock_at(blight: Json, pos: Hex) -> int | None:
    """The nights until the flood takes this hex, as a beacon's clock showed them. None if it never would."""
    arrival = _arrival_at(blight, pos)
    if arrival >= _NEVER:
        return None
    return max(1, int(blight["wait"] - (blight["level"] - arrival) // blight["pace"]))


def _held_by(blight: Json) -> set[Hex]:
    held = np.argwhere(blight["arrival"] <= blight["level"]) + blight["corner"]["hex"]
    return {(q, r) for q, r in held.tolist()}


def _hexes_in(encoded_set: Json) -> set[Hex]:
    return {(q, r) for q, r in encoded_set["hexes"].tolist()} if "hexes" in encoded_set else set()


def _disarm_roots(game: Json) -> None:
    """A living root stays as a monster that keeps its hex. One that was torn out had left an unseen entity."""
    kinds = fields_by_entity(game, "kind")
    markers = fields_by_entity(game, "marker")
    monster_rules = game["state"]["rules"].get("monster", {})
    for root in fields_by_entity(game, "root"):
        if root not in kinds:
            remove_entity(game, root)
        elif root in markers:
            # A root that had woken looked as the head of a vein does now.
            prop = monster_rules.get(kinds[root]["id"], {}).get("prop", markers[root]["prop"])
            markers[root].update(prop=prop, color="#ffffff", landmark=False)
    remove_components(game, "root")


def _take_offered_seeds(game: Json) -> None:
    """The party takes the first seed of each offer, as it did when a morning came before the player had chosen."""
    for stores in fields_by_entity(game, "stores").values():
        stores["seeds"] += [offer[0] for offer in stores.pop("offers", [])]
    for encounter in fields_by_entity(game, "encounter").values():
        for gain in encounter.get("gains", []):
            _give_one_seed(gain["table"])


def _upgrade_rules(game: Json) -> None:
    """Every mode's save has the expedition's rules, unless it is of a game that does not build on them."""
    state = game["state"]
    origin = game["log"]["origin"]
    base_sheets = game["mods"][0]["sheets"]
    if not any("beacons" in sheet for sheet in base_sheets):
        return
    mod_sheets = [sheet for mod in game["mods"][1:] for sheet in mod.get("sheets", [])]
    merged = [rules for rules in (state["rules"], origin["rules"]) if rules]
    retired = [state["retired"], origin.get("retired", {})]
    stale_hints = _stale_hints(state["rules"], mod_sheets)
    documents = [*merged, *retired, *base_sheets, *mod_sheets]
    for document in documents:
        _leave_mods_their_names(document)
    for rules in merged:
        for table in _OLD_DEFAULTS:
            rules.setdefault(table, {})
    # A mod's sheets gain nothing, so that a mod which has not been edited still equals its saved self.
    for document in [*merged, *retired, *base_sheets]:
        _add_keys(document, state["rules"])
    for document in documents:
        _delete_keys(document, stale_hints)


def _stale_hints(rules: Json, mod_sheets: list[Json]) -> set[str]:
    """The base game's hints describe the old game. One that a mod has changed stays, unless it is about roots."""
    of_mods = {name for sheet in mod_sheets for name in sheet.get("hint", {})}
    about_roots = {name for name, hint in rules.get("hint", {}).items() if hint.get("when") == "root"}
    return (set(_OLD_HINTS.split()) - of_mods) | about_roots


def _leave_mods_their_names(document: Json) -> None:
    """The base game has since taken these names, so whatever had one was a mod's. An "@" before it says so."""
    if "leg" in document:
        document["@leg"] = document.pop("leg")
    for table, names in _NEW_KEYS.items():
        for keys in _key_tables(document, table):
            keys.update({f"@{name}": keys.pop(name) for name in names.split() if name in keys})


def _add_keys(document: Json, rules: Json) -> None:
    """Fills in the tables that `document` has. It names only what the save's merged `rules` define."""
    for table, defaults in _OLD_DEFAULTS.items():
        for keys in _key_tables(document, table):
            keys.update({name: value for name, value in defaults.items() if name not in keys})
    for party in _key_tables(document, "party"):
        party.setdefault("actions", [action for action in _OLD_PARTY_ACTIONS if action in rules.get("action", {})])
    for difficulty in _key_tables(document, "difficulty"):
        extra_days = round((difficulty.get("slack", _OLD_SLACK) - 1) * _USUAL_WALK_DAYS)
        difficulty["lead"] = -min(extra_days, 20)
    if "beacons" in document:
        village = {"village_site": "village"} if "village" in rules.get("site", {}) else {}
        document["leg"] = _LEG | village
    if "blight" in document and _VEIN_PROP in rules.get("prop", {}):
        document["blight"]["prop"] = _VEIN_PROP
    ember = document.get("seed", {}).get("ember", {})
    if ember.get("set") == "burning":
        ember.update(_EMBER)
    if "blight_root" in document.get("monster", {}):
        document["monster"]["blight_root"]["text"] = _ROOT_TEXT


def _delete_keys(document: Json, stale_hints: set[str]) -> None:
    for table, names in _DELETED_KEYS.items():
        for keys in _key_tables(document, table):
            _delete(keys, names.split())
    _delete(document.get("hint", {}), stale_hints)
    for table in _TABLES_WITH_EFFECTS:
        for effects in _effects_in(document.get(table, {})):
            _give_one_seed(effects)


def _key_tables(document: Json, table: str) -> list[Json]:
    """The table itself or, if it holds entries, each of those."""
    if table not in document:
        return []
    found = document[table].values() if table in _TABLES_OF_ENTRIES else [document[table]]
    return [keys for keys in found if isinstance(keys, dict)]


def _effects_in(table: Json) -> Iterator[Json]:
    for name, value in table.items():
        if isinstance(value, dict):
            if name in _EFFECT_KEYS:
                yield value
            yield from _effects_in(value)


def _give_one_seed(effects: Json) -> None:
    """`seeds = 3` offered one of three seeds. It would now give all three."""
    if effects.get("seeds") in (2, 3):
        effects["seeds"] = 1


def _delete(table: Json, names: Iterable[str]) -> None:
    for name in names:
        table.pop(name, None)
