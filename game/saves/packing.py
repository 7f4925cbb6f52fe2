"""Packs a save's plain data into compressed bytes, and unpacks it.

The bytes hold one line of JSON, followed by the numpy arrays that the JSON refers to.

An autosave is packed in a background thread. This module therefore also has the functions that pause that thread often,
so that it does not lower the frame rate.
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
"""Data that `pack` can write: the types of JSON, numpy arrays, and `Deferred` values that compute such data."""
T = TypeVar("T")

MAX_SAVE_BYTES = 400_000_000
# In the packed JSON, a dict with this key stands in for a numpy array. The game's own data cannot clash with it: keys
# from the rules hold no control characters, and the Encoder wraps a mod's dicts.
_ARRAY_KEY = "\0array"
_TIME_SLICE_SECONDS = 0.0003
_BATCH_SIZE = 1000
_this_thread = threading.local()


class Deferred:
    """A part of a save that is computed later, when the save is packed. That may happen in a background thread.

    The game keeps running meanwhile, so `compute` must read only copies or immutable data.
    """

    def __init__(self, compute: Callable[[], Any]) -> None:
        self._compute = compute

    @classmethod
    def of(cls, value: Any) -> "Deferred":
        """Wraps a value that is already computed, so that `pack` pauses for the main thread before writing it."""
        return cls(lambda: value)

    @cached_property
    def value(self) -> Any:
        return self._compute()


def pack(data: Json) -> bytes:
    """Returns a save's data as Zstandard-compressed bytes. Raises UserError if it would be too large to load."""
    arrays: list[bytes] = []

    def to_json_type(value: Any) -> Any:
        """Converts a value that `json` cannot write. An array goes to `arrays`, and leaves a placeholder."""
        yield_to_main_thread()
        if isinstance(value, Deferred):
            return value.value
        if not isinstance(value, np.ndarray):
            # The only other values are the save's pydantic models.
            return dict(value)
        flat = value.ravel("F").astype(value.dtype.newbyteorder("<"))
        if value.dtype.kind == "i":
            # Neighbouring integers in an array, such as entity ids, are usually close, so storing their differences
            # compresses better.
            flat[1:] = np.diff(flat)
        arrays.append(flat.tobytes())
        return {_ARRAY_KEY: [flat.dtype.str, value.shape]}

    json_line = json.dumps(data, separators=(",", ":"), default=to_json_type, check_circular=False)
    parts = [json_line.encode(), b"\n", *arrays]
    size = sum(map(len, parts))
    # The file must fit MAX_SAVE_BYTES even if the data does not compress, and base64 then adds a third to its size.
    if size > MAX_SAVE_BYTES * 7 // 10:
        raise UserError(f"This game would be over the limit of {MAX_SAVE_BYTES / 1e6:g} MB for a save.")
    compressor = zstandard.ZstdCompressor(write_checksum=True).compressobj(size)
    return b"".join([*map(compressor.compress, parts), compressor.flush()])


def pack_as_array(data: Json) -> NDArray[np.uint8]:
    """Packs data into an array of bytes. Use it for large, constant data, so that each autosave need only copy it."""
    return np.frombuffer(pack(data), np.uint8)


def unpack(packed: bytes) -> Json:
    """Decompresses bytes from `pack` into the original data. Raises ValueError or ZstdError if they are damaged."""
    if zstandard.frame_content_size(packed) > MAX_SAVE_BYTES:
        raise ValueError("it is larger than any save")
    raw = zstandard.ZstdDecompressor().decompress(packed)
    json_end = raw.index(b"\n") + 1
    next_array_offset = json_end

    def read_if_array(table: dict[str, Any]) -> Any:
        """Replaces an array's placeholder with the next array from the bytes. Other dicts stay as they are."""
        nonlocal next_array_offset
        if _ARRAY_KEY not in table:
            return table
        dtype, shape = table[_ARRAY_KEY]
        flat = np.frombuffer(raw, dtype, int(np.prod(shape)), next_array_offset)
        next_array_offset += flat.nbytes
        if flat.dtype.kind == "i":
            # `pack` stored the differences between neighbouring integers.
            flat = flat.cumsum(dtype=flat.dtype)
        return flat.reshape(shape, order="F").copy()

    return json.loads(raw[:json_end], object_hook=read_if_array)


def yield_to_main_thread() -> None:
    """Sleeps briefly if this is a background thread that has used up its time slice.

    The main thread releases the GIL in each of a frame's many OpenGL calls. Without these pauses, a busy saving thread
    would take the GIL each time and keep it for 5 ms, which would stall the frame.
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
