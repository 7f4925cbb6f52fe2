"""Writing a folder to start from: all of it, or nothing.
`hexfarer new-mod`
`hexfarer new-game`"""

import json
import keyword
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from unicodedata import normalize
from urllib.parse import urlsplit
from urllib.request import url2pathname

from components.errors import UserError, quoted, suggestion
from components.rules.schema import Schema
from game.maps.tiled.art_mod import make_art_mod
from game.mods.loading import load_mods
from game.mods.mod import Mod, bundled_mods_folder, game_as_mods, listed, mod_at
from game.mods.reference import json_schema
from game.spec import HEXFARER, SAFE_NAME_PATTERN, current_spec
from game.storage.files import ASSETS, FileError, make_folder, write_bytes
from game.terminal import say, shell_command, warn

TEMPLATES = ASSETS / "templates"
SCHEMA_FILE = "hexfarer.schema.json"


def check_free(folder: Path) -> None:
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise FileError(folder, "exists and is not an empty folder, so nothing was written")


def folder_name(folder: Path) -> str:
    return "".join(filter(str.isprintable, mod_at(folder).id if folder.is_dir() else folder.name))


@contextmanager
def new_folder(folder: Path, files: dict[str, bytes]) -> Iterator[None]:
    """The folder is new or empty. If writing or the body fails, it is left as it was."""
    paths = [folder / name for name in files]
    made = {parent for path in paths for parent in path.parents if not os.path.lexists(parent)}
    try:
        for path, data in zip(paths, files.values(), strict=True):
            make_folder(path.parent)
            write_bytes(path, data)
        yield
    except BaseException:
        for path in paths:
            with suppress(OSError):
                path.unlink()
        for path in sorted(made, reverse=True):
            with suppress(OSError):
                path.rmdir()
        raise


def write_schema(folder: Path, schema: Schema) -> None:
    write_bytes(folder / SCHEMA_FILE, json.dumps(json_schema(schema), indent=2).encode())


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
    bundled = {mod_at(path).id: mod_at(path) for path in listed(bundled_mods_folder())}
    if like not in bundled:
        raise UserError(f'No bundled mod is named "{like}". {suggestion(like, bundled)}')
    mod = bundled[like]
    _write(folder, {path.relative_to(mod.folder).as_posix(): path.read_bytes() for path in mod.files("")})
    say(f"Copied {like} to {folder}. Run it with:\n  {shell_command(current_spec().command, '--mod', folder)}")


def _from_map(folder: Path, name: str, source: Path) -> None:
    mod = make_art_mod(source, name, load_mods().rules)
    _write(folder, mod.files | {"rules.toml": f"#:schema ./{SCHEMA_FILE}\n".encode() + mod.files["rules.toml"]})
    for note in mod.notes:
        warn(note)
    terrains = f"{mod.terrains} terrain{'s' * (mod.terrains != 1)}"
    say(f"Wrote {terrains} in {folder}. How each plays is a guess: see rules.toml. Open the map in its own art:")
    say(f"  {shell_command(current_spec().command, '--sandbox', '--mod', folder, '--map', source)}")


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """A mod that loads, with its schema, or else nothing."""
    with new_folder(folder, files):
        write_schema(folder, load_mods([folder]).app.schema)


_ENGINE = HEXFARER.command
# What the template calls its name, command, package and variable for the user's folder, and where Hexfarer is.
_BLANKS = re.compile(r'"My Game"|My Game|my-game|my_game|MY_GAME|ENGINE_URL')


def new_game(folder: Path, engine: str | None) -> None:
    check_free(folder)
    given = normalize("NFC", folder_name(folder))
    command = _command_for(given, folder)
    name = " ".join(word[:1].upper() + word[1:] for word in re.split(r"[-_\s]+", given) if word)
    package, url = _package_for(command), _as_url(engine) if engine else _installed_from()
    blanks = {
        '"My Game"': json.dumps(name, ensure_ascii=False),
        "My Game": name,
        "my-game": command,
        "my_game": package,
        "MY_GAME": re.sub(r"\W", "_", command).upper(),
        "ENGINE_URL": json.dumps(url, ensure_ascii=False)[1:-1],
    }

    def filled(text: str) -> str:
        return _BLANKS.sub(lambda blank: blanks[blank[0]], text)

    top = TEMPLATES / "game"
    paths = [path for path in sorted(top.rglob("*.*")) if path.parent.name != "__pycache__"]
    # A file that tools would take for this project's own is in disguise here.
    names = (path.relative_to(top).as_posix().removesuffix(".in").replace("dot-", ".") for path in paths)
    files = {filled(name): filled(path.read_text("utf-8")).encode() for name, path in zip(names, paths, strict=True)}
    with new_folder(folder, files):
        say(f"Wrote {name} in {folder}. It gets Hexfarer from {url}. To play it, and to test it:")
    for words in (("cd", folder), ("uv", "run", command), ("uv", "run", "pytest")):
        say(f"  {shell_command(*words)}")


def _command_for(name: str, folder: Path) -> str:
    """Installers take only plain letters, digits and a few signs in a project's name.

    >>> [_command_for(name, Path()) for name in ("tide_pool", "Île de Ré", "  Fox & Geese!")]
    ['tide_pool', 'Ile-de-Re', 'Fox-Geese']
    """
    plain = re.sub("[\u0300-\u036f]", "", normalize("NFKD", name))
    command = re.sub(r"[^\w.-]+", "-", plain).strip("-_.")
    if not re.fullmatch(SAFE_NAME_PATTERN, command):
        advice = "Name it with up to 64 of the letters A to Z, and digits. The game's own name can be any, later"
        raise FileError(folder, f"{quoted(name)} cannot be a command. {advice}")
    if _is_taken(command):
        raise FileError(folder, f'"{command}" is the name of a program that games need. Choose another')
    return command


def _is_taken(command: str) -> bool:
    """An installed game that was made here may be made again."""
    try:
        return not any(need.startswith(_ENGINE) for need in metadata.requires(command) or ())
    except metadata.PackageNotFoundError:
        return command.lower() in (_ENGINE, "pytest", "uv", "python")


def _package_for(command: str) -> str:
    """It must not hide another module.

    >>> [_package_for(command) for command in ("Tide-pool", "2048", "random", "game")]
    ['tide_pool', 'game_2048', 'game_random', 'game_game']
    """
    name = re.sub(r"\W", "_", command).lower()
    is_taken = keyword.iskeyword(name) or name in (*sys.stdlib_module_names, "base", "test", "tests")
    # A plain folder of that name, such as the new one itself, has no origin.
    return f"game_{name}" if name[0].isdigit() or is_taken or getattr(find_spec(name), "origin", None) else name


def _installed_from() -> str:
    """Hexfarer is on no index, so its bare name would find nothing, or a stranger's package."""
    notes = (each.read_text("direct_url.json") for each in metadata.distributions(name=_ENGINE))
    noted = json.loads(next(notes, None) or "{}")
    if "url" not in noted:
        raise UserError("The installer did not note where Hexfarer came from. Name that with --engine.")
    url = noted["url"]
    if git := noted.get("vcs_info"):
        url = f"{git['vcs']}+{url}@{git['commit_id']}"
    elif url.startswith("file:") and not (path := Path(url2pathname(urlsplit(url).path))).exists():
        raise FileError(path, "Hexfarer was installed from here, but it is gone. Say where it is now with --engine")
    return f"{url}#subdirectory={noted['subdirectory']}" if "subdirectory" in noted else str(url)


def _as_url(engine: str) -> str:
    if re.match(r"(git\+\w+|file)://\S+$|https?://\S+\.(whl|zip|tar\.gz)$", engine):
        return engine
    path = Path(engine).expanduser().resolve()
    if not ((path.suffix == ".whl" and path.is_file()) or (path / "pyproject.toml").is_file()):
        raise UserError(f"{quoted(engine)} is not Hexfarer's folder, its wheel or a URL that starts with git+.")
    return path.as_uri()
