"""The sandbox: a world that grows under the player's hand."""
