"""The most that a file may hold. Limits on options are the engine's."""

MAX_BYTES = 128 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_ROWS = 5_000_000
MAX_LINE_LENGTH = 2_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 30_000_000
MAX_QUESTIONS = 50_000
MAX_NAME_LENGTH = 1_000
# Sums of this many ballots stay exact in floating point.
MAX_BALLOTS = 10**12
