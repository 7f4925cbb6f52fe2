"""Puts mods in order: as they were named, but each after those that it requires."""

import os
from collections.abc import Sequence
from dataclasses import replace

from components.errors import quoted, suggestion
from game.mods.faults import Fault
from game.mods.mod import BASE, Mod, installed_mods
from game.mods.reading import Layer, read_mod


def read_in_order(named: Sequence[Mod]) -> list[Layer]:
    """A required mod that was not named is taken from the installed ones."""
    by_place: dict[str, Mod] = {}
    for mod in named:
        by_place.pop(os.path.realpath(mod.path), None)
        by_place[os.path.realpath(mod.path)] = mod
    wanted = [replace(read_mod(mod), named=True) for mod in _with_own_ids(list(by_place.values()))]
    wanted_ids = {layer.mod.id for layer in wanted}
    spare: list[Layer] = []
    ordered: list[Layer] = []

    def place(layer: Layer, waiting: list[Layer]) -> None:
        if any(layer is placed for placed in ordered):
            return
        for name in layer.header.requires:
            if not spare and not any(other.answers_to(name) for other in wanted):
                spare.extend(read_mod(mod) for mod in installed_mods().values() if mod.id not in wanted_ids)
            required = next((other for other in wanted + spare if other.answers_to(name)), None)
            chain = [*waiting, layer]
            if required is None:
                hint = suggestion(name, [other.mod.id for other in wanted + spare if other is not layer])
                _blame(layer, f"needs the mod {quoted(name)}, which is not installed. Name it with --mod. {hint}")
            elif any(required is other for other in chain):
                _blame(layer, f"these mods require each other: {', '.join(other.name for other in chain)}.")
            elif required.has_code and not required.named:
                how = "To run that, switch it on or name it with --mod too."
                _blame(layer, f"needs the mod {quoted(name)}, which holds code. {how}")
            else:
                place(required, chain)
        ordered.append(layer)

    for layer in wanted:
        place(layer, [])
    return ordered


def _blame(layer: Layer, message: str) -> None:
    layer.faults.append(Fault(layer.header_file or layer.mod.path, ("mod", "requires"), message))
    layer.unreadable = True


def _with_own_ids(mods: list[Mod]) -> list[Mod]:
    """Two mods may both be called rules.toml, but their pictures must not be confused."""
    taken, renamed = {BASE.id}, []
    for mod in mods:
        own = next(name for name in (mod.id, *(f"{mod.id}-{n}" for n in range(2, len(mods) + 3))) if name not in taken)
        taken.add(own)
        renamed.append(replace(mod, id=own))
    return renamed
