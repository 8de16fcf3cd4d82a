"""Limits on what Redraft accepts, set well above real use."""

FILE_BYTES = 200 * 2**20
CELL_CHARS = 1_000_000
JSON_DEPTH = 100
ROUNDS = 50
PASSES = 100
VOTES = 50
REPEATS = 100
CONCURRENCY = 256
DIFF_WORDS = 5_000

QUERY_SECONDS = 5.0
QUERY_ROWS = 10_000
QUERY_BYTES = 20 * 2**20
QUERY_MEMORY_BYTES = 256 * 2**20
CHART_SECONDS = 30.0

# What a model is shown of a tool's result. The cut is marked.
SHOWN_ROWS = 10
SHOWN_CHARS = 1_500
