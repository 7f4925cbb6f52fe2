"""What a click on the map means: walking there, planting a seed, or a hero's move."""

from dataclasses import replace

import esper

from components import Command, Controls, Health, HexPos, Hover, Menu, Pointer
from components.actors import Acted, Use
from components.expedition import Act, AllStrike, Morning, Plant, Planted, SeedRule, WalkTo
from components.expedition.view_state import Aim, HeroMove, RollReveal, SelectSeed
from systems import inbox, resource, rules, send, set_resource, sound, tell
from systems.actors import actions_of, uses_of
from systems.expedition.rules.fights import ready_heroes
from systems.expedition.rules.queries import here, heroes, known_monsters, plant_reach, stores
from systems.expedition.rules.walking import find_known_route, part_walkable_today
from systems.expedition.rules.what_if import WhatIf

SEED_KEYS = tuple(f"seed {number}" for number in range(1, 7))


class AimSystem(esper.Processor):
    """Reads Controls. Writes the Aim, the bid of Focus, and commands. While anything is armed, Escape puts it down."""

    def process(self, dt: float) -> None:
        controls = resource(Controls)
        for intent in list(controls.intents) if not resource(Menu).pages else ():
            if intent.action in ("menu", "put down") and resource(Aim).armed:
                controls.intents.remove(intent)
                set_resource(Aim())
            else:
                _follow(intent.action)


class DisarmSystem(esper.Processor):
    """Reads Planted, Acted and Morning. Writes the Aim: what has been used is put down."""

    def process(self, dt: float) -> None:
        seed = resource(Aim).seed
        if inbox(Planted, Acted, Morning) or (seed and seed not in stores().seeds):
            set_resource(Aim())


def kinds_held() -> list[str]:
    """The kinds of seed in the hand, in the order of their cards."""
    return sorted(set(stores().seeds), key=[*rules().entries(SeedRule), *stores().seeds].index)


def seed_keys() -> dict[str, str]:
    """The key binding of each kind of seed. A kind keeps its key for the whole run, held or not."""
    return dict(zip(rules().entries(SeedRule), SEED_KEYS, strict=False))


def command_at(pos: HexPos) -> Command:
    """What a click on this hex asks for."""
    aim = resource(Aim)
    if aim.move:
        return Act(aim.move.hero, aim.move.action, pos, bid())
    if aim.seed:
        return Plant(aim.seed, pos, aim.turns)
    if pos.distance(here()) == 1 and pos in known_monsters().values():
        return AllStrike(pos, bid())
    return WalkTo(pos)


def click(pos: HexPos) -> Command | None:
    """Every day counts in the race, so a click never ends one, as WalkTo by itself would."""
    command = command_at(pos)
    route = find_known_route(pos) if isinstance(command, WalkTo) else None
    if route and len(route) > 1 and len(part_walkable_today(route)) == 1:
        tell("You can walk no further today. End the day when you are ready.")
        return None
    return command


def bid() -> int:
    """The Focus that the player would spend on the next roll."""
    return min(resource(RollReveal).focus, stores().focus)


def targets_of(move: HeroMove, now: WhatIf) -> list[Use]:
    hero = heroes()[move.hero]
    is_able = hero in ready_heroes() and move.action in actions_of(hero)
    return uses_of(hero, move.action, now.places, now) if is_able else []


def strike_target() -> HexPos | None:
    """The monster beside the party that is pointed at, or else the weakest one there."""
    beside = {
        pos: esper.component_for_entity(monster, Health).current
        for monster, pos in known_monsters().items()
        if pos.distance(here()) == 1
    }
    pointed = resource(Hover).pos
    return pointed if pointed in beside else min(beside, key=beside.__getitem__, default=None)


def _follow(action: object) -> None:
    aim = resource(Aim)
    kinds = kinds_held()
    keys = {key: seed for seed, key in seed_keys().items() if seed in kinds}
    match action:
        case SelectSeed(seed):
            _take_up(None if seed == aim.seed else seed)
        case str(key) if key in keys:
            _take_up(None if keys[key] == aim.seed else keys[key])
        case "plant":
            following = kinds[kinds.index(aim.seed) + 1 :] if aim.seed in kinds else kinds
            _take_up(next(iter(following), None))
        case "rotate" if aim.seed:
            set_resource(replace(aim, turns=(aim.turns + 1) % 6))
            sound("click")
        case HeroMove():
            _choose(action)
        case "next move":
            _choose_next_move()
        case "bid focus":
            resource(RollReveal).focus = (bid() + 1) % (stores().focus + 1)
        case "all strike":
            send(AllStrike(strike_target() or here(), bid()))


def _choose(move: HeroMove) -> None:
    """A second press makes the move if it has only one target, and else puts it down."""
    if resource(Aim).move != move:
        set_resource(Aim(move=move))
        return
    uses = targets_of(move, WhatIf())
    if len(uses) == 1:
        send(Act(move.hero, move.action, uses[0].pos, bid()))
    else:
        set_resource(Aim())


def _choose_next_move() -> None:
    """For the keyboard: arms each move that can be made in turn, with the cursor on its nearest target."""
    now = WhatIf()
    moves = [HeroMove(number, action) for number, hero in enumerate(heroes()) for action in actions_of(hero)]
    possible = [move for move in moves if targets_of(move, now)]
    armed = resource(Aim).move
    following = possible[possible.index(armed) + 1 :] if armed in possible else possible
    move = next(iter(following), None)
    set_resource(Aim(move=move))
    if move:
        resource(Pointer).cursor = targets_of(move, now)[0].pos
    elif not possible:
        tell("No hero can make a move from here.")


def _take_up(seed: str | None) -> None:
    set_resource(Aim(seed))
    sound("click")
    pointer = resource(Pointer)
    if seed and pointer.cursor and pointer.cursor.distance(here()) > plant_reach():
        pointer.cursor = here()
    if not stores().seeds:
        tell("You have no seed. The next leg deals more.")
