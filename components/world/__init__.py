"""Tiles, fog, rivers and sites, and the commands that edit them."""
