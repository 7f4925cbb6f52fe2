"""What esper lacks and every system needs: plugins, a schedule, messages, resources, change hooks and a tile index."""
