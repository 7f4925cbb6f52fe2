"""What the name of a place may be, whether it is typed or read from a file."""

import re

LONGEST_NAME = 200
# Control characters and line breaks, and the rest of what XML cannot hold.
UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def plain_name(text: str) -> str:
    r"""One line that every format can hold.

    >>> plain_name(" Oak\nham\x00")
    'Oak ham'
    """
    return UNWRITABLE.sub(" ", text).strip()[:LONGEST_NAME].strip()
