"""The general HUD: the tooltip, the status lines, the toolbar, place names, the minimap, and the game-over page."""
