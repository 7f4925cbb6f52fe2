"""`hexfarer new-mod`"""

import json
from pathlib import Path

from components.errors import UserError
from game.cli.scaffolding import SCHEMA_FILE, TEMPLATES, check_free, folder_name, new_folder, write_schema
from game.maps.tiled.art_mod import art_mod
from game.mods.loading import load
from game.spec import current_spec
from game.terminal import say, shell_command, warn


def new_mod(folder: Path, system: bool, source: Path | None = None) -> None:
    if system and source:
        raise UserError("Choose --system or --from. A second mod can add the system.")
    check_free(folder)
    name = folder_name(folder)
    if source:
        _from_map(folder, name, source)
        return
    files = {
        path.name: path.read_text("utf-8").replace('"NAME"', json.dumps(name, ensure_ascii=False)).encode()
        for path in sorted((TEMPLATES / ("system" if system else "terrain")).glob("*.*"))
    }
    _write(folder, files)
    names = ", ".join(files)
    say(f"Wrote {names} and {SCHEMA_FILE} in {folder}. Start the sandbox, and edit rules.toml while it runs:")
    say(f"  {shell_command(current_spec().command, '--sandbox', '--mod', folder)}")
    if system:
        say(f"Its test runs wherever Hexfarer and pytest are installed:\n  {shell_command('pytest', folder)}")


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
