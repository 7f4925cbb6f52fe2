"""What a click on the map means: walking there, planting a seed, or lighting a fire."""

import esper

from components import Command, HexPos
from components.expedition import Burn, Kindled, Morning, Plant, Planted, TakeSeed, WalkTo
from components.expedition.run_view import Aim, Arm
from components.ui.menu import Menu
from components.ui.view_state import Controls
from systems import inbox, resource, send, set_resource
from systems.core.telling import sound, tell
from systems.expedition.party import stores
from systems.expedition.seeds.kindling import kindling, why_not_burn
from systems.expedition.seeds.planting import sowing, why_not_plant

SEED_KEYS = tuple(f"seed {number}" for number in range(1, 5))
OFFER_KEYS = tuple(f"take seed {number}" for number in range(1, 4))


class AimSystem(esper.Processor):
    """Reads Controls. Writes the Aim and TakeSeed. While anything is armed, it keeps the menu's key for itself."""

    def process(self, dt: float) -> None:
        controls, kinds = resource(Controls), kinds_held()
        for intent in list(controls.intents) if not resource(Menu).pages else ():
            aim, action = resource(Aim), intent.action
            if action in ("menu", "put down") and aim.armed:
                controls.intents.remove(intent)
                set_resource(Aim(aim.seed) if aim.pinned and action == "put down" else Aim())
            elif action == "plant":
                _take_up([*kinds, None][kinds.index(aim.seed) + 1 if aim.seed in kinds else 0])
            elif isinstance(action, Arm) or action in SEED_KEYS[: len(kinds)]:
                seed = action.seed if isinstance(action, Arm) else kinds[SEED_KEYS.index(str(action))]
                _take_up(None if seed == aim.seed else seed)
            elif action in OFFER_KEYS[: len(offer := next(iter(stores().offers), []))]:
                send(TakeSeed(offer[OFFER_KEYS.index(str(action))], aim.seed))
            elif action == "burn":
                reason = why_not_burn(kindling()[0]) if kindling() else "There is no wood near enough to burn."
                set_resource(Aim(fire=not (aim.fire or reason)))
                if reason:
                    tell(reason)


class DisarmSystem(esper.Processor):
    """Reads Planted, Kindled and Morning. Writes the Aim: what has been used or given away is put down."""

    def process(self, dt: float) -> None:
        seed = resource(Aim).seed
        if inbox(Planted, Kindled, Morning) or (seed and seed not in stores().seeds):
            set_resource(Aim())


def kinds_held() -> list[str]:
    return list(dict.fromkeys(stores().seeds))


def click(pos: HexPos) -> Command | None:
    aim = resource(Aim)
    if aim.fire:
        return Burn(pos)
    if not aim.seed:
        return WalkTo(pos)
    if pos == aim.pinned:
        return Plant(aim.seed, pos, aim.sure)
    if aim.pinned and pos in sowing(aim.seed, aim.pinned).tosses:
        _toggle_focus(aim, pos)
    elif reason := why_not_plant(Plant(aim.seed, pos)):
        tell(reason)
    elif not (stores().focus and sowing(aim.seed, pos).tosses):
        return Plant(aim.seed, pos)
    else:
        aim.pinned, aim.sure = pos, ()
        sound("click")
    return None


def _toggle_focus(aim: Aim, pos: HexPos) -> None:
    if pos in aim.sure or len(aim.sure) < stores().focus:
        aim.sure = tuple(sorted({*aim.sure} ^ {pos}))
        sound("pass")
    else:
        tell("You have no more Focus.")


def _take_up(seed: str | None) -> None:
    set_resource(Aim(seed))
    sound("click")
    if not stores().seeds:
        tell("You have no seed. More come every few mornings.")
