"""How waves, flames and rivers move. Each has a phase of its own, which follows from where it stands on its tile."""

import numpy as np
from numpy.typing import NDArray

from systems.render.chunks import Rows

# In world pixels: how far a wave travels before it sinks.
_WAVE_RUN = 34


def stirred(stamps: Rows, motions: NDArray[np.str_], time: float) -> tuple[Rows, Rows]:
    """The stamps at this time, and the alpha of each."""
    stamps, phase = stamps.copy(), stamps[:, 0] * 0.37 + stamps[:, 1] * 0.71 + stamps[:, 5] * 90
    waves, flickers, sways = (motions == kind for kind in ("wave", "flicker", "sway"))
    age, swing = (time / 3.4 + phase) % 1, np.sin(time * 2.1 + phase)
    flicker = 0.1 * np.sin(time * 13 + phase) + 0.07 * np.sin(time * 21.7 + 2 * phase)
    stamps[:, 0] += waves * (age - 0.5) * _WAVE_RUN + sways * swing * 3
    stamps[:, 2] *= 1 - flickers * flicker * 0.4 - sways * swing * 0.08
    stamps[:, 4] *= 1 + flickers * flicker + sways * swing * 0.16
    return stamps, np.where(waves, np.minimum(1, 1.6 * np.sin(np.pi * age)), 1)


def drifted(glints: Rows, time: float) -> tuple[Rows, Rows]:
    """Each is carried some of its own lengths downstream, and fades."""
    glints, age = glints.copy(), (time * 0.8 + glints[:, 0] * 0.13 + glints[:, 1] * 0.29) % 1
    glints[:, :4] += np.tile((glints[:, 2:4] - glints[:, :2]) * (age[:, None] * 2 - 1), 2)
    return glints, 0.7 * np.sin(np.pi * age)
