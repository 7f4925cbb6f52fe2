"""Tells PyInstaller what goes into a packaged game. This module runs inside PyInstaller's own process."""

import ast
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path
from typing import Any

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from game.mods.media import load_icon
from game.mods.mod import bundled_mods_folder
from game.packaging import console_program_name, program_name
from game.packaging.licenses import write_licenses
from game.spec import GameSpec, installed_version, set_current_spec

_ENGINE_PACKAGES = ("components", "systems", "game")
# A packaged game needs none of these modules. Those of the standard library are for developers, need a toolkit or
# OpenSSL, or are under the GPL. The rest of the standard library is included, because a mod may import it.
_EXCLUDED_MODULES = (
    *("_hashlib", "_ssl", "ssl", "_sqlite3", "sqlite3", "_dbm", "_gdbm", "dbm", "readline", "nis", "crypt", "_crypt"),
    *("_curses", "_curses_panel", "curses", "_tkinter", "tkinter", "turtle", "turtledemo", "idlelib", "antigravity"),
    *("distutils", "ensurepip", "lib2to3", "pydoc_data", "test", "venv"),
    *("pyglet.media.codecs.ffmpeg", "pyglet.media.codecs.ffmpeg_lib"),
    *("PyInstaller", "game.packaging", "game.cli.package_command", "hypothesis", "mypy", "pytest", "setuptools"),
    *("PIL.AvifImagePlugin", "PIL._avif", "PIL.ImageCms", "PIL._imagingcms", "PIL.ImageTk", "PIL._imagingtk"),
    *("arcade.examples", "numpy.f2py", "numpy.testing", "pydantic.v1", "pygments", "zstandard.backend_cffi"),
)
# The game never loads these files. Some are copies, some come with Windows, and some have no clear licence.
_EXCLUDED_FILES = (
    "_chipmunk*",
    "api-ms-win-*",
    "ucrtbase.dll",
    "arcade/VERSION/*",
    "arcade/lib/*",
    "arcade/resources/assets/*",
    "arcade/resources/system/fonts/ttf/Kenney/*",
)
# pyglet picks its modules for the system at run time, where PyInstaller cannot see them.
_PYGLET_PACKAGES = ("pyglet.app", "pyglet.display", "pyglet.gl", "pyglet.media", "pyglet.text", "pyglet.window")


def build_bundle(spec: GameSpec, folder_name: str, work_folder: str) -> None:
    """Builds the folder dist/`folder_name` inside `work_folder`, which holds the script that starts the game."""
    set_current_spec(spec)
    work = Path(work_folder)
    icon = work / "icon.png"
    load_icon().save(icon)
    analysis = _analyze(spec, work)
    archive = PYZ(analysis.pure)

    def program(name: str, console: bool) -> Any:
        stem = name.removesuffix(".exe").removesuffix(".app")
        return EXE(archive, analysis.scripts, exclude_binaries=True, name=stem, console=console, icon=str(icon))

    name = program_name(spec.name)
    programs = [program(name, console=False)]
    if sys.platform == "win32":
        # A Windows program either always opens a console or can never print, so the commands get a second program.
        programs.append(program(console_program_name(spec.command), console=True))
    result = work / "dist" / folder_name
    if sys.platform == "darwin":
        BUNDLE(COLLECT(*programs, analysis.binaries, analysis.datas, name="contents"), name=name, icon=str(icon))
        result.mkdir()
        (work / "dist" / name).rename(result / name)
    else:
        COLLECT(*programs, analysis.binaries, analysis.datas, name=folder_name)
    if sys.platform == "linux":
        _strip_debug_symbols(result)
    sources = [Path(source) for _, source, _ in (*analysis.graph.make_pure_toc(), *analysis.binaries, *analysis.datas)]
    write_licenses(sources, result / "licenses")


def _analyze(spec: GameSpec, work: Path) -> Any:
    """Returns PyInstaller's lists of the modules, libraries and data files that the game needs."""
    modules = [*_standard_modules(), *_modules_of_bundled_mods()]
    for package in (*_ENGINE_PACKAGES, *_PYGLET_PACKAGES, *filter(None, [spec.package])):
        modules += collect_submodules(package, on_error="ignore")
    data_files = [_write_version_record(spec, work)]
    # arcade's own hook for PyInstaller puts this file one folder too deep, where arcade does not find it.
    data_files += collect_data_files("arcade", includes=["VERSION"])
    for package in (*_ENGINE_PACKAGES, "assets"):
        data_files += _data_files(package, with_code=package == "assets")
    # PyInstaller packs modules into each program, and Windows has two. The largest packages are shared as files.
    modes = dict.fromkeys((*_ENGINE_PACKAGES, "numpy", "pyglet"), "pyc")
    if spec.package:
        # A game's package is loaded like a mod, from its source files, so that an error can name the file and the line.
        modes[spec.package] = "py"
        data_files += _data_files(spec.package, with_code=True)
    analysis = Analysis(
        [str(work / "start_game.py")],
        datas=data_files,
        hiddenimports=modules,
        excludes=list(_EXCLUDED_MODULES),
        module_collection_mode=modes,
    )
    # A Linux system's graphics driver needs the system's own libraries, and fails with the copies from another system.
    analysis.exclude_system_libraries(["libpython*"])
    analysis.datas = [entry for entry in analysis.datas if _is_needed(*entry)]
    analysis.binaries = [entry for entry in analysis.binaries if _is_needed(*entry)]
    return analysis


def _standard_modules() -> Iterator[str]:
    """Yields the public modules of the standard library, with those inside its packages, such as "logging.handlers"."""
    folder = Path(sysconfig.get_path("stdlib"))
    for name in sys.stdlib_module_names.difference(_EXCLUDED_MODULES):
        inner = (path.relative_to(folder).with_suffix("").parts for path in (folder / name).rglob("*.py"))
        for parts in ((name,), *inner):
            if not any(part.startswith("_") or part == "test" for part in parts):
                yield ".".join(parts)


def _modules_of_bundled_mods() -> Iterator[str]:
    """Yields what the game's own mods import. PyInstaller does not read their code, which is only data to it."""
    for path in bundled_mods_folder().rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                # Each imported name may be a module too. PyInstaller skips those that are not.
                yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def _write_version_record(spec: GameSpec, work: Path) -> tuple[str, str]:
    """Writes the record from which the packaged game learns its version, and returns it as a data file.

    The installer's own record is not used, because it names folders of the author's machine.
    """
    record = work / "game-0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Name: {spec.command}\nVersion: {installed_version()}\n", "utf-8")
    (record / "entry_points.txt").write_text(f"[console_scripts]\n{spec.command} = start_game\n", "utf-8")
    return str(record), record.name


def _data_files(package: str, with_code: bool) -> list[tuple[str, str]]:
    """Returns each file of a package, but no hidden file, backup or SVG source, with its folder in the bundle."""
    folder = Path(next(iter(import_module(package).__path__)))
    files = []
    for path in folder.rglob("*"):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith(".") or part == "__pycache__" for part in relative.parts)
        is_leftover = path.name.endswith(("~", ".bak")) or path.match("src/*.svg")
        if path.is_file() and not (is_hidden or is_leftover) and (with_code or path.suffix != ".py"):
            files.append((str(path), str(Path(*package.split("."), relative.parent))))
    return files


def _strip_debug_symbols(folder: Path) -> None:
    """Removes debugging data from Linux libraries, in which it can take four fifths of the file."""
    for path in folder.rglob("*.so*"):
        content = path.read_bytes() if path.is_file() else b""
        # strip would break the libraries in a wheel's ".libs" folder, and those that are patched to link to them.
        is_patched = path.parent.suffix == ".libs" or b".libs\0" in content
        if b"\0.debug_info\0" in content and not is_patched:
            subprocess.run(["strip", "--strip-debug", path], check=True)


def _is_needed(destination: str, source: str, kind: str) -> bool:
    # On Linux, PyInstaller adds links to libraries that are found without them, and a zip would hold each as a copy.
    if kind == "SYMLINK" and sys.platform != "darwin":
        return False
    return not any(fnmatch(Path(destination).as_posix(), pattern) for pattern in _EXCLUDED_FILES)
