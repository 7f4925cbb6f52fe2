"""The expedition's user interface. It reads the game's state and sends commands, but never changes that state."""
