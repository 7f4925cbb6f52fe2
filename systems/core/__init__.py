"""The additions to esper that all systems use: plugins, a schedule, messages, resources, hooks and a tile index."""
