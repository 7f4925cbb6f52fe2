"""The renderer, which draws the map and the panels and plays sounds. It never changes the state of the game."""
