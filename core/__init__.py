"""Redraft's library."""
