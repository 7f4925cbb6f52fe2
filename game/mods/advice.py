"""What is allowed in the rules, but probably not what the modder meant."""

from collections.abc import Iterator

from components.errors import nearest
from components.rules import Rules
from game.mods.faults import Fault
from game.mods.loading import Loadout
from game.mods.survey import Survey, fallback_warning


def slips(loadout: Loadout) -> Iterator[Fault]:
    """Near-misses of a name, and keys that have no effect."""
    stack, rules = loadout.stack, loadout.rules
    for table, shape in rules.schema.tables.items():
        for entry in stack.entries(table) if shape.most_entries else ():
            sheet = stack.origins[table, entry]
            others = [other for other in stack.entries(table) if stack.origins[table, other].mod != sheet.mod]
            if not sheet.is_base and (match := nearest(entry, others, closeness=0.8)):
                yield Fault(sheet.path, (table, entry), f'is a new {table}. Did you mean to change "{match}"?')
    for terrain, rule in rules.terrain.items():
        idle = ("chance",) if rule.inside is None else ("weight", "change_chance", "becomes")
        for key in (("terrain", terrain, name) for name in idle):
            if (origin := stack.origins.get(key)) and not origin.is_base:
                cause = (
                    "without `inside`. To make it rarer, lower its weight" if rule.inside is None else "with `inside`"
                )
                yield Fault(origin.path, key, f"has no effect {cause}.")
    base_tags = [
        tag
        for terrain, rule in rules.terrain.items()
        if rule.tags and stack.origins["terrain", terrain, "tags"].is_base
        for tag in rule.tags
    ]
    for terrain, rule in rules.terrain.items():
        key = ("terrain", terrain, "tags")
        if (origin := stack.origins.get(key)) and not origin.is_base:
            for tag in rule.tags:
                if tag not in base_tags and (match := nearest(tag, base_tags, closeness=0.75)):
                    yield Fault(origin.path, key, f'"{tag}" is a new tag. Did you mean "{match}"?')
    for sheet in (sheet for layer in loadout.layers for sheet in layer.sheets):
        for terrain, table in sheet.data.get("terrain", {}).items():
            for name in ("where", "becomes"):
                if (
                    isinstance(table, dict)
                    and table.get(name) == {}
                    and getattr(rules.terrain.get(terrain), name, None)
                ):
                    advice = f'tables merge, so this changes nothing. Use mod.replaces = ["terrain.{terrain}.{name}"].'
                    yield Fault(sheet.path, ("terrain", terrain, name), advice)


def why_absent(terrain: str, rules: Rules, found: Survey) -> str:
    rule = rules.terrain[terrain]
    for name, (low, high) in rule.where.items():
        field_low, field_high = rules.field[name].range
        if max(low, field_low) >= min(high, field_high):
            return f"it needs {name} from {low:g} to {high:g}, but that field runs from {field_low:g} to {field_high:g}"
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
    """Any entry is lost whose `on` or `beside` names only terrains that never appear."""
    for table, shape in rules.schema.tables.items():
        for key, entry in rules.entries(shape.models[0]).items() if shape.most_entries else ():
            needs = {word: names for word in ("on", "beside") if isinstance(names := getattr(entry, word, None), list)}
            unmet = [(word, names) for word, names in needs.items() if not _appears(names, rules, found)]
            if unmet:
                word, names = unmet[0]
                yield f"{table}.{key}: it stands {word} {' or '.join(names) or 'nothing'}, and no such terrain appears"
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
