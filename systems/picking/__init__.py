"""Picking: finds the hex under the pointer, and turns the player's clicks and keys into commands."""
