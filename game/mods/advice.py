"""What is allowed in the rules, but probably not what the modder meant."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from components.errors import closest_match, quoted, suggestion
from components.rules import EdgeRule, PlaceTest, Rules
from game.mods.change_advice import possible_words
from game.mods.explaining import entries_of_others
from game.mods.faults import Fault, Key
from game.mods.loading import Loadout
from game.mods.mod import BASE
from game.mods.no_effect import idle_settings
from game.mods.picture_files import pictures_of
from game.mods.place_advice import place_warnings
from game.mods.place_logic import outside_range
from game.mods.sound_files import sounds_of
from game.mods.survey import Survey, fallback_warning
from systems.terrain.places import either


def slips(loadout: Loadout) -> Iterator[Fault]:
    """Near-misses of a name, keys that have no effect, and tests of a place that do not ask what they seem to."""
    yield from _near_entries(loadout)
    yield from _near_tags(loadout)
    yield from _hidden_pictures(loadout)
    yield from _unknown_outcomes(loadout)
    yield from _missing_sounds(loadout)
    yield from idle_settings(loadout)
    yield from place_warnings(loadout)


def _missing_sounds(loadout: Loadout) -> Iterator[Fault]:
    for name, rule in loadout.rules.animation.items():
        sheet = loadout.stack.origins.get(key := ("animation", name, "sound"))
        if sheet and not sheet.is_base and rule.sound and rule.sound not in (known := sounds_of(loadout.mods).by_name):
            yield Fault(
                sheet.path, key, f'no folder "sounds" has {quoted(rule.sound)}. {suggestion(rule.sound, known)}'
            )


def _unknown_outcomes(loadout: Loadout) -> Iterator[Fault]:
    """A list may name terrains of mods that are not loaded, so a slip in one is no fault."""
    rules = loadout.rules
    lists = {("change", name, "to"): rule.to for name, rule in rules.change.items()}
    for key, names in (lists | {("state", name, "leaves"): rule.leaves for name, rule in rules.state.items()}).items():
        if isinstance(names, list) and (sheet := loadout.stack.origins.get(key)) and not sheet.is_base:
            for name in set(names) - rules.terrain_words:
                match = closest_match(name, sorted(rules.terrain_words))
                hint = f' Did you mean "{match}"?' if match else ""
                yield Fault(sheet.path, key, f"no terrain has {quoted(name)}, so it is passed over.{hint}")


def _near_entries(loadout: Loadout) -> Iterator[Fault]:
    stack = loadout.stack
    for table, shape in loadout.rules.schema.tables.items():
        for entry in stack.entries(table) if shape.max_entries else ():
            sheet = stack.origins[table, entry]
            if not sheet.is_base and (
                match := closest_match(entry, entries_of_others(stack, table, entry), closeness=0.8)
            ):
                yield Fault(sheet.path, (table, entry), f'is a new {table}. Did you mean to change "{match}"?')


def _near_tags(loadout: Loadout) -> Iterator[Fault]:
    tagged = {("terrain", terrain, "tags"): rule.tags for terrain, rule in loadout.rules.terrain.items() if rule.tags}
    origins = loadout.stack.origins
    known = {tag for key, tags in tagged.items() if origins[key].is_base for tag in tags}
    for key, tags in tagged.items():
        for tag in (tag for tag in tags if tag not in known):
            words = re.findall(r"\w+", tag)
            if len(words) > 1 and known.issuperset(words):
                yield Fault(origins[key].path, key, f"{quoted(tag)} is one new tag. Did you mean {quoted(words)}?")
            elif match := closest_match(tag, sorted(known)):
                yield Fault(origins[key].path, key, f'"{tag}" is a new tag. Did you mean "{match}"?')


def _hidden_pictures(loadout: Loadout) -> Iterator[Fault]:
    """A path that misses the mod's own picture may find one of that name in the base game's art."""
    rules = loadout.rules
    named: dict[Key, list[str]] = {("prop", name, "pictures"): prop.pictures for name, prop in rules.prop.items()}
    named |= {("terrain", name, "picture"): [rule.picture] for name, rule in rules.terrain.items() if rule.picture}
    named |= {("terrain", name, "pictures"): rule.pictures for name, rule in rules.terrain.items() if rule.pictures}
    for key, pictures in named.items():
        sheet = loadout.stack.origins[key]
        borrowed = {picture.removeprefix(f"{BASE.id}:") for picture in pictures if picture.startswith(f"{BASE.id}:")}
        # What lies about a single file may be anyone's.
        if borrowed and not (sheet.is_base or sheet.mod.is_one_file):
            for own in pictures_of(sheet.mod):
                name = PurePosixPath(own).name.lower()
                if name in borrowed and f"{sheet.mod.id}:{own}" not in loadout.pictures.files:
                    yield Fault(sheet.path, key, f'"{name}" is the base game\'s picture. Did you mean "{own}"?')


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
                    yield f"{table}.{key}: it stands {how} {either(names)}, and no such terrain appears"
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


def warnings_about(loadout: Loadout) -> list[str]:
    """What is worth saying whenever these mods are loaded."""
    fallback = fallback_warning(loadout.rules) if loadout.layers else None
    return [*loadout.app.warnings, *map(str, slips(loadout)), *filter(None, [fallback])]
