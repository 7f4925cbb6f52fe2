"""Warnings about rules that are valid, but are probably not what the modder meant."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from components.actors import ConditionRule, Protection
from components.errors import closest_match, quoted, suggestion
from components.rules import Rules
from game.mods.climate_gaps import fallback_warning
from game.mods.ineffective_keys import keys_ignored_by_deck, keys_without_effect, resulting_terrains
from game.mods.loading import LoadedMods
from game.mods.media import find_sounds, list_pictures
from game.mods.mod import BASE_MOD
from game.mods.place_warnings import place_warnings
from game.mods.rules_files import RulesProblem, leaf_values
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
    yield from keys_without_effect(loaded)
    yield from _useless_exceptions(loaded)
    yield from _upgrade_warnings(loaded)
    yield from keys_ignored_by_deck(loaded)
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
    # A terrain that a mod's code derives is in no file, so no warning could name its place.
    tags_by_key = {key: tags for key, tags in tags_by_key.items() if key in origins}
    base_tags = {tag for key, tags in tags_by_key.items() for tag in tags if origins[key].is_base}
    for key, tags in tags_by_key.items():
        for tag in tags:
            if tag in base_tags:
                continue
            words = re.findall(r"\w+", tag)
            match = closest_match(tag, sorted(base_tags))
            if len(words) > 1 and base_tags.issuperset(words):
                message = f"{quoted(tag)} is one new tag. Did you mean {quoted(words)}?"
                yield RulesProblem(origins[key].path, key, message)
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
                message = f'"{name}" is the base game\'s picture. Did you mean "{own_picture}"?'
                yield RulesProblem(file.path, key, message)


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


def _unknown_terrains_in_lists(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each name in a mod's `to` or `leaves` list that is neither a terrain id nor a tag."""
    # An unknown name is only a warning, because the list may name terrains of other mods that are not loaded now.
    known_words = loaded.rules.terrain_words
    for key, names in resulting_terrains(loaded.rules).items():
        file = loaded.merged.mod_file_that_sets(key)
        if file and isinstance(names, list):
            for name in dict.fromkeys(name for name in names if name not in known_words):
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


def _useless_exceptions(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each `unless` of a mod that always protects, or that names something which nobody gets."""
    for key, names in leaf_values(loaded.rules.document):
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
        key for key, value in leaf_values(loaded.merged.document) if value and mods_own_names.isdisjoint(key)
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


def _empty_tables(loaded: LoadedMods) -> Iterator[RulesProblem]:
    """Yields a warning for each empty table, such as `where = {}`, that a mod sets over an existing table.

    The modder probably meant to clear the table. Tables are merged key by key, so the empty table changes nothing.
    """
    tables = loaded.rules.schema.tables
    for index, parsed in enumerate(loaded.parsed_mods):
        for file in parsed.rules_files:
            for key, value in leaf_values(file.data):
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
