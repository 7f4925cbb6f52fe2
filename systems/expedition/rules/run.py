"""The course of a run: its start, each day's morning, meal and camp, its ending and score, and its message log."""

from dataclasses import replace
from itertools import chain, cycle, islice

import esper

from components import (
    Caption,
    Checkpoint,
    Daylight,
    Document,
    Ending,
    Fog,
    HexPos,
    Landmarks,
    Notice,
    Rules,
    Start,
    TurnEnded,
    UserError,
    suggestion,
)
from components.actors import (
    Died,
    EffectsReported,
    Explorer,
    Faction,
    Inventory,
    Kind,
    MemberOf,
    Moved,
    Revived,
    Spent,
    Traits,
)
from components.expedition import (
    BeaconRule,
    Camp,
    Camped,
    ClassRule,
    DayRule,
    DifficultyRule,
    Encounter,
    EndDay,
    Happened,
    LevelRule,
    Morning,
    Muster,
    Party,
    PartyRule,
    RunEnded,
    Stores,
    Today,
)
from components.expedition.events import BeginLeg, SetOut
from components.expedition.run_state import Chronicle, Foraged
from components.expedition.tables import ScoreRule
from components.grid import DIRECTIONS
from systems import (
    cell_at,
    emit,
    end_turn,
    has_resource,
    in_stage,
    inbox,
    remove_resource,
    resource,
    rules,
    set_resource,
    stream,
    terrain_at,
    tile_at,
    try_resource,
)
from systems.actors import heal, hurt, kind_name, spawn, standing
from systems.expedition.rules.beacons import place_beacon
from systems.expedition.rules.descriptions import pluralize
from systems.expedition.rules.queries import (
    beacons,
    beacons_lit,
    difficulty,
    here,
    heroes,
    is_night,
    party_mover,
    party_stat,
    party_state,
    refresh_party,
    refuses,
    stores,
    the_party,
    villages,
)
from systems.expedition.rules.routes import choose_start
from systems.expedition.rules.seeds import deal_seeds
from systems.expedition.rules.stats import ground_values
from systems.expedition.rules.veins import is_blighted

_HEROES_FACTION = Faction("heroes")
# At the start of a run, the world is generated up to this many hexes from the party.
_MAX_PREGENERATED_DISTANCE = 48
_MAX_CHRONICLE_LINES = 12
# The text that follows a hero's name in the message log when the hero dies, keyed by the cause of death.
_DEATH_TEXTS = {
    "hunger": "has starved",
    "monsters": "has fallen in battle",
    "blight": "has been taken by the Blight",
    "mishap": "has met with an accident",
}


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


class DaySystem(esper.Processor):
    """Ends the day when the player asks, and begins the next day.

    Reads EndDay, SetOut and TurnEnded. Writes Today, the party's movement, Daylight, Morning and Checkpoint.
    """

    def process(self, dt: float) -> None:
        if inbox(EndDay) and not refuses():
            end_turn()
        if inbox(SetOut, TurnEnded):
            _begin_day()


def _begin_day() -> None:
    """Advances the day's number, gives the party its movement points and combat moves, and announces the morning."""
    rule = rules().table(DayRule)
    today = resource(Today)
    today.day += 1
    slots = party_stat("movement_slots", rule.movement_slots)
    today.roll = tuple(stream("movement").random() < rule.movement_chance for _ in range(slots))
    party_mover().speed = rule.movement + sum(today.roll)
    refresh_party()
    set_resource(Daylight(rule.night_color) if is_night() else Daylight())
    if today.day > 1 and is_night() and not is_night(days_on=-1):
        emit(Happened("The dark days begin. Monsters grow bold."))
    emit(Morning())
    emit(Checkpoint())


def derive_day_periods(rules: Rules) -> Document:
    """Returns the `[period]` entries "day" and "night" as parsed TOML, worked out from the table `[day]`.

    With these entries, a terrain-change rule can be limited to bright days or to dark days.
    """
    rule = rules.table(DayRule)
    cycle = rule.days + rule.nights
    periods = {"day": {"every": cycle, "turns": [1, rule.days]}}
    if rule.nights:
        periods["night"] = {"every": cycle, "turns": [rule.days + 1, cycle]}
    return {"period": periods}


class HungerSystem(esper.Processor):
    """Has the party eat each night, and hurts the heroes if there is too little food.

    Reads the night's stage "hunger". Writes the supplies and the heroes' Health.
    """

    def process(self, dt: float) -> None:
        if not in_stage("hunger"):
            return
        rule = rules().table(DayRule)
        if stores().supplies < rule.eats:
            emit(Happened(f"No food: each hero loses {rule.hunger} health."))
            hurt(the_party(), rule.hunger, "hunger")
        stores().supplies = max(0, stores().supplies - rule.eats)


class CampSystem(esper.Processor):
    """Carries out the command Camp, by which the party spends a whole day on finding food and healing.

    Reads Camp. Writes the supplies, Foraged, the heroes' Health and Camped, and ends the turn.
    """

    def process(self, dt: float) -> None:
        if not inbox(Camp) or refuses(why_not_camp()):
            return
        rule = rules().table(DayRule)
        found = forage_at(here())
        stores().supplies += found
        tile = tile_at(here())
        if found and tile:
            esper.add_component(tile, Foraged())
        if stores().supplies >= rule.eats:
            heal(the_party(), party_stat("camp_heals", rule.camp_heals))
        emit(Happened(f"Camp: {found or 'no'} supplies found."))
        emit(Camped(found))
        end_turn()


def why_not_camp() -> str | None:
    """Returns the reason that the party cannot camp now, or None if it can."""
    if not rules().table(DayRule).eats:
        return 'The party needs no food, and makes no camp. The mod "survival" brings both.'
    return None if _is_day_unspent() else "Camping takes a whole day, and this one is begun. End it first."


def _is_day_unspent() -> bool:
    """Returns whether the party has neither walked nor fought today."""
    return party_mover().rested and not any(esper.has_component(hero, Spent) for hero in heroes())


def forage_at(pos: HexPos) -> int:
    """Returns the supplies that the party would find by camping on a hex."""
    tile = tile_at(pos)
    if tile is None or esper.has_component(tile, Foraged) or is_blighted(pos):
        return 0
    found = ground_values(cell_at(pos)).forage
    return party_stat("forage", found, pos) if found > 0 else 0


class EndingSystem(esper.Processor):
    """Ends the run when the last hero falls, or when any system emits RunEnded. Only the first RunEnded counts.

    Reads Died and RunEnded. Writes the Ending and Checkpoint, and stops any walk or Encounter.
    """

    def process(self, dt: float) -> None:
        causes = [died.cause for died in inbox(Died) if died.entity in heroes()]
        if causes and not standing(the_party()):
            emit(RunEnded(causes[-1], f"The last hero {_describe_death(causes[-1])}."))
        for ended in inbox(RunEnded):
            if not has_resource(Ending):
                points = sum(score_lines(won=ended.cause == "won").values())
                set_resource(Ending(ended.cause, ended.text, round(points * difficulty().score)))
                emit(Happened(ended.text, is_routine=True))
                remove_resource(Encounter)
                party_state().route = ()
                emit(Checkpoint())


def _describe_death(cause: str) -> str:
    return _DEATH_TEXTS.get(cause, f"has fallen to the {cause.replace('_', ' ')}")


def score_lines(won: bool) -> dict[str, int]:
    """Returns the text and the points of each line of the score, before the difficulty multiplies the total."""
    rule = rules().table(ScoreRule)
    villages_saved = sum(village.fate == "saved" for village in villages().values())
    spare_days = sum(beacon.days_to_spare for _, beacon in beacons())
    heroes_left = len(standing(the_party()))
    hexes_seen = len(resource(Fog).known)
    lines = {
        f"{beacons_lit()} of {party_state().legs} beacons lit": rule.beacon * beacons_lit(),
        f"{pluralize(villages_saved, 'village')} saved": rule.saved_site * villages_saved,
        f"{pluralize(spare_days, 'day')} to spare": rule.spare_day * spare_days,
        f"{heroes_left} of {len(heroes())} heroes standing": rule.hero * heroes_left,
    }
    optional_lines = {
        f"{pluralize(hexes_seen, 'hex')} seen": hexes_seen // rule.tiles_per_point,
        f"{stores().gold} gold": rule.gold * stores().gold,
        "The Blight undone": rule.win if won else 0,
        f"Level {party_state().level}": rule.level * party_state().level if won else 0,
    }
    return lines | {text: points for text, points in optional_lines.items() if points}


class ChronicleSystem(esper.Processor):
    """Keeps the player's message log, and the caption that describes this run in the list of saved games.

    Reads Happened, EffectsReported, Died, Revived and Checkpoint. Writes the Chronicle, the Caption and Notice.
    """

    def process(self, dt: float) -> None:
        lines = resource(Chronicle).lines
        for event in inbox(Happened, EffectsReported, Died, Revived):
            line = _describe_event(event)
            if line is None:
                continue
            lines.append(line)
            # The panel of an encounter reports the results of a choice itself.
            is_shown_elsewhere = has_resource(Encounter) or (isinstance(event, Happened) and event.is_routine)
            if not is_shown_elsewhere:
                emit(Notice(line))
        del lines[:-_MAX_CHRONICLE_LINES]
        if inbox(Checkpoint) and has_resource(Today):
            set_resource(_make_caption())


def _describe_event(event: object) -> str | None:
    """Returns an event's line for the message log, or None if the event does not concern the party."""
    match event:
        case Happened():
            return event.text
        case EffectsReported() if event.entity == the_party():
            return event.text
        case Died() if event.entity in heroes():
            return f"{kind_name(event.entity)} {_describe_death(event.cause)}."
        case Revived() if event.entity in heroes():
            return f"{kind_name(event.entity)} returns."
    return None


def _make_caption() -> Caption:
    """Returns the run's caption for the list of saved games, such as "Day 9, 3 of 3 beacons: won"."""
    ending = try_resource(Ending)
    if ending:
        status = "won" if ending.cause == "won" else "lost"
    else:
        status = ", ".join(map(kind_name, standing(the_party())))
    progress = f"{beacons_lit()} of {party_state().legs} beacons"
    return Caption(f"Day {resource(Today).day}, {progress}: {status}", finished=bool(ending))
