"""From the mouse and the keyboard to the camera and to commands."""
