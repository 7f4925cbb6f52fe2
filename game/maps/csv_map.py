"""Reads and writes a map as CSV, with one row for each hex. The reader also accepts what spreadsheets save."""

import csv
import re
from functools import cache
from io import StringIO, TextIOWrapper
from itertools import islice
from typing import Any, BinaryIO

from components import HexPos
from components.errors import quoted
from components.features import sanitize_name
from game.maps.map_array import MapArray, ProgressBar
from game.maps.map_reader import MAX_MAP_BYTES, MAX_MAP_TILES, MapReader
from game.maps.notation import format_id, format_rivers, format_road, format_states, format_terrain
from game.storage import read_text

_REQUIRED_COLUMNS = ("q", "r", "terrain")
_COLUMNS = (*_REQUIRED_COLUMNS, "site", "river", "mark", "name", "road", "state")
_DELIMITERS = ",;\t|"
_MAX_HEADER_LINE = 30

# A spreadsheet evaluates or reformats a cell that looks like a formula, a number or a boolean, unless the cell starts
# with an apostrophe. These patterns find where to put that apostrophe: at the start of a cell, and after each
# semicolon, because some spreadsheets split cells at semicolons.
_CELL_START = r"(?:^|(?<=;))"
_LOOKS_LIKE_FORMULA = r"""(?=['"\s]*(?:[-=+@\d\uff0b\uff0d\uff1d\uff20]|(?i:true|false)$))"""


def write_csv(land: MapArray, file: BinaryIO, progress: ProgressBar) -> None:
    """Writes the map as CSV: a header, and then a row for each tile, sorted by q and then by r."""
    feature_columns = _feature_columns(land)
    empty_cells = ("",) * len(feature_columns)
    feature_cells: dict[tuple[int, int], list[str]] = {}
    for column, texts in enumerate(feature_columns.values()):
        for pos, text in texts:
            cells = feature_cells.setdefault(pos, list(empty_cells))
            cells[column] = f"{cells[column]} + {text}" if cells[column] else text
    terrain_texts = [format_terrain(land.rules, terrain) for terrain in land.terrain_ids]
    no_tile = land.no_tile

    text_file = TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text_file, lineterminator="\n")
    writer.writerow([*_REQUIRED_COLUMNS, *feature_columns])
    for q_offset in progress(range(len(land.terrain)), "Writing"):
        q = land.corner.q + q_offset
        writer.writerows(
            (q, r, terrain_texts[index], *feature_cells.get((q, r), empty_cells))
            for r, index in enumerate(land.terrain[q_offset].tolist(), land.corner.r)
            if index != no_tile
        )
    # Detaching flushes the text, and leaves the caller's file open.
    text_file.detach()


def _feature_columns(land: MapArray) -> dict[str, list[tuple[HexPos, str]]]:
    """Returns the CSV's optional columns, such as "site" and "river", each as a list of (hex, cell text).

    The column "state" is left out if no hex has a tile state.
    """
    rules = land.rules
    columns = {
        "site": [(pos, format_id(rules.site, site.id)) for pos, site in land.sites.items()],
        "river": format_rivers(land.rivers),
        "mark": land.landmarks.numbered(),
        "name": [(pos, _escape_formulas(sanitize_name(site.name))) for pos, site in land.sites.items()],
        "road": [(pos, format_road(rules, road)) for pos, road in land.roads.items()],
    }
    state_texts = [(pos, format_states(rules, states.ids)) for pos, states in land.states.items() if states.ids]
    if state_texts:
        columns["state"] = state_texts
    return columns


def _escape_formulas(name: str) -> str:
    """Puts an apostrophe before text such as "=1+2", so that a spreadsheet shows it and does not evaluate it."""
    return re.sub(_CELL_START + _LOOKS_LIKE_FORMULA, "'", name)


def _unescape_formulas(cell: str) -> str:
    """Removes the apostrophes that `_escape_formulas` added to stop a spreadsheet from evaluating the text."""
    return re.sub(f"{_CELL_START}'{_LOOKS_LIKE_FORMULA}", "", cell)


def read_csv(reader: MapReader) -> None:
    """Reads the CSV file at `reader.path` into the reader."""
    text = read_text(reader.path, MAX_MAP_BYTES)
    # Every tile's row has a digit. Counting such lines rejects a huge file before the slow parsing starts.
    if sum(1 for _ in re.finditer(r"\d[^\r\n]*", text)) > MAX_MAP_TILES + _MAX_HEADER_LINE:
        raise reader.error(f"has more than the limit of {MAX_MAP_TILES:,} tiles.")
    try:
        header, rows = _find_header(reader, text)
        _check_header(reader, header)
        _read_rows(reader, header, rows)
    except csv.Error as error:
        raise reader.error(f"cannot be read as CSV: {error}") from None
    reader.check_for_unknown_names()


def _find_header(reader: MapReader, text: str) -> tuple[list[str], Any]:
    """Finds the CSV's header by trying each delimiter on the first lines.

    Returns the column names, and a `csv.reader` of the rows after the header.
    """
    for delimiter in _DELIMITERS:
        rows = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for row in islice(rows, _MAX_HEADER_LINE):
            names = [cell.strip().casefold() for cell in row]
            if set(_REQUIRED_COLUMNS) <= set(names):
                return names, rows
    raise reader.error("has no header with the columns q, r and terrain.")


def _check_header(reader: MapReader, header: list[str]) -> None:
    """Raises FileError if a known column appears twice, and warns the user of any unknown columns."""
    for name in _COLUMNS:
        if header.count(name) > 1:
            raise reader.error(f'has two columns "{name}".')
    for name in header:
        if name and name not in _COLUMNS:
            reader.note_loss("these columns are not read", quoted(name))


def _read_rows(reader: MapReader, header: list[str], rows: Any) -> None:
    """Adds the tile of each CSV row to the reader, with its site, river, road, tile states and marks."""

    @cache
    def find_entry(table: str, name: str) -> str | None:
        return reader.find_entry(table, name, f"line {rows.line_num}")

    line_of_hex: dict[HexPos, int] = {}
    for row in rows:
        cells = {name: cell.strip() for name, cell in zip(header, row, strict=False) if name in _COLUMNS}
        if not any(cells.values()):
            continue
        where = f"line {rows.line_num}"
        if any(cell.strip() for cell in row[len(header) :]):
            raise reader.error(f"{where} has more cells than the header.")
        pos = HexPos(_read_coordinate(reader, cells, "q", where), _read_coordinate(reader, cells, "r", where))
        first_line = line_of_hex.setdefault(pos, rows.line_num)
        if first_line != rows.line_num:
            raise reader.error(f"lines {first_line} and {rows.line_num} are both for the hex {pos.q}, {pos.r}.")

        reader.tiles[pos] = find_entry("terrain", cells.get("terrain", "")) or ""
        site_id = find_entry("site", cells["site"]) if cells.get("site") else None
        if site_id:
            reader.add_site(pos, site_id, _unescape_formulas(cells.get("name", "")), where)
        elif cells.get("name"):
            reader.note_loss("these names are on no site, and are left out", quoted(cells["name"]))
        if cells.get("river"):
            reader.add_river(pos, cells["river"], where)
        if cells.get("road"):
            reader.add_road(pos, cells["road"], where)
        if cells.get("state"):
            reader.add_states(pos, cells["state"], where)
        if cells.get("mark"):
            _read_marks(reader, pos, cells["mark"], where)


def _read_marks(reader: MapReader, pos: HexPos, cell: str, where: str) -> None:
    """Adds the marks in a CSV cell such as "start + flag 1". Raises FileError for an unknown mark."""
    for mark in cell.split("+"):
        if mark and not reader.try_add_mark(pos, mark, where):
            other_kinds = "".join(f' or "{kind} 1"' for kind in reader.rules.schema.marks)
            raise reader.error(f'{where}: a mark is "start"{other_kinds}, not {quoted(mark)}.')


def _read_coordinate(reader: MapReader, cells: dict[str, str], column: str, where: str) -> int:
    """Returns the whole number in a row's column "q" or "r". Raises FileError if the cell holds anything else."""
    cell = cells.get(column, "")
    # A spreadsheet may write 1 as "1.00". "1.000" is refused, because in some locales it means a thousand.
    match = re.fullmatch(r"'?([-+]?\d{1,9})([.,]00?)?", cell.replace("\N{MINUS SIGN}", "-"))
    if not match:
        raise reader.error(f"{where}, column {column}: expected a whole number, not {quoted(cell)}.")
    return int(match[1])
