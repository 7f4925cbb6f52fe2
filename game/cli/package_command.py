"""`hexfarer package`: builds a folder and a zip with which a friend can play the game without Python."""

import os
import platform
import shutil
import subprocess
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from components.errors import UserError
from game.mods.loading import load_mods
from game.mods.media import load_icon, load_theme, sound_errors
from game.mods.mod import bundled_mods_folder, installed_mods
from game.packaging import console_program_name, program_name
from game.spec import current_spec, installed_version
from game.storage import FileError, atomic_write, game_folder, make_folder
from game.terminal import say, warn

_SYSTEM_NAMES = {"win32": "windows", "darwin": "macos"}
_MAX_LOG_LINES = 15

# The packaged program runs this script. The poster and `simulate` start further copies of the program as workers, and
# `freeze_support` keeps those from running the game.
_MAIN_SCRIPT = """\
from multiprocessing import freeze_support

freeze_support()

import {module}

{module}.{function}()
"""
# PyInstaller takes its instructions as a Python file.
_SPEC_FILE = """\
from game.packaging.bundle import build_bundle
from game.spec import GameSpec

build_bundle({spec!r}, {name!r}, SPECPATH)
"""


def package(output: Path) -> None:
    """Builds the current game for this system, into a folder and a zip inside `output`."""
    spec = current_spec()
    if not find_spec("PyInstaller"):
        raise UserError(
            f"Packaging needs PyInstaller. This command gets it:\n  uv run --extra package {spec.command} package\n"
            'In a project whose pyproject.toml has no such extra, use "--with pyinstaller" for "--extra package".'
        )
    entry_point = _find_entry_point(spec.command)
    if output.resolve().is_relative_to(game_folder().resolve()):
        raise FileError(output, "is inside the game's package, where the game would read the result as its own rules")
    _check_game()
    system = _SYSTEM_NAMES.get(sys.platform, sys.platform)
    name = f"{spec.command}-{installed_version()}-{system}-{platform.machine().lower()}"
    make_folder(output)
    warn(f"Packaging {spec.name}. This takes a minute or two.")
    with TemporaryDirectory(ignore_cleanup_errors=True) as temp_folder:
        built = _run_pyinstaller(entry_point, name, Path(temp_folder))
        _try_program(built)
        zip_path = output / f"{name}.zip"
        with atomic_write(zip_path) as file:
            file.write(_zip_folder(built).read_bytes())
        _move_contents(built, output / name)
    say(f"Wrote {output / name} and {zip_path} ({zip_path.stat().st_size / 1e6:.0f} MB).")
    say(f"Pass the zip on. Your friend unpacks it, and double-clicks {program_name(spec.name)} in it.")


def _check_game() -> None:
    """Raises UserError for a fault in the game or its mods, so that it shows now and not on the friend's machine."""
    load_theme()
    load_icon()
    bundled_mods = [mod for mod in installed_mods().values() if mod.path.parent == bundled_mods_folder()]
    for mods in ([], *([mod] for mod in bundled_mods)):
        for error in sound_errors(load_mods(mods).mods):
            raise UserError(error)


def _find_entry_point(command: str) -> metadata.EntryPoint:
    """Returns the function that the game's pyproject.toml names for its command."""
    for entry_point in metadata.entry_points(group="console_scripts", name=command):
        return entry_point
    raise UserError(f'The command "{command}" is not installed. In the game\'s folder, run `uv run {command} package`.')


def _run_pyinstaller(entry_point: metadata.EntryPoint, name: str, temp_folder: Path) -> Path:
    """Builds the game inside `temp_folder`, and returns the folder with the result."""
    main_script = _MAIN_SCRIPT.format(module=entry_point.module, function=entry_point.attr)
    (temp_folder / "start_game.py").write_text(main_script, "utf-8")
    (temp_folder / "game.spec").write_text(_SPEC_FILE.format(spec=current_spec(), name=name), "utf-8")
    # PyInstaller looks on the path for the libraries of a Python from conda, which are there only in conda's own shell.
    search_path = os.pathsep.join([str(Path(sys.base_prefix, "Library", "bin")), os.environ.get("PATH", "")])
    command = [sys.executable, "-X", "utf8", "-m", "PyInstaller", "--log-level", "ERROR", "game.spec"]
    _run(command, temp_folder, "PyInstaller failed:", PATH=search_path)
    return temp_folder / "dist" / name


def _try_program(built: Path) -> None:
    """Has the packaged program load the game, so that a package that cannot start is never passed on."""
    spec = current_spec()
    name = program_name(spec.name)
    if sys.platform == "win32":
        name = console_program_name(spec.command)
    elif sys.platform == "darwin":
        name = f"{name}/Contents/MacOS/{name.removesuffix('.app')}"
    _run([str(built / name), "reference"], built, "The packaged game does not start:")


def _run(command: list[str], folder: Path, failure: str, **variables: str) -> None:
    """Runs a program quietly. If it fails, raises UserError with `failure` and the end of what the program printed."""
    environment = os.environ | variables
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    if result.returncode != 0:
        lines = result.stderr.decode(errors="replace").splitlines()
        raise UserError("\n".join([failure, *lines[-_MAX_LOG_LINES:]]))


def _zip_folder(folder: Path) -> Path:
    """Writes a zip beside a folder, and returns its path."""
    zip_path = folder.with_name(f"{folder.name}.zip")
    if sys.platform == "darwin":
        # A macOS application holds symbolic links, which Python's zip writer would replace with copies.
        subprocess.run(["ditto", "-c", "-k", "--keepParent", folder, zip_path], check=True)
    else:
        shutil.make_archive(str(folder), "zip", folder.parent, folder.name)
    return zip_path


def _move_contents(built: Path, target: Path) -> None:
    """Moves a build into `target`, over an earlier build. Anything else that the user has put there stays."""
    make_folder(target)
    try:
        for path in built.iterdir():
            earlier = target / path.name
            if earlier.is_dir():
                shutil.rmtree(earlier)
            shutil.move(path, earlier)
    except OSError as error:
        raise FileError(target, f"cannot be written: {error.strerror}. If the game runs from there, quit it") from None
