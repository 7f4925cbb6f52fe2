"""Paints a poster from the top down, a strip at a time. Only the tiles near that strip are entities.
Writes a poster. Another process paints it, so that neither a running game nor a missing display matters."""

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
from typing import BinaryIO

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
from game.maps.map_array import MapArray, Progress
from game.maps.poster_layout import NAMES_FROM_HEX, Box, Sheet, choose_hex_size
from game.plugins import Offscreen
from game.spec import current_spec, set_current_spec
from game.storage.files import atomic_write
from game.storage.toml_files import load_theme
from systems import add_tile, resource
from systems.core.messages import MessageQueue
from systems.core.resources import Cache
from systems.core.tiles import Tiles
from systems.terrain.editing import remove_tile
from systems.view.media import Pictures

_TALLEST_STRIP = 512
_MOST_HEXES_DOWN_A_STRIP = 16
# In hexes. The renderer reads whole chunks, which reach this far beyond what shows.
_CHUNK_REACH = 34
# The key's hexes stand this far from the map and from each other, where nothing shows beside them.
_APART = 100


def strip_edges(sheet: Sheet) -> list[int]:
    step = min(_TALLEST_STRIP, round(_MOST_HEXES_DOWN_A_STRIP * sheet.layout.height * sheet.scale))
    return [*range(0, sheet.size[1], step), sheet.size[1]]


def painted_strips(
    land: MapArray, sheet: Sheet, pictures: Pictures, theme: Theme, offscreen: Offscreen
) -> Iterator[Image.Image]:
    """It fills esper's current world, which must be empty."""
    cache = Cache()
    esper.create_entity(
        Seed(land.seed), MessageQueue(), cache, Tiles(cache), DrawnMap(), land.rules, sheet.layout, pictures, theme
    )
    samples = list(_painted_samples(land, sheet, offscreen))
    qs, rs = np.array(np.nonzero(land.terrain != land.none)) + np.array(land.corner)[:, None]
    downs = sheet.origin[1] - sheet.layout.to_pixels(qs, rs)[1] * sheet.scale
    order = np.argsort(downs, kind="stable")
    qs, rs, downs = qs[order], rs[order], downs[order]
    reach, first, last = _CHUNK_REACH * sheet.layout.height * sheet.scale, 0, 0
    words = [(lettering.box, lettering) for lettering in sheet.letterings]
    for top, bottom in pairwise(strip_edges(sheet)):
        new_first, new_last = np.searchsorted(downs, (top - reach, bottom + reach)).tolist()
        _lay(land, list(map(HexPos, qs[last:new_last].tolist(), rs[last:new_last].tolist())))
        for pos in map(HexPos, qs[first:new_first].tolist(), rs[first:new_first].tolist()):
            remove_tile(pos)
        resource(MessageQueue).emitted.clear()
        first, last = new_first, new_last

        size = sheet.size[0], bottom - top
        strip = offscreen.picture(-sheet.origin[0], sheet.origin[1] - bottom, size, sheet.scale, mist=True)
        strip = strip.convert("RGB")
        for (x, y), sample in samples:
            strip.paste(sample, (x, y - top), sample)
        draw = ImageDraw.Draw(strip)
        for (left, up, right, down), thickness in sheet.frames:
            draw.rectangle((left, up - top, right, down - top), outline=theme.rgba("accent"), width=thickness)
        for box, lettering in words:
            # An accent or a tail may stand out of its line.
            if box.overlaps(Box(0, top - lettering.height, size[0], bottom + lettering.height)):
                lettering.write(draw, top, theme)
        yield strip


def _lay(land: MapArray, hexes: list[HexPos]) -> None:
    features = land.features.values()
    for pos in hexes:
        parts = (by_hex[pos] for by_hex in features if pos in by_hex)
        add_tile(pos, land.ids[land.terrain[pos - land.corner]], *parts)


def _painted_samples(
    land: MapArray, sheet: Sheet, offscreen: Offscreen
) -> Iterator[tuple[tuple[int, int], Image.Image]]:
    """The key's hexes, each with its top left corner."""
    half = round(1.5 * sheet.layout.width * sheet.key_scale)
    for number, sample in enumerate(sheet.samples, 1):
        pos = land.corner - HexPos(number * _APART, 0)
        add_tile(pos, sample.terrain, *([Site(sample.site)] if sample.site else []))
        x, y = (round(value * sheet.key_scale) - half for value in sheet.layout.center(pos))
        yield (sample.x - half, sample.y - half), offscreen.picture(x, y, (2 * half,) * 2, sheet.key_scale, mist=False)
        remove_tile(pos)


_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_EIGHT_BIT_RGB = bytes([8, 2, 0, 0, 0])
_LESS_THE_LEFT_PIXEL = 1


class NoOpenGl(UserError):
    pass


@dataclass(frozen=True)
class Poster:
    size: tuple[int, int]
    hex_size: int
    names_left_out: int

    @property
    def notes(self) -> list[str]:
        if not self.names_left_out:
            return []
        if self.hex_size < NAMES_FROM_HEX:
            return [f"Names are left out: they need a hex size of {NAMES_FROM_HEX} or more."]
        return [f"There is no room for {self.names_left_out:,} of the names."]


@dataclass(frozen=True)
class _Job:
    """Rules and Pictures cannot be pickled, so they travel as what they are made from."""

    land: MapArray
    document: Document
    retired: Document
    pictures: dict[str, bytes]
    orientation: Orientation
    hex_size: int


def write_poster(
    land: MapArray, path: Path, orientation: Orientation, hex_size: int | None, pictures: Pictures, progress: Progress
) -> Poster:
    """Any thread may call it. Without a `hex_size`, one is chosen that suits the map."""
    hex_size, bare = choose_hex_size(land.rim(), orientation, hex_size), copy(land)
    del bare.rules
    job = _Job(bare, _plain_document(land.rules), land.rules.retired, pictures.files, orientation, hex_size)
    with atomic_write(path) as file:
        try:
            return _fetch(job, sys.platform == "linux", file, progress)
        except NoOpenGl:
            # A desktop may have OpenGL, but not EGL.
            if sys.platform == "linux" and os.environ.get("DISPLAY"):
                return _fetch(job, False, file, progress)
            raise


def _plain_document(rules: Rules) -> Document:
    """With what mods' code derives, and with nothing beyond the map."""
    document = rules.document | {"generation": {"beyond_map": "nothing"}}
    for derive in rules.schema.derivations:
        for name, entries in derive(rules).items():
            written = document.get(name, {})
            document[name] = written | {key: entry | written.get(key, {}) for key, entry in entries.items()}
    return document


def _fetch(job: _Job, headless: bool, file: BinaryIO, progress: Progress) -> Poster:
    processes = multiprocessing.get_context("spawn")
    ours, theirs = processes.Pipe()
    painter = processes.Process(target=_serve, args=(theirs, headless), daemon=True)
    painter.start()
    theirs.close()

    def received() -> object:
        if isinstance(answer := ours.recv(), UserError):
            raise answer
        return answer

    try:
        ours.send((current_spec(), job))
        poster, strips = received(), received()
        assert isinstance(poster, Poster) and isinstance(strips, int)
        file.write(_SIGNATURE + _chunk(b"IHDR", struct.pack(">II", *poster.size) + _EIGHT_BIT_RGB))
        for _ in progress(range(strips), "Painting"):
            data = received()
            assert isinstance(data, bytes)
            file.write(_chunk(b"IDAT", data))
        file.write(_chunk(b"IEND", b""))
        return poster
    except (EOFError, ConnectionError):
        raise UserError("The process that paints the poster has stopped. Memory may have run out.") from None
    finally:
        painter.kill()
        painter.join()
        ours.close()


def _serve(pipe: Connection, headless: bool) -> None:
    # Ctrl+C is for the other process to answer, and drivers print warnings that mean nothing to a user.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    with suppress(EOFError, ConnectionError), closing(pipe):
        spec, job = pipe.recv()
        set_current_spec(spec)
        try:
            for answer in _answers(job, headless):
                pipe.send(answer)
        except NoOpenGl as error:
            pipe.send(error)
        except Exception as error:
            pipe.send(UserError(f"The poster could not be painted: {error!r}"))


def _answers(job: _Job, headless: bool) -> Iterator[Poster | int | bytes]:
    """The poster, how many strips it has, and each of those as PNG holds it."""
    try:
        offscreen = Offscreen(headless)
    # pyglet has no common base for the errors of a missing display, library or OpenGL version.
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise NoOpenGl(f"A poster needs OpenGL 3.3 ({cause}). The plain .png picture needs none.") from None
    land, pictures, theme = job.land, Pictures(job.pictures), load_theme()
    # The game marks the bare hexes at the rim, but nothing will grow on a poster.
    theme.colors["frontier"] = "#00000000"
    land.rules = Rules(Schema(), job.document, job.retired)
    sheet = Sheet(land, job.orientation, job.hex_size, pictures, theme)
    yield Poster(sheet.size, job.hex_size, sheet.names_left_out)
    yield (count := len(strip_edges(sheet)) - 1)
    # Pillow would want the whole picture in memory.
    packer = zlib.compressobj(3)
    for number, strip in enumerate(painted_strips(land, sheet, pictures, theme, offscreen), 1):
        pixels = np.asarray(strip).reshape(strip.height, -1)
        filters = np.full((strip.height, 1), _LESS_THE_LEFT_PIXEL, np.uint8)
        data = packer.compress(np.hstack([filters, pixels[:, :3], pixels[:, 3:] - pixels[:, :-3]]).tobytes())
        yield data + packer.flush() if number == count else data


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))
