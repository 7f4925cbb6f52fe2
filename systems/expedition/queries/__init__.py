"""Questions about the expedition, which its systems, its view and its bots all ask. No system lives here."""
