"""Finds the game's folders, and reads and writes files safely."""
