"""Writes a poster: a large PNG of a map, drawn by the game's own renderer.

A child process does the painting, so that it has an esper world and an OpenGL context of its own, even beside a
running game. The child paints one horizontal strip at a time, so the whole picture is never in memory.
"""

import multiprocessing
import os
import signal
import struct
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, BinaryIO

import esper
import numpy as np
from PIL import Image, ImageDraw

from components import HexPos, Site
from components.errors import UserError
from components.grid import Orientation
from components.resources import DrawnMap, Seed
from components.rules import Document, Rules
from components.rules.schema import Schema
from components.ui.settings import Theme
from game.maps.map_array import MapArray, ProgressBar
from game.maps.poster_layout import LegendHex, PixelRect, PosterLayout, choose_hex_size
from game.mods.media import load_theme
from game.plugins import Offscreen
from game.spec import current_spec, set_current_spec
from game.storage import atomic_write
from systems import add_tile, resource
from systems.core.messages import MessageQueue
from systems.core.resources import Cache
from systems.core.tiles import Tiles
from systems.terrain.tile_access import remove_tile
from systems.view.media import Pictures

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_EIGHT_BIT_RGB = bytes([8, 2, 0, 0, 0])
# PNG's "Sub" filter stores each pixel as its difference from the pixel to its left.
_PNG_SUB_FILTER = 1
_STDERR = 2

_MAX_STRIP_PIXELS = 512
_MAX_STRIP_HEXES = 16
# The poster is painted in horizontal strips. The renderer reads tiles in whole chunks, so the tiles up to this many
# hexes above and below a strip must be loaded too.
_CHUNK_REACH = 34
# The sample hexes for the poster's legend are painted from temporary tiles. Those tiles lie this many hexes from the
# map and from each other, so that no neighbour shows in a sample.
_LEGEND_HEX_SPACING = 100


class OpenGlMissingError(UserError):
    """The child process that paints the poster could not create an OpenGL context."""


@dataclass(frozen=True)
class Poster:
    """The size of a finished poster and of its hexes, in pixels, and warnings about any names that it does not show."""

    size: tuple[int, int]
    hex_size: int
    notes: list[str]


@dataclass(frozen=True)
class _PosterJob:
    """The data sent to the child process that paints a poster.

    Rules and Pictures cannot be pickled, so this holds the plain data from which the child rebuilds them.
    """

    land_without_rules: MapArray
    rules_document: Document
    retired_entries: Document
    picture_files: dict[str, bytes]
    orientation: Orientation
    hex_size: int


def write_poster(
    land: MapArray,
    path: Path,
    orientation: Orientation,
    hex_size: int | None,
    pictures: Pictures,
    progress: ProgressBar,
) -> Poster:
    """Writes a poster of the map. A `hex_size` of None chooses a size that suits the map. Any thread may call this."""
    hex_size = choose_hex_size(land.rim(), orientation, hex_size)
    land_without_rules = copy(land)
    del land_without_rules.rules
    document = _self_contained_rules(land.rules)
    job = _PosterJob(land_without_rules, document, land.rules.retired, pictures.files, orientation, hex_size)
    is_linux = sys.platform == "linux"
    with atomic_write(path) as file:
        try:
            return _run_painting_process(job, file, progress, headless=is_linux)
        except OpenGlMissingError:
            # Painting without a display needs EGL. A desktop that lacks EGL may still have OpenGL through its display.
            if is_linux and os.environ.get("DISPLAY"):
                return _run_painting_process(job, file, progress, headless=False)
            raise


def _self_contained_rules(rules: Rules) -> Document:
    """Returns the rules as parsed TOML, adapted for the child process that paints the poster.

    The child runs no mod's code, so the entries that mods compute in code are added as plain data. Generated land
    around the map is switched off.
    """
    document = rules.document | {"generation": {"beyond_map": "nothing"}}
    for derive in rules.schema.derivations:
        for table, derived in derive(rules).items():
            written = document.get(table, {})
            document[table] = written | {key: entry | written.get(key, {}) for key, entry in derived.items()}
    return document


def _run_painting_process(job: _PosterJob, file: BinaryIO, progress: ProgressBar, headless: bool) -> Poster:
    """Starts a child process that paints the poster, and writes the strips that it sends into `file` as a PNG."""
    context = multiprocessing.get_context("spawn")
    pipe, child_end = context.Pipe()
    process = context.Process(target=_painting_process_main, args=(child_end, headless), daemon=True)
    process.start()
    child_end.close()

    def receive() -> Any:
        """Returns the child process's next message, or raises it if it is an error."""
        reply = pipe.recv()
        if isinstance(reply, UserError):
            raise reply
        return reply

    try:
        pipe.send((current_spec(), job))
        poster: Poster = receive()
        strip_count: int = receive()
        file.write(_PNG_SIGNATURE + _png_chunk(b"IHDR", struct.pack(">II", *poster.size) + _PNG_EIGHT_BIT_RGB))
        for _ in progress(range(strip_count), "Painting"):
            file.write(_png_chunk(b"IDAT", receive()))
        file.write(_png_chunk(b"IEND", b""))
        return poster
    except (EOFError, ConnectionError):
        raise UserError("The process that paints the poster has stopped. Memory may have run out.") from None
    finally:
        process.kill()
        process.join()
        pipe.close()


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    """Returns one chunk of a PNG file: its length, its type, its data and its checksum."""
    checksum = zlib.crc32(data, zlib.crc32(kind))
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)


def _painting_process_main(pipe: Connection, headless: bool) -> None:
    """Runs in the child process: receives one job, and sends back its results or a UserError."""
    # The parent process handles Ctrl+C.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Discard stderr, because graphics drivers print warnings there that mean nothing to a user.
    os.dup2(os.open(os.devnull, os.O_WRONLY), _STDERR)
    with suppress(EOFError, ConnectionError), closing(pipe):
        spec, job = pipe.recv()
        set_current_spec(spec)
        try:
            _paint_and_send(job, pipe, headless)
        except OpenGlMissingError as error:
            pipe.send(error)
        except Exception as error:
            pipe.send(UserError(f"The poster could not be painted: {error!r}"))


def _paint_and_send(job: _PosterJob, pipe: Connection, headless: bool) -> None:
    """Paints the poster in the child process, and sends the results to the parent through `pipe`.

    It sends a `Poster` with the size, then the number of horizontal strips, and then each strip as compressed PNG data.
    """
    offscreen = _open_offscreen(headless)
    land = job.land_without_rules
    land.rules = Rules(Schema(), job.rules_document, job.retired_entries)
    pictures = Pictures(job.picture_files)
    theme = load_theme()
    # The renderer uses the colour "frontier" for the empty hexes on which tiles can grow. A poster should not show
    # those hexes, so the colour is made transparent.
    theme.colors["frontier"] = "#00000000"
    layout = PosterLayout(land, job.orientation, job.hex_size, pictures, theme)
    strip_rows = _split_into_strips(layout)
    pipe.send(Poster((layout.width, layout.height), job.hex_size, layout.name_report.notes))
    pipe.send(len(strip_rows))

    # The renderer reads its resources from esper's current world. That world is empty in this child process, so the
    # resources are created here.
    cache = Cache()
    resources = (Seed(land.seed), MessageQueue(), cache, Tiles(cache), DrawnMap(), land.rules, layout.hex_layout)
    esper.create_entity(*resources, pictures, theme)
    # Pillow's PNG writer would need the whole picture at once, so the rows are filtered and compressed here.
    compressor = zlib.compressobj(3)
    for number, strip in enumerate(_paint_strips(land, layout, strip_rows, theme, offscreen), 1):
        data = compressor.compress(_filter_png_rows(strip))
        if number == len(strip_rows):
            data += compressor.flush()
        pipe.send(data)


def _open_offscreen(headless: bool) -> Offscreen:
    """Returns a renderer that needs no window. Raises OpenGlMissingError if OpenGL is not available."""
    try:
        return Offscreen(headless)
    # pyglet has no common base class for the errors of a missing display, library or OpenGL version.
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise OpenGlMissingError(f"A poster needs OpenGL 3.3 ({cause}). The plain .png picture needs none.") from None


def _split_into_strips(layout: PosterLayout) -> list[tuple[int, int]]:
    """Cuts the poster into horizontal strips, and returns the top and the bottom of each strip in pixels."""
    strip_height = min(_MAX_STRIP_PIXELS, round(_MAX_STRIP_HEXES * layout.hex_layout.height * layout.scale))
    return list(pairwise([*range(0, layout.height, strip_height), layout.height]))


def _filter_png_rows(strip: Image.Image) -> bytes:
    """Returns the rows of an RGB image as PNG stores them before compression, using the "Sub" filter."""
    rows = np.asarray(strip).reshape(strip.height, -1)
    filter_types = np.full((strip.height, 1), _PNG_SUB_FILTER, np.uint8)
    first_pixels = rows[:, :3]
    differences = rows[:, 3:] - rows[:, :-3]
    return np.hstack([filter_types, first_pixels, differences]).tobytes()


def _paint_strips(
    land: MapArray, layout: PosterLayout, strip_rows: list[tuple[int, int]], theme: Theme, offscreen: Offscreen
) -> Iterator[Image.Image]:
    """Yields the poster's strips from the top down, each with its part of the map, legend, frame and texts."""
    legend_pictures = [
        _paint_legend_hex(legend_hex, land.corner - HexPos(number * _LEGEND_HEX_SPACING, 0), layout, offscreen)
        for number, legend_hex in enumerate(layout.legend_hexes, 1)
    ]
    texts_with_rects = [(text, text.rect) for text in layout.texts]
    loader = _StripTileLoader(land, layout)
    origin_x, origin_y = layout.origin
    for top, bottom in strip_rows:
        loader.load_strip(top, bottom)
        strip = offscreen.picture(-origin_x, origin_y - bottom, (layout.width, bottom - top), layout.scale, mist=True)
        strip = strip.convert("RGB")
        for legend_hex, picture in zip(layout.legend_hexes, legend_pictures, strict=True):
            corner = (legend_hex.x - picture.width // 2, legend_hex.y - picture.height // 2 - top)
            strip.paste(picture, corner, picture)
        draw = ImageDraw.Draw(strip)
        for frame, line_width in layout.frames:
            corners = (frame.left, frame.top - top, frame.right, frame.bottom - top)
            draw.rectangle(corners, outline=theme.rgba("accent"), width=line_width)
        for text, rect in texts_with_rects:
            # A letter's accent or tail may reach out of its text's rectangle, so a text that lies just above or below
            # this strip is drawn too.
            if rect.overlaps(PixelRect(0, top - text.height, layout.width, bottom + text.height)):
                text.draw_on_strip(draw, top, theme)
        yield strip


def _paint_legend_hex(legend_hex: LegendHex, pos: HexPos, layout: PosterLayout, offscreen: Offscreen) -> Image.Image:
    """Returns a square picture of one sample hex for the legend, painted from a temporary tile on `pos`."""
    features = [Site(legend_hex.site)] if legend_hex.site else []
    add_tile(pos, legend_hex.terrain, *features)
    half_side = round(1.5 * layout.hex_layout.width * layout.legend_scale)
    left, bottom = (round(value * layout.legend_scale) - half_side for value in layout.hex_layout.center(pos))
    picture = offscreen.picture(left, bottom, (2 * half_side, 2 * half_side), layout.legend_scale, mist=False)
    remove_tile(pos)
    return picture


class _StripTileLoader:
    """Creates tile entities only near the strip of the poster being painted, as a map may have millions of hexes."""

    def __init__(self, land: MapArray, layout: PosterLayout) -> None:
        self._land = land
        self._reach = _CHUNK_REACH * layout.hex_layout.height * layout.scale
        qs, rs = np.array(np.nonzero(land.terrain != land.no_tile)) + np.array(land.corner)[:, None]
        _, origin_y = layout.origin
        _, layout_ys = layout.hex_layout.to_pixels(qs, rs)
        poster_ys = origin_y - layout_ys * layout.scale
        # The hexes are sorted from the top of the poster down. The hexes that now have tile entities are therefore
        # always one slice of these arrays, from `_start` to `_stop`.
        order = np.argsort(poster_ys, kind="stable")
        self._qs = qs[order]
        self._rs = rs[order]
        self._poster_ys = poster_ys[order]
        self._start = 0
        self._stop = 0

    def load_strip(self, top: int, bottom: int) -> None:
        """Creates the tiles near the poster's pixel rows `top` to `bottom`, and deletes the tiles further up.

        Successive calls must go from the top of the poster down.
        """
        start, stop = np.searchsorted(self._poster_ys, (top - self._reach, bottom + self._reach)).tolist()
        feature_dicts = self._land.features.values()
        for pos in self._hexes(self._stop, stop):
            features = (feature_at[pos] for feature_at in feature_dicts if pos in feature_at)
            add_tile(pos, self._land.terrain_id_at(pos), *features)
        for pos in self._hexes(self._start, start):
            remove_tile(pos)
        # Adding and removing tiles emits events. No system runs in this process to read them, so they are dropped.
        resource(MessageQueue).emitted.clear()
        self._start = start
        self._stop = stop

    def _hexes(self, start: int, stop: int) -> Iterator[HexPos]:
        """Returns a slice of the map's hexes, which are sorted from the top of the poster down."""
        return map(HexPos, self._qs[start:stop].tolist(), self._rs[start:stop].tolist())
