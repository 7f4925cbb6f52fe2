"""`hexfarer new-mod`"""

import json
import os
from pathlib import Path

from game.mods.loading import load
from game.mods.mod import mod_at
from game.mods.reference import json_schema
from game.storage.files import FileError, make_folder, write_bytes
from game.storage.folders import ASSETS
from game.terminal import say, shell_command

TEMPLATES = ASSETS / "templates"
SCHEMA_FILE = "hexfarer.schema.json"


def new_mod(folder: Path, system: bool) -> None:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise FileError(folder, "exists and is not an empty folder, so nothing was written")
    make_folder(folder)
    name = "".join(filter(str.isprintable, mod_at(folder).id))
    files = {
        path.name: path.read_text("utf-8").replace('"NAME"', json.dumps(name, ensure_ascii=False))
        for path in sorted((TEMPLATES / ("system" if system else "terrain")).glob("*.*"))
    }
    for file_name, text in files.items():
        write_bytes(folder / file_name, text.encode())
    write_bytes(folder / SCHEMA_FILE, json.dumps(json_schema(load([folder]).app.schema), indent=2).encode())
    names = ", ".join(files)
    say(f"Wrote {names} and {SCHEMA_FILE} in {folder}. Start the sandbox, and edit rules.toml while it runs:")
    say(f"  {shell_command('hexfarer', '--sandbox', '--mod', folder)}")
    if system:
        say(f"Its test runs wherever Hexfarer and pytest are installed:\n  {shell_command('pytest', folder)}")
