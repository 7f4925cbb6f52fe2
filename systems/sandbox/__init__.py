"""The sandbox mode, a map editor in which the player grows and paints a world by hand."""
