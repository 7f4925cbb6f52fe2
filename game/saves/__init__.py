"""Saving, loading and replaying. docs/saves.md describes the format."""
