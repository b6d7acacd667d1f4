"""The chance that many more voters like these would elect each option, under the rule that decides.

The rule counts again under each draw of a Bayesian bootstrap. The draws are seeded, and their number follows from
the size of the question and never from a clock, so a published record repeats them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tallying.engine import bootstrap
from tallying.engine.added import ADDED, too_new
from tallying.engine.arrays import Floats, evened
from tallying.engine.bootstrap import Stock, drawn_votes, imaginary_ballots
from tallying.engine.counting import decide
from tallying.engine.defaults import methods_of
from tallying.engine.election import Election, Question
from tallying.engine.errors import CountError
from tallying.engine.models import lattice
from tallying.engine.outcome import Outcome
from tallying.engine.profile import Profile
from tallying.engine.registry import Context, Method, get_method
from tallying.engine.rules.seats import Seating
from tallying.engine.rules.stationary import stationary_of_many
from tallying.engine.symmetry import interchangeable
from tallying.engine.totals import DECIMALS, MAX_OPTIONS_IN_GRIDS, Totals

Chances = dict[str, float]

# These give their own chances, as `p_best`.
STATISTICAL = frozenset({"plackett-luce", "thurstone", "mallows", "condorcet-model", "crowd"})
MAX_QUESTIONS = 100
DRAWS = 1_000
DRAWS_IF_RECOUNTED = 400
FEWEST_DRAWS = 100
# Work is in entries of a ballot that one count reads. This much is a few seconds.
MAX_WORK = 100_000_000
WORK_PER_STAGE = 3_000
# Where a rule takes more than one stage for each option. Limits by group add a search for each kind of candidate.
STAGES_PER_OPTION = {"meek": 8, "ers97": 2}
WORK_PER_CALL = 30_000
# With more different ballots, the spread of the sums is taken from a sample. Their centre stays exact.
MAX_ROWS_SUMMED = 4_000
ROWS_AT_ONCE = 500
TRACE = 1e-12
# Up to here, LAPACK's call for each draw costs more than its arithmetic.
MAX_OPTIONS_ACROSS_DRAWS = 10
# A recount takes whole votes. So many leave no ties, and still fit the 64 bits of a transferable count.
WHOLE_VOTES = 10**12


# Rows × sums: what each ballot adds to the totals that a rule needs.
Added = Callable[[Profile], NDArray[Any]]
# Where the highest total wins.
TOTALS: dict[str, Added] = {"approval": bootstrap.approvals_by_ballot, "score": bootstrap.values_by_ballot}


def chances_in(election: Election, *, rough: bool = False) -> list[Chances | None]:
    """If `rough`, the questions share their draws. That is no less exact, but a record could not repeat it."""
    stock = Stock() if rough else None
    return [
        chances_of(question, stock) if is_resampled(question, len(election.questions)) else None
        for question in election.questions
    ]


def is_resampled(question: Question, questions: int) -> bool:
    """Whether its rule elects, has no chances of its own, and is within the limits. This reads no ballot."""
    method = get_method(methods_of(question)[0])
    spends = question.settings.get("budget") is not None and any(each.name == "budget" for each in method.settings)
    # A quorum or a majority over the default option is about these very ballots, not about more like them.
    against_default = question.settings.get("default_option") is not None and "condorcet" in method.axioms
    elects = method.picks in ("winner", "set") and not spends and not against_default
    fits = questions <= MAX_QUESTIONS and len(question.profile.options) <= MAX_OPTIONS_IN_GRIDS
    return elects and fits and method.name not in STATISTICAL


def chances_of(question: Question, stock: Stock | None = None) -> Chances | None:
    """None if the rule has nothing to count, or if the fewest draws that mean anything would take too long."""
    method, profile = get_method(methods_of(question)[0]), question.profile
    try:
        settings = method.prepare(profile.options, profile.shape, question.settings)
        seating = method.seating(profile.options, question.settings)
        waiting = too_new(Totals.of(profile), question.settings) if question.settings.get(ADDED) else {}
        ballots, totals = _in_contest(profile, method, seating, {*seating.withdrawn, *waiting})
        if not len(ballots):
            return None
        elected = _elected(method, ballots, totals, settings, seating, stock)
    except CountError:
        return None  # the official result says why
    if len(elected) < FEWEST_DRAWS:
        return None
    means = elected.mean(axis=0)
    if seating.is_plain:  # otherwise options that the ballots treat alike may still differ
        means = evened(means, interchangeable(ballots, totals.pairwise))
    chances = zip(ballots.options, means.round(4).tolist(), strict=True)
    return dict.fromkeys(profile.options, 0.0) | dict(chances)


def _in_contest(profile: Profile, method: Method, seating: Seating, left_out: set[str]) -> tuple[Profile, Totals]:
    """Merged, as in a record, and without blank ballots or options that the rule leaves out of its count."""
    ballots = profile.select([key for key in profile.options if key not in left_out]).merged()
    totals = Totals.of(ballots)
    if not ((method.picks == "set" and method.sees_uncompared) or totals.compared.all()):
        # Seats may go to options that were never compared, about which no draw says anything.
        ballots = ballots.select(totals.only_compared().options if seating.is_one_office else ())
        totals = Totals.of(ballots) if ballots.options else totals
    cast = ballots.ranked_lengths > 0
    return ballots if cast.all() else ballots.take(np.flatnonzero(cast)), totals


def _elected(
    method: Method, ballots: Profile, totals: Totals, settings: Mapping[str, Any], seating: Seating, stock: Stock | None
) -> Floats:
    """Draws × options: 1 for each option that the draw elects."""
    size, seats, random = len(ballots.options), seating.seats, np.random.default_rng(0)
    if not seating.is_plain:
        return _recounted(method, ballots, settings, random, seating)
    if method.name in TOTALS:
        return _highest(_drawn_sums(TOTALS[method.name], ballots, random, stock), seats)
    if method.name == "markov" and ballots.shape == "points":
        return _highest(_drawn_sums(bootstrap.point_shares_by_ballot, ballots, random, stock), seats)
    if method.name not in ("markov", "borda") and not ("condorcet" in method.axioms and seats == 1):
        return _recounted(method, ballots, settings, random, seating)
    wins = _drawn_sums(bootstrap.wins_by_ballot, ballots, random, stock).reshape(-1, size, size)
    if method.name == "markov":
        return _highest(_markov_shares(wins), seats)
    if method.name == "borda":
        return _highest(wins.sum(axis=2) - wins.sum(axis=1), seats)
    return _by_majorities(method, wins, totals, settings)


def _drawn_sums(added: Added, ballots: Profile, random: np.random.Generator, stock: Stock | None) -> Floats:
    """Draws × sums, as the product of the drawn votes and what each ballot adds."""
    imaginary = imaginary_ballots(ballots, random)
    sums = _product(drawn_votes(imaginary, stock or random, DRAWS, imaginary=True), added, imaginary)
    if len(ballots) <= MAX_ROWS_SUMMED:
        return sums + _product(drawn_votes(ballots, stock or random, DRAWS), added, ballots)
    variances = ballots.votes * ballots.weights
    sample = ballots.take(random.choice(len(ballots), MAX_ROWS_SUMMED, p=variances / variances.sum()))
    swings = (random.exponential(size=(DRAWS, len(sample))) - 1) * np.sqrt(variances.sum() / len(sample))
    # A ballot has so many pairs that `Totals` adds those up much faster.
    by_pair = added is bootstrap.wins_by_ballot
    centre = Totals.of(ballots).pairwise.ravel() if by_pair else _product(ballots.votes[None], added, ballots)
    return sums + np.maximum(centre + _product(swings, added, sample), 0)


def _product(votes: Floats, added: Added, ballots: Profile) -> Floats:
    if len(ballots) <= ROWS_AT_ONCE:
        return votes @ added(ballots).astype(np.float64)
    pieces = np.split(np.arange(len(ballots)), range(ROWS_AT_ONCE, len(ballots), ROWS_AT_ONCE))
    return np.asarray(sum(votes[:, rows] @ added(ballots.take(rows)) for rows in pieces))


def _markov_shares(wins: Floats) -> Floats:
    """Solves every draw's balance of flows at once. A trace of flow between all options makes the solution unique."""
    size = wins.shape[1]
    if size <= MAX_OPTIONS_ACROSS_DRAWS:
        rates = np.ascontiguousarray(wins.T)
        return stationary_of_many(rates / np.maximum(rates.max(axis=(0, 1)), TRACE) + TRACE).T
    balance = wins / np.maximum(wins.max(axis=(1, 2), keepdims=True), TRACE) + TRACE
    balance[:, range(size), range(size)] -= balance.sum(axis=1)
    balance[:, 0] = 1
    return np.linalg.solve(balance, np.eye(size)[0])


def _highest(scores: Floats, seats: int) -> Floats:
    """Options that tie for the last seat share it."""
    scores = scores.round(DECIMALS)
    if seats == 1:
        level = scores == scores.max(axis=1, keepdims=True)
        return level / level.sum(axis=1, keepdims=True)
    last = np.sort(scores, axis=1)[:, -min(seats, scores.shape[1]), None]
    above, level = scores > last, scores == last
    return above + level * np.minimum((seats - above.sum(axis=1)) / level.sum(axis=1), 1)[:, None]


def _by_majorities(method: Method, wins: Floats, totals: Totals, settings: Mapping[str, Any]) -> Floats:
    """The rule is called only for draws in which no option beats all others, and the draws end with the work."""
    size = len(totals.options)
    elected = ((wins > wins.transpose(0, 2, 1)).sum(axis=2) == size - 1).astype(np.float64)
    cyclic = np.flatnonzero(~elected.any(axis=1))
    affordable = MAX_WORK // _work_of_call(method, size)
    for draw in cyclic[:affordable]:
        outcome = method.run(replace(totals, wins=sparse.csr_array(wins[draw])), Context(), **settings)
        elected[draw] = _marked(totals.options, outcome, method)
    return elected[: cyclic[affordable]] if len(cyclic) > affordable else elected


def _work_of_call(method: Method, size: int) -> int:
    """Of a rule that reads totals. One that takes so few options searches all their subsets."""
    return WORK_PER_CALL + (size * 2**size if method.max_options <= lattice.MAX_OPTIONS else size**3)


def _recounted(
    method: Method, ballots: Profile, settings: Mapping[str, Any], random: np.random.Generator, seating: Seating
) -> Floats:
    imaginary = imaginary_ballots(ballots, random)
    both = _joined(ballots, imaginary)
    size, kinds = len(both.options), set(seating.limits.kinds.values()) if seating.limits else ()
    work = len(both.items) + WORK_PER_STAGE * size * (STAGES_PER_OPTION.get(method.name, 1) + len(kinds))
    draws = min(
        DRAWS_IF_RECOUNTED, MAX_WORK // (work + (_work_of_call(method, size) if method.reads == "totals" else 0))
    )
    elected = np.zeros((draws if draws >= FEWEST_DRAWS else 0, len(both.options)))
    # A rule that reads ballots takes from the totals only which options were compared, and no draw changes that.
    totals = None if method.reads == "totals" else Totals.of(both)
    for row in elected:
        votes = np.append(drawn_votes(ballots, random, 1), drawn_votes(imaginary, random, 1, imaginary=True))
        # The small random part keeps options with next to no votes from tying, which would cost a search.
        counts = (votes * (WHOLE_VOTES / votes.sum())).astype(np.int64) + random.integers(1, 1_000, len(votes))
        drawn = replace(both, counts=counts)
        row[:] = _marked(both.options, decide(method, totals, drawn, settings, Context(seating=seating)), method)
    return elected


def _joined(first: Profile, second: Profile) -> Profile:
    """The rows of both, each with a weight of 1."""
    names = ["items", "tiers", "subset", "counts"] + ([] if first.values is None else ["values"])
    joined: dict[str, Any] = {name: np.append(getattr(first, name), getattr(second, name)) for name in names}
    starts = np.append(first.starts, first.starts[-1] + second.starts[1:])
    return replace(first, starts=starts, weights=np.ones(len(starts) - 1), **joined)


def _marked(options: Sequence[str], outcome: Outcome, method: Method) -> Floats:
    """Options that tie for one office share it."""
    marks = np.array([key in outcome.winners for key in options], np.float64)
    return marks if method.fills_seats(outcome.details) else marks / max(len(outcome.winners), 1)
