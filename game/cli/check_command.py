"""`hexfarer check`: validates some mods, and prints a report on the world that they make."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from components import Start
from components.errors import UserError, quoted
from components.rules import Rules
from game.game import Game
from game.mods.climate_gaps import MAX_FALLBACK_SHARE, Climates, climate_gaps, fallback_shares, sampled_climates
from game.mods.loading import LoadedMods, load_mods, read_rules, set_up_mods
from game.mods.media import load_icon, load_theme, sound_errors
from game.mods.mod_code import ModError, blame_mods
from game.mods.rules_files import RulesError, RulesProblem
from game.mods.rules_warnings import find_warnings
from game.mods.sample_areas import sampled_region
from game.mods.survey import Survey, survey_world
from game.mods.unreachable import (
    TRIAL_TURNS,
    Absence,
    ChangeTrial,
    absent_terrains,
    changes_that_never_fire,
    content_that_cannot_appear,
    try_changes,
)
from game.saves.save_file import ReplayOrigin
from game.spec import EDITOR_MODE, TITLE_MODE
from game.terminal import count_of, say
from game.toml_files import format_key
from game.window.host import WINDOW_PLUGINS
from systems.core.schedule import PHASES

_LONGEST_BAR = 40
_PERCENTILES = (0, 10, 25, 50, 75, 90, 100)
# A terrain with a smaller share of the hexes is shown as "<0.01%", because it would be rounded to 0.00%.
_SMALLEST_SHARE_SHOWN = 0.00005


def check(mods: list[str], run_code: bool, list_all: bool) -> None:
    """Loads the mods, generates a sample of their world, and prints a report with any warnings.

    With `list_all`, the report names the base game's content that cannot appear, and does not only count it.
    Raises UserError, with a list of the errors, if the mods cannot be loaded or no seed makes a world.
    """
    try:
        loaded = load_mods(mods, run_code=run_code)
    except RulesError as error:
        raise UserError(f"{error}\n{count_of(len(error.problems), 'fault')}.") from None
    rules = loaded.rules
    with blame_mods(loaded.mods):
        survey = survey_world(rules, loaded.app.passes)
    if not survey.seeds:
        raise UserError(f"None of the seeds 1 to {survey.seeds_tried} makes a world. {survey.failures['1']}")
    changes_in_play = any(not change.at_birth for change in rules.change.values())
    trial = try_changes(rules, survey) if changes_in_play else None
    plugin_warnings = _check_every_mode(mods, loaded, run_code)

    names = ["the base game", *(parsed.name for parsed in loaded.parsed_mods)]
    say(f"No faults in: {', '.join(names)}.")
    warnings = [
        *map(str, find_warnings(loaded)),
        *sound_errors(loaded.mods),
        *plugin_warnings,
        *_failed_seeds(survey),
        *_startup_failure(loaded, survey.seeds[0]),
        *_too_much_fallback(rules),
    ]
    if warnings:
        say(f"See the {len(warnings)} warnings at the end." if len(warnings) > 1 else "See the warning at the end.")
    if loaded.mod_setup.skipped:
        say("The mods' code was not run. Add --run-code to check it, and the keys that it declares.")
        _print_section("Unchecked keys", map(_describe_unchecked_key, loaded.unchecked_keys))
    _print_report(loaded, survey, trial, list_all)
    _print_section("Warnings", warnings)


def _check_every_mode(mods: list[str], loaded: LoadedMods, run_code: bool) -> list[str]:
    """Builds the plugins of every game mode as the window would, and returns the plugins' warnings.

    Raises UserError if a mode cannot be built.

    All modes are built because each has its own systems and key bindings, and a mod may conflict with any of them.
    """
    setup = loaded.mod_setup
    apps = [set_up_mods(mods, mode, WINDOW_PLUGINS, run_code=run_code).app for mode in (*setup.modes, EDITOR_MODE)]
    if setup.spec.package:
        for mode in (*setup.spec.modes, EDITOR_MODE, TITLE_MODE):
            read_rules(set_up_mods((), mode, WINDOW_PLUGINS))
    load_theme()
    load_icon()
    for app in apps:
        # This call is only a check: it raises an error if the systems' `before` and `after` constraints conflict.
        app.schedule.ordered(PHASES)
    return list(dict.fromkeys(warning for app in apps for warning in app.warnings))


def _failed_seeds(survey: Survey) -> Iterator[str]:
    """Yields a warning if some of the seeds that were tried make no world, with the first such seed's error."""
    if survey.failures:
        first_error = next(iter(survey.failures.values()))
        share = f"{len(survey.failures)} of the {survey.seeds_tried} seeds tried"
        yield f"No world can be made with {share} ({', '.join(survey.failures)}). {first_error}"


def _startup_failure(loaded: LoadedMods, seed: str) -> Iterator[str]:
    """Tries to start a game, and yields a warning if the game refuses to start in this world."""
    try:
        with Game.unstarted(loaded, ReplayOrigin(seed=seed, rules=loaded.rules.document)) as game:
            game.play(Start())
    except ModError:
        raise
    except UserError as error:
        yield f"Maps and the sandbox work, but a game of seed {seed} does not start. {error}"


def _too_much_fallback(rules: Rules) -> Iterator[str]:
    """Yields a warning if too many hexes get the fallback terrain, which grows where no other terrain fits."""
    shares = fallback_shares(rules)
    if sum(shares) > MAX_FALLBACK_SHARE:
        yield (
            f"{sum(shares):.0%} of the world is the fallback, {rules.fallback}: {shares.uncovered_climate:.0%} "
            f"in climates that no terrain covers, and {shares.banned:.0%} where bans leave nothing."
        )


def _print_report(loaded: LoadedMods, survey: Survey, trial: ChangeTrial | None, list_all: bool) -> None:
    """Prints each section of the report on the sampled world. `trial` is None if no `[change]` rule runs in play."""
    rules = loaded.rules
    uneven_climates = {
        name: values for name, values in sampled_climates(rules).items() if not rules.field[name].is_plain
    }
    source = "dealt from the deck" if rules.world.is_all_dealt else f"the fallback is {rules.fallback}"
    _print_section("The world", _world_shape_lines(rules, survey))
    _print_section(f"Terrain, in a sample of {survey.hex_count:,} hexes ({source})", _terrain_share_lines(survey))
    _print_section(
        "How fields with a shape, mix or picture fall: so much of the world lies below each value",
        _percentile_lines(uneven_climates),
    )
    _print_section("Sites and rivers, per 1,000 hexes", _density_lines(survey))
    _print_section("Sites that the mods' roads miss", _roadless_lines(loaded, survey))
    _print_section("Hexes of the sample that the mods' changes took at birth", _birth_lines(loaded, survey))
    if trial:
        _print_section(f"What {TRIAL_TURNS} turns do, in a sample of {trial.hex_count:,} hexes", _trial_lines(trial))
        firings = (f"{name}: {count:,}" for name, count in trial.firings.items() if name)
        _print_section("Hexes that each change took in them", firings)
    _print_section("Changes that never fire", changes_that_never_fire(rules, survey, trial, loaded.merged))
    _print_section("Overrides", _override_lines(loaded))
    _print_section("The base game has these names too. In mods' files they mean the mod's own", rules.schema.shadowed)
    _print_absences(loaded, survey, uneven_climates, list_all)
    _print_section("Climates that no terrain covers", climate_gaps(rules))


def _print_absences(loaded: LoadedMods, survey: Survey, uneven_climates: Climates, list_all: bool) -> None:
    """Prints the terrains and other content that never appear.

    A world of its own lacks much of the base game on purpose. Unless `list_all` is set, entries that no mod has touched
    are therefore only counted.
    """
    spec = loaded.mod_setup.spec
    is_touched = loaded.merged.is_touched_by_mod
    # A mode that a mod adds does not use the base game's sites and monsters, so their absence does not matter there.
    uses_base_content = spec.builds_on and loaded.app.mode in spec.modes
    absences = list(absent_terrains(loaded.rules, survey, loaded.merged, uneven_climates))
    for absence in content_that_cannot_appear(loaded.rules, survey):
        if uses_base_content or is_touched(absence.key):
            absences.append(absence)
    named = [absence for absence in absences if list_all or is_touched(absence.key)]
    folded = [absence for absence in absences if absence not in named]

    terrain_lines = [f"{absence.name}: {absence.reason}" for absence in named if absence.table == "terrain"]
    other_lines = [f"{format_key(absence.key)}: {absence.reason}" for absence in named if absence.table != "terrain"]
    _print_section("Terrains that never appear", terrain_lines)
    _print_section("Content that cannot appear", other_lines)
    if folded:
        say(f"\nOf the base game, the sample lacks {_count_by_table(folded)}. Add --all to see which, and why.")


def _count_by_table(absences: list[Absence]) -> str:
    """Returns a phrase such as "12 terrains, 1 site and rivers"."""
    keys = dict.fromkeys(absence.key for absence in absences)
    counts = Counter(key[0] for key in keys)
    *others, last = (table if table == "rivers" else count_of(count, table) for table, count in counts.items())
    return f"{', '.join(others)} and {last}" if others else last


def _print_section(title: str, lines: Iterable[str]) -> None:
    """Prints a title with indented lines under it, or nothing if there are no lines."""
    indented = [f"  {line}" for line in lines]
    if indented:
        say("\n".join(["", title, *indented]))


def _describe_unchecked_key(problem: RulesProblem) -> str:
    """Returns a report line with the file and name of an unknown key, and the spelling suggestion if there is one."""
    line = f"{problem.file}: {format_key(problem.key)}"
    guess = problem.message.partition("Did you mean")[2]
    return f"{line} (or did you mean{guess})" if guess else line


def _world_shape_lines(rules: Rules, survey: Survey) -> Iterator[str]:
    """Yields the report's lines about the world's shape and size, and about how the world was sampled."""
    world = rules.world
    area = sampled_region(rules)
    if world.is_finite:
        yield f"{world.outline.capitalize()}: {count_of(world.hex_count, 'hex', 'hexes')}."
    elif area.is_finite:
        yield f"It is endless, but its fields have shapes, so the sample is from within {area.radius:,} hexes of 0,0."
    if world.deck and not world.is_all_dealt:
        yield f"The deck deals {count_of(world.deck_size, 'tile')} round 0,0, and the rest grows."
    if len(survey.seeds) > 1:
        yield f"The sample has {len(survey.seeds)} seeds."
    if rules.whole_world_keys and not survey.failures:
        keys = ", ".join(map(format_key, rules.whole_world_keys))
        yield f"Each of the seeds 1 to {survey.seeds_tried} meets {keys}. Other seeds were not tried."


def _terrain_share_lines(survey: Survey) -> Iterator[str]:
    """Yields a bar chart of the terrains in the sample, the commonest first."""
    counts = {terrain: count for terrain, count in survey.terrain.most_common() if count}
    name_width = max(map(len, counts))
    for terrain, count in counts.items():
        share = count / survey.hex_count
        percentage = "<0.01%" if share < _SMALLEST_SHARE_SHOWN else f"{share:.2%}"
        bar = "#" * round(_LONGEST_BAR * count / max(counts.values()))
        yield f"{terrain:{name_width}} {percentage:>7}  {bar}".rstrip()


def _percentile_lines(climates: Climates) -> Iterator[str]:
    """Yields a text table with a row for each climate field, which shows the percentiles of the field's values."""
    if climates:
        name_width = max(map(len, climates))
        yield " " * name_width + "".join(f"{percentile:5}%" for percentile in _PERCENTILES)
        for name, values in climates.items():
            yield f"{name:{name_width}}" + "".join(f"{value:6.2f}" for value in np.percentile(values, _PERCENTILES))


def _density_lines(survey: Survey) -> Iterator[str]:
    """Yields a line for each kind of site, and one for rivers, with its count per 1,000 sampled hexes."""
    counts = survey.sites.most_common()
    if survey.river_hexes:
        counts.append(("river hexes", survey.river_hexes))
    name_width = max((len(name) for name, _ in counts), default=0)
    for name, count in counts:
        yield f"{name:{name_width}} {1000 * count / survey.hex_count:6.1f}"


def _roadless_lines(loaded: LoadedMods, survey: Survey) -> Iterator[str]:
    """Yields a line for each road of a mod that fails to reach some of the sites that it connects."""
    for name, road in loaded.rules.road.items():
        missed = sum(survey.roadless_sites[site] for site in road.connects)
        if missed and loaded.merged.is_touched_by_mod(("road", name)):
            total = sum(survey.sites[site] for site in road.connects)
            yield (
                f"road.{name} misses {missed:,} of {total:,} sites. It joins only sites within its `reach` of "
                f"{road.reach}, and needs a nearly straight way over passable ground"
            )


def _birth_lines(loaded: LoadedMods, survey: Survey) -> Iterator[str]:
    """Yields a line for each `at_birth` rule of a mod that fired, with the number of hexes that it changed."""
    for name in loaded.rules.change:
        if survey.birth_firings[name] and loaded.merged.is_touched_by_mod(("change", name)):
            yield f"{name}: {survey.birth_firings[name]:,}"


def _trial_lines(trial: ChangeTrial) -> Iterator[str]:
    """Yields a line for each terrain or tile state whose share of the hexes was altered by the `[change]` rules.

    The largest difference between the first and the last turn comes first.
    """
    names = sorted(trial.before | trial.peak, key=lambda name: -abs(trial.after[name] - trial.before[name]))
    name_width = max(map(len, names))
    for name in names:
        before = trial.before[name] / trial.hex_count
        after = trial.after[name] / trial.hex_count
        peak = trial.peak[name] / trial.hex_count
        difference = f"  {after - before:+.2%}" if after != before else ""
        peak_note = f"  (up to {peak:.2%} on the way)" if peak > max(before, after) else ""
        if difference or peak_note:
            yield f"{name:{name_width}} {before:7.2%} -> {after:7.2%}{difference}{peak_note}"
    yield "Every other share ends as it began." if trial.peak != trial.before else "Every share ends as it began."


def _override_lines(loaded: LoadedMods) -> Iterator[str]:
    """Yields a report line for each rules key that a mod overrides, replaces or removes."""
    merged = loaded.merged
    mod_names = {parsed.mod: parsed.name for parsed in loaded.parsed_mods}
    for key, old_file, new_file, old_value, new_value in merged.overrides:
        winner = f"{mod_names[new_file.mod]} ({quoted(new_value)})"
        loser = f"{mod_names.get(old_file.mod, 'the base game')} ({quoted(old_value)})"
        yield f"{format_key(key)}: {winner} overrides {loser}"
    for key, added_in, remover in merged.removed_additions:
        yield f"{format_key(key)}: {remover} takes away what {mod_names[added_in.mod]} added"
    for key, remover in merged.removed_by.items():
        # If a whole table was removed, only the table is reported, and not each key inside it.
        if key[:-1] not in merged.removed_by:
            yield f"{format_key(key)}: {remover} {'replaces' if key in merged.origins else 'removes'} it"
