"""The command line: thin commands over the library."""

from .app import main

__all__ = ["main"]
