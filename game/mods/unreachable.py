"""What `check` says about the land's changes: which can never fire, and what they do to a sample of the world."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from components import HexPos
from components.cell import Cell
from components.rules import ChangeRule, Rules
from game.mods.merging import MergedRules
from game.mods.place_warnings import PlaceLogic
from game.mods.survey import Survey, sampled_corners
from systems.generation.endless import EndlessWorld
from systems.terrain.cell_grid import CellGrid, Codes, block_key
from systems.terrain.changes import run_land_turn
from systems.terrain.land import BLOCK_SIZE
from systems.terrain.places import join_with_or

TURNS = 50
_PATCHES = 24


@dataclass
class Trial:
    """How many hexes had each terrain and state, before, after and at most, and how many each rule changed."""

    hexes: int = 0
    before: Counter[str] = field(default_factory=Counter)
    after: Counter[str] = field(default_factory=Counter)
    most: Counter[str] = field(default_factory=Counter)
    firings: Counter[str] = field(default_factory=Counter)


class _Patches(CellGrid):
    """Chunks from all over the world. Unless they cover it, each has a rim that is read but never changes."""

    def __init__(self, world: EndlessWorld, rim: int) -> None:
        super().__init__(world.seed, world.growth.rules)
        rules = world.growth.rules
        self._keys = [block_key(pos) for pos in sampled_corners(rules, _PATCHES, BLOCK_SIZE)]
        if rules.world.is_finite and len(self._keys) < _PATCHES:
            rim = 0
        self._world, self._inner = world, np.pad(np.ones((BLOCK_SIZE - 2 * rim,) * 2, bool), rim)
        for key in self._keys:
            self.block_codes(key)

    def initial_codes(self, corner: HexPos) -> Codes:
        if block_key(corner) not in self._keys:
            return np.zeros((BLOCK_SIZE, BLOCK_SIZE), np.intp)
        codes = self.cell_palette.encode_land(self._world.land_at(corner))
        return np.where(self._inner, self.cell_palette.as_grown(codes), codes)

    def census(self) -> Counter[str]:
        counts = np.bincount(np.concatenate([self.block_codes(key).ravel() for key in self._keys])).tolist()
        found: Counter[str] = Counter()
        for cell, count in zip(self.cell_palette.cells, counts, strict=False):
            found.update(dict.fromkeys([cell.terrain, *(f"state {each}" for each in cell.states)], count * cell.grown))
        return +found


def trial(world: EndlessWorld) -> Trial:
    land = _Patches(world, max(rule.furthest for rule in world.growth.rules.change.values()))
    found = Trial(before=land.census())
    found.hexes = sum(found.before[terrain] for terrain in world.growth.ids)
    for turn in range(1, TURNS + 1):
        found.firings.update({firing.rule: len(firing.qs) for firing in run_land_turn(land, turn)})
        found.after = land.census()
        found.most |= found.after
    return found


def possible_words(rules: Rules, found: Survey, *, at_birth: bool = False) -> set[str]:
    """Those that the world is made with, and all that changes can make of them."""
    words = _words_of(rules, [terrain for terrain, count in found.terrain.items() if count])
    words |= {"river"} if found.river_hexes else set()
    if not at_birth:
        words |= {*+found.sites, *(["road"] if found.road_hexes else [])}
    for _ in range(0 if at_birth else len(rules.change) + 1):
        able = [rule for rule in rules.change.values() if _missing(rule, words) is None]
        made = [rule.to for rule in able] + [rule.leaves for key, rule in rules.state.items() if key in words]
        words |= {rule.set for rule in able if rule.set}
        words |= _words_of(rules, [terrain for names in made for terrain in rules.outcome_terrains(names)])
    return words


def idle_changes(rules: Rules, found: Survey, tried: Trial | None, stack: MergedRules) -> Iterator[str]:
    """Of those that a mod has written or changed."""
    touched = {key[1] for key, sheet in stack.origins.items() if key[0] == "change" and key[1:] and not sheet.is_base}
    in_play, at_birth = possible_words(rules, found), possible_words(rules, found, at_birth=True)
    for place, (name, rule) in enumerate(rules.change.items()):
        later = dict(list(rules.change.items())[place + 1 :])
        if name not in touched:
            continue
        if fault := _contradiction(name, rule, rules) or _overruled(rule, later, rules):
            yield f"change.{name} can never fire: {fault}"
        elif rule.at_birth and (words := _missing(rule, at_birth)):
            yield f"change.{name} can never fire: it needs {join_with_or(words)}, and no new land has that before its sites"
        elif words := _missing(rule, in_play):
            yield (
                f"change.{name} can never fire by itself: it needs {join_with_or(words)}, which neither grows nor comes of a "
                "change. Only the editor, planting or a mod's code can start it"
            )
        elif tried and not rule.at_birth and not tried.firings[name]:
            yield f"change.{name} never fired in the sample"


def _words_of(rules: Rules, terrains: list[str]) -> set[str]:
    return {word for terrain in terrains for word in Cell(terrain).words(rules)}


def _missing(rule: ChangeRule, words: set[str]) -> list[str] | None:
    return next((needed for needed, _ in rule.words_needed if words.isdisjoint(needed)), None)


def _contradiction(name: str, rule: ChangeRule, rules: Rules) -> str | None:
    if not rule.chance:
        return "its chance is 0"
    if rule.during is not None and not any(period in rules.period for period in rule.during):
        return "`during` names no period that these rules have"
    if never := PlaceLogic(rules, rule, name).why_never():
        return f"{never.cause}. {never.advice}"
    outcomes, on = set(rules.outcome_terrains(rule.to)), set(rule.on or [""])
    keeps_terrain = not outcomes or (len(outcomes) == 1 and on == outcomes)
    if keeps_terrain and not rule.clear and (not rule.set or on == {rule.set}):
        return "it would leave every hex that suits as it is"
    return None


def _overruled(rule: ChangeRule, later: dict[str, ChangeRule], rules: Rules) -> str | None:
    asks = {"on", "beside", "near", "far_from", "where", "during", "at_birth"}
    for name, other in later.items():
        # A rule that skips some of its hexes leaves those to the earlier one.
        sure = other.chance == 1 and not other.chance_from and other.on and other.to
        skips = any(
            not _words_of(rules, [each]).isdisjoint(other.on or ()) for each in rules.outcome_terrains(other.to)
        )
        if sure and not skips and other.model_dump(include=asks) == rule.model_dump(include=asks):
            return f"change.{name} has the same test and is written later, so it always wins"
    return None
