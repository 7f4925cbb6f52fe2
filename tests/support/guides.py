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
