"""Answers found by listing every order, to hold the dynamic programmes to."""

from itertools import combinations, permutations

import numpy as np
from scipy.special import softmax

from tallying.engine import Ballot, Profile


def all_places(size):
    """Orders × options: the place of each option."""
    return np.array(list(permutations(range(size))))


def distances(places, wins):
    return ((places[:, :, None] > places[:, None, :]) * wins).sum(axis=(1, 2))


def ballot_chances(ballot, size, unranked, places, dispersions):
    """True orders × dispersions: a ballot's probability, summed over the rankings that it allows."""
    level = {item: depth for depth, tier in enumerate(ballot.tiers) for item in tier}
    shown = range(size) if ballot.shown is None else ballot.shown
    seen = sorted(level if unranked == "unknown" else shown)
    pairs = list(combinations(range(len(seen)), 2))
    rankings = all_places(len(seen))
    ahead = np.array([[ranking[a] < ranking[b] for a, b in pairs] for ranking in rankings], int)
    said = np.array([np.sign(level.get(seen[b], size) - level.get(seen[a], size)) for a, b in pairs], int)
    allowed = ahead[((2 * ahead - 1) * said >= 0).all(axis=1)]
    true = np.array([places[:, seen[a]] < places[:, seen[b]] for a, b in pairs], int).reshape(-1, len(places)).T
    swaps = true @ (1 - allowed).T + (1 - true) @ allowed.T
    powers = dispersions ** np.arange(len(pairs) + 1)[:, None]
    by_swaps = np.stack([(swaps == number).sum(axis=1) for number in range(len(pairs) + 1)], axis=1)
    return by_swaps @ powers / powers[ahead.sum(axis=1)].sum(axis=0)


def mallows_posterior(profile, dispersion=None, first=None):
    """The places of every order, the dispersions, and the posterior chance of each order with each dispersion."""
    size = len(profile.options)
    places = all_places(size)
    nodes, weights = np.polynomial.legendre.leggauss(150)
    dispersions, weights = (np.array([dispersion]), np.ones(1)) if dispersion else ((nodes + 1) / 2, weights)
    logs = np.log(weights) + sum(
        evidence * np.log(ballot_chances(ballot, size, profile.unranked, places, dispersions))
        for ballot, evidence in zip(profile, profile.evidence, strict=True)
    )
    joint = softmax(logs) * (1 if first is None else np.asarray(first)[places.argmin(axis=1), None])
    return places, dispersions, joint / joint.sum()


def place_chances(places, chances):
    return np.einsum("o,oap->ap", chances, places[:, :, None] == np.arange(places.shape[1]))


def mixed_profile(size, seed, unranked="last"):
    """A complete ballot, then ties, short lists, subsets, repeats and weights."""
    rng = np.random.default_rng(seed)
    ballots = [Ballot([[item] for item in rng.permutation(size)])]
    for _ in range(5):
        shown = rng.permutation(size)[: rng.integers(2, size + 1)].tolist()
        ranked = shown[: rng.integers(max(2, len(shown) - 2), len(shown) + 1)]
        depths = rng.integers(0, 2 * len(ranked), len(ranked))
        tiers = [[item for item, at in zip(ranked, depths, strict=True) if at == depth] for depth in np.unique(depths)]
        subset = shown if size - len(ranked) > 3 or rng.random() < 0.4 else None
        ballots.append(Ballot(tiers, shown=subset, count=int(rng.integers(1, 4)), weight=rng.choice([1, 1, 2.5])))
    return Profile.from_ballots(ballots, list("ABCDEFG"[:size]), unranked=unranked)
