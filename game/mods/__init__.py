"""Finds mods on the disk, merges their rules over the base game's, and checks the result. Start at loading.py."""
