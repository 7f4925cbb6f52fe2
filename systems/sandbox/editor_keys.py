"""The editor's keys."""

from components.messages import PassTurn
from components.sandbox import TOOLS, GrowFrontier, Redo, Undo
from systems import App
from systems.sandbox import tool_commands


def bind_keys(app: App) -> None:
    app.bind_key("use tool", "Click Enter", "Use the tool", on_tile=tool_commands.use, anywhere=True)
    app.bind_key("stroke", "", "Go on with a stroke", on_tile=tool_commands.drag, anywhere=True)
    app.bind_key("pick up", "RightClick", "Take up a tile's terrain", on_tile=tool_commands.pick_up)
    # The first mark that a game adds takes the 8.
    for tool, key in zip(TOOLS, "123456790M", strict=True):
        app.bind_key(f"tool {tool}", key, f"Tool: {tool}")
    app.bind_key("remove roads", "Delete Backspace", "Remove or lay roads")
    app.bind_key("smaller brush", "[", "Smaller brush")
    app.bind_key("larger brush", "]", "Larger brush")
    app.bind_key("previous entry", ",", "Previous in the palette")
    app.bind_key("next entry", ".", "Next in the palette")
    app.bind_key("undo", "Ctrl+Z", "Undo", command=Undo())
    app.bind_key("redo", "Ctrl+Y Ctrl+Shift+Z", "Redo", command=Redo())
    app.bind_key("pass turn", "Space", "Let a turn pass", command=PassTurn())
    app.bind_key("run turns", "R", "Let turns run by themselves, or stop them")
    app.bind_key("play", "T", "Play from here", button="Play")
    app.bind_key("export", "E", "Export the map", button="Export")
    app.bind_key("open", "O", "Open a map", button="Open")
    app.bind_key("grow frontier", "G", "Grow the whole frontier", command=GrowFrontier(), button="Grow all")
