"""What kind of worker each one is, given scores that they had no part in.

A worker's hidden state is a skill and a pull towards the side shown first. How common each is, is unknown too, so
the states are weighed under many populations.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from tallying.engine.arrays import Flags, Floats
from tallying.engine.crowd.choices import MAX_EXPONENT, Choices
from tallying.engine.crowd.held_out import SEEN_TWICE, Belief
from tallying.engine.crowd.judgments import Judgments

CLASSES = ("careful", "random", "reversed", "keeps_order")
CAREFUL, RANDOM, REVERSED, KEEPS_ORDER = range(len(CLASSES))

LOG_GRADES = 0.4 * np.arange(-5, 5)
SKILLS = np.concatenate((-np.exp(LOG_GRADES[::-1]), [0], np.exp(LOG_GRADES)))  # read backwards, each is its opposite
NO_SKILL = len(LOG_GRADES)
CARELESS_SHARES = (0, 0.1, 0.25, 0.45)
CONTRARY_SHARES = (0, 0.05, 0.15)
CONTRARY_SHARES_WITH_GOLD = (*CONTRARY_SHARES, 0.4, 0.7)  # only gold can show that most workers are wrong
LOG_SKILL_MEANS, LOG_SKILL_MEAN_SPREAD = np.linspace(-1.6, 0.8, 13), 0.5
LOG_SKILL_SPREADS = (0.1, 0.3, 0.5, 0.8)

PULLS = np.array([-4, -1.5, -0.6, 0, 0.6, 1.5, 4])  # a worker's own, beside the crowd's; the ends decide every answer
PULL_SPREADS = (0.1, 0.35, 0.6, 1.2)
ONE_SIDED_SHARES = (0, 0.05, 0.15, 0.3)

LAPSE = 0.02  # anyone slips now and then, so one answer never condemns a worker
FLAG_BELOW = 0.1
TINY = 1e-200


@dataclass(frozen=True, eq=False)
class Crowd:
    """By worker: what is believed of them, and how their choices enter the fit."""

    classes: Floats  # workers × CLASSES
    skill: Floats  # if careful, about a mean of 1
    pull: Floats
    weight: Floats
    sharpness: Floats  # the skill in the fit: negative for a worker whose answers are turned over

    @classmethod
    def alike(cls, workers: int) -> "Crowd":
        ones = np.ones(workers)
        return cls(np.eye(len(CLASSES))[np.full(workers, CAREFUL)], ones, np.zeros(workers), ones, ones)

    @property
    def flagged(self) -> Flags:
        return self.classes[:, CAREFUL] < FLAG_BELOW

    def weigh(self, judgments: Judgments) -> Choices:
        """Ballots without an id are taken at their word."""
        choices = judgments.choices
        named, worker = judgments.counted[choices.worker], choices.worker
        return replace(
            choices,
            weight=choices.weight * np.where(named, self.weight[worker], 1),
            skill=np.where(named, self.sharpness[worker], 1),
            offset=np.where(named, self.pull[worker], 0)[choices.rows] * judgments.sides(choices),
        )


def evidence(judgments: Judgments, choices: Choices, belief: Belief, point: Floats) -> Floats:
    """Workers × SKILLS × PULLS (one, without sides): the log-likelihood of their choices, less that of guessing.

    Uncertain scores predict less sharply, by MacKay's (1992) approximation to the logistic-normal integral.
    """
    pulls = PULLS if judgments.has_sides else np.zeros(1)
    rivals = np.flatnonzero(~choices.picked)
    leads, side_leads, fixed_leads = (
        choices.leads(each)[rivals] for each in (belief.scores, judgments.sides(choices), choices.pulls(point))
    )
    doubt = (np.pi / 4 * choices.total(belief.variances) / choices.lengths)[choices.rows[rivals]]
    side_odds = np.exp(np.minimum(fixed_leads[:, None] + side_leads[:, None] * pulls, MAX_EXPONENT))
    each_choice = np.arange(len(choices) + 1)
    shape = len(choices), len(rivals)
    by_choice = sparse.csr_array((np.ones(len(rivals)), np.arange(len(rivals)), choices.starts - each_choice), shape)
    by_worker = sparse.csc_array((choices.weight, choices.worker, each_choice), (len(judgments.excluded), len(choices)))
    sure = (1 - LAPSE) * choices.lengths[:, None]
    table = np.empty((len(judgments.excluded), len(SKILLS), len(pulls)))
    for state, skill in enumerate(SKILLS):
        by_choice.data = np.exp(np.minimum(leads * skill / np.sqrt(1 + skill**2 * doubt), MAX_EXPONENT))
        # log(sure / (1 + odds) + LAPSE), in place: new arrays of this size would cost as much as the arithmetic.
        fits = by_choice @ side_odds
        fits += 1
        np.divide(sure, fits, out=fits)
        fits += LAPSE
        table[:, state] = by_worker @ np.log(fits, out=fits)
    return table


class Populations(NamedTuple):
    shares: Floats  # populations × states
    log_prior: Floats

    def learn(self, likelihoods: Floats) -> tuple[Floats, float]:
        """From workers × states: the share of each state to expect, and the logarithm of the marginal likelihood."""
        fits = self.log_prior + np.log(likelihoods @ self.shares.T + TINY).sum(axis=0) / SEEN_TWICE
        return softmax(fits) @ self.shares, float(logsumexp(fits))


@cache
def _skill_populations(contrary_shares: tuple[float, ...]) -> Populations:
    shares, log_prior = [], []
    for mean, spread in product(LOG_SKILL_MEANS, LOG_SKILL_SPREADS):
        grades = softmax(-(((LOG_GRADES - mean) / spread) ** 2) / 2)
        for careless, contrary in product(CARELESS_SHARES, contrary_shares):
            attentive = (1 - careless) * grades
            shares.append(np.concatenate((contrary * attentive[::-1], [careless], (1 - contrary) * attentive)))
            log_prior.append(-((mean / LOG_SKILL_MEAN_SPREAD) ** 2) / 2)
    return Populations(np.array(shares), np.array(log_prior) - logsumexp(log_prior))


@cache
def _pull_populations() -> Populations:
    at_ends = (np.abs(PULLS) == PULLS.max()) / 2
    shares = [
        (1 - one_sided) * softmax(-((PULLS / spread) ** 2) / 2) + one_sided * at_ends
        for spread, one_sided in product(PULL_SPREADS, ONE_SIDED_SHARES)
    ]
    return Populations(np.array(shares), np.full(len(shares), -np.log(len(shares))))


class Assessment:
    """Every worker's posterior, from a table of `evidence`. Only the counted ones say what the population is like."""

    def __init__(self, judgments: Judgments, table: Floats) -> None:
        self.judgments, counted = judgments, judgments.counted
        highest = table.max(axis=(1, 2))
        self.likelihoods = np.exp(table - highest[:, None, None])
        seen = self.likelihoods[counted]
        skills = _skill_populations(CONTRARY_SHARES_WITH_GOLD if judgments.is_gold.any() else CONTRARY_SHARES)
        self.pull_shares = np.ones(1)
        if judgments.has_sides:
            skill_shares, _ = skills.learn(seen @ _pull_populations().shares.mean(axis=0))
            self.pull_shares, _ = _pull_populations().learn(skill_shares @ seen)
        by_skill = seen @ self.pull_shares
        self.skill_shares, marginal = skills.learn(by_skill)
        common = np.log(by_skill + TINY).sum(axis=0) / SEEN_TWICE
        self.fit = marginal + highest[counted].sum() / SEEN_TWICE
        self.differences = marginal - common.max()  # log-odds that workers differ in skill
        self.agreement = marginal - common[NO_SKILL]  # log-odds that they are not all guessing

    @cached_property
    def states(self) -> Floats:
        joint = self.likelihoods * np.outer(self.skill_shares + TINY, self.pull_shares)
        return joint / joint.sum(axis=(1, 2), keepdims=True)

    @cached_property
    def by_skill(self) -> Floats:
        """Workers × SKILLS. A worker whom the side decides has none."""
        by_skill = self.states.sum(axis=2)
        if self.judgments.has_sides:
            one_sided = self.states[:, :, [0, -1]].sum(axis=2) * self.judgments.sided[:, None]
            by_skill = np.maximum(by_skill - one_sided, 0)
            by_skill[:, NO_SKILL] += one_sided.sum(axis=1)
        return by_skill

    @cached_property
    def classes(self) -> Floats:
        classes = np.zeros((len(self.states), len(CLASSES)))
        classes[:, CAREFUL], classes[:, REVERSED] = self.by_skill @ (SKILLS > 0), self.by_skill @ (SKILLS < 0)
        if self.judgments.has_sides:
            keeping = self.states[:, :, -1].sum(axis=1) + self.states[:, NO_SKILL, -2]
            classes[:, KEEPS_ORDER] = keeping * self.judgments.sided
        classes[:, RANDOM] = np.maximum(self.by_skill[:, NO_SKILL] - classes[:, KEEPS_ORDER], 0)
        return classes

    def crowd(self, gate: float, *, turn_over: bool) -> Crowd:
        """`gate` is the chance that workers differ at all; as it falls, they are weighed more and more alike."""
        counted = self.judgments.counted
        (careful, skill), (contrary, contrary_skill) = self._given(SKILLS > 0), self._given(SKILLS < 0)
        mean = np.average(skill[counted], weights=careful[counted]) if counted.any() else 1
        skill, contrary_skill = skill / mean, contrary_skill / mean
        weight, sharpness = 1 - gate + gate * careful, 1 - gate + gate * skill
        if turn_over:
            # What speaks for a worker and what speaks against them cancel, and the stronger side keeps the rest.
            net = weight * sharpness + gate * contrary * contrary_skill
            sharpness = np.where(net < 0, contrary_skill, sharpness)
            weight = net / sharpness
        pull = self.states.sum(axis=1) @ PULLS if self.judgments.has_sides else np.zeros(len(skill))
        return Crowd(self.classes, skill, pull, weight, sharpness)

    def _given(self, skills: Flags) -> tuple[Floats, Floats]:
        """By worker: the chance of having one of these skills, and the mean skill if so."""
        chances = self.by_skill[:, skills] + TINY
        return chances.sum(axis=1), chances @ SKILLS[skills] / chances.sum(axis=1)
