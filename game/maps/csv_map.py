"""A map as CSV: one row for each hex."""

import csv
from io import TextIOWrapper
from typing import BinaryIO

from components import River, Site
from game.maps.region import Progress
from systems import Land

COLUMNS = ("q", "r", "terrain", "site", "river")


def write_csv(land: Land, file: BinaryIO, progress: Progress) -> None:
    text = TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    ids, none = land.growth.ids, land.growth.none
    sites = {tuple(pos): site.id for pos, site in land.attached.get(Site, {}).items()}
    rivers = {tuple(pos): _river_cell(river) for pos, river in land.attached.get(River, {}).items()}
    for column in progress(range(len(land.terrain)), "Writing"):
        q = land.corner.q + column
        writer.writerows(
            (q, r, ids[index], sites.get((q, r)), rivers.get((q, r)))
            for r, index in enumerate(land.terrain[column].tolist(), land.corner.r)
            if index != none
        )
    text.detach()


def _river_cell(river: River) -> str:
    """Where the water goes: "to 3" is the side by which it leaves, as in `HexPos.neighbors()`."""
    if river.outflow is not None:
        return f"to {river.outflow}"
    return "pond" if river.pond else "mouth"
