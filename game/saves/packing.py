"""Packs a save's plain data into compressed bytes, and unpacks it.

The bytes hold one line of JSON, followed by the numpy arrays that the JSON refers to. An autosave is packed in a
background thread, so this module also has the tools that keep that thread from slowing the frames.
"""

import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import zstandard
from numpy.typing import NDArray

from components import HexPos
from components.errors import UserError

Json = Any
"""Plain data: the types of JSON, numpy arrays, and any `Deferred` that gives one of those."""
T = TypeVar("T")

MAX_SAVE_BYTES = 400_000_000
# This key marks an array's place in the JSON. No other table can have it, because TOML text holds no control
# characters and the Encoder wraps a mod's dicts.
_ARRAY_KEY = "\0array"
_TIME_SLICE_SECONDS = 0.0003
_BATCH_SIZE = 1000
_this_thread = threading.local()


class Deferred:
    """A part of a snapshot that is computed when the save is packed, which may be in another thread.

    `compute` must read only data that play can no longer change.
    """

    def __init__(self, compute: Callable[[], Any]) -> None:
        self._compute = compute

    @classmethod
    def of(cls, value: Any) -> "Deferred":
        """Wraps a finished value. `pack` yields to the main thread before each Deferred that it writes."""
        return cls(lambda: value)

    @cached_property
    def value(self) -> Any:
        return self._compute()


def pack(data: Json) -> bytes:
    """Returns the data as a Zstandard frame. Raises UserError if the save would be too large to open again."""
    arrays: list[bytes] = []

    def to_json_type(value: Any) -> Any:
        yield_to_main_thread()
        if isinstance(value, Deferred):
            return value.value
        if not isinstance(value, np.ndarray):
            return dict(value)
        flat = value.ravel("F").astype(value.dtype.newbyteorder("<"))
        if value.dtype.kind == "i":
            # The integers in a column differ little from row to row, so their differences compress better.
            flat[1:] = np.diff(flat)
        arrays.append(flat.tobytes())
        return {_ARRAY_KEY: [flat.dtype.str, value.shape]}

    json_line = json.dumps(data, separators=(",", ":"), default=to_json_type, check_circular=False)
    parts = [json_line.encode(), b"\n", *arrays]
    size = sum(map(len, parts))
    # Data that does not compress grows by a third in base64, and the file must still be within the limit.
    if size > MAX_SAVE_BYTES * 7 // 10:
        raise UserError(f"This game would be over the limit of {MAX_SAVE_BYTES / 1e6:g} MB for a save.")
    compressor = zstandard.ZstdCompressor(write_checksum=True).compressobj(size)
    return b"".join([*map(compressor.compress, parts), compressor.flush()])


def pack_as_array(data: Json) -> NDArray[np.uint8]:
    """Packs a large part of a save that never changes, so that each autosave can copy the bytes as they are."""
    return np.frombuffer(pack(data), np.uint8)


def unpack(packed: bytes) -> Json:
    """Returns the data that `pack` was given. Raises ValueError or ZstdError if the bytes are damaged."""
    if zstandard.frame_content_size(packed) > MAX_SAVE_BYTES:
        raise ValueError("it is larger than any save")
    raw = zstandard.ZstdDecompressor().decompress(packed)
    json_end = raw.index(b"\n") + 1
    next_array_offset = json_end

    def read_if_array(table: dict[str, Any]) -> Any:
        nonlocal next_array_offset
        if _ARRAY_KEY not in table:
            return table
        dtype, shape = table[_ARRAY_KEY]
        flat = np.frombuffer(raw, dtype, int(np.prod(shape)), next_array_offset)
        next_array_offset += flat.nbytes
        if flat.dtype.kind == "i":
            flat = flat.cumsum(dtype=flat.dtype)
        return flat.reshape(shape, order="F").copy()

    return json.loads(raw[:json_end], object_hook=read_if_array)


def yield_to_main_thread() -> None:
    """Sleeps briefly if this is a background thread that has used up its time slice.

    The main thread releases the GIL in each of a frame's many OpenGL calls. A busy background thread would then hold
    the GIL for 5 ms every time.
    """
    slice_end = getattr(_this_thread, "slice_end", 0)
    if time.perf_counter() > slice_end and threading.current_thread() is not threading.main_thread():
        time.sleep(_TIME_SLICE_SECONDS)
        _this_thread.slice_end = time.perf_counter() + _TIME_SLICE_SECONDS


def in_batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Yields the items in slices, and lets the main thread run between the slices."""
    for start in range(0, len(items), _BATCH_SIZE):
        yield_to_main_thread()
        yield items[start : start + _BATCH_SIZE]


def int_array(numbers: Sequence[int]) -> NDArray[np.int64]:
    """Converts integers to an array, in batches so that the main thread can run meanwhile."""
    batches = (np.array(batch, np.int64) for batch in in_batches(numbers))
    return np.concatenate([np.empty(0, np.int64), *batches])


def hex_array(hexes: Sequence[HexPos]) -> NDArray[np.int64]:
    """Converts hexes to an array of (q, r) rows, in batches so that the main thread can run meanwhile."""
    batches = (np.fromiter(chain.from_iterable(batch), np.int64) for batch in in_batches(hexes))
    return np.concatenate([np.empty(0, np.int64), *batches]).reshape(-1, 2)
