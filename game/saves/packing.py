"""Plain data as compressed bytes: a line of JSON, and after it the arrays that it points to."""

import json
from typing import Any

import numpy as np
import zstandard

from game.saves.deferring import Later, give_way

# No table can have this key, since TOML text holds no control characters and a mod's dicts are wrapped.
_ARRAY = "\0array"


class TooLarge(Exception):
    pass


def pack(data: Any, most: int) -> bytes:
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

    parts = [json.dumps(data, separators=(",", ":"), default=plain, check_circular=False).encode(), b"\n", *arrays]
    if (size := sum(map(len, parts))) > most:
        raise TooLarge
    packer = zstandard.ZstdCompressor(write_checksum=True).compressobj(size)
    return b"".join([*map(packer.compress, parts), packer.flush()])


def unpack(packed: bytes, most: int) -> Any:
    """Raises ValueError if it is damaged."""
    try:
        if zstandard.frame_content_size(packed) > most:
            raise ValueError("it is larger than any save")
        raw = zstandard.ZstdDecompressor().decompress(packed)
    except zstandard.ZstdError as error:
        raise ValueError(error) from None
    start = offset = raw.index(b"\n") + 1

    def with_arrays(table: dict[str, Any]) -> Any:
        nonlocal offset
        if _ARRAY not in table:
            return table
        dtype, shape = table[_ARRAY]
        flat = np.frombuffer(raw, dtype, int(np.prod(shape)), offset)
        offset += flat.nbytes
        return (flat.cumsum(dtype=flat.dtype) if flat.dtype.kind == "i" else flat).reshape(shape, order="F").copy()

    return json.loads(raw[:start], object_hook=with_arrays)
