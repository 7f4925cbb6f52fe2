"""Fights on the hexes: the heroes' moves, what monsters do at night, and breaking away."""
