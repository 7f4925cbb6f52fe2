"""Runs a save's commands again, and finds where the two games part."""

import json
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from components import Command
from components.errors import UserError
from game.game import Game
from game.mods.faults import dotted
from game.saves.codec import Codec, Json, Unreadable
from game.saves.continuing import alone, changed_keys, loadouts_for
from game.saves.save_file import SaveFile, State, read_save
from game.saves.snapshot import kind_of

_SHOWN = 100


def replay(path: Path, mods: Sequence[str | Path] = ()) -> tuple[int, list[str]]:
    """The number of commands, and how the replay differs from the save: not at all, if all is well.

    The rules come from the save. `mods` are named only for their code.
    """
    save = read_save(path)
    loadout, _ = loadouts_for(save, path, mods, {})
    prints = loadout.recipe.fingerprints
    if absent := [mod.id for mod in save.mods if mod.code and mod.id not in prints]:
        raise UserError(f'{path} was played with the code of "{absent[0]}". To run that, name the mod with --mod.')
    codec = Codec(loadout.app.declared.by_name)
    try:
        commands = [codec.decode(data) for data in save.commands]
    except Unreadable as kind:
        raise UserError(f"{path} has a command {kind} that the code no longer takes.") from None
    with Game.unstarted(alone(loadout.recipe, path, save.origin.rules, loadout), save.origin) as game:
        game.play(*commands)
        again = game.snapshot()

    found = list(_differences(save.state, again.state))
    return len(commands), [_parting(save, again, commands), *_known_causes(save, prints), *found] if found else []


def _parting(save: SaveFile, again: SaveFile, commands: list[Command]) -> str:
    for place, (then, now) in enumerate(zip(save.trail, again.trail, strict=False)):
        if then != now:
            return f"The games part at command {place + 1} of {len(commands)}: {commands[place]!r:.200}"
    return "Every command set off the same events, but the games end differently."


def _known_causes(save: SaveFile, fingerprints: dict[str, str | None]) -> Iterator[str]:
    for mod in save.mods:
        if mod.code and mod.code != fingerprints[mod.id]:
            yield f'The code of "{mod.name}" has changed since the save.'
    if save.code_changed:
        yield "Parts of this game were played with different mod code, which no replay can repeat."


def _differences(saved: State, replayed: State) -> Iterator[str]:
    for key in changed_keys(saved.rules, replayed.rules):
        yield f"The rule {dotted(key)} differs."
    then, now = _facts(saved), _facts(replayed)
    for name in then | now:
        if then.get(name) != now.get(name):
            texts = ["nothing" if each is None else json.dumps(each) for each in (then.get(name), now.get(name))]
            alike = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False)))
            start = max(0, alike - _SHOWN // 2)
            saved_text, replayed_text = (("..." if start else "") + text[start : start + _SHOWN] for text in texts)
            yield f"{name}: {saved_text} in the save, {replayed_text} in the replay."


def _facts(state: State) -> dict[str, Json]:
    tiles = state.tiles
    names = {entity: f"Tile {q}, {r}" for entity, q, r in zip(tiles.entity, tiles.q, tiles.r, strict=True)}
    facts: dict[str, Json] = {
        name: tiles.terrains[index] for name, index in zip(names.values(), tiles.terrain, strict=True)
    }
    for entity, components in state.components:
        for data in components:
            name = f"{names.get(entity, f'Entity {entity}')}, {kind_of(data)}"
            fields = data.get("fields") if isinstance(data, dict) else None
            facts |= {f"{name}.{key}": value for key, value in fields.items()} if fields else {name: data}
    return facts | {"The next entity's id": state.next_entity}
