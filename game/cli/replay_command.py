"""`hexfarer replay`: runs a save's commands again, and finds where the two games part."""

import json
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from components import Command
from components.errors import UserError
from game.game import Game
from game.mods.errors import format_key
from game.mods.loading import LoadedMods
from game.saves.command_log import logged_commands
from game.saves.encoding import DecodeError, saved_type_name
from game.saves.migrations import VERSION
from game.saves.packing import Json, pack, unpack
from game.saves.save_file import ReplayOrigin, SavedState, SaveFile, read_save
from game.saves.saved_rules import changed_keys, decoder_for, load_mods_of_save, with_saved_rules
from game.terminal import say

_MOST_LINES = 20
_SHOWN = 100


def replay_command(save: Path, mods: list[str]) -> None:
    done, differences = replay(save, mods)
    if len(differences) > _MOST_LINES:
        differences[_MOST_LINES:] = [f"And {len(differences) - _MOST_LINES:,} more differences."]
    if differences:
        raise UserError("\n".join(differences))
    say(done)


def replay(path: Path, mods: Sequence[str | Path] = ()) -> tuple[str, list[str]]:
    """What was run, and how the result differs from the save: not at all, if all is well.

    The rules come from the save. `mods` are named only for their code.
    """
    save = read_save(path)
    if save.version != VERSION:
        raise UserError(
            f"{path} was saved by an older Hexfarer (format {save.version}), whose commands this one cannot replay. "
            "It still opens with --load, and what you play from there on can be replayed."
        )
    loadout, _ = load_mods_of_save(save, path, mods, {})
    code = loadout.mod_setup.fingerprints
    changed = [mod for mod, then in save.log.code.items() if then not in code.values()]
    if absent := [mod for mod in changed if mod not in code]:
        raise UserError(f'{path} was played with the code of "{absent[0]}". To run that, name the mod with --mod.')
    try:
        commands = logged_commands(save.log, decoder_for(save, loadout))
    except DecodeError as kind:
        raise UserError(f"{path} has a command {kind} that the code no longer takes.") from None
    again = _played(save, loadout, save.log.origin, commands, path)
    saved = save
    if save.state.beats:
        # It was saved in the middle of a command, such as a walk, which the replay has finished.
        at_the_end = ReplayOrigin(seed=save.log.origin.seed, rules={}, state=save.state)
        saved = _played(save, load_mods_of_save(save, path, mods, {})[0], at_the_end, [], path)
    found = list(_differences(saved.state, again.state))
    causes = [f'The code of "{mod}" has changed since the save.' for mod in changed]
    since = "The last " if save.log.origin.state else ""
    counted = "1 command reaches" if len(commands) == 1 else f"{len(commands):,} commands reach"
    done = f"{since}{counted} the saved state."
    return done, [_parting(save, again, commands), *causes, *found] if found else []


def _played(save: SaveFile, loadout: LoadedMods, origin: ReplayOrigin, commands: list[Command], path: Path) -> SaveFile:
    with Game.unstarted(with_saved_rules(loadout, (origin.state or origin).rules), origin) as game:
        if origin.state:
            game.restore(origin.state, [], decoder_for(save, loadout), path)
        game.play(*commands)
        return SaveFile.model_validate(unpack(pack(game.snapshot())))


def _parting(save: SaveFile, again: SaveFile, commands: list[Command]) -> str:
    for place, (then, now) in enumerate(zip(save.log.trail, again.log.trail, strict=False)):
        if then != now:
            return f"The games part at command {place + 1} of {len(commands)}: {commands[place]!r:.200}"
    return "Every command set off the same events, but the games end differently."


def _differences(saved: SavedState, replayed: SavedState) -> Iterator[str]:
    for key, _ in changed_keys(saved.rules, replayed.rules):
        yield f"The rule {format_key(key)} differs."
    then, now = _facts(saved), _facts(replayed)
    for name in then | now:
        texts = [each.get(name, "nothing") for each in (then, now)]
        if texts[0] != texts[1]:
            alike = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False)))
            start = max(0, alike - _SHOWN // 2)
            saved_text, replayed_text = (("..." if start else "") + text[start : start + _SHOWN] for text in texts)
            yield f"{name}: {saved_text} in the save, {replayed_text} in the replay."


def _facts(state: SavedState) -> dict[str, str]:
    tiles = state.tiles
    names: dict[int, str] = {}
    facts: dict[str, Json] = {}
    for entity, (q, r), terrain in zip(*(tiles[key].tolist() for key in ("entity", "hex", "terrain")), strict=True):
        names[entity] = f"Tile {q}, {r}"
        facts[names[entity]] = tiles["terrains"][terrain]
    for data, entities in state.components:
        fields = data.get("fields") if isinstance(data, dict) else None
        for entity in map(int, entities):
            name = f"{names.get(entity, f'Entity {entity}')}, {saved_type_name(data)}"
            facts |= {f"{name}.{key}": value for key, value in fields.items()} if fields else {name: data}
    facts["The next entity's id"] = state.next_entity
    return {name: json.dumps(value, default=np.ndarray.tolist) for name, value in facts.items()}
