"""Limits on what Redraft accepts, set well above real use."""

FILE_BYTES = 200 * 2**20
CELL_CHARS = 1_000_000
TABLE_ROWS = 2_000_000
TABLE_COLUMNS = 2_000
TABLE_CELLS = 20_000_000
WORKBOOK_BYTES = 400 * 2**20  # once unzipped
REPLY_BYTES = 64 * 2**20  # as sent: a stream wraps each token in some 200 bytes
JSON_DEPTH = 100
ROUNDS = 50
PASSES = 100
PLAN_STEPS = 8
VOTES = 50
REPEATS = 100
CONCURRENCY = 256
DIFF_WORDS = 5_000
DIFF_STEPS = 5_000_000  # pairs of equal words looked at
CONFUSION_LEVELS = 200

QUERY_SECONDS = 5.0
QUERY_ROWS = 10_000
QUERY_BYTES = 20 * 2**20
QUERY_MEMORY_BYTES = 256 * 2**20
CHART_SECONDS = 30.0
PATTERN_SECONDS = 2.0

# What a model is shown of a tool's result. The cut is marked.
SHOWN_ROWS = 10
SHOWN_CHARS = 1_500
KEPT_ROWS = 100  # of a result, in a stored trace
