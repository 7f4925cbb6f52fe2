"""`hexfarer new-mod`"""

import json
import os
from contextlib import suppress
from pathlib import Path

from components.errors import UserError
from game.maps.tiled.art_mod import art_mod
from game.mods.loading import load
from game.mods.mod import mod_at
from game.mods.reference import json_schema
from game.storage.files import FileError, make_folder, write_bytes
from game.storage.folders import ASSETS
from game.terminal import say, shell_command, warn

TEMPLATES = ASSETS / "templates"
SCHEMA_FILE = "hexfarer.schema.json"


def new_mod(folder: Path, system: bool, source: Path | None = None) -> None:
    if system and source:
        raise UserError("Choose --system or --from. A second mod can add the system.")
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise FileError(folder, "exists and is not an empty folder, so nothing was written")
    name = "".join(filter(str.isprintable, mod_at(folder).id if folder.is_dir() else folder.name))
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
    say(f"  {shell_command('hexfarer', '--sandbox', '--mod', folder)}")
    if system:
        say(f"Its test runs wherever Hexfarer and pytest are installed:\n  {shell_command('pytest', folder)}")


def _from_map(folder: Path, name: str, source: Path) -> None:
    mod = art_mod(source, name, load().rules)
    _write(folder, mod.files | {"rules.toml": f"#:schema ./{SCHEMA_FILE}\n".encode() + mod.files["rules.toml"]})
    for note in mod.notes:
        warn(note)
    terrains = f"{mod.terrains} terrain{'s' * (mod.terrains != 1)}"
    say(f"Wrote {terrains} in {folder}. How each plays is a guess: see rules.toml. Open the map in its own art:")
    say(f"  {shell_command('hexfarer', '--sandbox', '--mod', folder, '--map', source)}")


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """A mod that loads, with its schema, or else nothing. The folder is new or empty."""
    made = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    try:
        for name, data in files.items():
            make_folder((folder / name).parent)
            write_bytes(folder / name, data)
        write_bytes(folder / SCHEMA_FILE, json.dumps(json_schema(load([folder]).app.schema), indent=2).encode())
    except BaseException:
        paths = [folder / name for name in files]
        for path in paths:
            with suppress(OSError):
                path.unlink()
        for path in (*({path.parent for path in paths} - {folder}), *made):
            with suppress(OSError):
                path.rmdir()
        raise
