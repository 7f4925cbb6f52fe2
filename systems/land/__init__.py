"""The land that acts: its changes, its states, its edges, and what ground does to those on it."""
