"""Plain data with numpy arrays in it, as compressed bytes: a line of JSON, and then the arrays that it points to."""

import json
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from components.errors import UserError
from game.saves.deferring import Later, give_way
from game.saves.encoding import Json

MOST_SAVE_BYTES = 400_000_000
# No table can have this key, since TOML text holds no control characters and a mod's dicts are wrapped.
_ARRAY = "\0array"


def pack(data: Json) -> bytes:
    arrays: list[bytes] = []

    def plain(value: Any) -> Any:
        give_way()
        if isinstance(value, Later):
            return value.value
        if not isinstance(value, np.ndarray):
            return dict(value)
        # Column by column, whole numbers differ little from one row to the next.
        flat = value.ravel("F").astype(value.dtype.newbyteorder("<"))
        if value.dtype.kind == "i":
            flat[1:] = np.diff(flat)
        arrays.append(flat.tobytes())
        return {_ARRAY: [flat.dtype.str, value.shape]}

    line = json.dumps(data, separators=(",", ":"), default=plain, check_circular=False)
    parts = [line.encode(), b"\n", *arrays]
    size = sum(map(len, parts))
    # What does not compress grows by a third in base64, and the file must still be within the limit.
    if size > MOST_SAVE_BYTES * 7 // 10:
        raise UserError(f"This game would be over the limit of {MOST_SAVE_BYTES / 1e6:g} MB for a save.")
    packer = zstandard.ZstdCompressor(write_checksum=True).compressobj(size)
    return b"".join([*map(packer.compress, parts), packer.flush()])


def pack_as_array(data: Json) -> NDArray[np.uint8]:
    """For a large part of a save that never changes, so that it is encoded once and not for every autosave."""
    return np.frombuffer(pack(data), np.uint8)


def unpack(packed: bytes) -> Json:
    """Raises ValueError or ZstdError if the bytes are damaged."""
    if zstandard.frame_content_size(packed) > MOST_SAVE_BYTES:
        raise ValueError("it is larger than any save")
    raw = zstandard.ZstdDecompressor().decompress(packed)
    line_end = raw.index(b"\n") + 1
    offset = line_end

    def with_arrays(table: dict[str, Any]) -> Any:
        nonlocal offset
        if _ARRAY not in table:
            return table
        dtype, shape = table[_ARRAY]
        flat = np.frombuffer(raw, dtype, int(np.prod(shape)), offset)
        offset += flat.nbytes
        if flat.dtype.kind == "i":
            flat = flat.cumsum(dtype=flat.dtype)
        return flat.reshape(shape, order="F").copy()

    return json.loads(raw[:line_end], object_hook=with_arrays)
