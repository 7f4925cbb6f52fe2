"""Turns the esper calls that would break a game in silence into clear errors."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import esper

from components.errors import UserError
from systems.core.mail import Mail
from systems.core.resources import try_resource

# A mod's `build` runs in this esper world, which is then thrown away.
BUILD_WORLD = "hexfarer build"


def install() -> None:
    _refuse("clear_database", _in_frame, "would delete the game itself. Delete your own entities one by one.")
    _refuse("switch_world", _in_frame, "would take the world from under the other systems. A game has one world.")
    _refuse("add_processor", _in_frame_or_build, "would upset the order of systems. Use app.add_system, in build.")
    _refuse("remove_processor", _in_frame_or_build, "would upset the order of systems. Use app.remove_system.")
    _refuse("set_handler", _in_build, "in build would be lost. Use emit(event), and inbox(Kind) in a system.")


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
