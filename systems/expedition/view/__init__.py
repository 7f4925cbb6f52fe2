"""What the player sees of the expedition. It only reads the state and sends commands."""
