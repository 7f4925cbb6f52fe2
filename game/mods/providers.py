"""Finds the installed mod that has what some rules lack."""

from functools import cached_property
from typing import Any

from components.errors import quoted
from game.mods.faults import Key
from game.mods.layering import Stack
from game.mods.mod import installed_mods
from game.mods.reading import Layer, read_mod

ANY_ENTRY = "*"


class Providers:
    """The installed mods that are not in a stack. They are read only once there is a fault to explain."""

    def __init__(self, stack: Stack) -> None:
        self._stack = stack

    def of_name(self, key: Key) -> str | None:
        """How to load a mod that defines this entry, or this key of one."""
        layer = next((layer for layer in self._spare if _sets(layer, key)), None)
        return _how_to_load(layer) if layer else None

    def of_key(self, key: Key) -> str | None:
        """How to load a mod whose code may declare this table or key."""
        layer = next((layer for layer in self._spare if layer.has_code and _sets(layer, key)), None)
        return _how_to_load(layer) if layer else None

    @cached_property
    def _spare(self) -> list[Layer]:
        loaded = {sheet.mod.id for sheet in self._stack.origins.values()}
        return [read_mod(mod) for mod in installed_mods().values() if mod.id not in loaded]


def _how_to_load(layer: Layer) -> str:
    name = quoted(layer.mod.id)
    if layer.has_code:
        return f"The mod {name} has it. That holds code, so switch it on, or name it with --mod too."
    return f"The mod {name} has it: add requires = [{name}] under [mod]."


def _sets(layer: Layer, key: Key) -> bool:
    # A mod that replaces a whole table would take away more than it brings.
    return key[0] not in layer.header.replaces and any(_has(sheet.data, key) for sheet in layer.sheets)


def _has(table: Any, key: Key) -> bool:
    if not (key and isinstance(table, dict)):
        return not key
    return any(_has(value, key[1:]) for name, value in table.items() if key[0] in (name, ANY_ENTRY))
