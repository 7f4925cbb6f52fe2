"""The panels that every mode has, as plain data."""
