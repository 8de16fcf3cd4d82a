"""Graders, the judge, and the loop that runs a system over cases."""
