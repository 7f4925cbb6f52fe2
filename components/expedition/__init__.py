"""The expedition's components, commands, events and rules."""
