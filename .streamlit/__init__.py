"""The dashboard's theme."""
