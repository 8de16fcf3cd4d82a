"""The rounds page."""
