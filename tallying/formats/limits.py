"""The most that a file may hold. Limits on options are the engine's."""

MAX_BYTES = 128 * 2**20
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_ROWS = 5_000_000
MAX_LINE_LENGTH = 2_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 30_000_000
# Rolls, items and projects, which are held whole as text while a request waits.
MAX_LIST_ROWS, MAX_LIST_CELLS = 200_000, 4_000_000
MAX_QUESTIONS = 50_000
MAX_NAME_LENGTH = 1_000
# Sums of this many ballots stay exact in floating point.
MAX_BALLOTS = 10**12
MAX_JSON_SIGNS = 2_000_000


def is_too_much_json(text: bytes) -> bool:
    """Judged by its commas and brackets before it is parsed, as 20 MB of `[],` would take 500 MB."""
    return sum(map(text.count, b",[{")) > MAX_JSON_SIGNS
