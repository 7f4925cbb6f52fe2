"""`hexfarer reference`"""

import json

from game.mods.loading import load
from game.mods.reference import json_schema, markdown
from game.terminal import say


def print_reference(mods: list[str], as_json_schema: bool) -> None:
    schema = load(mods).app.schema
    say(json.dumps(json_schema(schema), indent=2) if as_json_schema else markdown(schema))
