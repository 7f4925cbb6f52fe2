"""Reads and writes a map in the format that the file's suffix names."""

from collections.abc import Sequence
from pathlib import Path

from components.grid import Orientation
from components.rules import Rules
from game.maps.csv_map import read_csv, write_csv
from game.maps.map_array import MapArray, ProgressBar
from game.maps.map_reader import MAX_MAP_BYTES, MapReader
from game.maps.png_map import write_png
from game.maps.tiled.file_format import TILED_SUFFIXES
from game.maps.tiled.tiled_export import write_tiled
from game.maps.tiled.tiled_import import read_tiled
from game.storage import FileError, atomic_write, file_stamp
from systems.view.media import Pictures

_READABLE_SUFFIXES = (*TILED_SUFFIXES, ".csv")
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".gif", ".tif", ".tiff")
_WRITABLE_SUFFIXES = (".png", ".csv", ".tmx", ".tmj")


def read_map(path: Path, rules: Rules) -> MapReader:
    """Parses a map file, and returns the MapReader that holds its contents.

    Call the reader's `to_command()` to get the LayTiles command. Its `notes` then list what could not be imported.
    """
    suffix = path.suffix.lower()
    if suffix in _PICTURE_SUFFIXES:
        keys = f'[world] size = [120, 80] and [field.elevation] picture = "{path.name}"'
        raise FileError(path, f"is a picture. To grow land from it, put a mod beside it with {keys}, and use --mod.")
    if suffix not in _READABLE_SUFFIXES:
        raise FileError(path, f"a map to open must end in {_list_with_or(_READABLE_SUFFIXES)}")
    reader = MapReader(path, rules)
    if suffix == ".csv":
        read_csv(reader)
    else:
        read_tiled(reader)
    return reader


def check_output_path(path: Path, inputs: Sequence[Path]) -> None:
    """Raises FileError if no map format has this suffix, or if writing the file would overwrite one of `inputs`."""
    if path.suffix.lower() not in _WRITABLE_SUFFIXES:
        raise FileError(path, f"a map's name must end in {_list_with_or(_WRITABLE_SUFFIXES)}")
    if file_stamp(path) and any(source.exists() and path.samefile(source) for source in inputs):
        raise FileError(path, "is one of this map's inputs. Choose another name.")


def write_map(
    land: MapArray, path: Path, orientation: Orientation, pictures: Pictures, progress: ProgressBar
) -> list[str]:
    """Writes a map file, and returns warnings about any names that it does not show.

    If writing fails, a file that was already at `path` stays as it was.
    """
    suffix = path.suffix.lower()
    notes = []
    with atomic_write(path) as file:
        if suffix == ".csv":
            write_csv(land, file, progress)
        elif suffix == ".png":
            notes = write_png(land, file, orientation, pictures, progress)
        else:
            write_tiled(land, file, path, orientation, pictures)
        if suffix in _READABLE_SUFFIXES and file.tell() > MAX_MAP_BYTES:
            raise FileError(
                path,
                f"would be {file.tell() / 1e6:,.0f} MB, and a map over {MAX_MAP_BYTES / 1e6:g} MB cannot be opened "
                "again. Write a smaller part, or choose another format.",
            )
    return notes


def _list_with_or(words: Sequence[str]) -> str:
    """Joins the words as in "a, b or c"."""
    return f"{', '.join(words[:-1])} or {words[-1]}"
