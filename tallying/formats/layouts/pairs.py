"""A row for each match or pairwise judgment. A match with no result yet is a fixture."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf, nan

import numpy as np
from numpy.typing import NDArray

from tallying.engine import Election, Question
from tallying.engine.ballot import MAX_FIXTURES
from tallying.engine.names import fold
from tallying.engine.totals import MAX_OPTIONS_IN_GRIDS
from tallying.formats.errors import FileError
from tallying.formats.layouts.cells import EMPTY
from tallying.formats.layouts.groups import Answers, Groups, named_cells
from tallying.formats.layouts.table import Column, Table
from tallying.formats.layouts.ticks import ticks_of
from tallying.formats.numerals import SCORE
from tallying.formats.pile import Options, clean
from wording import Message

LEFT, RIGHT, DRAW, NOT_PLAYED, NO_RESULT, UNKNOWN = range(6)
DRAWS = (
    *("tie", "tied", "draw", "drawn", "equal", "both", "same", "1/2-1/2", "½-½"),
    *("tie (bothbad)", "both_bad", "bothbad", "both bad", "both are bad", "both good", "both are good"),
    *("unentschieden", "remis", "nul", "égalité", "empate", "pareggio", "gelijk", "引き分け"),
)
UNPLAYED = ("", "-", "–", "—", "?", "*", "postponed", "p-p", "tbd", "tba", "not played", "unplayed", "scheduled")
VOID = ("na", "n/a", "no result", "abandoned", "cancelled", "canceled", "skip", "skipped")
SIDE_WORDS = (
    "left home white first heim links domicile gauche local izquierda casa mandante thuis",
    "right away black second visitor visiting road guest gast auswarts rechts "
    "exterieur droite visitante derecha fora uit",
)
# As in “[[A]]”, “A is much better”, “leftvote” or “Winner.X”.
AROUND_A_VERDICT = re.compile(
    r"^\[+|\]+$|^winner\.|^(?:response|answer|option) (?=[ab]\b)|_?vote$"
    r"|[ _](?:is[ _])?(?:(?:much|slightly)[ _])?(?:better|wins?|won|preferred)$"
)
NO_NAME = -2
Outcomes = NDArray[np.int8]


def read_pairs(table: Table) -> Election:
    sides = table.all_of("left") + table.all_of("right")
    sides_known = len(sides) == 2
    sides = sides if sides_known else table.all_of("winner") + table.all_of("loser")
    groups = Groups(table, table.by_role("worker", "voter"))
    options = groups.options()
    named = named_cells(table, sides, options)
    outcomes = _outcomes(table, sides, named, options) if sides_known else _first_wins(table, sides[0])
    table.source.tell("row-for-each-pair", left=sides[0].heading.text, right=sides[1].heading.text)
    lone = (named[:, 1] == EMPTY) & (outcomes == NOT_PLAYED) & (named[:, 0] != EMPTY) & (groups.worker is None)
    table.skip("team-only-rows", lone)
    table.refuse("half-a-pair", ((named[:, 0] == EMPTY) | (named[:, 1] == EMPTY)) & ~lone)
    itself = named[:, 0] == named[:, 1]
    table.skip("self-comparisons", itself)
    _refuse_unknown(table, sides, (outcomes == UNKNOWN) & ~itself)
    # Where workers judged, a row with no result was skipped, and is no fixture.
    undecided = (outcomes > DRAW) & ~itself & ~lone
    fixtures = undecided & (outcomes == NOT_PLAYED) & (groups.worker is None)
    table.skip("rows-without-result", undecided & ~fixtures)
    answers = _answers(named, outcomes, np.flatnonzero(~undecided & ~lone), itself)
    answers.characters = _characters(table, answers) if groups.battles else None
    shown = "in order" if sides_known else "in any order"
    questions = groups.questions(options.names, named, answers, "pairs", shown=shown)
    unplayed = np.flatnonzero(fixtures)
    return Election(
        [
            _with_fixtures(table, question, unplayed[own], named, options.names)
            for question, own in zip(questions, groups.split(unplayed), strict=True)
        ],
        aligned=False,
    )


def _answers(named: NDArray[np.intc], outcomes: Outcomes, rows: NDArray[np.intp], blank: NDArray[np.bool_]) -> Answers:
    """Winner first, which spares the profile its sorting."""
    is_played = ~blank[rows]
    played = slice(None) if len(rows) == len(named) and is_played.all() else rows[is_played]
    left, right, outcomes = named[played, 0], named[played, 1], outcomes[played]
    turned = (outcomes == RIGHT) | ((outcomes == DRAW) & (right < left))
    gap = (right - left) * turned  # `np.where` is slow on choices that cannot be foreseen
    items = np.stack([left + gap, right - gap], axis=1)
    decided = outcomes != DRAW
    marks = None if decided.all() else np.stack([np.zeros(len(left), np.float32), decided], axis=1).ravel()
    positions = np.stack([turned, ~turned], axis=1).astype(np.int16)
    return Answers(rows, 2 * is_played, items.ravel(), marks, positions.ravel())


def _characters(table: Table, answers: Answers) -> NDArray[np.float64] | None:
    """The length of each entry's answer."""
    texts = table.all_of("left_text") + table.all_of("right_text")
    if len(texts) < 2:
        return None
    table.source.tell("battle-answer-columns", headings=[column.heading.text for column in texts])
    counted = all(c.heading.has("length characters") and c.share(str.isdecimal) == 1 for c in texts)
    sizes = [[float(text) if counted and text.isdecimal() else len(text) for text in c.values] for c in texts]
    by_side = np.stack([np.array(size, float)[c.codes] for size, c in zip(sizes, texts, strict=True)], axis=1)
    return by_side[np.repeat(answers.rows, answers.lengths), answers.positions]


def _first_wins(table: Table, winner: Column) -> Outcomes:
    table.source.best = Message("winner-column", heading=winner.heading.text)
    draws, scores = table.by_role("draw"), table.all_of("left_score") + table.all_of("right_score")
    outcomes = np.full(len(table), LEFT, np.int8)
    if len(scores) == 2:
        table.source.best = Message("higher-score-wins", headings=[column.heading.text for column in scores])
        outcomes = _by_scores(scores)
        outcomes[outcomes == RIGHT] = UNKNOWN  # the scores contradict the headings
    return np.where(ticks_of(table, draws), DRAW, outcomes).astype(np.int8) if draws else outcomes


def _outcomes(table: Table, sides: Sequence[Column], named: NDArray[np.intc], options: Options) -> Outcomes:
    verdict, scores = table.by_role("winner", "loser"), table.all_of("left_score") + table.all_of("right_score")
    by_score = _by_scores(scores) if len(scores) == 2 else None
    if by_score is not None:
        table.source.best = Message("higher-score-wins", headings=[column.heading.text for column in scores])
    if verdict is None:
        return _by_ticks(table) if by_score is None else by_score
    outcomes = _by_verdict(verdict, sides, named, options)
    if table.roles[verdict] == "loser":
        table.source.best = Message("loser-column", heading=verdict.heading.text)
        outcomes = np.where(outcomes < DRAW, 1 - outcomes, outcomes).astype(np.int8)
    elif verdict.share(SCORE.fullmatch) > 0.5:
        table.source.best = Message("higher-score-wins", headings=[verdict.heading.text])
    else:
        table.source.best = Message("winner-column", heading=verdict.heading.text)
    # Beside the scores, a winner is often left empty for a draw, so there the scores decide.
    silent = np.array([value in ("", "-") for value in verdict.values], bool)[verdict.codes]
    outcomes = outcomes if by_score is None else np.where(silent, by_score, outcomes)
    draws = table.by_role("draw")
    return np.where(silent & ticks_of(table, draws), DRAW, outcomes).astype(np.int8) if draws else outcomes


def _by_verdict(verdict: Column, sides: Sequence[Column], named: NDArray[np.intc], options: Options) -> Outcomes:
    words = verdict_words(sides[0], sides[1], verdict)
    cells = [fold(clean(value)) for value in verdict.values]
    said = np.array([_outcome_in(cell, words) for cell in cells], np.int8)[verdict.codes]
    found = [options.find(cell) if cell else None for cell in cells]
    winners = np.array([NO_NAME if item is None else item for item in found], np.intc)[verdict.codes]
    first, second = winners == named[:, 0], winners == named[:, 1]
    # In a column of nothing but words for sides, “A” or “1” is one, even in a row with an option of that name.
    if (said == UNKNOWN).any() or (first | second | (said >= DRAW)).all():
        said[second], said[first] = RIGHT, LEFT
    return said


def _outcome_in(cell: str, words: dict[str, int]) -> int:
    if score := SCORE.fullmatch(cell):
        first, second = (float(side.replace(",", ".")) for side in score.groups())
        return LEFT if first > second else RIGHT if second > first else DRAW
    if cell in UNPLAYED or cell in VOID:
        return NOT_PLAYED if cell in UNPLAYED else NO_RESULT
    return words.get(cell.removesuffix("."), words.get(AROUND_A_VERDICT.sub("", cell), UNKNOWN))


def is_verdict(cell: str, words: dict[str, int]) -> bool:
    return _outcome_in(cell, words) <= DRAW


def verdict_words(left: Column, right: Column, verdict: Column) -> dict[str, int]:
    """The words for each side: its heading, and the part of that which tells it from the other's."""
    words, cells = dict.fromkeys(DRAWS, DRAW), {*verdict.folded}
    for column, other, side, outcome in ((left, right, "left", LEFT), (right, left, "right", RIGHT)):
        heading, own = column.heading.words, {*column.heading.tokens} - {*other.heading.tokens}
        spellings = [side, fold(column.heading.text), heading, *(heading.replace(" ", gap) for gap in ("", "_")), *own]
        spellings.append(fold(column.heading.text).rpartition(".")[2])  # “text1” for “Input.text1”
        words |= {word: outcome for word in spellings if word and not word.isdecimal()}
    if left.heading.has("left") and right.heading.has("right"):
        words |= {"l": LEFT, "r": RIGHT} | ({"a": LEFT, "b": RIGHT} if cells >= {"a", "b"} else {})
        words |= {"x": LEFT, "y": RIGHT} if "y" in cells or "winner.y" in cells or "winner.x" in cells else {}
    if (words.get("a"), words.get("b")) == (LEFT, RIGHT):
        words |= {"a>b": LEFT, "a>>b": LEFT, "b>a": RIGHT, "b>>a": RIGHT, "a=b": DRAW, "[[c]]": DRAW}
    if right.heading.has("opponent"):
        words |= dict.fromkeys(("w", "win", "won"), LEFT) | dict.fromkeys(("l", "loss", "lost"), RIGHT) | {"d": DRAW}
    if left.heading.has("home"):
        words |= {"h": LEFT, "a": RIGHT, "d": DRAW}
    # Only with both numbers is it clear that 1 is the first side, and not “yes” or the second counted from 0.
    numbered = (left.heading.has("1") and right.heading.has("2")) or cells >= {"1", "2"}
    rows = zip(verdict.folded, left.folded, right.folded, strict=True)
    by_name = all(cell in two for cell, *two in rows if cell.isdecimal())
    if numbered and not by_name and cells <= {"1", "2", "x", "1.5", *DRAWS, *UNPLAYED}:
        words |= {"1": LEFT, "2": RIGHT, "x": DRAW, "1.5": DRAW}
    # A half shows that these are the first side's points, unless the heading says that they name a side.
    if "0.5" in cells and cells <= {"1", "1.0", "0", "0.0", "0.5", *UNPLAYED} and verdict.heading.has("result score"):
        words |= {"1": LEFT, "1.0": LEFT, "0": RIGHT, "0.0": RIGHT, "0.5": DRAW}
    return words


def _by_scores(scores: Sequence[Column]) -> Outcomes:
    first, second = (np.array(list(map(_score, column.values)), float)[column.codes] for column in scores)
    unplayed, unknown = np.isnan(first) & np.isnan(second), ~np.isfinite(first) | ~np.isfinite(second)
    conditions = [unplayed, unknown, first > second, second > first]
    return np.select(conditions, [NOT_PLAYED, UNKNOWN, LEFT, RIGHT], DRAW).astype(np.int8)


def _score(cell: str) -> float:
    if re.fullmatch(r"-?\d{1,9}(?:[.,]\d{1,2}|\.\d{4,})?", cell):
        return float(cell.replace(",", "."))
    return nan if fold(cell) in (*UNPLAYED, "na", "n/a") else inf


def _by_ticks(table: Table) -> Outcomes:
    """Where only one side has a column, the other wins the rest."""
    left, right, draw = (table.by_role(role) for role in ("left_wins", "right_wins", "draw"))
    columns = [column for column in (left, right, draw) if column]
    table.source.best = Message("ticked-side-wins", headings=[column.heading.text for column in columns])
    first, second, drawn = (ticks_of(table, c) if c else np.zeros(len(table), bool) for c in (left, right, draw))
    empty = np.all([np.array([not value for value in c.values], bool)[c.codes] for c in columns], axis=0)
    rest = RIGHT if not right else LEFT if not left else NOT_PLAYED if draw else DRAW
    conditions = [empty, drawn & (first != second), drawn | (first & second), first, second]
    return np.select(conditions, [NOT_PLAYED, UNKNOWN, DRAW, LEFT, RIGHT], rest).astype(np.int8)


def _refuse_unknown(table: Table, sides: Sequence[Column], unknown: NDArray[np.bool_]) -> None:
    if unknown.any():
        row = int(unknown.argmax())
        verdicts = table.all_of("winner", "loser", "left_score", "right_score", "left_wins", "right_wins", "draw")
        left, right, *cells = (column.values[column.codes[row]] for column in (*sides, *verdicts))
        raise FileError("unknown-winner", int(table.lines[row]), left=left, right=right, text="-".join(cells))


def _with_fixtures(
    table: Table, question: Question, rows: NDArray[np.intp], named: NDArray[np.intc], names: Sequence[str]
) -> Question:
    source, counts = table.source, table.counts[rows]
    if not (total := int(counts.sum())):
        return question
    # The file can still be counted where it cannot be forecast.
    by_posterior = fold(str(source.given.get("estimate", "posterior"))) == "posterior"
    if total > MAX_FIXTURES or len(question.profile.options) > MAX_OPTIONS_IN_GRIDS or not by_posterior:
        source.tell("no-forecast", teams=MAX_OPTIONS_IN_GRIDS, fixtures=MAX_FIXTURES)
        for line in table.lines[rows].tolist():
            source.skip("rows-without-result", line=line)
        return question
    source.tell("fixture-rows", fixtures=total)
    fixtures = [[names[item] for item in two] for two in np.repeat(named[rows], counts, axis=0).tolist()]
    return replace(question, settings={**question.settings, "fixtures": fixtures})
