"""Writes a poster. Another process paints it, so that neither a running game nor a missing display matters."""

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
from multiprocessing.connection import Connection
from pathlib import Path
from typing import BinaryIO

import numpy as np

from components.errors import UserError
from components.grid import Orientation
from components.rules import Document, Rules
from components.rules.schema import Schema
from game.maps.hex_map import HexMap, Progress
from game.maps.poster.sheet import NAMES_FROM_HEX, Sheet, checked_hex_size
from game.maps.poster.strips import painted_strips, strip_edges
from game.plugins import Offscreen
from game.spec import current_spec, set_current_spec
from game.storage.files import atomic_write
from game.storage.toml_files import load_theme
from systems.view.media import Pictures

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

    land: HexMap
    document: Document
    retired: Document
    pictures: dict[str, bytes]
    orientation: Orientation
    hex_size: int


def write_poster(
    land: HexMap, path: Path, orientation: Orientation, hex_size: int | None, pictures: Pictures, progress: Progress
) -> Poster:
    """Any thread may call it. Without a `hex_size`, one is chosen that suits the map."""
    hex_size, bare = checked_hex_size(land.rim(), orientation, hex_size), copy(land)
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
