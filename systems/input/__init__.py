"""From the mouse and the keyboard to the camera, and to what the player asks for."""
