"""Reads the examples out of the guides, so that tests run the very text that a reader sees."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
CODE_BLOCK = r"^```(?P<language>\w*)\n(?P<code>.*?)^```$"
HEADING = r"^#+ (?P<heading>[^\n]*)$"


def code_blocks(page, language, heading=None):
    """Returns the code blocks of one language in a page such as "modding.md", or only those under one heading."""
    text = (DOCS / page).read_text("utf-8")
    blocks = []
    current_heading = None
    for match in re.finditer(f"{CODE_BLOCK}|{HEADING}", text, re.DOTALL | re.MULTILINE):
        if match["heading"]:
            current_heading = match["heading"]
        elif match["language"] == language and heading in (None, current_heading):
            blocks.append(match["code"])
    assert blocks or heading is None, f'{page} has no {language} block under "{heading}"'
    return blocks


INSTRUCTION = r"(?P<verb>Save this as|Add this to)\s+`(?P<path>[^`]+)`[^\n]*:\n\n```\w+\n(?P<code>.*?)^```$"
BUILD = "def build(app: App) -> None:\n"


def follow(page, folder):
    """Writes the files that a guide tells its reader to write, and yields the path of each one as it changes.

    "Save this as `path`:" replaces a file. "Add this to `path`:" adds definitions, and lines at the end of `build`.
    """
    text = (DOCS / page).read_text("utf-8")
    for step in re.finditer(INSTRUCTION, text, re.DOTALL | re.MULTILINE):
        path = folder / step["path"]
        code = step["code"]
        if step["verb"] == "Add this to":
            definitions, build_lines = code.split(f"{BUILD}    ...\n")
            code = path.read_text("utf-8").replace(BUILD, definitions + BUILD) + build_lines
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code, "utf-8")
        yield path
