"""The window: the only part of `game` that needs a display."""
