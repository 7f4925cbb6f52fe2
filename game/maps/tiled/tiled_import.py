"""Reads a hexagonal Tiled map."""

import re
import zlib
from base64 import b64decode
from collections import Counter
from collections.abc import Iterator

import numpy as np
import zstandard
from numpy.typing import NDArray

from components import HexPos
from components.errors import quoted
from game.maps.drawing import MOST_TILES, Drawing, entry_named
from game.maps.tiled.cells import Cells
from game.maps.tiled.documents import Tiled, class_of, properties_of, read_document
from game.maps.tiled.tilesets import Tilesets

MOST_CELLS = 8_000_000
# The top four bits of a tile's id are its flips and rotations.
_ID_BITS = 0x0FFFFFFF


def read_tiled(drawing: Drawing) -> None:
    document = read_document(drawing.path)
    if (orientation := document.get("orientation")) != "hexagonal":
        raise drawing.fault(f"is {orientation}, not hexagonal." if orientation else "is not a Tiled map.")
    try:
        _read(drawing, document)
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        ArithmeticError,
        zlib.error,
        zstandard.ZstdError,
    ) as error:
        what = f"{error} is missing" if isinstance(error, KeyError) else error
        raise drawing.fault(f"is damaged: {what}") from None


def _read(drawing: Drawing, document: Tiled) -> None:
    own = properties_of(document)
    cells = Cells(
        document.get("staggeraxis") == "x",
        document.get("staggerindex") == "even",
        *(int(document.get(key, 0)) for key in ("tilewidth", "tileheight", "hexsidelength")),  # type: ignore[arg-type]
        origin=HexPos(int(own.get("origin_q", 0)), int(own.get("origin_r", 0))),  # type: ignore[misc]
    )
    drawing.orientation = "flat" if cells.flat else "pointy"
    drawing.seed = str(own["seed"]) if own.get("seed") is not None else None
    layers = list(_flattened(document, True, (0.0, 0.0)))
    # An export hides its rivers, since Tiled would draw a pin on each of their hexes.
    layers = [(layer, shown or layer.get("name") == "Rivers", offset) for layer, shown, offset in layers]
    tilesets = Tilesets(drawing, document.get("tilesets", []))
    hidden = [
        quoted(layer.get("name", ""))
        for layer, shown, _ in layers
        if layer.get("type") in ("tilelayer", "objectgroup") and not shown
    ]
    if hidden:
        drawing.notes.append(f"{drawing.path}: these layers are hidden, and left out: {', '.join(hidden)}.")

    gids = _top_tiles(
        drawing, [layer for layer, shown, _ in layers if layer.get("type") == "tilelayer" and shown], cells
    )
    terrains = {gid: tilesets.terrain(gid) for gid in sorted(set(gids.values()))}
    drawing.tiles = {pos: terrains[gid] for pos, gid in gids.items()}
    for tileset, guesses in tilesets.guesses.items():
        listed = "; ".join(f"{terrain}: {' '.join(map(str, numbers))}" for terrain, numbers in guesses.items())
        drawing.notes.append(
            f'{drawing.path}: these tiles of "{tileset}" have no class, so they are taken by colour. {listed}. '
            "To correct one, give it a terrain's id as its class in Tiled."
        )

    strangers: Counter[str] = Counter()
    for layer, shown, offset in layers:
        for thing in layer.get("objects", ()) if shown else ():
            strangers.update(filter(None, [_read_object(drawing, thing, cells, offset, tilesets)]))
    if strangers:
        listed = ", ".join(f"{count} {name}" for name, count in strangers.most_common(12))
        drawing.notes.append(f"{drawing.path}: these objects are no site, start or beacon, and are left out: {listed}.")


def _flattened(
    group: Tiled, shown: bool, offset: tuple[float, float]
) -> Iterator[tuple[Tiled, bool, tuple[float, float]]]:
    """From the bottom up."""
    for layer in group.get("layers", ()):
        visible = shown and layer.get("visible", True) not in (False, "0")
        moved = (offset[0] + float(layer.get("offsetx", 0)), offset[1] + float(layer.get("offsety", 0)))
        yield layer, visible, moved
        yield from _flattened(layer, visible, moved)


def _top_tiles(drawing: Drawing, layers: list[Tiled], cells: Cells) -> dict[HexPos, int]:
    pieces = [
        (layer, piece) for layer in layers for piece in layer.get("chunks", [layer]) if len(piece.get("data", ()))
    ]
    if sum(abs(int(piece["width"]) * int(piece["height"])) for _, piece in pieces) > MOST_CELLS:
        raise drawing.fault(f"has more than the limit of {MOST_CELLS:,} cells in its layers.")
    gids: dict[HexPos, int] = {}
    for layer, piece in pieces:
        grid = _decoded(piece["data"], layer.get("compression"), int(piece["width"]), int(piece["height"])) & _ID_BITS
        rows, cols = np.nonzero(grid)
        if len(rows) <= MOST_TILES:
            qs, rs = cells.hex_of(cols + int(piece.get("x", 0)), rows + int(piece.get("y", 0)))
            gids.update(zip(map(HexPos, qs.tolist(), rs.tolist()), grid[rows, cols].tolist(), strict=True))
        if max(len(rows), len(gids)) > MOST_TILES:
            raise drawing.fault(f"has more than the limit of {MOST_TILES:,} tiles.")
    return gids


def _decoded(data: str | list[int], compression: str | None, width: int, height: int) -> NDArray[np.int64]:
    if isinstance(data, str):
        # One cell more than is due shows a layer that is too long, without unpacking all of it.
        raw, most = b64decode(data), 4 * (width * height + 1)
        if compression in ("zlib", "gzip"):
            raw = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(raw, most)
        elif compression == "zstd":
            raw = zstandard.ZstdDecompressor().stream_reader(raw).read(most)
        elif compression:
            raise ValueError(f"a layer has the unknown compression {quoted(compression)}")
        numbers = np.frombuffer(raw[: len(raw) // 4 * 4], "<u4").astype(np.int64)
    else:
        numbers = np.array(data, np.int64)
    if min(width, height) < 0 or numbers.size != width * height:
        raise ValueError(f"a layer of {width} by {height} cells does not hold {width * height:,} of them")
    return numbers.reshape(height, width)


def _read_object(
    drawing: Drawing, thing: Tiled, cells: Cells, offset: tuple[float, float], tilesets: Tilesets
) -> str | None:
    """Returns its name if it means nothing to the game."""
    gid, name = int(thing.get("gid", 0)) & _ID_BITS, str(thing.get("name") or "")
    kind = class_of(thing) or (class_of(tilesets.tile(gid)[3]) if gid else "") or name
    x, y, width, height = (float(thing.get(key, 0)) for key in ("x", "y", "width", "height"))
    # A tile object hangs from its bottom left, and any other from its top left.
    pos = cells.pick(offset[0] + x + width / 2, offset[1] + y + (-height if gid else height) / 2)
    place = f"object {thing.get('id', name)}"
    if kind.lower() == "river" and "flow" in properties_of(thing):
        drawing.flow(pos, str(properties_of(thing)["flow"]), place)
    elif site := entry_named(drawing.rules.site, kind):
        if drawing.sites.setdefault(pos, site) != site:
            raise drawing.fault(f"{place}: the hex {pos.q}, {pos.r} has the site {drawing.sites[pos]} already.")
    elif not drawing.mark(pos, _with_number(kind, name), place):
        return quoted(kind or "unnamed")
    return None


def _with_number(kind: str, name: str) -> str:
    """A beacon's place in the chain is the number that ends its name."""
    number = re.search(r"(?<![0-9])[0-9]{1,3}$", name.strip())
    return f"{kind} {number[0]}" if number and kind.lower() == "beacon" else kind
