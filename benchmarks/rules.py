"""The familiar rules beside pref_voting, and how their time grows with the ballots. Needs the `peers` group."""

from benchmarks.measure import Report, timed

# isort: split
from functools import partial

import numpy as np
from pref_voting.margin_based_methods import beat_path
from pref_voting.profiles import Profile as PeerProfile

from tallying.engine import Profile, count

OPTIONS = 12
KEYS = list("abcdefghijkl")
RULES = {"markov": {}, "plurality": {}, "borda": {}, "irv": {}, "stv": {"seats": 4}, "schulze": {}, "ranked-pairs": {}}


def rankings(ballots):
    noise = np.random.default_rng(1).normal(size=(ballots, OPTIONS))
    return (np.linspace(0, 1, OPTIONS) + noise).argsort(axis=1)


def our_schulze(ballots):
    return sorted(map(KEYS.index, count(Profile.from_rankings(ballots, KEYS), "schulze").winners))


def in_turns(*works):
    """Each one's median seconds. They take turns, so that a change in the machine's speed meets them all."""
    return np.median([[timed(work, repeats=1)[0] for work in works] for _ in range(7)], axis=0)


def main():
    report, ballots = Report(), rankings(100_000)
    as_lists = ballots.tolist()
    as_keys = [[KEYS[index] for index in ranking] for ranking in as_lists]
    works = lambda: beat_path(PeerProfile(as_lists)), partial(our_schulze, ballots), partial(our_schulze, as_keys)
    expected, *found = (work() for work in works)  # which also compiles the peer's kernels
    assert found == [expected] * 2
    theirs, *ours = in_turns(*works)
    report.check("pref_voting: profile and Schulze, 100,000 × 12 (s)", theirs)
    for form, seconds in zip(("an array", "lists of keys"), ours, strict=True):
        report.check(f"Profile from {form} and Schulze (times faster)", theirs / seconds, at_least=30)

    small, large = Profile.from_rankings(ballots), Profile.from_rankings(rankings(1_000_000))
    for rule, settings in RULES.items():
        short, long = in_turns(*(partial(count, profile, rule, **settings) for profile in (small, large)))
        report.check(f"{rule}: 1,000,000 × 12 (s)", long)
        report.check(f"{rule}: time for ten times the ballots (ratio)", long / short, at_most=12)
    report.finish()


if __name__ == "__main__":
    main()
