"""The small frame that every system stands on. It adds only what esper lacks."""
