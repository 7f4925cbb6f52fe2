"""`hexfarer new-game`"""

import json
import keyword
import re
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from unicodedata import normalize
from urllib.parse import urlsplit
from urllib.request import url2pathname

from components.errors import UserError, quoted
from game.cli.scaffolding import TEMPLATES, check_free, folder_name, new_folder
from game.spec import FILE_WORD, HEXFARER
from game.storage.files import FileError
from game.terminal import say, shell_command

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
    if not re.fullmatch(FILE_WORD, command):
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
