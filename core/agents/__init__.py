"""The pipeline, its runner, and one file per strategy."""
