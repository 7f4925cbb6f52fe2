"""Finds content that a player would never see: absent terrains and sites, and `[change]` rules that never fire.

In this module, a *word* is anything that a rule's conditions on a hex can name: a terrain id, a tag, a site, a tile
state, "river" or "road".
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from components import HexPos
from components.cell import Cell
from components.rules import ChangeRule, EdgeRule, PlaceTest, Rules, Table
from game.mods.climate_gaps import Climates
from game.mods.merging import MergedRules
from game.mods.place_analysis import PlaceTestAnalysis, find_impossible_climate
from game.mods.sample_areas import sampled_region, whole_region
from game.mods.survey import Survey
from systems.terrain.cell_grid import CellGrid, Codes
from systems.terrain.changes import reach_in_play, run_land_turn
from systems.terrain.land import BLOCK_SIZE, Land
from systems.terrain.places import join_with_or

TRIAL_TURNS = 50
# These keys of a `[change]` rule decide where and when the rule may fire.
_CONDITION_KEYS = {*PlaceTest.model_fields, "during", "at_birth", "after"}


class Absence(NamedTuple):
    """An entry of the rules that never appears in the world. For the rivers, which are no entry, `name` is ""."""

    table: str
    name: str
    reason: str

    @property
    def key(self) -> tuple[str, ...]:
        return (self.table, self.name) if self.name else (self.table,)


@dataclass
class ChangeTrial:
    """The result of running the `[change]` rules on a sample of the world for some turns."""

    hex_count: int
    # The number of hexes with each terrain and each tile state: before the first turn, after the last, and at the peak.
    before: Counter[str]
    after: Counter[str] = field(default_factory=Counter)
    peak: Counter[str] = field(default_factory=Counter)
    # For each `[change]` rule, the number of hexes on which it fired, summed over all the turns.
    firings: Counter[str] = field(default_factory=Counter)


class _SampledLand(CellGrid):
    """Areas of hexes from all over the world, on which the `[change]` rules are tried out.

    The land between the areas is not generated. So each area has a border, `margin` hexes wide, that the rules can
    read but never alter.
    """

    def __init__(self, lands: list[Land], margin: int) -> None:
        super().__init__(lands[0].seed, lands[0].rules)
        for land in lands:
            codes = self.cell_palette.encode_land(land)
            can_change = land.interior(margin) & sampled_region(land.rules).holds(*land.coordinates)
            # `[change]` rules alter only hexes that are marked as grown, so the border is left unmarked.
            codes = np.where(can_change, self.cell_palette.as_grown(codes), codes)
            qs, rs = np.broadcast_arrays(*land.coordinates)
            self.write(qs.ravel(), rs.ravel(), codes.ravel())

    def initial_codes(self, corner: HexPos) -> Codes:
        """Returns the cell codes of a block before the sample is written into it. The code 0 is an empty hex."""
        return np.zeros((BLOCK_SIZE, BLOCK_SIZE), np.intp)

    def count_terrains_and_states(self) -> Counter[str]:
        """Counts the hexes of each terrain and each tile state in the sample, except for the areas' borders."""
        totals: Counter[str] = Counter()
        for code, count_by_block in sorted(self._counts_by_code.items()):
            cell = self.cell_palette.cells[code]
            if cell.grown:
                names = [cell.terrain, *(f"state {state}" for state in cell.states)]
                totals.update(dict.fromkeys(names, sum(count_by_block.values())))
        return totals


def try_changes(rules: Rules, survey: Survey) -> ChangeTrial:
    """Runs the `[change]` rules on the survey's land for TRIAL_TURNS turns, and returns what they did."""
    is_whole_world = rules.world.is_finite and whole_region(rules) is not None
    land = _SampledLand(survey.lands, 0 if is_whole_world else reach_in_play(rules))
    before = land.count_terrains_and_states()
    trial = ChangeTrial(sum(before[terrain] for terrain in rules.terrain), before)
    for turn in range(1, TRIAL_TURNS + 1):
        trial.firings.update({batch.rule: len(batch.qs) for batch in run_land_turn(land, turn)})
        trial.after = land.count_terrains_and_states()
        trial.peak |= trial.after
    return trial


def changes_that_never_fire(
    rules: Rules, survey: Survey, trial: ChangeTrial | None, merged: MergedRules
) -> Iterator[str]:
    """Yields a report line for each `[change]` rule of a mod that cannot fire, or that never fired in the sample."""
    words_in_play = _words_in_play(rules, survey)
    for name, change in rules.change.items():
        has_fired = survey.birth_firings[name] or (trial and trial.firings[name])
        if has_fired or not merged.is_touched_by_mod(("change", name)):
            continue
        cause = _why_change_is_impossible(name, rules) or _why_change_is_overruled(name, rules)
        if change.at_birth:
            cause = cause or _why_change_fails_at_birth(name, rules, survey)
        missing_in_play = _missing_words(change, words_in_play)
        if cause:
            yield f"change.{name} can never fire: {cause}"
        elif missing_in_play and not change.at_birth:
            yield (
                f"change.{name} can never fire by itself: it needs {join_with_or(missing_in_play)}, which neither "
                "grows nor comes of a change. Only the editor, planting or a mod's code can start it"
            )
        elif change.at_birth and change.to and rules.world.deck:
            yield f"change.{name} never fired in the sample. No change at birth alters the terrain of a dealt tile"
        else:
            yield f"change.{name} never fired in the sample"


def _why_change_fails_at_birth(name: str, rules: Rules, survey: Survey) -> str | None:
    """Returns a reason if the named `at_birth` rule needs something that the land lacks when the rule reads it."""
    if name not in survey.words_at_birth:
        return "the changes pass is switched off"
    needed = _missing_words(rules.change[name], survey.words_at_birth[name])
    # The sample of an endless world lies far from the dealt tiles.
    if needed is None or not _words_of(rules, _dealt_terrains(rules)).isdisjoint(needed):
        return None
    for other_name, other in rules.change.items():
        made = {other.set, *_words_of(rules, rules.outcome_terrains(other.to))}
        if survey.birth_firings[other_name] and not made.isdisjoint(needed):
            cause = f"it needs {join_with_or(needed)}, but does not see what change.{other_name} makes"
            return f'{cause}. Give it `after = "{other_name}"`'
    return f"it needs {join_with_or(needed)}, and no new land has that before its sites"


def _why_change_is_impossible(name: str, rules: Rules) -> str | None:
    """Returns why the named `[change]` rule can never alter a hex, or None if it might."""
    change = rules.change[name]
    if change.count == 0:
        return "its count is 0"
    if change.count is None and not change.chance:
        return "its chance is 0"
    if change.during is not None and not any(period in rules.period for period in change.during):
        return "`during` names no period that these rules have"
    impossible = PlaceTestAnalysis(rules, change, name).why_impossible()
    if impossible:
        return f"{impossible.cause}. {impossible.advice}"
    new_terrains = set(rules.outcome_terrains(change.to))
    on = set(change.on or ())
    keeps_terrain = not new_terrains or (len(new_terrains) == 1 and on == new_terrains)
    keeps_states = not change.clear and (not change.set or on == {change.set})
    if keeps_terrain and keeps_states:
        return "it would leave every hex that suits as it is"
    return None


def _why_change_is_overruled(name: str, rules: Rules) -> str | None:
    """Returns a reason if a later `[change]` rule always fires on the same hexes as the named rule, or else None.

    When two rules fire on one hex, the later rule wins, so the named rule would never take effect.
    """
    # A rule with a `count` keeps its hexes.
    if rules.change[name].count:
        return None
    conditions = rules.change[name].model_dump(include=_CONDITION_KEYS)
    names = list(rules.change)
    for later_name in names[names.index(name) + 1 :]:
        later = rules.change[later_name]
        is_thinned_out = later.chance < 1 or later.chance_from or later.spacing > 1 or later.count is not None
        always_fires = not is_thinned_out and later.on and later.to
        # The later rule skips hexes that already have its `to` terrain, so the earlier rule can still fire on those.
        skips_hexes = not _words_of(rules, rules.outcome_terrains(later.to)).isdisjoint(later.on or ())
        if always_fires and not skips_hexes and later.model_dump(include=_CONDITION_KEYS) == conditions:
            return f"change.{later_name} has the same test and is written later, so it always wins"
    return None


def absent_terrains(rules: Rules, survey: Survey, merged: MergedRules, uneven_climates: Climates) -> Iterator[Absence]:
    """Yields the terrains that never appear in the sampled world, except those that are not meant to be generated.

    `uneven_climates` has sampled values of the fields that are not plain noise, which may not reach every value.
    """
    words_in_play = _words_in_play(rules, survey)
    for name, terrain in rules.terrain.items():
        weight_file = merged.origins.get(("terrain", name, "weight"))
        has_base_weight = weight_file is not None and weight_file.is_base
        # A terrain with weight 0 is absent on purpose if the base game set that weight, or if a `[change]` rule creates
        # it.
        is_deliberate = not terrain.weight and (has_base_weight or name in words_in_play)
        if not (survey.terrain[name] or name in _dealt_terrains(rules) or is_deliberate):
            yield Absence("terrain", name, _why_terrain_is_absent(name, rules, survey, uneven_climates))


def _why_terrain_is_absent(name: str, rules: Rules, survey: Survey, uneven_climates: Climates) -> str:
    """Returns the likeliest reason why the named terrain does not appear in the sampled world."""
    if rules.world.is_all_dealt:
        return "it is not in the deck"
    # Another terrain may have this id as a tag, and then the word proves nothing.
    is_also_tag = any(name in other.tags for other in rules.terrain.values())
    if not is_also_tag and any(name in words for words in survey.words_at_birth.values()):
        return "changes at birth replace all of it"
    terrain = rules.terrain[name]
    for field_name, (low, high) in terrain.where.items():
        values = uneven_climates.get(field_name)
        if values is not None and not ((values >= low) & (values <= high)).any():
            actual = f"{values.min():.2f} to {values.max():.2f}"
            return f"it needs {field_name} from {low:g} to {high:g}, which no hex has: that field falls from {actual}"
    impossible = find_impossible_climate(terrain.where, rules)
    if impossible:
        return impossible.cause
    if terrain.inside is not None:
        if "inside" in rules.generation.skip_passes:
            return "the inside pass is switched off"
        if terrain.chance == 0:
            return "its chance is 0"
        if not _any_terrain_appears(terrain.inside, rules, survey):
            return "nothing that it grows inside appears"
        return "no tile of the sample had six neighbours that suit it, in its climate and with the luck"
    if terrain.weight == 0:
        return "its weight is 0"
    return "its climate or its weight is too small for the sample, or bans shut it out"


def content_that_cannot_appear(rules: Rules, survey: Survey) -> Iterator[Absence]:
    """Yields each entry of the rules that needs a terrain, tag or site which never appears.

    Sites and rivers that are missing from the sampled world are yielded too.
    """
    words = _words_in_play(rules, survey)
    for table, spec in rules.schema.tables.items():
        if not spec.max_entries:
            continue
        for name, entry in rules.named(table).items():
            unmet = [(needed, distance) for needed, distance in _words_needed_by(entry) if words.isdisjoint(needed)]
            for needed, distance in unmet:
                preposition = {0: "on", 1: "beside"}.get(distance, "near")
                reason = f"it stands {preposition} {join_with_or(needed)}, and no such terrain appears"
                yield Absence(table, name, reason)
            if table == "site" and not unmet and not survey.sites[name]:
                yield Absence(table, name, _why_no_site(name, rules))
    if not survey.river_hexes and "rivers" not in rules.generation.skip_passes:
        yield Absence("rivers", "", _why_no_rivers(rules, survey))


def _why_no_site(name: str, rules: Rules) -> str:
    """Returns why the sample has no site of a kind, although the world has all that the site needs."""
    if "sites" in rules.generation.skip_passes:
        return "the sites pass is switched off"
    return "its count is 0" if rules.site[name].count == 0 else "none in the sample"


def _words_needed_by(entry: Table) -> list[tuple[list[str], int]]:
    """Returns what an entry needs around its hex, as pairs of (names, distance).

    For each pair, one of the names (terrain ids, tags, sites or tile states) must be found within that distance.
    """
    if isinstance(entry, EdgeRule):
        return [(entry.between[:1], 0), (entry.between[1:], 1)]
    if isinstance(entry, PlaceTest) and entry.of_wild_land:
        return entry.words_needed
    return []


def _why_no_rivers(rules: Rules, survey: Survey) -> str:
    """Returns the likeliest reason why the sampled world has no rivers."""
    if not rules.rivers.height:
        return "rivers.height names no field"
    if not _any_terrain_appears(rules.rivers.rise_on, rules, survey):
        return f"they rise on {join_with_or(rules.rivers.rise_on)}, and no such terrain appears"
    return "none in the sample"


def _any_terrain_appears(ids_or_tags: list[str], rules: Rules, survey: Survey) -> bool:
    return any(survey.terrain[name] and terrain.matches(name, ids_or_tags) for name, terrain in rules.terrain.items())


def _dealt_terrains(rules: Rules) -> list[str]:
    return [terrain for terrain, count in rules.world.deck.items() if count]


def _words_in_play(rules: Rules, survey: Survey) -> set[str]:
    """Returns every terrain id, tag, site and tile state that can occur in play, and "river" and "road" if they do.

    That includes what world generation creates, and what the `[change]` rules can create from it over time.
    """
    words = _words_of(rules, [*+survey.terrain, *_dealt_terrains(rules)]) | {*survey.sites, *survey.states}
    if survey.river_hexes:
        words.add("river")
    if survey.road_hexes:
        words.add("road")
    # One `[change]` rule may create what another needs. One pass per rule is enough to follow the longest such chain.
    for _ in range(len(rules.change) + 1):
        enabled = [change for change in rules.change.values() if _missing_words(change, words) is None]
        results = [change.to for change in enabled]
        results += [state.leaves for name, state in rules.state.items() if name in words]
        words.update(change.set for change in enabled if change.set)
        for result in results:
            words |= _words_of(rules, rules.outcome_terrains(result))
    return words


def _words_of(rules: Rules, terrains: Iterable[str]) -> set[str]:
    """Returns the ids and the tags of these terrains."""
    return {word for terrain in terrains for word in Cell(terrain).words(rules)}


def _missing_words(change: ChangeRule, available: set[str]) -> list[str] | None:
    """Returns the terrains, tags, sites or tile states for lack of which a `[change]` rule cannot fire.

    The rule needs any one of the returned names, and none is in `available`. Returns None if the rule lacks nothing.
    """
    return next((needed for needed, _ in change.words_needed if available.isdisjoint(needed)), None)
