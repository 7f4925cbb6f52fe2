"""Renders each SVG drawing in a `src` folder to a PNG beside that folder. Run `uv run python -m assets.paint`."""

from pathlib import Path

import resvg_py

# One SVG unit is one pixel of the map at the nearest zoom. The PNGs have twice that resolution, so that they stay sharp
# on a high-density screen.
SCALE = 2


def main() -> None:
    """Renders every `src/NAME.svg` under assets/ to `NAME.png` in the folder above `src`."""
    for drawing in sorted(Path(__file__).parent.glob("**/src/*.svg")):
        png = resvg_py.svg_to_bytes(svg_string=drawing.read_text("utf-8"), zoom=SCALE)
        (drawing.parent.parent / f"{drawing.stem}.png").write_bytes(png)


if __name__ == "__main__":
    main()
