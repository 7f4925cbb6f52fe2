"""`hexfarer check`"""

from collections.abc import Iterable, Iterator

import numpy as np

from components import Start
from components.errors import UserError, quoted
from components.rules import Rules
from game.game import Game
from game.mods.errors import RulesError, RulesProblem, format_key
from game.mods.loading import LoadedMods, load_mods, read_rules, set_up_mods
from game.mods.media import sound_faults
from game.mods.mod_code import ModError, blame_mods
from game.mods.rules_warnings import find_warnings, lost_content, why_absent
from game.mods.survey import (
    MOST_FALLBACK,
    SEED,
    Survey,
    climate_gaps,
    fallback_shares,
    sampled_area,
    sampled_climates,
    survey,
)
from game.mods.unreachable import TURNS, Trial, idle_changes, possible_words, trial
from game.saves.save_file import ReplayOrigin
from game.spec import EDITOR_MODE, TITLE_MODE
from game.storage.toml_files import load_theme
from game.terminal import say
from game.window.host import WINDOW_PLUGINS
from systems.core.schedule import PHASES
from systems.generation.endless import EndlessWorld
from systems.terrain.land import Floats

_BAR = 40
_PERCENTILES = (0, 10, 25, 50, 75, 90, 100)


def check(mods: list[str], run_code: bool) -> None:
    try:
        loadout = load_mods(mods, run_code=run_code)
    except RulesError as error:
        count = "1 fault" if len(error.faults) == 1 else f"{len(error.faults)} faults"
        raise UserError(f"{error}\n{count}.") from None
    rules = loadout.rules
    with blame_mods(loadout.mods):
        found = survey(world := EndlessWorld(SEED, rules, loadout.app.passes), loadout.app.passes)
        acts = any(not rule.at_birth for rule in rules.change.values())
        tried = trial(world) if acts else None
    # The other ways of running a mod have their own systems and keys to clash with.
    apps = [
        set_up_mods(mods, mode, WINDOW_PLUGINS, run_code=run_code).app
        for mode in (*loadout.mod_setup.modes, EDITOR_MODE)
    ]
    if loadout.mod_setup.spec.package:
        for mode in (*loadout.mod_setup.spec.modes, EDITOR_MODE, TITLE_MODE):
            read_rules(set_up_mods((), mode, WINDOW_PLUGINS))
    load_theme()
    for app in apps:
        app.schedule.ordered(PHASES)
    clashes = dict.fromkeys(warning for app in apps for warning in app.warnings)
    say(f"No faults in: {', '.join(['the base game', *(layer.name for layer in loadout.layers)])}.")
    warnings = [*map(str, find_warnings(loadout)), *sound_faults(loadout.mods), *clashes, *_refusals(loadout)]
    if warnings := [*warnings, *_too_much_fallback(rules)]:
        say(f"See the {len(warnings)} warnings at the end." if len(warnings) > 1 else "See the warning at the end.")
    if loadout.mod_setup.skipped:
        say("The mods' code was not run. Add --run-code to check it, and the keys that it declares.")
        _section("Unchecked keys", map(_unchecked, loadout.unchecked))
    _section("The world", _shape(rules, found))
    source = "dealt from the deck" if rules.world.deck else f"the fallback is {rules.fallback}"
    _section(f"Terrain, in a sample of {found.hexes:,} hexes ({source})", _shares(found))
    uneven = {name: values for name, values in sampled_climates(rules).items() if not rules.field[name].is_plain}
    _section("How mixed and shaped fields fall: so much of the world lies below each value", _falls(uneven))
    _section("Sites and rivers, per 1,000 hexes", _densities(found))
    if tried:
        _section(f"What {TURNS} turns do, in a sample of {tried.hexes:,} hexes", _shifts(tried))
        _section("Hexes that each change took in them", (f"{name}: {n:,}" for name, n in tried.firings.items() if name))
    _section("Changes that never fire", idle_changes(rules, found, tried, loadout.stack))
    _section("Overrides", _overrides(loadout))
    _section("The base game has these names too. In mods' files they mean the mod's own", rules.schema.shadowed)
    # The base game has terrains of weight 0 on purpose.
    meant = {
        key[1] for key, sheet in loadout.stack.origins.items() if sheet.is_base and key[::2] == ("terrain", "weight")
    }
    made = possible_words(rules, found)
    absent = [
        key
        for key, rule in rules.terrain.items()
        if not (found.terrain[key] or (key in made and not rule.weight)) and (rule.weight or key not in meant)
    ]
    if rules.world.deck:
        _section("Terrains that are not in the deck", filter(None, [", ".join(absent)]))
    else:
        causes = (f"{key}: {_out_of_reach(key, rules, uneven) or why_absent(key, rules, found)}" for key in absent)
        _section("Terrains that never appear", causes)
    # Another mode has no use for the usual one's sites and monsters.
    if loadout.mod_setup.spec.builds_on and loadout.app.mode in loadout.mod_setup.spec.modes:
        _section("Content that cannot appear", lost_content(rules, found))
    _section("Climates that no terrain covers", climate_gaps(rules))
    _section("Warnings", warnings)


def _section(title: str, lines: Iterable[str]) -> None:
    if indented := [f"  {line}" for line in lines]:
        say("\n".join(["", title, *indented]))


def _refusals(loadout: LoadedMods) -> Iterator[str]:
    try:
        with Game.unstarted(loadout, ReplayOrigin(seed="1", rules=loadout.rules.document)) as game:
            game.play(Start())
    except ModError:
        raise
    except UserError as error:
        yield f"Maps and the sandbox work, but a game of seed 1 does not start. {error}"


def _unchecked(fault: RulesProblem) -> str:
    _, asks, guess = fault.message.partition("Did you mean")
    return f"{fault.file}: {format_key(fault.key)}" + (f" (or did you mean{guess})" if asks else "")


def _shape(rules: Rules, found: Survey) -> Iterator[str]:
    world, area = rules.world, sampled_area(rules)
    if world.is_finite:
        yield f"{world.outline.capitalize()}: {world.hex_count:,} hex{'es' * (world.hex_count != 1)}."
    elif area.is_finite:
        yield f"It is endless, but its fields have shapes, so the sample is from within {area.radius:,} hexes of 0,0."
    if found.seeds > 1:
        yield f"The sample has {found.seeds} seeds."


def _falls(climates: dict[str, Floats]) -> Iterator[str]:
    if climates:
        width = max(map(len, climates))
        yield " " * width + "".join(f"{percent:5}%" for percent in _PERCENTILES)
        for name, values in climates.items():
            yield f"{name:{width}}" + "".join(f"{value:6.2f}" for value in np.percentile(values, _PERCENTILES))


def _out_of_reach(terrain: str, rules: Rules, climates: dict[str, Floats]) -> str | None:
    for name, (low, high) in rules.terrain[terrain].where.items():
        if name in climates and not ((climates[name] >= low) & (climates[name] <= high)).any():
            span = f"{climates[name].min():.2f} to {climates[name].max():.2f}"
            return f"it needs {name} from {low:g} to {high:g}, which no hex has: that field falls from {span}"
    return None


def _shares(found: Survey) -> Iterator[str]:
    counts = (+found.terrain).most_common()
    width = max(len(terrain) for terrain, _ in counts)
    for terrain, count in counts:
        share = "<0.01%" if count * 20_000 < found.hexes else f"{count / found.hexes:.2%}"
        yield f"{terrain:{width}} {share:>7}  {'#' * round(_BAR * count / counts[0][1])}".rstrip()


def _shifts(tried: Trial) -> Iterator[str]:
    names = sorted(tried.before | tried.most, key=lambda name: -abs(tried.after[name] - tried.before[name]))
    width = max(map(len, names))
    for name in names:
        before, after, most = (counts[name] / tried.hexes for counts in (tried.before, tried.after, tried.most))
        shift = f"  {after - before:+.2%}" if after != before else ""
        peak = f"  (up to {most:.2%} on the way)" if most > max(before, after) else ""
        if shift or peak:
            yield f"{name:{width}} {before:7.2%} -> {after:7.2%}{shift}{peak}"
    yield "Every other share ends as it began." if tried.most != tried.before else "Every share ends as it began."


def _densities(found: Survey) -> Iterator[str]:
    counts = found.sites.most_common()
    if found.river_hexes:
        counts.append(("river hexes", found.river_hexes))
    width = max((len(name) for name, _ in counts), default=0)
    return (f"{name:{width}} {1000 * count / found.hexes:6.1f}" for name, count in counts)


def _overrides(loadout: LoadedMods) -> Iterator[str]:
    names = {layer.mod: layer.name for layer in loadout.layers}
    for key, loser, winner, old, new in loadout.stack.overrides:
        beaten = names.get(loser.mod, "the base game")
        yield f"{format_key(key)}: {names[winner.mod]} ({quoted(new)}) overrides {beaten} ({quoted(old)})"
    for key, sheet, remover in loadout.stack.wiped:
        yield f"{format_key(key)}: {remover} takes away what {names[sheet.mod]} added"
    removed = loadout.stack.removed_by
    for key, name in removed.items():
        if key[:-1] not in removed:
            yield f"{format_key(key)}: {name} {'replaces' if key in loadout.stack.origins else 'removes'} it"


def _too_much_fallback(rules: Rules) -> Iterator[str]:
    uncovered, banned_out = fallback_shares(rules)
    if uncovered + banned_out > MOST_FALLBACK:
        yield (
            f"{uncovered + banned_out:.0%} of the world is the fallback, {rules.fallback}: {uncovered:.0%} "
            f"in climates that no terrain covers, and {banned_out:.0%} where bans leave nothing."
        )
