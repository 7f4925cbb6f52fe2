"""Decides what a click on the map does: walk there, plant the selected seed, or make the selected combat move."""

from dataclasses import replace
from typing import TypeVar

import esper

from components import Command, Controls, Health, HexPos, Hover, Menu, Pointer, Undone
from components.actors import Acted, Use
from components.expedition import Act, AllStrike, Morning, Plant, Planted, SeedRule, WalkTo
from components.expedition.view_state import Aim, HeroMove, RollReveal, SelectSeed
from systems import inbox, resource, rules, send, set_resource, sound, tell
from systems.actors import actions_of, uses_of
from systems.expedition.rules.fights import ready_heroes
from systems.expedition.rules.queries import here, heroes, known_monsters, plant_reach, stores
from systems.expedition.rules.walking import find_known_route, part_walkable_today
from systems.expedition.rules.what_if import WhatIf

# The names of the key bindings that each select one kind of seed card.
SEED_KEYS = tuple(f"seed {number}" for number in range(1, 7))

T = TypeVar("T")


class AimSystem(esper.Processor):
    """Selects the seed card or the combat move that the next click on the map will use.

    While something is selected, Escape deselects it instead of opening the menu.

    Reads Controls. Writes the Aim, the Focus bid in RollReveal, and the commands Act and AllStrike.
    """

    def process(self, dt: float) -> None:
        if resource(Menu).pages:
            return
        controls = resource(Controls)
        for intent in list(controls.intents):
            if intent.action in ("menu", "put down") and resource(Aim).armed:
                controls.intents.remove(intent)
                set_resource(Aim())
            else:
                _handle_action(intent.action)


class DisarmSystem(esper.Processor):
    """Deselects the seed card or the combat move once it has been used, after an undo, and each morning.

    Reads Planted, Acted, Undone and Morning. Writes the Aim.
    """

    def process(self, dt: float) -> None:
        seed = resource(Aim).seed
        is_seed_gone = seed and seed not in stores().seeds
        if inbox(Planted, Acted, Undone, Morning) or is_seed_gone:
            set_resource(Aim())


def seed_kinds_in_hand() -> list[str]:
    """Returns the ids of the party's seed cards without duplicates, in the order in which the rules define them."""
    order = [*rules().entries(SeedRule), *stores().seeds]
    return sorted(set(stores().seeds), key=order.index)


def seed_keys() -> dict[str, str]:
    """Maps each kind of seed card in the hand to the name of the key binding that selects it, from left to right."""
    return dict(zip(seed_kinds_in_hand(), SEED_KEYS, strict=False))


def command_at(pos: HexPos) -> Command:
    """Returns the command that a click on this hex stands for, given the selected seed card or combat move."""
    aim = resource(Aim)
    if aim.move:
        return Act(aim.move.hero, aim.move.action, pos, focus_bid())
    if aim.seed:
        return Plant(aim.seed, pos, aim.turns)
    if pos.distance(here()) == 1 and pos in known_monsters().values():
        return AllStrike(pos, focus_bid())
    return WalkTo(pos)


def command_for_click(pos: HexPos) -> Command | None:
    """Returns the command to send for a click on a hex, or None for a walk that the party cannot begin today.

    A WalkTo whose first step the party cannot pay for would end the day. A stray click should not cost a day, so the
    player gets a message instead.
    """
    command = command_at(pos)
    route = find_known_route(pos) if isinstance(command, WalkTo) else None
    if route and len(route) > 1 and len(part_walkable_today(route)) == 1:
        tell("You can walk no further today. End the day when you are ready.")
        return None
    return command


def focus_bid() -> int:
    """Returns the number of Focus points that the player has chosen to spend on the next dice roll."""
    return min(resource(RollReveal).focus, stores().focus)


def all_hero_moves() -> list[HeroMove]:
    return [HeroMove(index, action) for index, hero in enumerate(heroes()) for action in actions_of(hero)]


def possible_uses(move: HeroMove, now: WhatIf) -> list[Use]:
    """Returns a `Use` for every target that a hero's combat move could have now, the nearest target first."""
    hero = heroes()[move.hero]
    can_act = hero in ready_heroes() and move.action in actions_of(hero)
    return uses_of(hero, move.action, now.places, now) if can_act else []


def _handle_action(action: object) -> None:
    """Responds to a key press or a button click. `action` is the key binding's name, or the button's action."""
    aim = resource(Aim)
    seed_by_key = {key: seed for seed, key in seed_keys().items()}
    match action:
        case SelectSeed(seed):
            _toggle_seed(seed)
        case str(key) if key in seed_by_key:
            _toggle_seed(seed_by_key[key])
        case "plant":
            _select_seed(_item_after(aim.seed, seed_kinds_in_hand()))
        case "rotate" if aim.seed:
            set_resource(replace(aim, turns=(aim.turns + 1) % 6))
            sound("click")
        case HeroMove():
            _press_move_button(action)
        case "next move":
            _select_next_move()
        case "bid focus":
            resource(RollReveal).focus = (focus_bid() + 1) % (stores().focus + 1)
        case "all strike":
            send(AllStrike(_all_strike_target() or here(), focus_bid()))


def _item_after(current: T | None, items: list[T]) -> T | None:
    """Returns the item after `current`, the first item if `current` is not in the list, or None after the last item."""
    index = items.index(current) + 1 if current is not None and current in items else 0
    return items[index] if index < len(items) else None


def _toggle_seed(seed: str) -> None:
    _select_seed(None if seed == resource(Aim).seed else seed)


def _select_seed(seed: str | None) -> None:
    """Selects a seed card, or none. If the keyboard's cursor is out of planting reach, it returns to the party."""
    set_resource(Aim(seed))
    sound("click")
    pointer = resource(Pointer)
    if seed and pointer.cursor and pointer.cursor.distance(here()) > plant_reach():
        pointer.cursor = here()
    if not stores().seeds:
        tell("You have no seed. The next leg deals more.")


def _press_move_button(move: HeroMove) -> None:
    """Selects a hero's combat move. A second press makes the move if it has just one target, or else deselects it."""
    if resource(Aim).move != move:
        set_resource(Aim(move=move))
        return
    uses = possible_uses(move, WhatIf())
    if len(uses) == 1:
        send(Act(move.hero, move.action, uses[0].pos, focus_bid()))
    else:
        set_resource(Aim())


def _select_next_move() -> None:
    """Selects the next combat move that has a target, and puts the keyboard's cursor on its nearest target."""
    now = WhatIf()
    possible_moves = [move for move in all_hero_moves() if possible_uses(move, now)]
    move = _item_after(resource(Aim).move, possible_moves)
    set_resource(Aim(move=move))
    if move:
        resource(Pointer).cursor = possible_uses(move, now)[0].pos
    elif not possible_moves:
        tell("No hero has a target.")


def _all_strike_target() -> HexPos | None:
    """Returns the hex of the adjacent monster under the pointer, or else that of the weakest adjacent monster."""
    health_by_hex = {
        pos: esper.component_for_entity(monster, Health).current
        for monster, pos in known_monsters().items()
        if pos.distance(here()) == 1
    }
    hovered = resource(Hover).pos
    if hovered in health_by_hex:
        return hovered
    return min(health_by_hex, key=lambda pos: health_by_hex[pos], default=None)
