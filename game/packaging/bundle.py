"""Tells PyInstaller what goes into a packaged game. This module runs inside PyInstaller's own process."""

import subprocess
import sys
from fnmatch import fnmatch
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from game.mods.media import load_icon
from game.packaging import console_program_name, program_name
from game.packaging.licenses import write_licenses
from game.spec import GameSpec, set_current_spec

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
# The game never loads these files. Some have no clear licence, and the last names a folder of the author's machine.
_EXCLUDED_FILES = (
    "_chipmunk*",
    "api-ms-win-*",
    "ucrtbase.dll",
    "arcade/VERSION/*",
    "arcade/lib/*",
    "arcade/resources/assets/*",
    "arcade/resources/system/fonts/ttf/Kenney/*",
    "*.dist-info/direct_url.json",
)
# pyglet picks its modules for the system at run time, where PyInstaller cannot see them.
_PYGLET_PACKAGES = ("pyglet.app", "pyglet.display", "pyglet.gl", "pyglet.media", "pyglet.text", "pyglet.window")


def build_bundle(spec: GameSpec, folder_name: str, work_folder: str) -> None:
    """Builds the folder dist/`folder_name` inside `work_folder`, which holds the script that starts the game."""
    set_current_spec(spec)
    work = Path(work_folder)
    icon = work / "icon.png"
    load_icon().save(icon)
    analysis = _analyze(spec, work / "start_game.py")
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


def _analyze(spec: GameSpec, script: Path) -> Any:
    """Returns PyInstaller's lists of the modules, libraries and data files that the game needs."""
    own_packages = [*_ENGINE_PACKAGES, *([spec.package] if spec.package else [])]
    modules = [name for name in sys.stdlib_module_names if not name.startswith("_")]
    for package in (*own_packages, *_PYGLET_PACKAGES):
        modules += collect_submodules(package, on_error="ignore")
    (entry_point, *_) = metadata.entry_points(group="console_scripts", name=spec.command)
    data_files = copy_metadata(entry_point.dist.name) if entry_point.dist else []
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
        [str(script)],
        datas=data_files,
        hiddenimports=[name for name in modules if name not in _EXCLUDED_MODULES],
        excludes=list(_EXCLUDED_MODULES),
        module_collection_mode=modes,
    )
    # A Linux system's graphics driver needs the system's own libraries, and fails with the copies from another system.
    analysis.exclude_system_libraries(["libpython*"])
    analysis.datas = [entry for entry in analysis.datas if _is_needed(*entry)]
    analysis.binaries = [entry for entry in analysis.binaries if _is_needed(*entry)]
    return analysis


def _data_files(package: str, with_code: bool) -> list[tuple[str, str]]:
    """Returns each file of a package, with its folder in the bundle. Hidden files and SVG sources are left out."""
    folder = Path(next(iter(import_module(package).__path__)))
    files = []
    for path in folder.rglob("*"):
        relative = path.relative_to(folder)
        is_hidden = any(part.startswith(".") or part == "__pycache__" for part in relative.parts)
        is_drawing_source = path.suffix == ".svg" and path.parent.name == "src"
        if path.is_file() and not (is_hidden or is_drawing_source) and (with_code or path.suffix != ".py"):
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
