"""Runs in and out: imports, exports and reports."""
