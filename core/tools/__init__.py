"""What programs and agents can run: SQL, search, charts and plain functions."""
