"""What the expedition's systems, view and bots share: nearly all of it questions. No system lives here."""
