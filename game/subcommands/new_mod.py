"""`hexfarer new-mod`"""

import json
import os
import shlex
from pathlib import Path
from string import Template

from game.files import FileError, make_folder, replacing
from game.folders import ASSETS
from game.mods.loading import load
from game.mods.mod import mod_at
from game.mods.reference import json_schema
from game.terminal import say

TEMPLATES = ASSETS / "templates"


def new_mod(folder: Path) -> None:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise FileError(folder, "exists and is not an empty folder, so nothing was written")
    make_folder(folder)
    name = "".join(filter(str.isprintable, mod_at(folder).id))
    files = {
        "rules.toml": Template((TEMPLATES / "rules.toml").read_text("utf-8")).substitute(
            name=json.dumps(name, ensure_ascii=False)
        ),
        "hexfarer.schema.json": json.dumps(json_schema(load().app.schema), indent=2),
    }
    for file_name, text in files.items():
        with replacing(folder / file_name) as file:
            file.write(text.encode())
    say(f"Wrote {', '.join(files)} in {folder}. Start the sandbox, and edit rules.toml while it runs:")
    say(f"  hexfarer --sandbox --mod {shlex.quote(str(folder))}")
