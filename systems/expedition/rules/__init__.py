"""The rules of play: all of the expedition that changes the game or answers questions about it."""
