"""Saving, loading and replaying. docs/save-format.md describes the format."""
