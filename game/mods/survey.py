"""Generates a sample of the world for `hexfarer check`, and counts what is in it.

The sample is always taken with the same seeds, so a report changes only when the rules do.
"""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from components import River, Road, Site, States
from components.errors import UserError
from components.rules import Rules
from game.mods.sample_areas import Area, sampled_region, typical_areas, whole_region
from systems.core.registries import GenerationPasses
from systems.generation.change_pass import BirthRound, apply_birth_changes, birth_rounds, run_birth_round
from systems.generation.endless import EndlessWorld
from systems.terrain.land import Land

_MAX_SEEDS = 8
# Whether a `count` can be met depends on the seed, so such a world is tried with several seeds even if it is large.
_MIN_SEEDS_FOR_A_COUNT = 4
# A small world gets as many seeds as fit into this many generated hexes. The passes need a margin round each world,
# which takes most of the time.
_HEXES_FOR_ALL_SEEDS = 500_000
_USUAL_MARGIN = 100


@dataclass
class Survey:
    """What a sample of the world holds. Every count is a number of hexes, summed over all the seeds."""

    # The seeds that made a world.
    seeds: list[str] = field(default_factory=list)
    # For each other seed that was tried, the reason why it made no world, such as a `count` that cannot be met.
    failures: dict[str, str] = field(default_factory=dict)
    # The land that the first of `seeds` made.
    lands: list[Land] = field(default_factory=list)
    hex_count: int = 0
    terrain: Counter[str] = field(default_factory=Counter)
    sites: Counter[str] = field(default_factory=Counter)
    states: Counter[str] = field(default_factory=Counter)
    river_hexes: int = 0
    road_hexes: int = 0
    # For each kind of site, the number that no road leads to.
    roadless_sites: Counter[str] = field(default_factory=Counter)
    # For each `at_birth` rule, the number of hexes that it changed.
    birth_firings: Counter[str] = field(default_factory=Counter)
    # For each `at_birth` rule, the terrain ids, tags and other words of the land that the rule read.
    words_at_birth: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    @property
    def seeds_tried(self) -> int:
        return len(self.seeds) + len(self.failures)


def survey_world(rules: Rules, passes: GenerationPasses) -> Survey:
    """Generates a sample of the world, and counts its terrains, sites, rivers and roads.

    A small world is generated whole and with several seeds, so that the counts depend less on luck.
    """
    whole = whole_region(rules)
    rounds: list[BirthRound] = []
    passes = _recording_births(passes, rounds)
    survey = Survey()
    for number in range(1, _seed_count(rules, whole) + 1):
        world = EndlessWorld(str(number), rules, passes)
        rounds.clear()
        try:
            world.check()
        except UserError as error:
            survey.failures[world.seed] = str(error)
            continue
        survey.seeds.append(world.seed)
        for area in [whole] if whole else typical_areas(world.seed, world.growth):
            land = world.generate(area.corner, *area.shape)
            _count_land(survey, land)
            while rounds:
                _count_birth_round(survey, rounds.pop(), area)
            if len(survey.seeds) == 1:
                survey.lands.append(land)
    return survey


def _seed_count(rules: Rules, whole: Area | None) -> int:
    """Returns how many seeds to try. `whole` is the area of the whole world, or None if that is too large."""
    if whole is None:
        return 1
    affordable = _HEXES_FOR_ALL_SEEDS // math.prod(side + 2 * _USUAL_MARGIN for side in whole.shape)
    return min(_MAX_SEEDS, max(affordable, _MIN_SEEDS_FOR_A_COUNT if rules.whole_world_keys else 1))


def _recording_births(passes: GenerationPasses, rounds: list[BirthRound]) -> GenerationPasses:
    """Returns the same passes, except that the one for `at_birth` rules also appends what it does to `rounds`."""

    def apply_and_record(land: Land) -> None:
        rounds.extend(run_birth_round(land, rule_ids) for rule_ids in birth_rounds(land.rules))

    by_name = dict(passes.by_name)
    for name, generation_pass in by_name.items():
        if generation_pass.run is apply_birth_changes:
            by_name[name] = replace(generation_pass, run=apply_and_record)
    return GenerationPasses(by_name)


def _count_land(survey: Survey, land: Land) -> None:
    """Adds the hexes of some finished land to the survey's counts."""
    region = sampled_region(land.rules)
    in_region = np.broadcast_to(region.holds(*land.coordinates), land.shape)
    counts = np.bincount(land.terrain[in_region], minlength=land.palette.none).tolist()
    survey.hex_count += sum(counts)
    survey.terrain.update(dict(zip(land.palette.ids, counts, strict=True)))
    sites = {pos: site.id for pos, site in land.attached.get(Site, {}).items() if region.holds(*pos)}
    survey.sites.update(sites.values())
    survey.roadless_sites.update(site for pos, site in sites.items() if pos not in land.attached.get(Road, {}))
    for pos, states in land.attached.get(States, {}).items():
        if region.holds(*pos):
            survey.states.update(states.ids)
    survey.river_hexes += sum(1 for pos in land.attached.get(River, {}) if region.holds(*pos))
    survey.road_hexes += sum(1 for pos in land.attached.get(Road, {}) if region.holds(*pos))


def _count_birth_round(survey: Survey, birth_round: BirthRound, area: Area) -> None:
    """Adds to the survey what one round of `at_birth` rules read and changed in an area, without the area's margin."""
    land = birth_round.land_before
    in_sample = area.holds(*land.coordinates) & sampled_region(land.rules).holds(*land.coordinates)
    codes = np.flatnonzero(np.bincount(land.codes[in_sample]))
    words = {word for code in codes if code for word in land.cell_palette.cells[code].words(land.rules)}
    for rule_id in birth_round.rule_ids:
        survey.words_at_birth[rule_id] |= words
    for batch in birth_round.batches:
        survey.birth_firings[batch.rule] += int(in_sample[batch.qs - land.corner.q, batch.rs - land.corner.r].sum())
