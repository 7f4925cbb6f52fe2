"""Tests the decoder of pictures directly, on formats that a modder's camera or drawing program may write."""

from io import BytesIO

import pytest
from PIL import Image

from systems.view.media import Pictures
from tests.support.mod_loading import pictures_of


def encode(image, file_format, **options):
    file = BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def test_a_sixteen_bit_grey_picture_stays_grey():
    pictures = Pictures({"grey": encode(Image.new("I;16", (4, 4), 0x8080), "PNG")})
    assert pictures.scaled("grey", (2, 2)).getpixel((0, 0)) == (128, 128, 128, 255)


@pytest.mark.parametrize(("file_format", "name"), [("JPEG", "a.jpg"), ("JPEG", "a.JPEG"), ("WEBP", "a.webp")])
def test_jpeg_and_webp_pictures_load(mod, file_format, name):
    mod(encode(Image.new("RGB", (8, 8), "#2060c0"), file_format), name)
    pictures = pictures_of(mod(f'terrain.grass.picture = "{name}"'))
    assert pictures.scaled(f"mod:{name}", (2, 2)).getpixel((0, 0)) == pytest.approx((32, 96, 192, 255), abs=4)


def test_a_photograph_is_turned_upright():
    turned_a_quarter = Image.Exif()
    turned_a_quarter[0x0112] = 6
    photograph = encode(Image.new("RGB", (8, 4)), "JPEG", exif=turned_a_quarter)
    assert Pictures({"photo": photograph}).size("photo") == (4, 8)
