"""The judge page."""
