"""Rubrics, model judges, and how far they agree with people."""
