"""A map as CSV: one row for each hex. Reading takes it as spreadsheets give it back."""

import csv
import re
from io import StringIO, TextIOWrapper
from itertools import islice
from typing import BinaryIO

from components import HexPos
from components.errors import quoted
from game.maps.drawing import MOST_MAP_BYTES, MOST_TILES, Drawing, flow_of
from game.maps.hex_map import HexMap, Progress
from game.storage.files import read_text

COLUMNS = ("q", "r", "terrain", "site", "river", "mark")
_HEADER_WITHIN = 30


def write_csv(land: HexMap, file: BinaryIO, progress: Progress) -> None:
    text = TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    ids, none = land.ids, land.none
    extras: dict[tuple[int, int], list[str]] = {}
    cells = (
        {pos: site.id for pos, site in land.sites.items()}.items(),
        [(pos, flow_of(river)) for pos, river in land.rivers.items()],
        land.marks(),
    )
    for column, pairs in enumerate(cells):
        for pos, cell in pairs:
            row = extras.setdefault(pos, ["", "", ""])
            row[column] = f"{row[column]} + {cell}" if row[column] else cell
    for place in progress(range(len(land.terrain)), "Writing"):
        q = land.corner.q + place
        writer.writerows(
            (q, r, ids[index], *extras.get((q, r), ("", "", "")))
            for r, index in enumerate(land.terrain[place].tolist(), land.corner.r)
            if index != none
        )
    text.detach()


def read_csv(drawing: Drawing) -> None:
    text = read_text(drawing.path, MOST_MAP_BYTES)
    if len(re.findall(r"\d[^\r\n]*", text)) > MOST_TILES + _HEADER_WITHIN:
        raise drawing.fault(f"has more than the limit of {MOST_TILES:,} tiles.")
    try:
        _read_rows(drawing, text)
    except csv.Error as error:
        raise drawing.fault(f"cannot be read as CSV: {error}") from None


def _read_rows(drawing: Drawing, text: str) -> None:
    for delimiter in ",;\t|":
        reader = csv.reader(StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        headers = ([cell.strip().casefold() for cell in row] for row in islice(reader, _HEADER_WITHIN))
        if header := next((names for names in headers if set(COLUMNS[:3]) <= set(names)), None):
            break
    else:
        raise drawing.fault("has no header with the columns q, r and terrain.")
    if doubled := [name for name in COLUMNS if header.count(name) > 1]:
        raise drawing.fault(f'has two columns "{doubled[0]}".')
    if others := [name for name in header if name and name not in COLUMNS]:
        drawing.notes.append(f"{drawing.path}: these columns are not read: {', '.join(map(quoted, others))}.")

    lines: dict[HexPos, int] = {}
    terrains: dict[str, str] = {}
    for row in reader:
        cells = {name: cell.strip() for name, cell in zip(header, row, strict=False) if name in COLUMNS}
        if not any(cells.values()):
            continue
        place = f"line {reader.line_num}"
        if any(cell.strip() for cell in row[len(header) :]):
            raise drawing.fault(f"{place} has more cells than the header.")
        pos = HexPos(*(_whole(drawing, cells.get(name, ""), f"{place}, column {name}") for name in "qr"))
        if lines.setdefault(pos, reader.line_num) != reader.line_num:
            raise drawing.fault(f"lines {lines[pos]} and {reader.line_num} are both for the hex {pos.q}, {pos.r}.")
        name = cells.get("terrain", "")
        if name not in terrains:
            terrains[name] = drawing.find("terrain", name, place)
        drawing.tiles[pos] = terrains[name]
        if site := cells.get("site"):
            drawing.sites[pos] = drawing.find("site", site, place)
        if flow := cells.get("river"):
            drawing.flow(pos, flow, place)
        for mark in filter(None, cells.get("mark", "").split("+")):
            if not drawing.mark(pos, mark, place):
                raise drawing.fault(f'{place}: a mark is "start" or "beacon 1", not {quoted(mark)}.')


def _whole(drawing: Drawing, cell: str, place: str) -> int:
    # "1.000" may be a thousand or one, so at most two zeros can follow the point.
    if found := re.fullmatch(r"'?([-+]?\d{1,9})([.,]00?)?", cell.replace("\N{MINUS SIGN}", "-")):
        return int(found[1])
    raise drawing.fault(f"{place}: expected a whole number, not {quoted(cell)}.")
