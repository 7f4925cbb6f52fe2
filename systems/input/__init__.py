"""Input: turns the mouse and the keyboard into camera movement, and into the player's requests in `Controls`."""
