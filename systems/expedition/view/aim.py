"""What a click on the map means: walking there, planting a seed, lighting a fire, or a hero's move."""

import esper

from components import Command, Health, HexPos, Hover
from components.actors import Acted, Use
from components.expedition import Act, AllStrike, Burn, Fooled, Kindled, Plant, Planted, SeedRule, TakeSeed, WalkTo
from components.expedition.run_view import Aim, Arm, Move, Preview, Reveal
from components.ui.menu import Menu
from components.ui.view_state import Controls, Pointer
from systems import inbox, resource, rules, send, set_resource
from systems.actors import actions_of, uses_of
from systems.actors.turns import turn_is_ending
from systems.core.telling import sound, tell
from systems.expedition.fights.hero_turn import ready_heroes, seen_places
from systems.expedition.monsters import foes_in_view, monsters_in_view
from systems.expedition.party import here, heroes, stores
from systems.expedition.seeds.hand import hand_is_full
from systems.expedition.seeds.kindling import kindling, why_not_burn
from systems.expedition.seeds.planting import beds, sowing, why_not_plant

SEED_KEYS = tuple(f"seed {number}" for number in range(1, 7))
OFFER_KEYS = tuple(f"take seed {number}" for number in range(1, 4))


class AimSystem(esper.Processor):
    """Reads Controls. Writes the Aim, the bid, and commands. While anything is armed, the menu's key is its own."""

    def process(self, dt: float) -> None:
        controls, kinds = resource(Controls), kinds_held()
        for intent in list(controls.intents) if not resource(Menu).pages else ():
            aim, action = resource(Aim), intent.action
            if action in ("menu", "put down") and aim.armed:
                controls.intents.remove(intent)
                set_resource(Aim(aim.seed) if aim.pinned and action == "put down" else Aim())
            elif aim.seed and aim.pinned and action in ("plant", "bid focus", "next move", "end day", "camp"):
                controls.intents.remove(intent)
                _go_on_planting(aim, Plant(aim.seed, aim.pinned, aim.sure), str(action))
            elif action in ("end day", "camp", "vigil"):
                set_resource(Aim())
            elif action == "plant":
                _take_up([*kinds, None][kinds.index(aim.seed) + 1 if aim.seed in kinds else 0])
            elif isinstance(action, Arm) or (action in SEED_KEYS and seed_keys().get(str(action)) in kinds):
                seed = action.seed if isinstance(action, Arm) else seed_keys()[str(action)]
                _take_up(None if seed == aim.seed else seed)
            elif action in OFFER_KEYS[: len(offer := next(iter(stores().offers), []))]:
                send(TakeSeed(offer[OFFER_KEYS.index(str(action))], aim.seed if hand_is_full() else None))
                set_resource(Aim())
            elif isinstance(action, TakeSeed):
                set_resource(Aim())
            elif isinstance(action, Move):
                _choose(action)
            elif action == "next move":
                _next_move()
            elif action == "bid focus":
                resource(Reveal).focus = (bid() + 1) % (stores().focus + 1)
            elif action == "all strike":
                send(AllStrike(strike_target() or here(), bid()))
            elif action == "burn":
                reason = why_not_burn(kindling()[0]) if kindling() else "There is no wood near enough to burn."
                set_resource(Aim(fire=not (aim.fire or reason)))
                if reason:
                    tell(reason)


class DisarmSystem(esper.Processor):
    """Reads Planted, Kindled and Acted. Writes the Aim: what has been used or given away is put down."""

    def process(self, dt: float) -> None:
        seed = resource(Aim).seed
        if inbox(Planted, Kindled, Acted) or (seed and seed not in stores().seeds):
            set_resource(Aim())


def kinds_held() -> list[str]:
    return [seed for seed in rules().entries(SeedRule) if seed in stores().seeds]


def seed_keys() -> dict[str, str]:
    """A kind of seed keeps its key for the whole run, held or not."""
    return dict(zip(SEED_KEYS, rules().entries(SeedRule), strict=False))


def click(pos: HexPos) -> Command | None:
    aim = resource(Aim)
    if aim.fire:
        return Burn(pos)
    if aim.move:
        return Act(aim.move.hero, aim.move.action, pos, bid())
    if not aim.seed:
        is_beside = pos.distance(here()) == 1 and pos in monsters_in_view().values()
        return AllStrike(pos, bid()) if is_beside and not _is_walked_through(pos) else _walk(pos)
    if pos == aim.pinned:
        return Plant(aim.seed, pos, aim.sure)
    if aim.pinned and pos in sowing(aim.seed, aim.pinned).tosses:
        _toggle_focus(aim, pos)
    elif reason := why_not_plant(Plant(aim.seed, pos)):
        tell(reason)
    else:
        aim.pinned, aim.sure = pos, ()
        sound("click")
    return None


def bid() -> int:
    """The Focus that the player would spend on the next roll."""
    return min(resource(Reveal).focus, stores().focus)


def targets_of(move: Move) -> list[Use]:
    hero = heroes()[move.hero]
    return (
        uses_of(hero, move.action, seen_places()) if hero in ready_heroes() and move.action in actions_of(hero) else []
    )


def strike_target() -> HexPos | None:
    """The monster beside the party that is pointed at, or else the weakest."""
    by_health = sorted(monsters_in_view().items(), key=lambda pair: esper.component_for_entity(pair[0], Health).current)
    beside = [pos for _, pos in by_health if pos.distance(here()) <= 1]
    return pointed if (pointed := resource(Hover).pos) in beside else next(iter(beside), None)


def _walk(pos: HexPos) -> WalkTo | None:
    """In a fight, a stray click must not bring on the night."""
    is_out_of_reach = resource(Preview).goal == pos and any(resource(Preview).days[:1])
    if is_out_of_reach and foes_in_view() and not turn_is_ending():
        tell("You can walk no further today. End the day when you are ready.")
        return None
    return WalkTo(pos, bid())


def _is_walked_through(pos: HexPos) -> bool:
    return all(esper.has_component(monster, Fooled) for monster, at in monsters_in_view().items() if at == pos)


def _choose(move: Move) -> None:
    """A second press makes the move if it has only one target, and else puts it down."""
    if resource(Aim).move == move and len(uses := targets_of(move)) == 1:
        send(Act(move.hero, move.action, uses[0].pos, bid()))
    else:
        set_resource(Aim(move=None if resource(Aim).move == move else move))


def _next_move() -> None:
    """For the keyboard: arm each move that can be made in turn, with the cursor on its nearest target."""
    moves = [Move(number, action) for number, hero in enumerate(heroes()) for action in actions_of(hero)]
    moves, armed = list(filter(targets_of, moves if monsters_in_view() else ())), resource(Aim).move
    set_resource(Aim(move=(move := [*moves, None][moves.index(armed) + 1 if armed in moves else 0])))
    if move:
        resource(Pointer).cursor = targets_of(move)[0].pos
    elif not moves:
        tell("No hero can make a move from here.")


def _go_on_planting(aim: Aim, plant: Plant, action: str) -> None:
    """While a seed is set down, no key may drop it unasked."""
    slots = [pos for pos in sowing(plant.seed, plant.pos).tosses if pos not in aim.sure]
    if action == "plant":
        send(plant)
    elif action == "bid focus" and slots:
        _toggle_focus(aim, pointed if (pointed := resource(Hover).pos) and pointed in slots else slots[0])
    else:
        tell("Plant the seed first, or put it down.")


def _toggle_focus(aim: Aim, pos: HexPos) -> None:
    if pos in aim.sure or len(aim.sure) < stores().focus:
        aim.sure = tuple(sorted({*aim.sure} ^ {pos}))
        sound("pass")
    else:
        tell("You have no more Focus.")


def _take_up(seed: str | None) -> None:
    set_resource(Aim(seed))
    sound("click")
    if seed and (pointer := resource(Pointer)).cursor and pointer.cursor not in beds():
        pointer.cursor = here()
    if not stores().seeds:
        tell("You have no seed. More come every few mornings.")
