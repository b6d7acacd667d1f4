"""A row for each match or pairwise judgment."""

from tallying.engine import Election
from tallying.engine.names import fold
from tallying.formats.errors import FileError, quoted
from tallying.formats.layouts.groups import Groups
from tallying.formats.layouts.one_cell import order_unknown
from tallying.formats.layouts.table import Column, Table
from tallying.formats.pile import Pile, clean, stated_question

LEFT, RIGHT, DRAW = (0, 1), (1, 0), (0, 0)
DRAWS = ("tie", "tied", "draw", "drawn", "equal", "both", "same", "tie (bothbad)", "both_bad", "1/2-1/2", "½-½")
UNDECIDED = ("", "-", "na", "n/a", "no result", "abandoned", "cancelled", "postponed", "skip", "skipped")


def has_pairs(table: Table) -> bool:
    sides = table.by_role("left") and table.by_role("right")
    return bool(table.by_role("winner") and (sides or table.by_role("loser")))


def read_pairs(table: Table) -> Election:
    left, right = table.by_role("left"), table.by_role("right")
    verdicts = [column for column in table.free() if column.heading.role == "winner"]
    winner = min(verdicts, key=lambda column: column.heading.words != "winner")
    sides_known = bool(left and right)
    if not (left and right):
        left, right = winner, table.with_role("loser")
    table.use(left, right, winner)
    groups, words = Groups(table, table.by_role("worker", "voter")), _verdict_words(left, right)
    folded = {value: fold(clean(value)) for value in winner.values}
    for pile, cast, (first, second, verdict) in groups.rows(left, right, winner):
        pile.shape = "pairs"
        _add_match(pile, first, second, folded[verdict], words, cast)
    table.source.say(f"Each row sets {quoted(left.heading.text)} against {quoted(right.heading.text)}.")
    table.source.best = f"The column {quoted(winner.heading.text)} names the better one."
    piles = groups.piles.values()
    questions = [
        pile.question() if sides_known else stated_question(order_unknown(pile), pile.stated) for pile in piles
    ]
    return Election(questions, aligned=False)


def _verdict_words(left: Column, right: Column) -> dict[str, tuple[int, int]]:
    words = dict.fromkeys(DRAWS, DRAW) | {"1-0": LEFT, "0-1": RIGHT}
    for column, side, marks, letter in ((left, "left", LEFT, "a"), (right, "right", RIGHT, "b")):
        heading = column.heading.words
        spellings = [fold(column.heading.text), heading, *(heading.replace(" ", gap) for gap in ("", "_"))]
        words |= dict.fromkeys([side, *spellings, heading.removesuffix(" team")], marks)
        if heading.endswith(letter):
            words[letter] = marks
    return words


def _add_match(
    pile: Pile, first: str, second: str, verdict: str, words: dict[str, tuple[int, int]], cast: tuple[int, float, str]
) -> None:
    if not first or not second:
        raise FileError("This row needs both of the options that were compared.")
    items = [pile.options[first], pile.options[second]]
    if items[0] == items[1]:
        pile.source.skip("Comparisons of an option with itself, which count as blank ballots")
        pile.add([], [], *cast)
        return
    named = pile.options[verdict] if verdict in pile.options else pile.options.find(verdict)
    if marks := (LEFT if named == items[0] else RIGHT if named == items[1] else words.get(verdict.removesuffix("."))):
        pile.add(items, marks, *cast)
    elif verdict in UNDECIDED:
        pile.source.skip("Rows with no result")
    else:
        raise FileError(
            f"The winner must be {quoted(first)}, {quoted(second)}, left, right or tie; not {quoted(verdict)}."
        )
