"""Fights on the hexes: the heroes' moves, and what the monsters do at night."""
