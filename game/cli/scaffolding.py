"""`hexfarer new-mod` and `hexfarer new-game`, which create a starter mod or game. A failure leaves no files behind.

The mod loader is imported lazily, because it imports the whole engine, and `new-game` does not need the engine.
"""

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
from game.mods.mod import Mod, bundled_mods_folder, game_package_mod, list_folder, mod_at
from game.spec import HEXFARER, SAFE_NAME_PATTERN
from game.storage import ASSETS, FileError, make_folder, write_bytes
from game.terminal import count_of, own_command, say, shell_command, warn

_TEMPLATES = ASSETS / "templates"
_SCHEMA_FILE = "hexfarer.schema.json"
# A TOML editor reads this comment to find the schema with which it checks and completes keys.
_SCHEMA_COMMENT = f"#:schema ./{_SCHEMA_FILE}\n"
_ENGINE_DISTRIBUTION = HEXFARER.command


def new_mod(folder: Path, with_system: bool, map_file: Path | None, like: str | None) -> None:
    """Creates a starter mod in `folder`: from a bundled mod, a Tiled map, the game's own rules or a template."""
    if sum(map(bool, (with_system, map_file, like))) > 1:
        raise UserError("Choose --system or --from or --like. A second mod can add the other.")
    _check_folder_is_free(folder)
    game_package = game_package_mod()
    if like:
        _copy_bundled_mod(folder, like)
    elif map_file:
        _write_mod_from_map(folder, map_file)
    elif game_package and not with_system:
        _write_mod_from_game_rules(folder, game_package)
    else:
        _write_mod_from_template(folder, with_system)


def _write_mod_from_template(folder: Path, with_system: bool) -> None:
    template = _TEMPLATES / ("system" if with_system else "terrain")
    files = {}
    for path in list_folder(template, "*.*"):
        files[path.name] = path.read_text("utf-8").replace('"NAME"', _string_literal(_folder_name(folder))).encode()
    _write_mod(folder, files)
    names = ", ".join(files)
    say(f"Wrote {names} and {_SCHEMA_FILE} in {folder}. Start the game, and edit rules.toml while it runs:")
    mode_options = ["--sandbox"] if with_system else ["--mode", "world"]
    _say_command(own_command(), *mode_options, "--mod", folder)
    if with_system:
        say("Its test runs wherever Hexfarer and pytest are installed:")
        _say_command("pytest", folder)


def _write_mod_from_game_rules(folder: Path, game_package: Mod) -> None:
    """Writes a starter mod for a game other than Hexfarer.

    The mod's rules.toml is a commented-out copy of that game's rules, for the modder to uncomment and edit.
    """
    text = f"{_SCHEMA_COMMENT}\n[mod]\nname = {_string_literal(_folder_name(folder))}\n\n"
    text += "# The game's own rules follow. Take the # off a heading and off a key under it, and change that.\n\n"
    for path in game_package.files(".toml"):
        for line in path.read_text("utf-8-sig").splitlines():
            text += f"# {line}\n" if line else "\n"
    _write_mod(folder, {"rules.toml": text.encode()})
    say(f"Wrote rules.toml in {folder}. Play with it, and edit it meanwhile:")
    _say_command(own_command(), "--mod", folder)


def _copy_bundled_mod(folder: Path, name: str) -> None:
    bundled = {mod.id: mod for mod in map(mod_at, list_folder(bundled_mods_folder()))}
    if name not in bundled:
        raise UserError(f'No bundled mod is named "{name}". {suggestion(name, bundled)}')
    mod = bundled[name]
    _write_mod(folder, {path.relative_to(mod.folder).as_posix(): path.read_bytes() for path in mod.files("")})
    say(f"Copied {name} to {folder}. Run it with:")
    _say_command(own_command(), "--mod", folder)


def _write_mod_from_map(folder: Path, map_file: Path) -> None:
    """Writes a mod that has a terrain for each kind of tile in a Tiled map, drawn with that map's own art."""
    from game.maps.tiled.art_mod import make_art_mod
    from game.mods.loading import load_mods

    mod = make_art_mod(map_file, _folder_name(folder), load_mods().rules)
    _write_mod(folder, mod.files | {"rules.toml": _SCHEMA_COMMENT.encode() + mod.files["rules.toml"]})
    for note in mod.notes:
        warn(note)
    terrains = count_of(mod.terrain_count, "terrain")
    say(f"Wrote {terrains} in {folder}. How each plays is a guess: see rules.toml. Open the map in its own art:")
    _say_command(own_command(), "--sandbox", "--mod", folder, "--map", map_file)


def _write_mod(folder: Path, files: dict[str, bytes]) -> None:
    """Writes a mod's files and its JSON Schema. If the new mod does not load, the files are deleted again."""
    from game.mods.loading import load_mods
    from game.mods.reference import json_schema

    with _write_or_roll_back(folder, files):
        schema = json_schema(load_mods([folder]).app.schema)
        write_bytes(folder / _SCHEMA_FILE, json.dumps(schema, indent=2).encode())


def new_game(folder: Path, engine: str | None) -> None:
    """Creates a starter game in `folder`. `engine` says where the game gets Hexfarer, as a path or a URL."""
    _check_folder_is_free(folder)
    folder_name = normalize("NFC", _folder_name(folder))
    command = _command_name(folder_name, folder)
    title = " ".join(word[0].upper() + word[1:] for word in re.findall(r"[^-_\s]+", folder_name))
    engine_url = _engine_url(engine) if engine else _installed_engine_url()
    replacements = {
        '"My Game"': _string_literal(title),
        "My Game": title,
        "my-game": command,
        "my_game": _package_name(command),
        # MY_GAME is the prefix of MY_GAME_HOME, the environment variable that moves the player's saves and settings.
        "MY_GAME": re.sub(r"\W", "_", command).upper(),
        "ENGINE_URL": _string_literal(engine_url)[1:-1],
    }
    with _write_or_roll_back(folder, _fill_game_template(replacements)):
        say(f"Wrote {title} in {folder}. It gets Hexfarer from {engine_url}. To play it, and to test it:")
    _say_command("cd", folder)
    _say_command("uv", "run", command)
    _say_command("uv", "run", "pytest")


def _fill_game_template(replacements: dict[str, str]) -> dict[str, bytes]:
    """Returns the files of a new game, with each placeholder replaced in their paths and in their text."""

    def fill(text: str) -> str:
        return re.sub("|".join(replacements), lambda placeholder: replacements[placeholder[0]], text)

    template = _TEMPLATES / "game"
    files = {}
    for path in sorted(template.rglob("*.*")):
        if path.parent.name != "__pycache__":
            # The template has "pyproject.toml.in" for pyproject.toml, and "dot-" for a leading dot, so that developer
            # tools ignore those files in the template. This line restores the real names.
            name = path.relative_to(template).as_posix().removesuffix(".in").replace("dot-", ".")
            files[fill(name)] = fill(path.read_text("utf-8")).encode()
    return files


def _command_name(folder_name: str, folder: Path) -> str:
    """Returns the shell command of a new game, which is derived from the name of the game's folder.

    The command is also the project's name, in which installers accept only ASCII letters, digits and "-_.".

    >>> [_command_name(name, Path()) for name in ("tide_pool", "Île de Ré", "  Fox & Geese!")]
    ['tide_pool', 'Ile-de-Re', 'Fox-Geese']
    """
    without_accents = re.sub("[\u0300-\u036f]", "", normalize("NFKD", folder_name))
    command = re.sub(r"[^\w.-]+", "-", without_accents).strip("-_.")
    if not re.fullmatch(SAFE_NAME_PATTERN, command):
        advice = "Name it with up to 64 of the letters A to Z, and digits. The game's own name can be any, later"
        raise FileError(folder, f"{quoted(folder_name)} cannot be a command. {advice}")
    if _is_command_taken(command):
        raise FileError(folder, f'"{command}" is the name of a program that games need. Choose another')
    return command


def _is_command_taken(command: str) -> bool:
    """Returns whether `command` is the name of an installed package or of a tool such as pytest.

    An installed package that depends on Hexfarer is ignored, because it may be an earlier copy of the same game.
    """
    try:
        requirements = metadata.requires(command) or []
    except metadata.PackageNotFoundError:
        return command.lower() in (_ENGINE_DISTRIBUTION, "pytest", "uv", "python")
    return not any(requirement.startswith(_ENGINE_DISTRIBUTION) for requirement in requirements)


def _package_name(command: str) -> str:
    """Returns a name for a new game's Python package that is valid and does not hide another module.

    >>> [_package_name(command) for command in ("Tide-pool", "2048", "random", "game")]
    ['tide_pool', 'game_2048', 'game_random', 'game_game']
    """
    name = re.sub(r"\W", "_", command).lower()
    is_reserved = keyword.iskeyword(name) or name in (*sys.stdlib_module_names, "base", "test", "tests")
    # `find_spec` also matches a folder with no __init__.py, such as the new game's own folder. Only a real module has
    # an `origin`, so only a real module counts as a clash.
    if name[0].isdigit() or is_reserved or getattr(find_spec(name), "origin", None):
        return f"game_{name}"
    return name


def _installed_engine_url() -> str:
    """Returns the URL from which this copy of Hexfarer was installed, as the installer recorded it.

    A new game's pyproject.toml must require Hexfarer by URL. Hexfarer is on no package index, so installing it by name
    would fail, or would fetch a stranger's package.
    """
    records = (found.read_text("direct_url.json") for found in metadata.distributions(name=_ENGINE_DISTRIBUTION))
    record = json.loads(next(records, None) or "{}")
    if "url" not in record:
        raise UserError("The installer did not note where Hexfarer came from. Name that with --engine.")
    url: str = record["url"]
    repository = record.get("vcs_info")
    if repository:
        url = f"{repository['vcs']}+{url}@{repository['commit_id']}"
    elif url.startswith("file:"):
        path = Path(url2pathname(urlsplit(url).path))
        if not path.exists():
            raise FileError(path, "Hexfarer was installed from here, but it is gone. Say where it is now with --engine")
    return f"{url}#subdirectory={record['subdirectory']}" if "subdirectory" in record else url


def _engine_url(path_or_url: str) -> str:
    """Returns the value of --engine as a URL."""
    if re.match(r"(git\+\w+|file)://\S+$|https?://\S+\.(whl|zip|tar\.gz)$", path_or_url):
        return path_or_url
    path = Path(path_or_url).expanduser().resolve()
    is_wheel = path.suffix == ".whl" and path.is_file()
    if not (is_wheel or (path / "pyproject.toml").is_file()):
        raise UserError(f"{quoted(path_or_url)} is not Hexfarer's folder, its wheel or a URL that starts with git+.")
    return path.as_uri()


def _check_folder_is_free(folder: Path) -> None:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise FileError(folder, "exists and is not an empty folder, so nothing was written")


def _folder_name(folder: Path) -> str:
    """Returns the folder's name without unprintable characters. For "." or "..", returns the folder's real name."""
    name = mod_at(folder).id if folder.is_dir() else folder.name
    return "".join(filter(str.isprintable, name))


def _string_literal(text: str) -> str:
    """Returns the text in double quotes, escaped so that it is valid in both TOML and Python."""
    return json.dumps(text, ensure_ascii=False)


def _say_command(*words: object) -> None:
    say(f"  {shell_command(*words)}")


@contextmanager
def _write_or_roll_back(folder: Path, files: dict[str, bytes]) -> Iterator[None]:
    """Writes files into a new or empty folder.

    If writing fails, or the `with` block raises an exception, the new files and folders are deleted again.
    """
    contents = {folder / name: data for name, data in files.items()}
    new_folders = {parent for path in contents for parent in path.parents if not os.path.lexists(parent)}
    try:
        for path, data in contents.items():
            make_folder(path.parent)
            write_bytes(path, data)
        yield
    except BaseException:
        for path in contents:
            with suppress(OSError):
                path.unlink()
        for path in sorted(new_folders, reverse=True):
            with suppress(OSError):
                path.rmdir()
        raise
