"""Kinds of work: their prompts, feedback and default grader."""
