"""Synthesises the game's sounds from plucked notes and noise. Run `uv run python -m assets.compose`."""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 22_050
ATTACK_SECONDS = 0.005
MAX_SAMPLE = 32_767
# Each sound is a list of notes, and each note is (start in seconds, pitch, length in seconds, loudness).
# The pitch is in semitones from the A at 440 Hz, or None for a burst of noise.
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


def synthesize_note(semitones: int | None, seconds: float) -> NDArray[np.float64]:
    """Returns the samples of a plucked note that fades out, or of a burst of noise if `semitones` is None."""
    time = np.arange(round(seconds * SAMPLE_RATE)) / SAMPLE_RATE
    if semitones is None:
        white_noise = np.random.default_rng(0).uniform(-1, 1, len(time))
        tone = np.convolve(white_noise, np.hanning(24) / 4, "same")  # A low-pass filter softens the noise.
    else:
        phase = 2 * np.pi * 440 * 2 ** (semitones / 12) * time
        overtone = 0.25 * np.sin(2 * phase) * np.exp(-12 * time)
        tone = np.sin(phase) + overtone
    fade_in = np.minimum(1, time / ATTACK_SECONDS)
    fade_out = (1 - time / seconds) ** 3
    samples: NDArray[np.float64] = tone * fade_in * fade_out
    return samples


def main() -> None:
    """Mixes the notes of each entry in SOUNDS, and writes the result as a 16-bit mono WAV file."""
    for name, notes in SOUNDS.items():
        duration = max(start + seconds for start, _, seconds, _ in notes)
        # The buffer has two spare samples, because a note's start and its length may both be rounded up.
        mix = np.zeros(round(duration * SAMPLE_RATE) + 2)
        for start, semitones, seconds, loudness in notes:
            samples = synthesize_note(semitones, seconds)
            first = round(start * SAMPLE_RATE)
            mix[first : first + len(samples)] += loudness * samples
        with wave.open(str(Path(__file__).parent / "sounds" / f"{name}.wav"), "wb") as file:
            file.setnchannels(1)
            file.setsampwidth(2)
            file.setframerate(SAMPLE_RATE)
            file.writeframes((np.clip(mix, -1, 1) * MAX_SAMPLE).astype("<i2").tobytes())


if __name__ == "__main__":
    main()
