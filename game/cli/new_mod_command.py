"""`hexfarer new-mod`"""

import json
from pathlib import Path

from components.errors import UserError, suggestion
from game.cli.scaffolding import SCHEMA_FILE, TEMPLATES, check_free, folder_name, new_folder, write_schema
from game.maps.tiled.art_mod import art_mod
from game.mods.loading import load
from game.mods.mod import Mod, bundled_folder, game_as_mods, listed, mod_at
from game.spec import current_spec
from game.terminal import say, shell_command, warn


def new_mod(folder: Path, system: bool, source: Path | None = None, like: str | None = None) -> None:
    if sum(map(bool, (system, source, like))) > 1:
        raise UserError("Choose --system or --from or --like. A second mod can add the other.")
    check_free(folder)
    name = folder_name(folder)
    if like:
        _copy(folder, like)
        return
    if not (system or source) and (own := game_as_mods()):
        _write(folder, {"rules.toml": _own_rules_as_comments(own[0], name)})
        say(f"Wrote rules.toml in {folder}. Play with it, and edit it meanwhile:")
        say(f"  {shell_command(current_spec().command, '--mod', folder)}")
        return
    if source:
        _from_map(folder, name, source)
        return
    files = {
        path.name: path.read_text("utf-8").replace('"NAME"', json.dumps(name, ensure_ascii=False)).encode()
        for path in listed(TEMPLATES / ("system" if system else "terrain"), "*.*")
    }
    _write(folder, files)
    names = ", ".join(files)
    say(f"Wrote {names} and {SCHEMA_FILE} in {folder}. Start the sandbox, and edit rules.toml while it runs:")
    say(f"  {shell_command(current_spec().command, '--sandbox', '--mod', folder)}")
    if system:
        say(f"Its test runs wherever Hexfarer and pytest are installed:\n  {shell_command('pytest', folder)}")


def _own_rules_as_comments(game: Mod, name: str) -> bytes:
    """Another game's modder starts from that game's own tables."""
    lines = (line for path in game.files(".toml") for line in path.read_text("utf-8-sig").splitlines())
    head = f"#:schema ./{SCHEMA_FILE}\n\n[mod]\nname = {json.dumps(name, ensure_ascii=False)}\n\n"
    how = "# The game's own rules follow. Take the # off a heading and off a key under it, and change that.\n\n"
    return (head + how + "".join(f"# {line}\n" if line else "\n" for line in lines)).encode()


def _copy(folder: Path, like: str) -> None:
    bundled = {mod_at(path).id: mod_at(path) for path in listed(bundled_folder())}
    if like not in bundled:
        raise UserError(f'No bundled mod is named "{like}". {suggestion(like, bundled)}')
    mod = bundled[like]
    _write(folder, {path.relative_to(mod.folder).as_posix(): path.read_bytes() for path in mod.files("")})
    say(f"Copied {like} to {folder}. Run it with:\n  {shell_command(current_spec().command, '--mod', folder)}")


def _from_map(folder: Path, name: str, source: Path) -> None:
    mod = art_mod(source, name, load().rules)
    _write(folder, mod.files | {"rules.toml": f"#:schema ./{SCHEMA_FILE}\n".encode() + mod.files["rules.toml"]})
    for note in mod.notes:
        warn(note)
    terrains = f"{mod.terrains} terrain{'s' * (mod.terrains != 1)}"
    say(f"Wrote {terrains} in {folder}. How each plays is a guess: see rules.toml. Open the map in its own art:")
    say(f"  {shell_command(current_spec().command, '--sandbox', '--mod', folder, '--map', source)}")


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """A mod that loads, with its schema, or else nothing."""
    with new_folder(folder, files):
        write_schema(folder, load([folder]).app.schema)
