"""A mixture of Plackett-Luce orders, fitted by expectation-maximisation (after Gormley and Murphy, 2008).

A *member* is a worker or a voter. Each belongs to one camp, at one of a few skills, or else is careless.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tallying.engine.arrays import Floats, Indices, sums
from tallying.engine.crowd.choices import Choices

SKILLS = np.array([0.5, 1.0, 2.0])
SPREAD = 1.0
PSEUDO_MEMBERS = 0.1  # in every state
CARELESS_AT_FIRST = 0.05
ONE_SIDED_PULL = 4.0
MAX_STEPS, TRIAL_STEPS, SCORE_STEPS, POWER_STEPS, PLAIN_STEPS = 60, 4, 2, 40, 10
LONGEST_STEP = 1.0
# A step that gains less than both of these ends the fit.
LEAST_GAIN, LEAST_GAIN_A_CHOICE = 0.05, 5e-5


class Mixture(NamedTuple):
    """The states are every camp at every skill, camp by camp, and then the ways of being careless."""

    scores: Floats  # items × camps
    shares: Floats  # by state

    @property
    def camps(self) -> int:
        return self.scores.shape[1]

    def by_skill(self, by_state: Floats) -> Floats:
        """The last axis as camps × skills, without the careless."""
        return by_state[..., : self.camps * len(SKILLS)].reshape(*by_state.shape[:-1], self.camps, len(SKILLS))


class Answers:
    """Members' choices as sparse tables. Equal sets of rivals are held once, which makes ranked ballots cheap."""

    def __init__(self, choices: Choices, member: Indices, members: int, weight: Floats, sides: Floats | None) -> None:
        """`member` and `weight` are by choice, and `sides` by entry."""
        tokens = np.random.default_rng(0).integers(2**63, size=choices.size, dtype=np.uint64)
        fingerprints = np.add.reduceat(tokens[choices.items], choices.starts[:-1]) if len(choices) else tokens[:0]
        _, first, of_choice = np.unique(fingerprints, return_index=True, return_inverse=True)
        # In a large job few sets recur. Member by member, their rows are then read in order, at twice the speed.
        order = np.lexsort((first, member[first]))
        first, of_choice = first[order], np.argsort(order)[of_choice]
        self.holds = _compact(choices.matrix(np.ones(len(choices.items)))[first])  # sets × items
        self.faced = _compact(sparse.csr_array((weight, (member, of_choice)), (members, len(first))))
        self.picked = _compact(sparse.csr_array((weight, (member, choices.picks)), (members, choices.size)))
        self._latest: _Evaluation | None = None
        self.workload = sums(member, weight, members)
        # Members × ways: the log-likelihood of guessing, and of going by the order shown or against it.
        utilities = [choices.offset] + ([] if sides is None else [ONE_SIDED_PULL * sides, -ONE_SIDED_PULL * sides])
        fits = (np.log(choices.chances(each)[choices.starts[:-1]]) for each in utilities)
        self.careless = np.column_stack([sums(member, weight * each, members) for each in fits])

    @cached_property
    def transposed(self) -> tuple[sparse.csc_array, sparse.csc_array, sparse.csc_array]:
        """Made once: on a small job, transposing costs more than multiplying."""
        return self.holds.T, self.faced.T, self.picked.T

    def fits(self, scores: Floats) -> Floats:
        """Members × states in camps: the log-likelihood of their choices."""
        return self._at(scores).fits

    def expect(self, mixture: Mixture) -> tuple[Floats, Floats]:
        """Members × states: the chance of each. And by member: the log-likelihood of their choices."""
        # By hand and by rows of states: scipy's softmax and logsumexp take several times as long.
        joint = (
            np.vstack((self.fits(mixture.scores).T, self.careless.T)).copy(order="C") + np.log(mixture.shares)[:, None]
        )
        highest = joint.max(axis=0)
        joint = np.exp(joint - highest)
        total = joint.sum(axis=0)
        return (joint / total).T, np.log(total) + highest

    def maximise(self, scores: Floats, states: Floats, say: Floats) -> Mixture:
        """Steps towards the best scores for these members × states, under a bound on the Hessian."""
        held_in, faced_by, picked_by = self.transposed
        in_camps = np.ascontiguousarray(states[:, : scores.shape[1] * len(SKILLS)]) * say[:, None]
        faced, picked, shape = faced_by @ in_camps, picked_by @ in_camps, (*scores.shape, len(SKILLS))
        for _ in range(SCORE_STEPS):
            at = self._at(scores)
            expected = at.strengths * (held_in @ (faced / at.totals))
            gradient = (picked - expected).reshape(shape) @ SKILLS - scores / SPREAD**2
            step = gradient / (expected.reshape(shape) @ SKILLS**2 + SPREAD**-2)
            scores = scores + np.clip(step, -LONGEST_STEP, LONGEST_STEP)
        members = say @ states + PSEUDO_MEMBERS
        return Mixture(scores, members / members.sum())

    def improve(self, mixture: Mixture, say: Floats, steps: int = MAX_STEPS) -> tuple[Mixture, float]:
        """The mixture after at most so many steps, each linear in the tables, and its log posterior.

        `say` is how many times each member counts: 0 holds them out.
        """
        least, before = max(LEAST_GAIN, LEAST_GAIN_A_CHOICE * float(say @ self.workload)), -np.inf
        for _ in range(steps):
            states, fits = self.expect(mixture)
            fit = float(say @ fits - (mixture.scores**2).sum() / SPREAD**2 / 2)
            if abs(fit - before) < least:
                break
            mixture, before = self.maximise(mixture.scores, states, say), fit
        return mixture, fit

    def plain_scores(self, start: Floats, camps: Floats, say: Floats) -> Floats:
        """Items × camps: the one order that best describes each camp's members, whatever their skills."""
        scores, states = start, np.kron(camps, SKILLS == 1)
        for _ in range(PLAIN_STEPS):
            scores = self.maximise(scores, states, say).scores
        return scores

    def one_order(self, say: Floats) -> Mixture:
        states = self._first_states(np.ones((len(say), 1)))
        return self.improve(self.maximise(np.zeros((self.holds.shape[1], 1)), states, say), say)[0]

    def splits(self, mixture: Mixture, say: Floats) -> list[Mixture]:
        """For each camp, a start with that camp cut in two; the most promising first."""
        camps = mixture.by_skill(self.expect(mixture)[0]).sum(axis=2)
        careless = np.maximum(1 - camps.sum(axis=1), 0)
        trials = []
        for parent in range(mixture.camps):
            # Those whom no camp explains may be the new one.
            members = camps[:, parent] + careless
            leaving = self._leanings(mixture.scores[:, parent], members * say) > 0
            start = np.column_stack((camps, members * leaving))
            start[:, parent] = members * ~leaving
            scores = np.column_stack((mixture.scores, mixture.scores[:, parent]))
            for _ in range(TRIAL_STEPS):
                trial = self.maximise(scores, self._first_states(start), say)
                scores = trial.scores
            trials.append(self.improve(trial, say, TRIAL_STEPS))
        return [trial for trial, _fit in sorted(trials, key=lambda each: -each[1])]

    def _at(self, scores: Floats) -> "_Evaluation":
        """Each step starts at the scores that were evaluated last. No array of scores is ever changed in place."""
        if self._latest is None or self._latest.scores is not scores:
            self._latest = _Evaluation(self, scores)
        return self._latest

    def _first_states(self, camps: Floats) -> Floats:
        ways = self.careless.shape[1]
        in_camps = np.repeat(camps, len(SKILLS), axis=1) * (1 - CARELESS_AT_FIRST) / len(SKILLS)
        return np.hstack((in_camps, np.full((len(camps), ways), CARELESS_AT_FIRST / ways)))

    def _leanings(self, scores: Floats, say: Floats) -> Floats:
        """By member: their place on the leading singular vector of the members × items residuals."""
        held_in, faced_by, picked_by = self.transposed
        strengths = np.exp(scores)
        totals = self.holds @ strengths
        say = say / np.maximum(self.workload, 1)  # or the busiest member's noise would lead
        # Drawn by member, as a start drawn by item would let the order of the items choose among local optima.
        leanings = np.random.default_rng(0).standard_normal(len(say))
        for _ in range(POWER_STEPS):
            direction = picked_by @ (say * leanings) - strengths * (held_in @ (faced_by @ (say * leanings) / totals))
            direction /= np.linalg.norm(direction) or 1
            leanings = self.picked @ direction - self.faced @ (self.holds @ (strengths * direction) / totals)
        return leanings


class _Evaluation:
    """What one array of scores says of the answers. Each table has a column for each state in a camp."""

    def __init__(self, answers: Answers, scores: Floats) -> None:
        self.scores, self.picked, self.faced = scores, answers.picked, answers.faced
        self.utilities = (scores[:, :, None] * SKILLS).reshape(len(scores), -1)  # by item
        self.strengths = np.exp(self.utilities)
        self.totals = answers.holds @ self.strengths  # by set

    @cached_property
    def fits(self) -> Floats:
        """By member."""
        return self.picked @ self.utilities - self.faced @ np.log(self.totals)


def _compact(table: sparse.csr_array) -> sparse.csr_array:
    """Multiplying is bound by memory, and MAX_ENTRIES fits in half the bytes."""
    return sparse.csr_array((table.data, table.indices.astype(np.int32), table.indptr.astype(np.int32)), table.shape)
