"""Warnings about rules that are valid, but are probably not what the modder meant."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from components.actors import ConditionRule, Protection
from components.errors import closest_match, quoted, suggestion
from components.rules import ChangeRule, Rules, SiteRule, StateRule
from components.rules.values import ELEVATION, SLOPES
from game.mods.climate_gaps import fallback_warning
from game.mods.loading import LoadedMods
from game.mods.media import find_sounds, list_pictures
from game.mods.mod import BASE_MOD
from game.mods.place_warnings import place_warnings
from game.mods.rules_files import RulesProblem
from game.toml_files import KeyPath, format_key


def startup_warnings(loaded: LoadedMods) -> list[str]:
    """Returns the warnings that are shown whenever these mods are loaded."""
    warnings = [*loaded.app.warnings, *map(str, find_warnings(loaded))]
    fallback = fallback_warning(loaded.rules) if loaded.parsed_mods else None
    return [*warnings, fallback] if fallback else warnings


def find_warnings(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields warnings about the mods' rules: likely typos, keys with no effect, and faulty conditions on hexes."""
    yield from _misspelled_entries(loaded)
    yield from _misspelled_tags(loaded)
    yield from _wrong_picture_paths(loaded)
    yield from _uneven_frames(loaded)
    yield from _unknown_terrains_in_lists(loaded)
    yield from _missing_sounds(loaded)
    yield from _keys_without_effect(loaded)
    yield from _useless_exceptions(loaded)
    yield from _upgrade_warnings(loaded)
    yield from _keys_ignored_by_deck(loaded)
    yield from _empty_tables(loaded)
    yield from place_warnings(loaded)


def _misspelled_entries(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each entry that a mod adds whose id resembles an existing id, such as terrain.forrest."""
    merged = loaded.merged
    for table, spec in loaded.rules.schema.tables.items():
        if not spec.max_entries:
            continue
        for entry in merged.entries(table):
            file = merged.mod_file_that_sets((table, entry))
            if file is None:
                continue
            match = closest_match(entry, merged.entries_from_other_mods(table, entry), 0.8)
            if match:
                yield RulesProblem(file.path, (table, entry), f'is a new {table}. Did you mean to change "{match}"?')


def _misspelled_tags(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each new terrain tag that resembles a base game tag, or is several tags in one string."""
    origins = loaded.merged.origins
    tags_by_key = {("terrain", name, "tags"): terrain.tags for name, terrain in loaded.rules.terrain.items()}
    base_tags = {tag for key, tags in tags_by_key.items() for tag in tags if origins[key].is_base}
    for key, tags in tags_by_key.items():
        for tag in tags:
            if tag in base_tags:
                continue
            words = re.findall(r"\w+", tag)
            match = closest_match(tag, sorted(base_tags))
            if len(words) > 1 and base_tags.issuperset(words):
                yield RulesProblem(
                    origins[key].path, key, f"{quoted(tag)} is one new tag. Did you mean {quoted(words)}?"
                )
            elif match:
                yield RulesProblem(origins[key].path, key, f'"{tag}" is a new tag. Did you mean "{match}"?')


def _wrong_picture_paths(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning where a mod's rule gets a base game picture, although the mod has a file of the same name.

    This happens when the modder leaves the folder out of the picture's path.
    """
    base_prefix = f"{BASE_MOD.id}:"
    for key, pictures in _pictures_by_key(loaded.rules).items():
        file = loaded.merged.mod_file_that_sets(key)
        base_pictures = {picture.removeprefix(base_prefix) for picture in pictures if picture.startswith(base_prefix)}
        # A mod that is a single TOML file is skipped, because the pictures in its folder may be unrelated to it.
        if not (file and base_pictures) or file.mod.is_single_file:
            continue
        for own_picture in list_pictures(file.mod):
            name = PurePosixPath(own_picture).name.lower()
            if name in base_pictures and f"{file.mod.id}:{own_picture}" not in loaded.pictures.files:
                yield RulesProblem(
                    file.path, key, f'"{name}" is the base game\'s picture. Did you mean "{own_picture}"?'
                )


def _uneven_frames(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each prop whose frames differ in size, since all are stretched to the size of the first."""
    for name, prop in loaded.rules.prop.items():
        key = ("prop", name, "frames")
        file = loaded.merged.mod_file_that_sets(key)
        sizes = {loaded.pictures.size(frame) for frame in prop.frames if frame in loaded.pictures.files}
        if file and len(sizes) > 1:
            listed = ", ".join(f"{width} × {height}" for width, height in sorted(sizes))
            yield RulesProblem(file.path, key, f"differ in size ({listed}), so some will be stretched.")


def _pictures_by_key(rules: Rules) -> dict[KeyPath, list[str]]:
    """Returns the picture names of all props and terrains, keyed by the path of the key that lists them."""
    pictures: dict[KeyPath, list[str]] = {
        ("prop", name, "pictures"): prop.pictures for name, prop in rules.prop.items()
    }
    pictures |= {("prop", name, "frames"): prop.frames for name, prop in rules.prop.items()}
    pictures |= {("terrain", name, "picture"): [rule.picture] for name, rule in rules.terrain.items() if rule.picture}
    pictures |= {("terrain", name, "pictures"): rule.pictures for name, rule in rules.terrain.items()}
    return pictures


def _resulting_terrains(rules: Rules) -> dict[KeyPath, str | list[str] | None]:
    """Returns the values of the keys that turn a tile into another terrain, keyed by key path.

    These keys are `to` in each `[change]` rule, and `leaves` in each `[state]`.
    """
    values: dict[KeyPath, str | list[str] | None] = {}
    values |= {("change", name, "to"): change.to for name, change in rules.change.items()}
    values |= {("state", name, "leaves"): state.leaves for name, state in rules.state.items()}
    return values


def _unknown_terrains_in_lists(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each name in a mod's `to` or `leaves` list that is neither a terrain id nor a tag."""
    # An unknown name is only a warning, because the list may name terrains of other mods that are not loaded now.
    known_words = loaded.rules.terrain_words
    for key, names in _resulting_terrains(loaded.rules).items():
        file = loaded.merged.mod_file_that_sets(key)
        if file and isinstance(names, list):
            for name in set(names) - known_words:
                match = closest_match(name, sorted(known_words))
                hint = f' Did you mean "{match}"?' if match else ""
                yield RulesProblem(file.path, key, f"no terrain has {quoted(name)}, so it is passed over.{hint}")


def _missing_sounds(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each `[animation]` of a mod that names a sound for which there is no file."""
    for name, animation in loaded.rules.animation.items():
        key = ("animation", name, "sound")
        file = loaded.merged.mod_file_that_sets(key)
        if not (file and animation.sound):
            continue
        sounds = find_sounds(loaded.mods).by_name
        if animation.sound not in sounds:
            hint = suggestion(animation.sound, sounds)
            yield RulesProblem(file.path, key, f'no folder "sounds" has {quoted(animation.sound)}. {hint}')


class _NoEffect(NamedTuple):
    """A case that deserves a warning: the `keys` of a rules `table` have no effect while `condition` is true."""

    table: str
    # The names of the keys, separated by spaces.
    keys: str
    # This function returns whether the keys have no effect. Its arguments are the table (or one entry of it, such as a
    # terrain) and the whole rules.
    condition: Callable[[Any, Rules], object]
    # This text completes the warning "has no effect ...".
    reason: str


def _pass_is_skipped(name: str) -> Callable[[Any, Rules], bool]:
    """Returns a condition for `_NoEffect` that is true if the rules switch off the named world generation pass."""
    return lambda _, rules: name in rules.generation.skip_passes


def _is_all_dealt(_: object, rules: Rules) -> bool:
    return rules.world.is_all_dealt


def _has_count(rule: ChangeRule | SiteRule, _: Rules) -> bool:
    return rule.count is not None


def _state_never_ends(state: StateRule, rules: Rules) -> bool:
    """Returns whether a tile state has no duration: neither it nor any `[change]` rule that sets it has `lasts`."""
    changes_that_set_it = (change for change in rules.change.values() if rules.state.get(change.set or "") is state)
    return not (state.lasts or any(change.lasts for change in changes_that_set_it))


def _all_terrains_set_change_chance(_: object, rules: Rules) -> bool:
    """Returns whether no terrain uses the default `generation.change_chance`. Terrains with `inside` never do."""
    return all(terrain.change_chance is not None or terrain.inside is not None for terrain in rules.terrain.values())


_PASS_IS_OFF = "while generation.skip_passes switches that pass off"
_DECK_DEALS = "while world.deck deals the land"
_COUNT_DECIDES = "with `count`, which takes its place"
_IMPASSABLE = "with `passable = false`"
_RIVER_KEYS = "rise_on end_in avoid chance min_length max_length"
_NO_EFFECT_CASES = (
    _NoEffect("field", "detail ridged", lambda field, _: field.shape != "noise", 'unless its `shape` is "noise"'),
    _NoEffect("field", "shape scale detail ridged origin", lambda field, _: field.picture, "with a `picture`"),
    _NoEffect(
        "field",
        "shape picture scale detail ridged",
        lambda field, _: not field.own_share,
        "while its `mix` leaves it no share",
    ),
    _NoEffect(
        "field", "shape", lambda field, rules: field.shape == "rim" and not rules.world.is_finite, "in an endless world"
    ),
    _NoEffect("terrain", "change_chance becomes inside chance", _is_all_dealt, _DECK_DEALS),
    _NoEffect("generation", "change_chance fallback", _is_all_dealt, _DECK_DEALS),
    _NoEffect(
        "change", "to", lambda change, rules: change.at_birth and rules.world.is_all_dealt, f"at birth, {_DECK_DEALS}"
    ),
    _NoEffect("change", "chance chance_from", _has_count, _COUNT_DECIDES),
    _NoEffect("site", "chance", _has_count, _COUNT_DECIDES),
    _NoEffect("world", "connected", _pass_is_skipped("passages"), _PASS_IS_OFF),
    _NoEffect(
        "terrain",
        "chance",
        lambda terrain, _: terrain.inside is None,
        "without `inside`. To make it rarer, lower its weight",
    ),
    _NoEffect(
        "terrain", "weight change_chance becomes", lambda terrain, _: terrain.inside is not None, "with `inside`"
    ),
    _NoEffect("terrain", "move_cost", lambda terrain, _: not terrain.passable, _IMPASSABLE),
    _NoEffect("terrain", "picture", lambda terrain, _: terrain.pictures, "with `pictures`"),
    _NoEffect("terrain", "overhang", lambda terrain, _: not terrain.ground_pictures, "without `picture` or `pictures`"),
    _NoEffect("prop", "pictures", lambda prop, _: prop.frames, "with `frames`"),
    _NoEffect("prop", "fps", lambda prop, _: len(prop.frames) < 2, "without two or more `frames`"),
    _NoEffect("edge", "move_cost", lambda edge, _: not edge.passable, _IMPASSABLE),
    _NoEffect("state", "move_cost", lambda state, _: state.passable is False, _IMPASSABLE),
    _NoEffect("state", "leaves", _state_never_ends, "without `lasts`, here or in a change that sets the state"),
    _NoEffect("state", "stain", lambda state, _: not state.color, "without a `color`"),
    _NoEffect(
        "change",
        "at_birth",
        lambda change, rules: change.at_birth and "changes" in rules.generation.skip_passes,
        _PASS_IS_OFF,
    ),
    _NoEffect("terrain", "inside chance", _pass_is_skipped("inside"), _PASS_IS_OFF),
    _NoEffect(
        "site", "on beside near far_from toward where chance spacing count", _pass_is_skipped("sites"), _PASS_IS_OFF
    ),
    _NoEffect("rivers", f"height {_RIVER_KEYS}", _pass_is_skipped("rivers"), _PASS_IS_OFF),
    _NoEffect("rivers", _RIVER_KEYS, lambda rivers, _: not rivers.height, "while rivers.height names no field"),
    _NoEffect(
        "generation",
        "change_chance",
        _all_terrains_set_change_chance,
        "while every terrain has a `change_chance` of its own",
    ),
    _NoEffect("day", "night_sight night_color", lambda day, _: not day.nights, "with `nights = 0`"),
    _NoEffect(
        "action",
        "need failure sheltered",
        lambda action, _: action.power is not None and not action.is_rolled,
        "in a move that is certain. Give it `slots` to have it rolled",
    ),
    _NoEffect("monster", "on beyond", lambda monster, _: not monster.weight, "with `weight = 0`"),
)


def _keys_without_effect(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each key that a mod sets but that has no effect, with the reason."""
    # If a key has no effect for several reasons, only the last reason is reported.
    reasons = _no_effect_reasons(loaded.rules) | _useless_becomes_reasons(loaded.rules) | _unused_entry_reasons(loaded)
    for key, reason in reasons.items():
        file = loaded.merged.mod_file_that_sets(key)
        if file:
            yield RulesProblem(file.path, key, f"has no effect {reason}.")


def _no_effect_reasons(rules: Rules) -> dict[KeyPath, str]:
    """Returns, for each key that `_NO_EFFECT_CASES` shows to have no effect, the reason to put in its warning."""
    reasons: dict[KeyPath, str] = {}
    for case in _NO_EFFECT_CASES:
        spec = rules.schema.tables.get(case.table)
        # The case is skipped if this game has no such table, or if the table is a mod's own with the same name.
        if spec is None or spec.models[0] in rules.schema.mod_models:
            continue
        tables: dict[KeyPath, Any]
        if spec.max_entries:
            tables = {(case.table, name): entry for name, entry in rules.named(case.table).items()}
        else:
            tables = {(case.table,): rules.named(case.table)}
        for path, table in tables.items():
            if case.condition(table, rules):
                reasons |= {(*path, key): case.reason for key in case.keys.split()}
    return reasons


def _useless_becomes_reasons(rules: Rules) -> dict[KeyPath, str]:
    """Returns a warning's reason for each item of a terrain's `becomes` that cannot affect which terrain grows."""
    reasons: dict[KeyPath, str] = {}
    for name, terrain in rules.terrain.items():
        for other in terrain.becomes:
            key = ("terrain", name, "becomes", other)
            if other == name:
                reasons[key] = "on the terrain itself. For bigger clumps, lower its change_chance"
            elif rules.terrain[other].inside is not None or not rules.terrain[other].weight:
                reasons[key] = f"since {quoted(other)} is never drawn by weight"
            elif other in rules.bans[name] or name in rules.bans[other]:
                reasons[key] = "since `never_beside` keeps the two apart"
    return reasons


def _unused_entry_reasons(loaded: LoadedMods) -> dict[KeyPath, str]:
    """Returns a warning's reason for each climate field and each prop (a tile decoration) that no rule refers to."""
    # If any mod has code, nothing is reported as unused, because that code may look up any entry by its id.
    if loaded.has_code:
        return {}
    rules = loaded.rules
    used_fields = set(rules.rivers.height).union(*(field.mix for field in rules.field.values()))
    used_strings: set[str] = set()
    for key, value in _leaf_values(rules.document):
        if key[-2:-1] == ("where",):
            used_fields.add(str(key[-1]))
        if "toward" in key and any(slope in key for slope in SLOPES):
            used_fields.add(ELEVATION)
        items = value if isinstance(value, list) else [value]
        used_strings.update(item for item in items if isinstance(item, str))
    reasons: dict[KeyPath, str] = {}
    for name in rules.field:
        if name not in used_fields:
            reasons["field", name] = "until a `where` names it"
    for name in rules.prop:
        # A prop that a mod removed and defined again is not reported, because the game's own code may use it by id.
        if name not in used_strings and ("prop", name) not in loaded.merged.removed_by:
            reasons["prop", name] = "until a `props` or `prop` key names it"
    return reasons


def _useless_exceptions(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each `unless` of a mod that always protects, or that names something which nobody gets."""
    for key, names in _leaf_values(loaded.rules.document):
        file = loaded.merged.mod_file_that_sets(key)
        if not (file and key[-1] == "unless" and isinstance(names, list)):
            continue
        for name in names:
            if key == ("condition", name, "each_turn", "unless"):
                message = f"whoever has {quoted(name)} is protected by it, so these effects never happen."
                yield RulesProblem(file.path, key, message)
            elif _is_never_given(name, loaded):
                yield RulesProblem(file.path, key, f"{quoted(name)} protects nobody, since no rule gives it.")


def _is_never_given(name: object, loaded: LoadedMods) -> bool:
    """Returns whether `name` is a status condition, or an entry with a weight of 0, that no rule hands out."""
    # A mod's code may give anything.
    if loaded.has_code:
        return False
    rules = loaded.rules
    entries = [rules.named(table)[name] for table in rules.schema.tables_of(Protection) if name in rules.named(table)]
    # An entry such as a class has no weight, because the player chooses it.
    can_turn_up = any(getattr(entry, "weight", not isinstance(entry, ConditionRule)) for entry in entries)
    return bool(entries) and not can_turn_up and not _may_give(rules.document, name)


def _may_give(value: object, name: object) -> bool:
    """Returns whether some parsed TOML has `name` as a value, other than under the keys that never give anything."""
    if isinstance(value, dict):
        return any(_may_give(child, name) for key, child in value.items() if key not in ("unless", "cure"))
    if isinstance(value, list):
        return any(_may_give(child, name) for child in value)
    return value == name


def _upgrade_warnings(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields advice on updating a mod that sets keys of a game mechanic which is now switched off by default.

    Each piece of advice is given at most once per file.
    """
    schema = loaded.rules.schema
    # Keys and tables that a mod's code declares are skipped, even if the base game has a key with the same name.
    mods_own_names = {name for model in schema.mod_models for name in model.model_fields}
    mods_own_names.update(str(problem.key[-1]) for problem in loaded.unchecked_keys)
    mods_own_names.update(name for name, spec in schema.tables.items() if spec.models[0] in schema.mod_models)
    # A key that is set to 0, false or an empty value does not use the mechanic, so it needs no advice.
    keys_in_use = {
        key for key, value in _leaf_values(loaded.merged.document) if value and mods_own_names.isdisjoint(key)
    }
    set_by_mods = {key: file for key, file in loaded.merged.origins.items() if key in keys_in_use and not file.is_base}
    for step in schema.upgrade_steps:
        if step.when is None:
            continue
        first_in_file: dict[Path, RulesProblem] = {}
        for key, file in set_by_mods.items():
            if step.matches(format_key(key)):
                first_in_file.setdefault(file.path, RulesProblem(file.path, key, step.advice))
        if first_in_file and step.when(loaded.rules):
            yield from first_in_file.values()


_ADVICE_FOR_DECK = {
    "where": "Its tiles fall in any climate. Take this key out, or take the deck out to let the land grow.",
    "never_beside": "Any two of its tiles may touch. Take this key out, or take the deck out to let the land grow.",
    "weight": "Change the terrain's count in the deck instead.",
}


def _keys_ignored_by_deck(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each terrain key, such as `weight`, that has no effect because a deck fills the world.

    With `world.deck`, terrains are dealt like shuffled cards, and the keys that control their growth are ignored.
    """
    deck_file = loaded.merged.mod_file_that_sets(("world", "deck"))
    if not (deck_file and loaded.rules.world.is_all_dealt):
        return
    # Only the mod that sets `world.deck` and later mods are warned. Earlier mods were written for a world without a
    # deck.
    mods_with_deck = loaded.mods[loaded.mods.index(deck_file.mod) :]
    chosen_in_play = _terrains_chosen_by_climate_in_play(loaded)
    warnings: dict[KeyPath, RulesProblem] = {}
    for key, file in loaded.merged.origins.items():
        match key:
            case ("terrain", str(terrain), str(setting), *_) if (
                setting in _ADVICE_FOR_DECK and file.mod in mods_with_deck
            ):
                still_matters = terrain in chosen_in_play and setting != "never_beside"
                # An empty table or list, or a weight of 0, does not conflict with the deck.
                if getattr(loaded.rules.terrain[terrain], setting) and not still_matters:
                    message = f"has no effect on the land that world.deck deals. {_ADVICE_FOR_DECK[setting]}"
                    warnings[key[:3]] = RulesProblem(file.path, key[:3], message)
    yield from warnings.values()


def _terrains_chosen_by_climate_in_play(loaded: LoadedMods) -> set[str]:
    """Returns the terrains whose `where` and `weight` are used during play, and not only in world generation.

    Those keys are used when a mod's `[change]` rule or `[state]` picks one of several terrains for a tile to become.
    """
    rules = loaded.rules
    chosen: set[str] = set()
    for key, names in _resulting_terrains(rules).items():
        is_at_birth = key[0] == "change" and rules.change[str(key[1])].at_birth
        terrains = rules.outcome_terrains(names)
        if len(terrains) > 1 and not is_at_birth and loaded.merged.mod_file_that_sets(key):
            chosen.update(terrains)
    return chosen


def _empty_tables(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each empty table, such as `where = {}`, that a mod sets over an existing table.

    The modder probably meant to clear the table. Tables are merged key by key, so the empty table changes nothing.
    """
    tables = loaded.rules.schema.tables
    for index, parsed in enumerate(loaded.parsed_mods):
        for file in parsed.rules_files:
            for key, value in _leaf_values(file.data):
                spec = tables.get(str(key[0]))
                if value != {} or spec is None:
                    continue
                # A heading with no keys under it, such as [terrain.grass], does not look like an attempt to clear it.
                heading_length = 2 if spec.max_entries else 1
                if len(key) <= heading_length:
                    continue
                filled_by = {origin.mod for other, origin in loaded.merged.origins.items() if other[:-1] == key}
                filled_by_earlier_mods = filled_by - set(loaded.mods[index:])
                if filled_by_earlier_mods:
                    advice = f"Use mod.replaces = [{quoted(format_key(key))}]."
                    yield RulesProblem(file.path, key, f"tables merge, so this changes nothing. {advice}")


def _leaf_values(table: dict[str, Any], path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yields every value in nested tables, with its key. An empty table counts as a value."""
    for name, value in table.items():
        if isinstance(value, dict) and value:
            yield from _leaf_values(value, (*path, name))
        else:
            yield (*path, name), value
