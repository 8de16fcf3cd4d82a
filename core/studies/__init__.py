"""Published studies, each read into the ordinary store."""
