"""A fixture that writes small Tiled maps."""

import pytest
from PIL import Image

from tests.game.maps.map_fixtures import TERRAINS
from tests.support.map_files import BASE_RULES


@pytest.fixture
def draw(mod, tmp_path):
    """Writes a TMX as a person would in Tiled: 32-pixel tiles of four terrains."""
    sheet = Image.new("RGBA", (128, 32))
    for number, terrain in enumerate(TERRAINS):
        sheet.paste(BASE_RULES.terrain[terrain].color, (32 * number + 8, 8, 32 * number + 24, 24))
    sheet.save(tmp_path / "sheet.png")
    classes = "".join(f'<tile id="{number}" type="{terrain}"/>' for number, terrain in enumerate(TERRAINS))

    def write(layers, axis="y", index="odd", size=(3, 2), tiles=classes, more="", external=False):
        tileset = 'name="mine" tilewidth="32" tileheight="32">'
        tileset += f'<image source="sheet.png" width="128" height="32"/>{tiles}</tileset>'
        mod(f"<tileset {tileset}", "mine.tsx")
        first_gid = '<tileset firstgid="1"'
        reference = f'{first_gid} source="mine.tsx"/>' if external else f"{first_gid} {tileset}"
        return mod(
            f'<map version="1.0" orientation="hexagonal" width="{size[0]}" height="{size[1]}" tilewidth="32" '
            f'tileheight="32" hexsidelength="16" staggeraxis="{axis}" staggerindex="{index}" {more}>'
            f"{reference}{layers}</map>",
            "drawn.tmx",
        )

    return write
