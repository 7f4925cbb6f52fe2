"""`hexfarer replay`: runs a save's commands again, and reports where the result differs from the save."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from components import Command
from components.errors import UserError
from game.game import Game
from game.mods.loading import LoadedMods
from game.saves.command_log import logged_commands
from game.saves.encoding import DecodeError, saved_type_name
from game.saves.migrations import VERSION
from game.saves.packing import Json, pack, unpack
from game.saves.save_file import ReplayOrigin, SavedState, SaveFile, read_save
from game.saves.saved_rules import changed_keys, decoder_for, load_mods_of_save, with_saved_rules
from game.terminal import count_of, say
from game.toml_files import format_key

_MAX_DIFFERENCES_SHOWN = 20
_EXCERPT_LENGTH = 100


class ReplayResult(NamedTuple):
    """The outcome of a replay. `differences` is empty if the replay reached the saved state."""

    success_message: str
    differences: list[str]


def replay_command(save: Path, mods: list[str]) -> None:
    """Replays a save and prints a success message. Raises UserError with the differences if the result differs."""
    success_message, differences = replay(save, mods)
    hidden_count = len(differences) - _MAX_DIFFERENCES_SHOWN
    if hidden_count > 0:
        differences[_MAX_DIFFERENCES_SHOWN:] = [f"And {hidden_count:,} more differences."]
    if differences:
        raise UserError("\n".join(differences))
    say(success_message)


def replay(path: Path, mods: Sequence[str | Path] = ()) -> ReplayResult:
    """Replays a save's log of commands. The rules come from the save, so `mods` are needed only for their code."""
    save = read_save(path)
    if save.version != VERSION:
        raise UserError(
            f"{path} was saved by an older Hexfarer (format {save.version}), whose commands this one cannot replay. "
            "It still opens with --load, and what you play from there on can be replayed."
        )
    loaded, _ = load_mods_of_save(save, path, mods, {})
    changed_mods = _mods_with_changed_code(save, loaded, path)
    try:
        commands = logged_commands(save.log, decoder_for(save, loaded))
    except DecodeError as error:
        raise UserError(f"{path} has a command {error} that the code no longer takes.") from None
    replayed = _play_and_save(save, loaded, save.log.origin, commands, path)

    expected = save
    if save.state.beats:
        # The game was saved in the middle of a command, such as a walk. The replay has finished that command, so the
        # saved game must finish it too before the two are compared.
        reloaded, _ = load_mods_of_save(save, path, mods, {})
        saved_moment = ReplayOrigin(seed=save.log.origin.seed, rules={}, state=save.state)
        expected = _play_and_save(save, reloaded, saved_moment, [], path)
    differences = list(_state_differences(expected.state, replayed.state))
    if differences:
        causes = [f'The code of "{mod}" has changed since the save.' for mod in changed_mods]
        differences = [_first_divergence(save, replayed, commands), *causes, *differences]

    # A long game's save keeps only the latest commands, and an earlier game state from which to replay them.
    prefix = "The last " if save.log.origin.state else ""
    subject = count_of(len(commands), "command reaches", "commands reach")
    return ReplayResult(f"{prefix}{subject} the saved state.", differences)


def _mods_with_changed_code(save: SaveFile, loaded: LoadedMods, path: Path) -> list[str]:
    """Returns the mods whose code differs from the save's. Raises UserError if a mod's code is not loaded at all."""
    fingerprints = loaded.mod_setup.fingerprints
    changed = [mod for mod, fingerprint in save.log.code.items() if fingerprint not in fingerprints.values()]
    for mod in changed:
        if mod not in fingerprints:
            raise UserError(f'{path} was played with the code of "{mod}". To run that, name the mod with --mod.')
    return changed


def _play_and_save(
    save: SaveFile, loaded: LoadedMods, origin: ReplayOrigin, commands: list[Command], path: Path
) -> SaveFile:
    """Plays the commands from `origin`, and returns the resulting save as it would be read back from a file."""
    starting_rules = origin.state.rules if origin.state else origin.rules
    with Game.unstarted(with_saved_rules(loaded, starting_rules), origin) as game:
        if origin.state:
            game.restore(origin.state, [], decoder_for(save, loaded), path)
        game.play(*commands)
        return SaveFile.model_validate(unpack(pack(game.snapshot())))


def _first_divergence(save: SaveFile, replayed: SaveFile, commands: list[Command]) -> str:
    """Returns a message that names the first command whose events differ between the replay and the saved game."""
    for index, (saved_checksum, replayed_checksum) in enumerate(zip(save.log.trail, replayed.log.trail, strict=False)):
        if saved_checksum != replayed_checksum:
            return f"The games part at command {index + 1} of {len(commands)}: {commands[index]!r:.200}"
    return "Every command set off the same events, but the games end differently."


def _state_differences(saved: SavedState, replayed: SavedState) -> Iterator[str]:
    """Yields a message for each rule, terrain or component field that differs between the two game states."""
    for key, _ in changed_keys(saved.rules, replayed.rules):
        yield f"The rule {format_key(key)} differs."
    saved_values = _labelled_values(saved)
    replayed_values = _labelled_values(replayed)
    for label in saved_values | replayed_values:
        saved_text = saved_values.get(label, "nothing")
        replayed_text = replayed_values.get(label, "nothing")
        if saved_text != replayed_text:
            # A long value is shown only around the first character that differs.
            start = max(0, _common_prefix_length(saved_text, replayed_text) - _EXCERPT_LENGTH // 2)
            yield f"{label}: {_excerpt(saved_text, start)} in the save, {_excerpt(replayed_text, start)} in the replay."


def _common_prefix_length(text: str, other: str) -> int:
    length = min(len(text), len(other))
    return next((index for index in range(length) if text[index] != other[index]), length)


def _excerpt(text: str, start: int) -> str:
    """Returns a short part of the text from index `start`, with "..." in front if the beginning was cut off."""
    excerpt = text[start : start + _EXCERPT_LENGTH]
    return f"...{excerpt}" if start else excerpt


def _labelled_values(state: SavedState) -> dict[str, str]:
    """Returns each tile's terrain and each component's fields as JSON text, so that two games can be compared.

    The result is keyed by a readable label, such as "Tile 3, -1, Site.id".
    """
    tiles = state.tiles
    tile_labels: dict[int, str] = {}
    values: dict[str, Json] = {}
    columns = [tiles[key].tolist() for key in ("entity", "hex", "terrain")]
    for entity, (q, r), terrain_index in zip(*columns, strict=True):
        tile_labels[entity] = f"Tile {q}, {r}"
        values[tile_labels[entity]] = tiles["terrains"][terrain_index]
    for component, entities in state.components:
        fields = component.get("fields") if isinstance(component, dict) else None
        for entity in map(int, entities):
            owner = tile_labels.get(entity, f"Entity {entity}")
            label = f"{owner}, {saved_type_name(component)}"
            if fields:
                values |= {f"{label}.{name}": value for name, value in fields.items()}
            else:
                values[label] = component
    values["The next entity's id"] = state.next_entity
    return {label: json.dumps(value, default=np.ndarray.tolist) for label, value in values.items()}
