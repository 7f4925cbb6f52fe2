"""What is allowed in the rules, but probably not what the modder meant.
Settings of mods that are allowed, but can have no effect."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from components.errors import closest_match, quoted, suggestion
from components.rules import EdgeRule, PlaceTest, Rules
from game.mods.error_hints import entries_of_others
from game.mods.errors import KeyPath, RulesProblem, format_key
from game.mods.loading import LoadedMods
from game.mods.media import find_sounds, list_pictures
from game.mods.mod import BASE_MOD
from game.mods.place_warnings import outside_range, place_warnings
from game.mods.survey import Survey, fallback_warning
from game.mods.unreachable import possible_words
from systems.terrain.places import join_with_or


def find_warnings(loadout: LoadedMods) -> Iterator[RulesProblem]:
    """Near-misses of a name, keys that have no effect, and tests of a place that do not ask what they seem to."""
    yield from _near_entries(loadout)
    yield from _near_tags(loadout)
    yield from _hidden_pictures(loadout)
    yield from _unknown_outcomes(loadout)
    yield from _missing_sounds(loadout)
    yield from idle_settings(loadout)
    yield from place_warnings(loadout)


def _missing_sounds(loadout: LoadedMods) -> Iterator[RulesProblem]:
    for name, rule in loadout.rules.animation.items():
        sheet = loadout.stack.origins.get(key := ("animation", name, "sound"))
        if (
            sheet
            and not sheet.is_base
            and rule.sound
            and rule.sound not in (known := find_sounds(loadout.mods).by_name)
        ):
            yield RulesProblem(
                sheet.path, key, f'no folder "sounds" has {quoted(rule.sound)}. {suggestion(rule.sound, known)}'
            )


def _unknown_outcomes(loadout: LoadedMods) -> Iterator[RulesProblem]:
    """A list may name terrains of mods that are not loaded, so a slip in one is no fault."""
    rules = loadout.rules
    lists = {("change", name, "to"): rule.to for name, rule in rules.change.items()}
    for key, names in (lists | {("state", name, "leaves"): rule.leaves for name, rule in rules.state.items()}).items():
        if isinstance(names, list) and (sheet := loadout.stack.origins.get(key)) and not sheet.is_base:
            for name in set(names) - rules.terrain_words:
                match = closest_match(name, sorted(rules.terrain_words))
                hint = f' Did you mean "{match}"?' if match else ""
                yield RulesProblem(sheet.path, key, f"no terrain has {quoted(name)}, so it is passed over.{hint}")


def _near_entries(loadout: LoadedMods) -> Iterator[RulesProblem]:
    stack = loadout.stack
    for table, shape in loadout.rules.schema.tables.items():
        for entry in stack.entries(table) if shape.max_entries else ():
            sheet = stack.origins[table, entry]
            if not sheet.is_base and (
                match := closest_match(entry, entries_of_others(stack, table, entry), closeness=0.8)
            ):
                yield RulesProblem(sheet.path, (table, entry), f'is a new {table}. Did you mean to change "{match}"?')


def _near_tags(loadout: LoadedMods) -> Iterator[RulesProblem]:
    tagged = {("terrain", terrain, "tags"): rule.tags for terrain, rule in loadout.rules.terrain.items() if rule.tags}
    origins = loadout.stack.origins
    known = {tag for key, tags in tagged.items() if origins[key].is_base for tag in tags}
    for key, tags in tagged.items():
        for tag in (tag for tag in tags if tag not in known):
            words = re.findall(r"\w+", tag)
            if len(words) > 1 and known.issuperset(words):
                yield RulesProblem(
                    origins[key].path, key, f"{quoted(tag)} is one new tag. Did you mean {quoted(words)}?"
                )
            elif match := closest_match(tag, sorted(known)):
                yield RulesProblem(origins[key].path, key, f'"{tag}" is a new tag. Did you mean "{match}"?')


def _hidden_pictures(loadout: LoadedMods) -> Iterator[RulesProblem]:
    """A path that misses the mod's own picture may find one of that name in the base game's art."""
    rules = loadout.rules
    named: dict[KeyPath, list[str]] = {("prop", name, "pictures"): prop.pictures for name, prop in rules.prop.items()}
    named |= {("terrain", name, "picture"): [rule.picture] for name, rule in rules.terrain.items() if rule.picture}
    named |= {("terrain", name, "pictures"): rule.pictures for name, rule in rules.terrain.items() if rule.pictures}
    for key, pictures in named.items():
        sheet = loadout.stack.origins[key]
        borrowed = {
            picture.removeprefix(f"{BASE_MOD.id}:") for picture in pictures if picture.startswith(f"{BASE_MOD.id}:")
        }
        # What lies about a single file may be anyone's.
        if borrowed and not (sheet.is_base or sheet.mod.is_one_file):
            for own in list_pictures(sheet.mod):
                name = PurePosixPath(own).name.lower()
                if name in borrowed and f"{sheet.mod.id}:{own}" not in loadout.pictures.files:
                    yield RulesProblem(sheet.path, key, f'"{name}" is the base game\'s picture. Did you mean "{own}"?')


def why_absent(terrain: str, rules: Rules, found: Survey) -> str:
    rule = rules.terrain[terrain]
    if outside := outside_range(rule.where, rules):
        return outside.cause
    if rule.inside is not None:
        if "inside" in rules.generation.skip_passes:
            return "the inside pass is switched off"
        if rule.chance == 0:
            return "its chance is 0"
        if not _appears(rule.inside, rules, found):
            return "nothing that it grows inside appears"
        return "no tile of the sample had six neighbours that suit it, in its climate and with the luck"
    if rule.weight == 0:
        return "its weight is 0"
    return "its climate or its weight is too small for the sample, or bans shut it out"


def lost_content(rules: Rules, found: Survey) -> Iterator[str]:
    """Any entry is lost whose test of a place needs a word that never appears."""
    words = possible_words(rules, found)
    for table, shape in rules.schema.tables.items():
        for key, entry in rules.entries(shape.models[0]).items() if shape.max_entries else ():
            needs = entry.words_needed if isinstance(entry, PlaceTest) and entry.of_wild_land else []
            needs = [(entry.between[:1], 0), (entry.between[1:], 1)] if isinstance(entry, EdgeRule) else needs
            if unmet := [(names, distance) for names, distance in needs if words.isdisjoint(names)]:
                for names, distance in unmet:
                    how = ("on", "beside", "near")[min(2, distance)]
                    yield f"{table}.{key}: it stands {how} {join_with_or(names)}, and no such terrain appears"
            elif table == "site" and not found.sites[key]:
                switched_off = "sites" in rules.generation.skip_passes
                yield f"site.{key}: {'the sites pass is switched off' if switched_off else 'none in the sample'}"
    if not found.river_hexes and "rivers" not in rules.generation.skip_passes:
        if not rules.rivers.height:
            yield "rivers: rivers.height names no field"
        elif not _appears(rules.rivers.rise_on, rules, found):
            yield f"rivers: they rise on {' or '.join(rules.rivers.rise_on) or 'nothing'}, and no such terrain appears"
        else:
            yield "rivers: none in the sample"


def _appears(names: list[str], rules: Rules, found: Survey) -> bool:
    return any(found.terrain[key] and rule.matches(key, names) for key, rule in rules.terrain.items())


def startup_warnings(loadout: LoadedMods) -> list[str]:
    """What is worth saying whenever these mods are loaded."""
    fallback = fallback_warning(loadout.rules) if loadout.layers else None
    return [*loadout.app.warnings, *map(str, find_warnings(loadout)), *filter(None, [fallback])]


class Idle(NamedTuple):
    """These keys of a table do nothing `when` that holds of the table, or of its entry, and the rules."""

    table: str
    keys: str
    when: Callable[[Any, Rules], object]
    cause: str


def _skipped(name: str) -> Callable[[Any, Rules], bool]:
    return lambda _, rules: name in rules.generation.skip_passes


_SKIPPED = "while generation.skip_passes switches that pass off"
_RIVER_KEYS = "rise_on end_in avoid chance min_length max_length"
_DEALT = "while world.deck deals the land"
_INSTEAD_OF_GROWTH = {
    "where": "Its tiles fall in any climate. Take this key out, or take the deck out to let the land grow.",
    "never_beside": "Any two of its tiles may touch. Take this key out, or take the deck out to let the land grow.",
    "weight": "Change the terrain's count in the deck instead.",
}
_IDLE = (
    Idle("field", "detail ridged", lambda it, _: it.shape != "noise", 'unless its `shape` is "noise"'),
    Idle("field", "shape scale detail ridged", lambda it, _: not it.own_share, "while its `mix` leaves it no share"),
    Idle("field", "shape", lambda it, rules: it.shape == "rim" and not rules.world.is_finite, "in an endless world"),
    Idle("terrain", "change_chance becomes inside chance", lambda _, rules: rules.world.deck, _DEALT),
    Idle("generation", "change_chance fallback", lambda _, rules: rules.world.deck, _DEALT),
    Idle("change", "to", lambda it, rules: it.at_birth and rules.world.deck, f"at birth, {_DEALT}"),
    Idle("terrain", "chance", lambda it, _: it.inside is None, "without `inside`. To make it rarer, lower its weight"),
    Idle("terrain", "weight change_chance becomes", lambda it, _: it.inside is not None, "with `inside`"),
    Idle("terrain", "move_cost", lambda it, _: not it.passable, "with `passable = false`"),
    Idle("terrain", "picture", lambda it, _: it.pictures, "with `pictures`"),
    Idle("terrain", "overhang", lambda it, _: not it.ground_pictures, "without `picture` or `pictures`"),
    Idle("edge", "move_cost", lambda it, _: not it.passable, "with `passable = false`"),
    Idle("state", "move_cost", lambda it, _: it.passable is False, "with `passable = false`"),
    Idle(
        "state",
        "leaves",
        lambda it, rules: (
            not (
                it.lasts or any(rule.lasts and rules.state.get(rule.set or "") is it for rule in rules.change.values())
            )
        ),
        "without `lasts`, here or in a change that sets the state",
    ),
    Idle("state", "stain", lambda it, _: not it.color, "without a `color`"),
    Idle("change", "at_birth", lambda it, rules: it.at_birth and _skipped("changes")(it, rules), _SKIPPED),
    Idle("terrain", "inside chance", _skipped("inside"), _SKIPPED),
    Idle("site", "on beside near far_from where chance spacing", _skipped("sites"), _SKIPPED),
    Idle("rivers", f"height {_RIVER_KEYS}", _skipped("rivers"), _SKIPPED),
    Idle("rivers", _RIVER_KEYS, lambda it, _: not it.height, "while rivers.height names no field"),
    Idle(
        "generation",
        "change_chance",
        lambda _, rules: all(it.change_chance is not None or it.inside is not None for it in rules.terrain.values()),
        "while every terrain has a `change_chance` of its own",
    ),
    Idle("day", "night_sight night_color", lambda it, _: not it.nights, "with `nights = 0`"),
    Idle(
        "action",
        "need failure sheltered",
        lambda it, _: it.power is not None and not it.is_rolled,
        "in a move that is certain. Give it `slots` to have it rolled",
    ),
    Idle("monster", "on beyond", lambda it, _: not it.weight, "with `weight = 0`"),
)


def idle_settings(loadout: LoadedMods) -> Iterator[RulesProblem]:
    found = (*_idle_keys(loadout.rules), *_idle_successors(loadout.rules), *_unused_entries(loadout))
    for key, cause in dict(found).items():
        if (origin := loadout.stack.origins.get(key)) and not origin.is_base:
            yield RulesProblem(origin.path, key, f"has no effect {cause}.")
    yield from _upgrade_warnings(loadout)
    yield from _ignored_by_deck(loadout)
    yield from _empty_tables(loadout)


def _idle_keys(rules: Rules) -> Iterator[tuple[KeyPath, str]]:
    for idle in _IDLE:
        shape = rules.schema.tables.get(idle.table)
        if shape is None or shape.models[0] in rules.schema.of_mods:
            continue
        model = shape.models[0]
        tables: dict[KeyPath, Any] = (
            {(idle.table, name): entry for name, entry in rules.entries(model).items()}
            if shape.max_entries
            else {(idle.table,): rules.table(model)}
        )
        for key, table in tables.items():
            if idle.when(table, rules):
                yield from (((*key, name), idle.cause) for name in idle.keys.split())


def _upgrade_warnings(loadout: LoadedMods) -> Iterator[RulesProblem]:
    """Keys that need a rule which the base game has switched off since. Each step is given once for each file."""
    schema = loadout.rules.schema
    own_keys = {name for model in schema.of_mods for name in model.model_fields}
    own_keys.update(str(fault.key[-1]) for fault in loadout.unchecked)
    own_keys.update(name for name, shape in schema.tables.items() if shape.models[0] in schema.of_mods)
    # A value of 0 asks for nothing.
    in_use = {key for key, value in _settings(loadout.stack.document) if value and own_keys.isdisjoint(key)}
    set_by_mods = {key: sheet for key, sheet in loadout.stack.origins.items() if key in in_use and not sheet.is_base}
    for step in schema.upgrade_steps:
        if step.when is None:
            continue
        faults: dict[Path, RulesProblem] = {}
        for key, sheet in set_by_mods.items():
            if step.matches(format_key(key)):
                faults.setdefault(sheet.path, RulesProblem(sheet.path, key, step.advice))
        if faults and step.when(loadout.rules):
            yield from faults.values()


def _ignored_by_deck(loadout: LoadedMods) -> Iterator[RulesProblem]:
    """A mod that lies under the one with the deck was written for land that grows, so its keys are no slips."""
    stack = loadout.stack
    if not loadout.rules.world.deck or stack.origins["world", "deck"].is_base:
        return
    with_deck = loadout.mods[loadout.mods.index(stack.origins["world", "deck"].mod) :]
    picked = _picked_by_climate(loadout)
    faults: dict[KeyPath, RulesProblem] = {}
    for key, sheet in stack.origins.items():
        if key[0] != "terrain" or len(key) < 3 or sheet.mod not in with_deck:
            continue
        setting = str(key[2])
        if setting not in _INSTEAD_OF_GROWTH or (key[1] in picked and setting != "never_beside"):
            continue
        # An empty table or list, or a weight of 0, asks nothing of the deck.
        if getattr(loadout.rules.terrain[str(key[1])], setting):
            message = f"has no effect on the land that world.deck deals. {_INSTEAD_OF_GROWTH[setting]}"
            faults[key[:3]] = RulesProblem(sheet.path, key[:3], message)
    yield from faults.values()


def _picked_by_climate(loadout: LoadedMods) -> set[str]:
    """The terrains among which a mod's changes and states choose in play, by `where` and `weight`."""
    rules = loadout.rules
    outcomes: dict[KeyPath, str | list[str] | None] = {}
    for name, change in rules.change.items():
        if not change.at_birth:
            outcomes["change", name, "to"] = change.to
    for name, state in rules.state.items():
        outcomes["state", name, "leaves"] = state.leaves
    picked: set[str] = set()
    for key, outcome in outcomes.items():
        origin = loadout.stack.origins.get(key)
        terrains = rules.outcome_terrains(outcome)
        if origin and not origin.is_base and len(terrains) > 1:
            picked.update(terrains)
    return picked


def _idle_successors(rules: Rules) -> Iterator[tuple[KeyPath, str]]:
    for name, terrain in rules.terrain.items():
        for other in terrain.becomes:
            key, successor = ("terrain", name, "becomes", other), rules.terrain[other]
            if other == name:
                yield key, "on the terrain itself. For bigger clumps, lower its change_chance"
            elif successor.inside is not None or not successor.weight:
                yield key, f"since {quoted(other)} is never drawn by weight"
            elif other in rules.bans[name] or name in rules.bans[other]:
                yield key, "since `never_beside` keeps the two apart"


def _unused_entries(loadout: LoadedMods) -> Iterator[tuple[KeyPath, str]]:
    # Code may use anything by name.
    if any(layer.has_code for layer in loadout.layers):
        return
    rules = loadout.rules
    read = {*rules.rivers.height, *(key[-1] for key, _ in _settings(rules.document) if key[-2:-1] == ("where",))}
    read.update(other for rule in rules.field.values() for other in rule.mix)
    yield from ((("field", name), "until a `where` names it") for name in rules.field if name not in read)
    named = {text for _, value in _settings(rules.document) for text in _texts(value)}
    for name in rules.prop:
        # The game names some of its own props in its code, and a mod may replace those.
        if name not in named and ("prop", name) not in loadout.stack.removed_by:
            yield ("prop", name), "until a `props` or `prop` key names it"


def _empty_tables(loadout: LoadedMods) -> Iterator[RulesProblem]:
    """`where = {}` looks as if it cleared the table. A heading with no keys under it does not."""
    stack, shapes = loadout.stack, loadout.rules.schema.tables
    for place, layer in enumerate(loadout.layers):
        for sheet in layer.sheets:
            for key, value in _settings(sheet.data):
                shape = shapes.get(str(key[0]))
                if value == {} and shape and len(key) > (2 if shape.max_entries else 1):
                    setters = {origin.mod for other, origin in stack.origins.items() if other[:-1] == key}
                    if setters - set(loadout.mods[place:]):
                        advice = (
                            f"tables merge, so this changes nothing. Use mod.replaces = [{quoted(format_key(key))}]."
                        )
                        yield RulesProblem(sheet.path, key, advice)


def _settings(table: dict[str, Any], above: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from _settings(value, (*above, name))
        else:
            yield (*above, name), value


def _texts(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
