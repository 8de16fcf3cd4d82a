"""Bundled data, written by a model for this project."""
