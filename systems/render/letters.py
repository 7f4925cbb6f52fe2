"""Text from letters that are each measured and drawn once. Pillow would load every letter afresh for every line."""

from functools import lru_cache

from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont


class Letters(dict[str, float]):
    """One font at one size: how far each letter moves the pen on."""

    def __init__(self, face: FreeTypeFont) -> None:
        self._face = face
        self._masks: dict[str, tuple[Image.Image, int, int]] = {}

    def __missing__(self, letter: str) -> float:
        return self.setdefault(letter, self._face.getlength(letter))

    def width(self, text: str) -> float:
        return sum(map(self.__getitem__, text))

    def mask(self, text: str, size: tuple[int, int]) -> Image.Image:
        """One line, from the top left."""
        line, pen = Image.new("L", size), 0.0
        draw = ImageDraw.Draw(line)
        for letter in text:
            mask, left, top = self._masks.get(letter) or self._masks.setdefault(letter, self._drawn(letter))
            draw.bitmap((round(pen) + left, top), mask, 255)
            pen += self[letter]
        return line

    def _drawn(self, letter: str) -> tuple[Image.Image, int, int]:
        left, top, right, bottom = map(int, self._face.getbbox(letter))
        mask = Image.new("L", (max(1, right - left), max(1, bottom - top)))
        ImageDraw.Draw(mask).text((-left, -top), letter, 255, self._face)
        return mask, left, top


@lru_cache(maxsize=128)
def letters_of(face: FreeTypeFont) -> Letters:
    return Letters(face)
