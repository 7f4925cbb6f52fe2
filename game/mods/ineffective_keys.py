"""Warns of keys that a mod sets but that have no effect, such as a `move_cost` on impassable ground."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from components.errors import quoted
from components.rules import ChangeRule, Rules, SiteRule, StateRule
from components.rules.values import ELEVATION, SLOPES
from game.mods.loading import LoadedMods
from game.mods.rules_files import RulesProblem, leaf_values
from game.toml_files import KeyPath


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


def keys_without_effect(loaded: LoadedMods) -> Iterator[RulesProblem]:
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
    for key, value in leaf_values(rules.document):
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


_ADVICE_FOR_DECK = {
    "where": "Its tiles fall in any climate. Take this key out, or take the deck out to let the land grow.",
    "never_beside": "Any two of its tiles may touch. Take this key out, or take the deck out to let the land grow.",
    "weight": "Change the terrain's count in the deck instead.",
}


def keys_ignored_by_deck(loaded: LoadedMods) -> Iterator[RulesProblem]:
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
    for key, names in resulting_terrains(rules).items():
        is_at_birth = key[0] == "change" and rules.change[str(key[1])].at_birth
        terrains = rules.outcome_terrains(names)
        if len(terrains) > 1 and not is_at_birth and loaded.merged.mod_file_that_sets(key):
            chosen.update(terrains)
    return chosen


def resulting_terrains(rules: Rules) -> dict[KeyPath, str | list[str] | None]:
    """Returns the values of the keys that turn a tile into another terrain, keyed by key path.

    These keys are `to` in each `[change]` rule, and `leaves` in each `[state]`.
    """
    values: dict[KeyPath, str | list[str] | None] = {}
    values |= {("change", name, "to"): change.to for name, change in rules.change.items()}
    values |= {("state", name, "leaves"): state.leaves for name, state in rules.state.items()}
    return values
