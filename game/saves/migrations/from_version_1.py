"""From the saves of release 0.1.0 to version 2."""

import json
from importlib.resources import files
from typing import Any
from zlib import crc32

import numpy as np

from game.saves.encoding import Json

# While a save is being migrated, its components are kept by entity, and then by their class's name.
Entities = dict[int, dict[str, Json]]
RESOURCES = 1
_SIDES = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]


def read(outer: Json) -> Json:
    """The game in a whole file of version 1. Raises ValueError if it is damaged."""
    game = outer["game"]
    if outer["checksum"] != crc32(json.dumps(game, separators=(",", ":")).encode()):
        raise ValueError("its contents do not match its checksum")
    return game


def upgrade(game: Json) -> None:
    _index_components(game)
    _compact_sandbox(game)
    _make_actors(game)
    _leave_mods_their_names(game)
    _let_the_land_keep_time(game)
    _add_rules_that_were_code(game)
    _put_the_fight_on_the_map(game)
    _give_stable_names(game)
    _pack_state(game)


def _index_components(game: Json) -> None:
    game["entities"] = {
        entity: {_name_of(data, place): data for place, data in enumerate(components)}
        for entity, components in game["state"].pop("components")
    }


def _name_of(data: Json, place: int) -> str:
    return str(data.get("type", "hex" if "hex" in data else place) if isinstance(data, dict) else place)


def _compact_sandbox(game: Json) -> None:
    """The journal held every dab of paint, each tile its Birth, and each stroke an object for every tile."""
    entities: Entities = game["entities"]
    resources, tiles = entities[RESOURCES], game["state"]["tiles"]
    for components in entities.values():
        if components.pop("Birth", None):
            components["wild"] = _instance("wild")
    if "Journal" not in resources:
        return
    history, steps = resources["History"]["fields"], resources["Journal"]["fields"]["steps"]
    terrains = {name: number for number, name in enumerate(tiles["terrains"])}
    today = dict(zip(zip(tiles["q"], tiles["r"], strict=True), tiles["terrain"], strict=True))

    def stroke(old: Json, steps: int) -> Json:
        cells, parts = [], []
        for pos, cell in old["fields"]["cells"].get("dict", ()):
            own = cell["fields"]["parts"]["tuple"] if cell else []
            others = [part for part in own if part["type"] != "Birth"]
            number = terrains.setdefault(cell["fields"]["terrain"], len(terrains)) if cell else -1
            cells.append((*pos["hex"], number, len(others) < len(own), -1))
            # Without an entry, a site that stands there would stay.
            if cell and (others or len(old["fields"]["cells"]["dict"]) == 1):
                parts.append([pos, {"tuple": others}])
        return _instance(
            "stroke",
            landmarks=old["fields"]["landmarks"],
            steps=steps,
            tiles=len(today),
            reloads=-old["fields"]["stale"],
            cells=np.array(cells, np.int32).reshape(-1, 5),
            parts={"dict": parts},
        )

    done: list[Json] = []
    undone: list[Json] = []
    count = len(steps)
    for old in reversed(history["done"]):
        count -= len(old["fields"]["steps"])
        done.insert(0, stroke(old, count))
    count = len(steps)
    for old in reversed(history["undone"]):
        steps = steps + old["fields"]["steps"]
        undone.insert(0, stroke(old, len(steps)))
    rows = _journal_rows(steps, today, terrains)
    resources["History"] = _instance("history", done=done, undone=undone)
    resources["Journal"] = _instance("journal", rows=rows, steps=count, terrains=list(terrains))


def _journal_rows(steps: list[Json], today: dict[Any, int], terrains: dict[str, int]) -> Json:
    nearby = [(q, r) for q in range(-2, 3) for r in range(-2, 3) if abs(q + r) <= 2]
    # For each hex, the terrain and the role of its row. What a wild tile was then is worked out again when it matters.
    standing: dict[Any, tuple[int, int]] = {}
    rows: list[tuple[int, ...]] = []
    for number, step in enumerate(steps):
        for pos, terrain in (pair["tuple"] for pair in step["fields"]["painted"]["tuple"]):
            standing.pop(tuple(pos["hex"]), None)
            if terrain:
                standing[tuple(pos["hex"])] = terrains.setdefault(terrain, len(terrains)), 8
        pairs = (pair["tuple"] for pair in step["fields"]["children"]["tuple"])
        children = {tuple(pos["hex"]): parent and parent["hex"] for pos, parent in pairs}
        for (q, r), parent in children.items():
            rows.append((number, q, r, -1, _SIDES.index((parent[0] - q, parent[1] - r)) if parent else 6))
        around = {(q + dq, r + dr) for q, r in children for dq, dr in nearby} & standing.keys()
        rows += [(number, *pos, *standing[pos]) for pos in sorted(around)]
        standing |= {pos: (today.get(pos, 0), 7) for pos in children}
    return np.array(rows, np.int32).reshape(-1, 5)


def _make_actors(game: Json) -> None:
    """Heroes were a list in a resource, and the party and each monster one large component."""
    entities: Entities = game["entities"]
    state, resources = game["state"], entities[RESOURCES]

    def rule(table: str, entry: str, **defaults: Json) -> Json:
        return defaults | (state["rules"].get(table, {}).get(entry) or state["retired"].get(table, {}).get(entry, {}))

    def make(components: dict[str, Json], table: str, entry: str, side: str, **parts: Json) -> None:
        parts |= {"kind": {"table": table, "id": entry}, "faction": {"id": side}}
        components.update({name: _instance(name, **fields) for name, fields in parts.items() if fields is not None})

    resources.get("Chronicle", {}).get("fields", {}).pop("mattered", None)
    for entity, components in list(entities.items()):
        if old := components.pop("Party", {}).get("fields"):
            company, stores = resources.pop("Company")["fields"], resources.pop("Stores")["fields"]
            mover = {"speed": old["movement"], "points": old.pop("movement"), "rested": old.pop("rested")}
            mover["costs"] = {"table": {"planted": 6.0}}
            inventory, vision = (
                {"items": stores.pop("items")},
                {"radius": state["rules"].get("party", {}).get("sight", 4)},
            )
            old["difficulty"] = company["difficulty"]
            make(
                components,
                "party",
                "",
                "heroes",
                party=old,
                stores=stores,
                mover=mover,
                inventory=inventory,
                vision=vision,
                explorer={},
            )
            for hero in (each["fields"] for each in company["heroes"]):
                health = {"current": hero["health"], "most": rule("class", hero["kind"], health=8)["health"]}
                make(
                    entities.setdefault(state["next_entity"], {}),
                    "class",
                    hero["kind"],
                    "heroes",
                    health=health,
                    member_of={"group": entity},
                )
                state["next_entity"] += 1
        elif old := components.pop("Monster", {}).get("fields"):
            kind = rule("monster", old["kind"], health=4, movement=3, sight=4, costs={})
            most = kind["health"] + old["level"] * state["rules"].get("fight", {}).get("level_health", 1)
            tags = {"guardian": "guards", "hunting": "hunting", "engaged": "pounced", "winded": "winded"}
            parts: Json = {tag: {} for tag, field in tags.items() if old[field]} | _body(
                old["health"], most, kind, old["movement"]
            )
            fooled = {"turns": old["fooled_for"]} if old["fooled_for"] else None
            make(
                components, "monster", old["kind"], "monsters", monster={"level": old["level"]}, fooled=fooled, **parts
            )
        elif old := components.get("skirmish.Unit", {}).get("fields"):
            # A player's own copy of the old Skirmish still reads it.
            components["skirmish.Unit"]["obsolete"] = True
            kind = rule("soldier", old["kind"], health=3, movement=3, sight=4, costs={})
            make(
                components,
                "soldier",
                old["kind"],
                old["side"],
                **_body(old["health"], kind["health"], kind, kind["movement"] * old["ready"]),
            )


def _body(health: int, most: int, kind: Json, points: float) -> dict[str, Json]:
    return {
        "health": {"current": health, "most": max(health, most)},
        "mover": {"speed": kind["movement"], "costs": {"table": kind["costs"]}, "points": points},
        "vision": {"radius": kind["sight"]},
    }


def _leave_mods_their_names(game: Json) -> None:
    """The base game has since taken these names, so whatever had one was a mod's. An "@" before it says so."""
    tested, perks = "near far_from where", "most_seeds plant_reach toss actions sows"
    keys = {
        "terrain": "on_enter on_rest pictures overhang height",
        "prop": "motion",
        "field": "middle origin shape mix",
        "site": f"likes names reward {tested}",
        "monster": f"beside actions armor band surrounds arena {tested}",
        "event": f"on beside scene {tested}",
        "class": f"seed {perks}",
        "item": perks,
        "seed": "price weight set spares animation",
        "hint": "until icon",
    }
    single = {
        "rivers": "avoid move_cost seek",
        "party": "costs actions",
        "ground": "hazard",
        "beacons": "out boons",
        "blight": "early_days root root_distance root_lead awake_prop",
        "score": "saved_site",
        "fight": "company company_beyond strike blow",
        "shaping": "most_seeds offer_every offer_size plant_reach toss fire_turns",
    }

    def mark(table: Json, names: str) -> None:
        table.update({f"@{name}": table.pop(name) for name in names.split() if name in table})

    for document in (game["state"]["rules"], game["state"]["retired"]):
        mark(document, "change period state edge road condition world action rite boon animation")
        for table, names in single.items():
            mark(document.get(table, {}), names)
        for table, names in keys.items():
            for entry in document.get(table, {}).values():
                mark(entry, names)


def _let_the_land_keep_time(game: Json) -> None:
    """Seasons and Wildfire kept their own calendar, and their own notes on the tiles that they had changed."""
    entities: Entities = game["entities"]
    resources, rules = entities[RESOURCES], game["state"]["rules"]

    def taken(components: dict[str, Json], name: str, **types: type) -> Json:
        old = components.get(name, {}).get("fields", {})
        if not all(type(old.get(key)) is kind for key, kind in types.items()):
            return None
        # A player's own copy of the old mod still reads it.
        components[name]["obsolete"] = True
        return old

    passed = (taken(resources, "seasons.Calendar", turn=int) or {"turn": 0})["turn"]
    turn = resources["Today"]["fields"]["day"] if "Today" in resources else passed + 1
    resources["turn"] = _instance("turn", number=turn)
    for components in entities.values():
        if taken(components, "seasons.Underneath", terrain=str, cover=str):
            year = [name for name, season in rules["season"].items() for _ in range(season.get("turns", 6))]
            left = year[passed % len(year) :].count(year[passed % len(year)])
            under = components["seasons.Underneath"]["fields"]["terrain"]
            components["reverts"] = _instance("reverts", steps={"tuple": [{"tuple": [under, turn + left - 1]}]})
        if fire := taken(components, "wildfire.Burning", turns=int):
            rule = {"turns": 2} | rules.get("wildfire", {})
            timer = {"tuple": ["burning", turn + rule["turns"] - fire["turns"] - 1]}
            components["states"] = _instance("states", ids={"tuple": ["burning"]}, timers={"tuple": [timer]})
            rules["state"] = {"burning": {"color": "#ff5a1f", "props": ["flames"]}}
            for look in ("Tint", "Marker"):
                components.pop(look, None)


def _add_rules_that_were_code(game: Json) -> None:
    """A run keeps its own rules, but planting, fire and the moves of a fight were code.

    The run gets the tables that release 0.2.0 had for them, from a frozen copy that must never be edited.
    """
    if "Today" not in game["entities"][RESOURCES]:
        return
    rules = game["state"]["rules"]
    additions = json.loads(files(__package__).joinpath("version_1_additions.json").read_bytes())
    for table, entries in additions["entries"].items():
        rules[table] = entries | rules.get(table, {})
    rules.setdefault("ground", {})["hazard"] = additions["hazard"]
    for table, entries in additions["keys"].items():
        for name, entry in rules.get(table, {}).items():
            entry.update(entries.get(name, {}))


def _put_the_fight_on_the_map(game: Json) -> None:
    """A fight was a panel, and a monster that an event had roused stood on the party's own hex."""
    entities: Entities = game["entities"]
    fight, tiles = entities[RESOURCES].get("Encounter", {}).get("fields"), game["state"]["tiles"]
    if not fight:
        return
    monster, choice = entities.get(fight.pop("monster") or 0), fight.pop("roused_by")
    if not fight["site"] or (monster and not fight["over"]):
        del entities[RESOURCES]["Encounter"]
    for key in ("foe", "round", "prize"):
        del fight[key]
    for roll in fight["rolls"]:
        del roll["fields"]["hostile"]
    if not monster:
        return
    monster["engaged"] = _instance("engaged")
    if fight["site"] and choice:
        monster["roused"] = _instance("roused", site=fight["site"], choice=choice)
    taken = [tuple(each["hex"]["hex"]) for each in entities.values() if "mover" in each and each is not monster]
    if (place := tuple(monster["hex"]["hex"])) in taken:
        terrains = [game["state"]["rules"]["terrain"].get(name, {}) for name in tiles["terrains"]]
        ground = {(q, r): terrains[each] for q, r, each in zip(tiles["q"], tiles["r"], tiles["terrain"], strict=True)}
        beside = ((place[0] + q, place[1] + r) for q, r in _SIDES)
        free = [pos for pos in beside if pos in ground and pos not in taken]
        monster["hex"] = {"hex": list(max(free, key=lambda pos: ground[pos].get("passable", True), default=place))}


def _give_stable_names(game: Json) -> None:
    """Classes were saved under their Python names, arrays as lists, and a map's marks as beacons."""
    names = {"DrawnMap": "drawn_map"} | {name: name.lower() for name in _VERSION_1_NAMES.split()}

    def renamed(data: Json) -> Json:
        match data:
            case list():
                return [renamed(item) for item in data]
            case {"hexes": numbers}:
                return {"hexes": np.array(numbers, np.int64).reshape(-1, 2)}
            case {"array": [dtype, shape, items]}:
                values = [float(item["float"]) if isinstance(item, dict) else item for item in items]
                return np.array(values, dtype).reshape(shape)
            case {"type": "Landmarks", "fields": old}:
                marks = {"tuple": [{"tuple": ["beacon", pos]} for pos in old["beacons"]["tuple"]]}
                return _instance("landmarks", start=old["start"], marks=marks, center=old["center"])
            case {"type": name}:
                tables = {key: renamed({"table": data[key]})["table"] for key in ("fields", "extra") if key in data}
                # Nothing held a mod to its annotations, and `int` often meant "a number, or None".
                loose = [key for key, item in data.get("fields", {}).items() if isinstance(item, float | None)]
                return data | tables | {"type": names.get(name, name)} | ({"unchecked": loose} if "." in name else {})
            case {"table": table}:
                return {"table": {key: renamed(item) for key, item in table.items()}}
            case dict():
                return {key: renamed(item) for key, item in data.items()}
        return data

    for components in game["entities"].values():
        components.update({key: renamed(data) for key, data in components.items()})


_VERSION_1_NAMES = """
    Terrain Sprite River Site Marker Coat Tint Seed Home Draws Fog Daylight Caption
    Today Beacon Visited Foraged Blight Roll Encounter Ending Chronicle
"""


def _pack_state(game: Json) -> None:
    """The mods' rules were kept only merged. The old commands cannot be run again, so the log starts here."""
    state, entities, old = game["state"], game.pop("entities"), game["state"]["tiles"]
    state["tiles"] = {
        "entity": np.array(old["entity"], np.int64),
        "hex": np.array([old["q"], old["r"]], np.int64).T,
        "terrain": np.array(old["terrain"], np.uint16),
        "terrains": old["terrains"],
    }
    state["entities"] = np.array(sorted(entities.keys() - old["entity"]), np.int64)
    state["components"] = [(data, [entity]) for entity, components in entities.items() for data in components.values()]
    state["beats"], game["queued"] = [], []
    origin = {"seed": game.pop("origin")["seed"], "rules": {}}
    code = {mod["id"]: mod["code"] for mod in game["mods"] if mod.get("code")}
    game["log"] = {"origin": origin, "commands": [], "trail": np.empty(0, np.uint32), "code": code}
    game["mods"] = [{"id": "base", "sheets": [state["rules"]]}, *game["mods"]]
    del game["commands"], game["trail"], game["code_changed"]


def _instance(name: str, **fields: Json) -> Json:
    return {"type": name, "fields": fields}
