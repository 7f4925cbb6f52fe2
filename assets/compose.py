"""Makes the sounds: `uv run python -m assets.compose`. Each is a few soft plucked notes, or a puff of noise."""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RATE = 22_050
# For each sound, its notes: when it starts, semitones from the A at 440 Hz (None: noise), its length, its loudness.
SOUNDS: dict[str, list[tuple[float, int | None, float, float]]] = {
    "click": [(0, 7, 0.07, 0.25)],
    "step": [(0, None, 0.07, 0.22), (0, -26, 0.08, 0.2)],
    "grow": [(0, -2, 0.18, 0.16), (0.05, 5, 0.2, 0.12)],
    "refuse": [(0, -14, 0.14, 0.3), (0.09, -17, 0.18, 0.3)],
    "pass": [(0, 10, 0.16, 0.3)],
    "fail": [(0, -9, 0.12, 0.3)],
    "hit": [(0, None, 0.16, 0.5), (0, -29, 0.22, 0.6)],
    "gain": [(0, 7, 0.2, 0.25), (0.07, 14, 0.35, 0.25)],
    "morning": [(0, -2, 0.4, 0.18), (0.12, 3, 0.5, 0.18)],
    "night": [(0, -5, 0.5, 0.18), (0.16, -12, 0.7, 0.2)],
    "threat": [(0, -21, 0.5, 0.4), (0.12, -20, 0.6, 0.35)],
    "beacon": [(0, 3, 0.7, 0.25), (0.12, 7, 0.7, 0.25), (0.24, 10, 0.8, 0.25), (0.36, 15, 1.3, 0.3)],
    "defeat": [(0, -5, 0.6, 0.3), (0.3, -9, 0.6, 0.3), (0.6, -12, 1.3, 0.35)],
    "victory": [(0.14 * n, step, 1.1 + 0.2 * n, 0.2) for n, step in enumerate((3, 7, 10, 15, 19, 22, 27))],
    "swing": [(0, None, 0.12, 0.25), (0.04, None, 0.1, 0.3)],
    "twang": [(0, -7, 0.12, 0.35), (0, 5, 0.06, 0.2), (0.05, None, 0.14, 0.12)],
    "rumble": [(0, -33, 0.5, 0.55), (0, None, 0.3, 0.35), (0.12, -36, 0.5, 0.45), (0.16, None, 0.25, 0.25)],
    "fire": [(0.045 * n, None, 0.03 + 0.02 * (n % 3), 0.3) for n in range(9)],
    "splash": [(0, None, 0.25, 0.3), (0.03, 12, 0.08, 0.15), (0.12, 17, 0.07, 0.12), (0.2, 14, 0.07, 0.1)],
    "chime": [(0, 15, 0.3, 0.12), (0.08, 22, 0.4, 0.1)],
    "plant": [(0.11 * n, step, 0.22, 0.16) for n, step in enumerate((-2, 0, 3, 5, 7, 10))],
    "blight": [(0, -26, 0.8, 0.25), (0.05, -25, 0.8, 0.22), (0.25, -32, 0.7, 0.25)],
    "fall": [(0, -14, 0.15, 0.3), (0.09, -19, 0.15, 0.3), (0.18, -26, 0.3, 0.35)],
    "../mods/settlers/sounds/hammer": [(0, None, 0.05, 0.4), (0, -7, 0.07, 0.3), (0.13, -4, 0.09, 0.4)],
}


def note(semitones: int | None, seconds: float) -> NDArray[np.float64]:
    time = np.arange(round(seconds * RATE)) / RATE
    if semitones is None:
        tone = np.convolve(np.random.default_rng(0).uniform(-1, 1, len(time)), np.hanning(24) / 4, "same")
    else:
        phase = 2 * np.pi * 440 * 2 ** (semitones / 12) * time
        tone = np.sin(phase) + 0.25 * np.sin(2 * phase) * np.exp(-12 * time)
    shaped: NDArray[np.float64] = tone * np.minimum(1, time / 0.005) * (1 - time / seconds) ** 3
    return shaped


def main() -> None:
    for name, notes in SOUNDS.items():
        mix = np.zeros(round(max(start + seconds for start, _, seconds, _ in notes) * RATE) + 2)
        for start, semitones, seconds, loudness in notes:
            samples = note(semitones, seconds)
            mix[round(start * RATE) :][: len(samples)] += loudness * samples
        with wave.open(str(Path(__file__).parent / "sounds" / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((np.clip(mix, -1, 1) * 32767).astype("<i2").tobytes())


if __name__ == "__main__":
    main()
