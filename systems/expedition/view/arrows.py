"""Arrows across hexes."""

import math
from collections.abc import Sequence

from components import HexPos, Layout, Line
from systems import resource

# In world pixels: how far short of its last hex's middle an arrow ends, and the length of its barbs.
_SHORT, _BARB = 36, 26


def arrow(hexes: Sequence[HexPos], color: str, width: float) -> list[Line]:
    *shaft, (x, y) = map(resource(Layout).center, hexes)
    angle = math.atan2(shaft[-1][1] - y, shaft[-1][0] - x)
    tip = (x + _SHORT * math.cos(angle), y + _SHORT * math.sin(angle))
    left, right = (
        (tip[0] + _BARB * math.cos(angle + turn), tip[1] + _BARB * math.sin(angle + turn)) for turn in (0.5, -0.5)
    )
    parts = ((*shaft, tip), (left, tip, right))
    return [Line(part, shade, wide) for shade, wide in (("ink", width + 3), (color, width)) for part in parts]
