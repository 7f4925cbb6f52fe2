from components.widgets import Column, Label, column, facts
from components.world import Seed
from systems import resource
from systems.frame.tiles import Tiles


def status() -> Column:
    count = len(resource(Tiles).at)
    return column(
        Label("Sandbox", "title"),
        facts(("Seed", resource(Seed).text[:40]), ("Tiles", f"{count:,}")),
        "Click the tile to grow its neighbours." if count == 1 else None,
    )
