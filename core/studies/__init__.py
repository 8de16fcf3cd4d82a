"""Published studies, fetched through a checked download."""
