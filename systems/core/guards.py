"""Turns the esper calls that would break a game, now or frames later, into clear errors at the call."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import esper
import numpy as np

from components import Coat, HexPos, River, Road, Site, States, Terrain, suggestion
from components.errors import UserError
from systems.core.mail import Mail
from systems.core.resources import rules, try_resource
from systems.core.tiles import Tiles

# A mod's `build` runs in this esper world, which is then thrown away.
BUILD_WORLD = "hexfarer build"
# Each of these components names entries of a table of the rules.
_TABLES: dict[type, str] = {Terrain: "terrain", Site: "site", Road: "road", States: "state"}
_WHOLE = (int, np.integer)
_WITH_TUPLES = (Road, River, Coat, States)
_CHECKED = frozenset((*_TABLES, *_WITH_TUPLES))


def install() -> None:
    _refuse("clear_database", _in_frame, "would delete the game itself. Delete your own entities one by one.")
    _refuse("switch_world", _in_frame, "would take the world from under the other systems. A game has one world.")
    _refuse("add_processor", _in_frame_or_build, "would upset the order of systems. Use app.add_system, in build.")
    _refuse("remove_processor", _in_frame_or_build, "would upset the order of systems. Use app.remove_system.")
    _refuse("set_handler", _in_build, "in build would be lost. Use emit(event), and inbox(Kind) in a system.")


def check_new_tile(tiles: Tiles, parts: Mapping[type, Any]) -> None:
    """`parts` are the components that the tile would have. Nothing has been changed yet."""
    pos = parts[HexPos]
    if not (isinstance(pos.q, _WHOLE) and isinstance(pos.r, _WHOLE)):
        raise UserError(f"A tile needs whole numbers for its hex, not {pos}. Divide with //, or round.")
    if pos in tiles.at:
        raise UserError(f"{pos} has a tile already. Give that one another Terrain, or delete it first.")
    for kind in _CHECKED.intersection(parts):
        check_tile_component(parts[kind])


def check_tile_component(component: Any) -> None:
    """A wrong id would be saved, and would then fail in the renderer, far from the line that wrote it."""
    kind = type(component)
    if kind in _WITH_TUPLES and any(isinstance(getattr(component, key), list) for key in kind.__match_args__):
        raise UserError(f"{component} must hold tuples, not lists.")
    if kind is States and isinstance(component.ids, str):
        raise UserError(f'States takes a tuple of ids, as in States(("{component.ids}",)).')
    if kind in _TABLES:
        entries = rules().named(_TABLES[kind])
        for key in component.ids if kind is States else [component.id]:
            if not entries.defines(key):
                raise UserError(f'There is no {_TABLES[kind]} "{key}". {suggestion(str(key), entries)}')


def check_is_instance(component: object) -> None:
    if isinstance(component, type):
        raise UserError(f"A component is an instance, not the class: write {component.__name__}(...).")


def _refuse(name: str, when: Callable[[], bool], reason: str) -> None:
    function = getattr(esper, name)

    @wraps(function)
    def guarded(*arguments: Any, **options: Any) -> Any:
        if when():
            raise UserError(f"esper.{name} {reason}")
        return function(*arguments, **options)

    setattr(esper, name, guarded)


def _in_frame() -> bool:
    mail = try_resource(Mail)
    return mail is not None and mail.in_frame


def _in_build() -> bool:
    return esper.current_world == BUILD_WORLD


def _in_frame_or_build() -> bool:
    return _in_frame() or _in_build()
