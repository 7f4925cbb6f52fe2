"""The plugin for the HUD: the tooltip, the toolbar, the minimap, place names and the last page."""
