"""The start of a run: the choice of heroes, and the creation of the party."""

from dataclasses import replace
from itertools import chain, cycle, islice

import esper

from components import HexPos, Landmarks, Start, UserError, suggestion
from components.actors import Explorer, Faction, Inventory, Kind, MemberOf, Moved, Traits
from components.expedition import (
    BeaconRule,
    ClassRule,
    DifficultyRule,
    LevelRule,
    Muster,
    Party,
    PartyRule,
    Stores,
    Today,
)
from components.expedition.events import BeginLeg, SetOut
from components.grid import DIRECTIONS
from systems import emit, has_resource, inbox, remove_resource, rules, set_resource, terrain_at, try_resource
from systems.actors import spawn
from systems.expedition.rules.beacons import place_beacon
from systems.expedition.rules.queries import difficulty
from systems.expedition.rules.routes import choose_start
from systems.expedition.rules.seeds import deal_seeds

_HEROES_FACTION = Faction("heroes")
# At the start of a run, the world is generated up to this many hexes from the party.
_MAX_PREGENERATED_DISTANCE = 48


class StartSystem(esper.Processor):
    """Starts a run: creates the party, puts it on the map, and asks for the first beacon to be placed.

    Reads Muster and Start. Writes the party, its heroes, Today, a drawn map's beacons, Moved, BeginLeg and SetOut.
    """

    def process(self, dt: float) -> None:
        # The resource Today exists once a run has started, and a run must not be started twice.
        if not inbox(Muster, Start) or has_resource(Today):
            return
        for muster in inbox(Muster):
            # The chosen classes and difficulty are kept in a resource until the Start event arrives.
            set_resource(_complete_muster(muster))
        if inbox(Start):
            _start_run()


def default_muster() -> Muster:
    """Returns the default heroes and difficulty for a new run, from the rules' `[party]` table.

    If that table names too few classes or no difficulty, the first ones that the rules define are used.
    """
    rule = rules().table(PartyRule)
    classes = rules().entries(ClassRule)
    difficulties = rules().entries(DifficultyRule)
    if not (classes and difficulties):
        raise UserError("An expedition needs at least one [class] and one [difficulty] in the rules.")
    other_classes = [kind for kind in classes if kind not in rule.classes]
    # Classes are repeated only if the rules have too few for a whole party.
    candidates = chain(rule.classes, other_classes, cycle(classes))
    return Muster(tuple(islice(candidates, rule.size)), rule.difficulty or next(iter(difficulties)))


def _complete_muster(muster: Muster) -> Muster:
    """Returns the player's choice of heroes and difficulty, with the defaults in place of anything left out.

    Raises a UserError for an unknown class, difficulty or level, or for the wrong number of heroes.
    """
    default = default_muster()
    chosen_difficulty = muster.difficulty or default.difficulty or ""
    difficulties = rules().entries(DifficultyRule)
    if chosen_difficulty not in difficulties:
        raise UserError(f'There is no difficulty "{chosen_difficulty}". {suggestion(chosen_difficulty, difficulties)}')
    chosen_classes = muster.classes or default.classes
    classes = rules().entries(ClassRule)
    for kind in chosen_classes:
        if kind not in classes:
            raise UserError(f'There is no class "{kind}". {suggestion(kind, classes)}')
    if len(chosen_classes) != len(default.classes):
        raise UserError(f"A party has {len(default.classes)} heroes, not {len(chosen_classes)}.")
    top_level = len(rules().entries(LevelRule))
    if not 0 <= muster.level <= top_level:
        raise UserError(f"There is no level {muster.level}. The ladder goes from 0 to {top_level}.")
    return replace(muster, classes=chosen_classes, difficulty=chosen_difficulty)


def _start_run() -> None:
    """Creates the party on its starting hex, deals its seed cards, and emits the events that begin the first day."""
    set_resource(Today(day=0))
    landmarks = try_resource(Landmarks) or Landmarks()
    map_beacons = landmarks.of("beacon")
    legs = len(map_beacons) or rules().table(BeaconRule).count
    party = _spawn_party(try_resource(Muster) or default_muster(), legs)
    remove_resource(Muster)
    # The start is chosen after the party is spawned, since it depends on the ground that these heroes can cross.
    start = choose_start(landmarks)
    esper.add_component(party, start)
    for number, pos in enumerate(map_beacons):
        place_beacon(pos, number)
    _pregenerate_land(start, legs)
    deal_seeds()
    emit(Moved(party, start))
    emit(BeginLeg())
    emit(SetOut())


def _spawn_party(muster: Muster, legs: int) -> int:
    """Creates the party and its heroes, and returns the party's entity. `legs` is the number of beacons to light."""
    rule = rules().table(PartyRule)
    state = Party(muster.difficulty or "", first_run=muster.first_run, legs=legs, level=muster.level)
    levels = list(rules().entries(LevelRule))[: muster.level]
    traits = Traits([Kind(rules().schema.name_of(LevelRule), level) for level in levels])
    inventory = Inventory(list(dict.fromkeys(rule.items)))
    party = spawn(PartyRule, "", HexPos(0, 0), state, traits, inventory, Explorer(), _HEROES_FACTION)
    esper.add_component(party, Stores(difficulty().supplies, rule.gold, rule.focus))
    for kind in muster.classes:
        spawn(ClassRule, kind, MemberOf(party), _HEROES_FACTION)
    return party


def _pregenerate_land(start: HexPos, legs: int) -> None:
    """Makes the world generator do its slow work at the start of the run, so that the game need not pause later.

    Reading one far hex in each direction is enough, because the world is generated in large blocks of hexes.
    """
    distance = min(_MAX_PREGENERATED_DISTANCE, (legs + 1) * rules().table(BeaconRule).furthest)
    for direction in DIRECTIONS:
        terrain_at(start + direction * distance)
