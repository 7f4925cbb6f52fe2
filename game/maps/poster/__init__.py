"""A map as the game draws it, with its names, a title and a key."""
