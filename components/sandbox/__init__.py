"""The map editor's commands, its undo history and its tools."""
