"""The familiar rules beside pref_voting, and how their time grows with the ballots. Needs the `peers` group."""

from benchmarks.measure import Report, timed

# isort: split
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


def main():
    report, ballots = Report(), rankings(100_000)
    as_lists = ballots.tolist()
    beat_path(PeerProfile(as_lists[:100]))  # compiles its kernels
    theirs, expected = timed(lambda: beat_path(PeerProfile(as_lists)), repeats=1)
    report.check("pref_voting: profile and Schulze, 100,000 × 12 (s)", theirs)
    as_keys = [[KEYS[index] for index in ranking] for ranking in as_lists]
    for form, given in [("an array", ballots), ("lists of keys", as_keys)]:
        ours, winners = timed(lambda given=given: our_schulze(given))
        assert winners == expected
        report.check(f"Profile from {form} and Schulze (times faster)", theirs / ours, at_least=30)

    small, large = Profile.from_rankings(ballots), Profile.from_rankings(rankings(1_000_000))
    for rule, settings in RULES.items():
        short, long = (timed(lambda p=p, r=rule, s=settings: count(p, r, **s), 2)[0] for p in (small, large))
        report.check(f"{rule}: 1,000,000 × 12 (s)", long)
        report.check(f"{rule}: time for ten times the ballots (ratio)", long / short, at_most=12)
    report.finish()


if __name__ == "__main__":
    main()
