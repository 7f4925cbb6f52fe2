"""A map as CSV: one row for each hex. Reading takes it as spreadsheets give it back."""

import csv
import re
from functools import cache
from io import StringIO, TextIOWrapper
from itertools import islice
from typing import BinaryIO

from components import HexPos
from components.errors import quoted
from components.features import sanitize_name
from game.maps.map_array import MapArray, Progress
from game.maps.map_reader import MAX_MAP_TILES, MOST_MAP_BYTES, MapReader
from game.maps.notation import written_id, written_rivers, written_road, written_states, written_terrain
from game.storage.files import read_text

COLUMNS = ("q", "r", "terrain", "site", "river", "mark", "name", "road", "state")
_HEADER_WITHIN = 30
# A spreadsheet would run or rewrite a cell that starts like this, unless an apostrophe comes first. Where
# semicolons part the cells, one also starts after each of those.
_CELL_START, _LIVE = r"(?:^|(?<=;))", r"""(?=['"\s]*(?:[-=+@\d\uff0b\uff0d\uff1d\uff20]|(?i:true|false)$))"""


def write_csv(land: MapArray, file: BinaryIO, progress: Progress) -> None:
    text = TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, lineterminator="\n")
    ids, none = [written_terrain(land.rules, key) for key in land.ids], land.none
    extras: dict[tuple[int, int], list[str]] = {}
    cells = [
        [(pos, written_id(land.rules.site, site.id)) for pos, site in land.sites.items()],
        written_rivers(land.rivers),
        land.landmarks.numbered(),
        [(pos, re.sub(_CELL_START + _LIVE, "'", sanitize_name(site.name))) for pos, site in land.sites.items()],
        [(pos, written_road(land.rules, road)) for pos, road in land.roads.items()],
    ]
    if states := [(pos, written_states(land.rules, held.ids)) for pos, held in land.states.items() if held.ids]:
        cells.append(states)
    blank = ("",) * len(cells)
    writer.writerow(COLUMNS[: 3 + len(cells)])
    for column, pairs in enumerate(cells):
        for pos, cell in pairs:
            row = extras.setdefault(pos, list(blank))
            row[column] = f"{row[column]} + {cell}" if row[column] else cell
    for place in progress(range(len(land.terrain)), "Writing"):
        q = land.corner.q + place
        writer.writerows(
            (q, r, ids[index], *extras.get((q, r), blank))
            for r, index in enumerate(land.terrain[place].tolist(), land.corner.r)
            if index != none
        )
    text.detach()


def read_csv(drawing: MapReader) -> None:
    text = read_text(drawing.path, MOST_MAP_BYTES)
    if sum(1 for _ in re.finditer(r"\d[^\r\n]*", text)) > MAX_MAP_TILES + _HEADER_WITHIN:
        raise drawing.fault(f"has more than the limit of {MAX_MAP_TILES:,} tiles.")
    try:
        _read_rows(drawing, text)
    except csv.Error as error:
        raise drawing.fault(f"cannot be read as CSV: {error}") from None
    drawing.check_names()


def _read_rows(drawing: MapReader, text: str) -> None:
    for delimiter in ",;\t|":
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        headers = ([cell.strip().casefold() for cell in row] for row in islice(reader, _HEADER_WITHIN))
        if header := next((names for names in headers if set(COLUMNS[:3]) <= set(names)), None):
            break
    else:
        raise drawing.fault("has no header with the columns q, r and terrain.")
    if doubled := [name for name in COLUMNS if header.count(name) > 1]:
        raise drawing.fault(f'has two columns "{doubled[0]}".')
    for name in header:
        if name and name not in COLUMNS:
            drawing.lose("these columns are not read", quoted(name))

    lines: dict[HexPos, int] = {}
    # Each name is looked up once, on the first line that has it.
    find = cache(lambda table, name: drawing.find(table, name, f"line {reader.line_num}"))
    for row in reader:
        cells = {name: cell.strip() for name, cell in zip(header, row, strict=False) if name in COLUMNS}
        if not any(cells.values()):
            continue
        place = f"line {reader.line_num}"
        if any(cell.strip() for cell in row[len(header) :]):
            raise drawing.fault(f"{place} has more cells than the header.")
        pos = HexPos(_whole(drawing, cells, "q", place), _whole(drawing, cells, "r", place))
        if lines.setdefault(pos, reader.line_num) != reader.line_num:
            raise drawing.fault(f"lines {lines[pos]} and {reader.line_num} are both for the hex {pos.q}, {pos.r}.")
        drawing.tiles[pos] = find("terrain", cells.get("terrain", "")) or ""
        if cells.get("site") and (site := find("site", cells["site"])):
            drawing.site(pos, site, re.sub(f"{_CELL_START}'{_LIVE}", "", cells.get("name", "")), place)
        elif cells.get("name"):
            drawing.lose("these names are on no site, and are left out", quoted(cells["name"]))
        if river := cells.get("river"):
            drawing.river(pos, river, place)
        if road := cells.get("road"):
            drawing.road(pos, road, place)
        if state := cells.get("state"):
            drawing.state(pos, state, place)
        for mark in filter(None, cells.get("mark", "").split("+")):
            if not drawing.mark(pos, mark, place):
                kinds = "".join(f' or "{kind} 1"' for kind in drawing.rules.schema.marks)
                raise drawing.fault(f'{place}: a mark is "start"{kinds}, not {quoted(mark)}.')


def _whole(drawing: MapReader, cells: dict[str, str], column: str, place: str) -> int:
    cell = cells.get(column, "")
    # "1.000" may be a thousand or one, so at most two zeros can follow the point.
    if found := re.fullmatch(r"'?([-+]?\d{1,9})([.,]00?)?", cell.replace("\N{MINUS SIGN}", "-")):
        return int(found[1])
    raise drawing.fault(f"{place}, column {column}: expected a whole number, not {quoted(cell)}.")
