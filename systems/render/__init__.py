"""Draws the world and the panels. It changes no play."""
