"""Collects the licences of everything in a packaged game."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from game.storage import ASSETS, numbered_paths

_LICENSE_NAME = re.compile("licen[cs]e|copying|notice", re.IGNORECASE)
# A requirement in a game's METADATA can name a folder of the author's machine.
_REQUIREMENT = re.compile(rb"^Requires-Dist:.*\n", re.MULTILINE)


def write_licenses(bundled_files: Iterable[Path], folder: Path) -> None:
    """Writes into `folder` the licences of Python, of the fonts, and of each library that owns one of these files."""
    bundled = {Path(os.path.realpath(path)) for path in bundled_files}
    _copy_all(_python_licenses(), folder / "Python")
    _copy_conda_licenses(bundled, folder / "Python")
    _copy_all(ASSETS.glob("fonts/*-LICENSE.txt"), folder / "fonts")
    for library in metadata.distributions():
        files = [Path(os.path.realpath(str(file.locate()))) for file in library.files or ()]
        # PyInstaller's own code starts the program.
        if not bundled.isdisjoint(files) or library.name.lower() == "pyinstaller":
            _copy_all(_library_licenses(files, bundled), folder / f"{library.name}-{library.version}")


def _copy_conda_licenses(bundled: set[Path], folder: Path) -> None:
    """Copies the licences of the libraries that a Python from conda brings, such as libffi. Other Pythons have none."""
    prefix = Path(os.path.realpath(sys.base_prefix))
    for path in prefix.glob("conda-meta/*.json"):
        record = json.loads(path.read_bytes())
        if not bundled.isdisjoint(prefix / name for name in record["files"]):
            licenses = Path(record.get("extracted_package_dir", prefix)).glob("info/licenses/**/*")
            _copy_all(filter(Path.is_file, licenses), folder / f"{record['name']}-{record['version']}")


def _library_licenses(files: list[Path], bundled: set[Path]) -> list[Path]:
    """Returns a library's own licences, and those that lie beside any of its bundled files.

    The library's METADATA counts too, because some libraries state their licence only there.
    """
    bundled_folders = {path.parent for path in bundled.intersection(files)}
    licenses = []
    for path in files:
        is_in_metadata = any(part.endswith(".dist-info") for part in path.parts)
        is_license = _LICENSE_NAME.search(path.name) and path.suffix != ".py"
        if (is_license or path.name == "METADATA") and (is_in_metadata or path.parent in bundled_folders):
            licenses.append(path)
    return licenses


def _python_licenses() -> Iterator[Path]:
    for folder in {Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))}:
        yield from folder.glob("LICENSE*")


def _copy_all(paths: Iterable[Path], folder: Path) -> None:
    """Copies files into one folder. A library may have several files of one name, so later ones are numbered."""
    for path in paths:
        folder.mkdir(parents=True, exist_ok=True)
        target = next(candidate for candidate in numbered_paths(folder / path.name) if not candidate.exists())
        target.write_bytes(_REQUIREMENT.sub(b"", path.read_bytes()))
