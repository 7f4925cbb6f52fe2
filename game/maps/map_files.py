"""Opens and writes maps, in the format that the file's name says."""

from collections.abc import Sequence
from pathlib import Path

from components.grid import Orientation
from components.rules import Rules
from game.maps.csv_map import read_csv, write_csv
from game.maps.map_array import MapArray, Progress
from game.maps.map_reader import MOST_MAP_BYTES, MapReader
from game.maps.png_map import write_png
from game.maps.tiled.tiled_export import write_tiled
from game.maps.tiled.tiled_import import read_tiled
from game.storage.files import FileError, atomic_write, file_stamp
from systems.view.media import Pictures

READ = (".tmx", ".tmj", ".json", ".csv")
WRITTEN = (".png", ".csv", ".tmx", ".tmj")


def read_map(path: Path, rules: Rules) -> MapReader:
    if path.suffix.lower() not in READ:
        raise FileError(path, f"a map to open must end in {', '.join(READ[:-1])} or {READ[-1]}")
    drawing = MapReader(path, rules, inputs=[path])
    (read_csv if path.suffix.lower() == ".csv" else read_tiled)(drawing)
    return drawing


def check_output_path(path: Path, inputs: Sequence[Path]) -> None:
    if path.suffix.lower() not in WRITTEN:
        raise FileError(path, f"a map's name must end in {', '.join(WRITTEN[:-1])} or {WRITTEN[-1]}")
    if file_stamp(path) and any(each.exists() and path.samefile(each) for each in inputs):
        raise FileError(path, "is one of this map's inputs. Choose another name.")


def write_map(land: MapArray, path: Path, orientation: Orientation, pictures: Pictures, progress: Progress) -> None:
    with atomic_write(path) as file:
        match path.suffix.lower():
            case ".csv":
                write_csv(land, file, progress)
            case ".png":
                write_png(land, file, orientation, pictures, progress)
            case _:
                write_tiled(land, file, path, orientation, pictures)
        if path.suffix.lower() in READ and file.tell() > MOST_MAP_BYTES:
            raise FileError(
                path,
                f"would be {file.tell() / 1e6:,.0f} MB, and a map over {MOST_MAP_BYTES / 1e6:g} MB cannot be opened "
                "again. Write a smaller part, or choose another format.",
            )
