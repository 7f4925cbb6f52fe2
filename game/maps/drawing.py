"""A map as it is read from a file, whatever the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from components import HexPos, River, Site
from components.errors import quoted, suggestion
from components.grid import Orientation
from components.messages import LayTiles
from components.rules import Rules
from components.rules.rulebook import Catalog
from components.world.world_state import Landmarks
from game.maps.hex_map import FURTHEST
from game.storage.files import FileError

MOST_TILES = 500_000
MOST_MAP_BYTES = 50_000_000


@dataclass
class Drawing:
    """`flows` has each river hex's outflow, as `flow_of` writes it. `notes` are for the user."""

    path: Path
    rules: Rules
    tiles: dict[HexPos, str] = field(default_factory=dict)
    sites: dict[HexPos, str] = field(default_factory=dict)
    flows: dict[HexPos, str] = field(default_factory=dict)
    start: HexPos | None = None
    beacons: list[tuple[int, HexPos]] = field(default_factory=list)
    orientation: Orientation | None = None
    seed: str | None = None
    notes: list[str] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)

    def fault(self, cause: str) -> FileError:
        return FileError(self.path, cause)

    def find(self, table: str, name: str, place: str) -> str:
        """The id of the terrain or the site that `name` means."""
        entries = self.rules.terrain if table == "terrain" else self.rules.site
        if key := entry_named(entries, name):
            return key
        if not name:
            raise self.fault(f"{place}: the {table} is empty. Fill it in, or delete the row.")
        raise self.fault(
            f"{place}: there is no {table} {quoted(name)}. {suggestion(name, entries)} Is a --mod missing?"
        )

    def mark(self, pos: HexPos, text: str, place: str) -> bool:
        """Takes "start", "beacon" and "beacon 2". False for any other text."""
        found = re.fullmatch(r"(start|beacon)\s*(\d{0,3})", _folded(text))
        if found and found[1] == "beacon":
            if found[2] and any(number == int(found[2]) and other != pos for number, other in self.beacons):
                raise self.fault(f"{place}: this is a second beacon {found[2]}.")
            self.beacons.append((int(found[2] or 1000), pos))
        elif found:
            if self.start not in (None, pos):
                raise self.fault(f"{place}: this is a second start.")
            self.start = pos
        return bool(found)

    def flow(self, pos: HexPos, text: str, place: str) -> None:
        if not re.fullmatch(r"to [0-5]|pond|mouth", _folded(text)):
            raise self.fault(f'{place}: a river is "to 0" up to "to 5", "pond" or "mouth", not {quoted(text)}.')
        self.flows[pos] = _folded(text)

    def command(self) -> LayTiles:
        if not self.tiles:
            raise self.fault("has no tiles.")
        if max(abs(value) for pos in self.tiles for value in pos) > FURTHEST:
            raise self.fault(f"has a hex more than {FURTHEST:,} from 0,0.")
        marks = [*filter(None, [self.start]), *(pos for _, pos in self.beacons)]
        if astray := [f"{pos.q},{pos.r}" for pos in (*marks, *self.sites, *self.flows) if pos not in self.tiles]:
            self.notes.append(
                f"{self.path}: these hexes have no tile, so what is on them is left out: {' '.join(astray[:20])}"
            )
        outflows = {pos: int(flow[-1]) for pos, flow in self.flows.items() if flow.startswith("to")}
        rivers = {
            pos: River(
                tuple(side for side, near in enumerate(pos.neighbors()) if outflows.get(near) == (side + 3) % 6),
                outflows.get(pos),
                flow == "pond",
            )
            for pos, flow in self.flows.items()
        }
        middle = HexPos(*(sum(values) // len(self.tiles) for values in zip(*self.tiles, strict=True)))
        beacons = tuple(
            dict.fromkeys(pos for _, pos in sorted(self.beacons, key=lambda pair: pair[0]) if pos in self.tiles)
        )
        return LayTiles(
            tuple(sorted(self.tiles.items())),
            tuple((pos, Site(site)) for pos, site in sorted(self.sites.items()) if pos in self.tiles),
            tuple((pos, rivers[pos]) for pos in sorted(rivers) if pos in self.tiles),
            Landmarks(self.start if self.start in self.tiles else None, beacons, min(self.tiles, key=middle.distance)),
        )


def entry_named(entries: Catalog, name: str) -> str | None:  # type: ignore[type-arg]
    """By its id or, if only one matches, by its id or shown name in any case."""
    if name in entries:
        return name
    matches = [key for key in entries if _folded(name) in (_folded(key), _folded(entries.name_of(key)))]
    return matches[0] if len(matches) == 1 else None


def flow_of(river: River) -> str:
    """ "to 3" is the side by which the water leaves, as in `HexPos.neighbors()`."""
    if river.outflow is not None:
        return f"to {river.outflow}"
    return "pond" if river.pond else "mouth"


def _folded(text: str) -> str:
    return " ".join(normalize("NFC", text).replace("\u200b", "").split()).casefold()
