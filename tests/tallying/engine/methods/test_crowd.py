import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kendalltau

from tallying import formats
from tallying.engine import Ballot, CountError, Election, Profile, Question, count
from tallying.engine.crowd import judgments
from tallying.engine.crowd.simulation import CROWDS, Recipe, SimulatedCrowd, task_profile
from tallying.engine.document import count_election
from tallying.engine.registry import get_method
from tests.support import DATA, needs_data, profile


def recount(*questions, **settings):
    asked = [each if isinstance(each, Question) else Question("", each) for each in questions]
    election = Election([replace(each, methods=["crowd"], settings=settings) for each in asked], aligned=False)
    stored = json.loads(json.dumps(count_election(get_method("crowd"), election, [], "lot"), allow_nan=False))
    return stored["shared"] | {"results": stored["results"]}


class Job:
    """A simulated crowd's answers to random tasks."""

    def __init__(self, recipe, items=40, tasks=3000, size=2, seed=0):
        self.crowd = SimulatedCrowd(recipe, seed)
        self.truth = self.crowd.true_scores(items)
        self.ballots = self.crowd.judge(self.truth, self.crowd.random_tasks(items, tasks, size))

    def tau(self, result):
        return kendalltau([result["results"][0]["scores"][key] for key in self.ballots.options], self.truth).statistic

    def records(self, result, name):
        return [result["workers"][worker] for worker in self.crowd.ids[self.crowd.classes == name]]

    def flagged(self, result, name):
        return np.mean([record["flagged"] for record in self.records(result, name)])

    def gold(self, answers, gap=3.0):
        ballots = self.crowd.judge(np.array([0, gap]), self.crowd.random_tasks(2, answers, 2))
        return Question("Gold", ballots, gold=[["1"], ["0"]])


def codes(result):
    return [note["code"] for note in result["notes"]]


def test_bad_workers_are_flagged_and_the_order_is_found():
    job = Job(CROWDS["A"])
    result = recount(job.ballots)
    assert job.tau(result) > 0.85
    assert job.flagged(result, "careful") == 0
    assert job.flagged(result, "random") >= 0.8
    assert all(record["classes"]["reversed"] > 0.9 for record in job.records(result, "reversed"))
    assert sum(record["judgments"] for record in result["workers"].values()) == 3000


def test_workers_who_keep_the_order_shown_are_named_as_such():
    job = Job(CROWDS["C"], tasks=1000, size=3)
    result = recount(job.ballots)
    assert all(record["classes"]["keeps_order"] > 0.99 for record in job.records(result, "keeps_order"))
    assert all(record["classes"]["keeps_order"] < 0.01 for record in job.records(result, "careful"))


def test_a_file_that_lists_the_winner_first_makes_nobody_an_order_keeper():
    job = Job(CROWDS["B"], tasks=1000)
    ballots = job.ballots
    listed = task_profile(ballots.options, ballots.items.reshape(-1, 2), ballots.tiers.reshape(-1, 2), ballots.voters)
    result = recount(listed)
    assert job.flagged(result, "careful") == 0
    assert job.tau(result) > 0.8


def test_options_named_in_order_of_quality_make_nobody_an_order_keeper():
    crowd = SimulatedCrowd(CROWDS["A"], 0)
    ballots = crowd.judge(np.linspace(4, -4, 40), np.sort(crowd.random_tasks(40, 500, 2)))
    assert max(record["classes"]["keeps_order"] for record in recount(ballots)["workers"].values()) < 0.1


@needs_data
def test_the_public_reading_judgments_put_passages_in_order_of_grade():
    election = formats.read((DATA / "crowd/reading.csv").read_bytes(), "reading.csv").election
    scores = recount(*election.questions)["results"][0]["scores"]
    rows = [line.split(",") for line in (DATA / "crowd/reading-truth.csv").read_text().split()[1:]]
    score, grade = np.array([(scores[key], int(grade)) for key, grade in rows]).T
    assert np.mean((score[:, None] > score)[grade[:, None] > grade]) >= 0.675


def test_skill_is_graded_about_a_mean_of_one():
    job = Job(Recipe({"careful": 20}, skill_spread=0.5), tasks=1500, size=4)
    workers = recount(job.ballots)["workers"]
    skills = [workers[name]["skill"] for name in job.crowd.ids]
    assert np.corrcoef(skills, job.crowd.skills)[0, 1] > 0.85
    assert np.mean(skills) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("size", [2, 4])
def test_ties_do_not_count_against_careful_workers(size):
    job = Job(replace(CROWDS["A"], tie_within=1.2), tasks=6000 // size, size=size)
    result = recount(job.ballots)
    assert job.tau(result) > 0.85
    assert job.flagged(result, "careful") == 0
    assert job.flagged(result, "random") >= 0.8


def test_a_worker_who_draws_every_pair_is_flagged():
    job = Job(CROWDS["B"])
    lazy = np.repeat(job.ballots.voters == "worker-1", 2)
    workers = recount(replace(job.ballots, tiers=np.where(lazy, 0, job.ballots.tiers).astype(np.int16)))["workers"]
    assert [name for name, record in workers.items() if record["flagged"]] == ["worker-1"]


@pytest.mark.parametrize("answers", [15, 200])
def test_gold_turns_a_reversed_majority_the_right_way_up(answers):
    job = Job(Recipe({"careful": 15, "random": 5, "reversed": 30}))
    assert job.tau(recount(job.ballots)) < -0.8
    result = recount(job.ballots, job.gold(answers))
    assert job.tau(result) > 0.8
    assert job.flagged(result, "careful") == 0
    assert result["progress"]["judgments"] == 3000
    assert codes(result["results"][1]) == ["gold"]


def test_hard_gold_does_not_condemn_careful_workers():
    job = Job(CROWDS["A"], tasks=1000)
    assert job.flagged(recount(job.ballots, job.gold(3000, gap=0.5)), "careful") == 0


def test_the_gold_score_is_the_share_of_pairs_in_the_right_order():
    answers = {"right": [[0], [1], [2]], "swapped": [[1], [0], [2]], "wrong": [[2], [1], [0]], "drawn": [[0, 1, 2]]}
    ballots = Profile.from_ballots([Ballot(tiers, voter=name) for name, tiers in answers.items()], "abc")
    other = Profile.from_ballots([Ballot([[0], [1]], voter="untested")], "xy")
    workers = recount(other, Question("", ballots, gold=[["a"], ["b"], ["c"]]), excluded=["swapped"])["workers"]
    scores = {name: record["gold_score"] for name, record in workers.items()}
    assert scores == {"right": 1, "swapped": 0.6667, "wrong": 0, "drawn": 0.5, "untested": None}


def test_gold_that_names_a_stranger_is_refused():
    result = recount(Question("Check", profile("A>B"), gold=[["C"]]))
    assert "“C”, which is not one of its options" in result["results"][0]["error"]


def test_excluding_a_worker_is_as_if_they_never_came_but_they_stay_listed():
    job = Job(CROWDS["A"], tasks=1500)
    gone = job.crowd.ids[job.crowd.classes == "reversed"].tolist()
    result = recount(job.ballots, excluded=", ".join(gone))
    without = recount(job.ballots.take(np.flatnonzero(~np.isin(job.ballots.voters, gone))))
    assert result["results"] == without["results"]
    assert result["progress"] == without["progress"]
    assert all(each["excluded"] and each["flagged"] and each["judgments"] for each in job.records(result, "reversed"))


def test_excluding_everyone_leaves_no_winner():
    job = Job(CROWDS["B"], items=3, tasks=10)
    result = recount(job.ballots, excluded=job.crowd.ids.tolist())
    assert (result["results"][0]["winners"], result["settled"]) == ([], False)


def test_small_groups_learn_their_workers_together():
    crowd = SimulatedCrowd(Recipe({"careful": 18, "random": 9, "reversed": 3}), 0)
    truths = crowd.true_scores(2400).reshape(-1, 4)
    groups = [crowd.judge(truth, crowd.random_tasks(4, 3, 4)) for truth in truths]
    results = recount(*groups, aim="best")["results"]
    found = np.mean([int(each["winners"][0]) for each in results] == truths.argmax(axis=1))
    assert found > 0.62
    assert np.mean([max(each["p_best"].values()) for each in results]) == pytest.approx(found, abs=0.06)
    low, high = np.array([each["intervals"][key] for each in results for key in "0123"]).T
    centred = (truths - truths.mean(axis=1, keepdims=True)).ravel()
    assert 0.84 < np.mean((low < centred) & (centred < high)) < 0.95


def test_a_job_settles_after_about_the_judgments_that_it_asked_for():
    job = Job(CROWDS["A"], items=100, tasks=6000)
    early = recount(job.ballots.take(np.arange(1200)))
    assert not early["settled"]
    total = 1200 + early["progress"]["judgments_needed"]
    assert not recount(job.ballots.take(np.arange(int(total * 0.7))))["settled"]
    late = recount(job.ballots.take(np.arange(int(total * 1.3))))
    assert (late["settled"], late["progress"]["judgments_needed"]) == (True, 0)
    assert late["progress"]["accuracy"] == pytest.approx(job.tau(late), abs=0.04)


@pytest.mark.parametrize(
    ("workers", "items", "aim"), [(50, 40, "order"), (6, 20, "top"), (20, 3, "best"), (900, 2, "best")]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_random_crowd_never_settles(workers, items, aim, seed):
    result = recount(Job(Recipe({"random": workers}), items, 1500, seed=seed).ballots, aim=aim, target=0.5)
    assert not result["settled"]
    assert "agreement" in result["progress"]["waiting_for"]


def test_two_even_camps_settle_only_with_gold():
    job = Job(Recipe({"careful": 10, "reversed": 10}), items=20)
    assert "direction" in recount(job.ballots)["progress"]["waiting_for"]
    result = recount(job.ballots, job.gold(60))
    assert result["settled"]
    assert job.tau(result) > 0.8


def test_one_worker_alone_never_settles():
    progress = recount(Job(Recipe({"careful": 1}), items=10).ballots)["progress"]
    assert progress["accuracy"] > 0.9
    assert (progress["split_half"], progress["judgments_needed"]) == (None, None)
    assert "agreement" in progress["waiting_for"]


def test_an_item_or_a_question_never_judged_keeps_a_job_open():
    ballots = Job(CROWDS["B"], items=20).ballots
    result = recount(ballots.select([*ballots.options, "new"]))
    assert (result["progress"]["waiting_for"], result["progress"]["uncompared"]) == (["coverage"], 1)
    outcome = result["results"][0]
    assert (outcome["ranking"][-1], outcome["p_best"]["new"], codes(outcome)) == (["new"], 0, ["never-compared"])

    result = recount(ballots, profile(options=["x", "y"]))
    assert "coverage" in result["progress"]["waiting_for"]
    assert (result["results"][1]["winners"], codes(result["results"][1])) == ([], ["no-ballots"])


def test_groups_that_never_met_are_reported():
    result = recount(profile("9: A>B", "3: C>D", shape="pairs"))
    assert "2 groups that were never compared" in result["results"][0]["notes"][0]["message"]
    assert "coverage" in result["progress"]["waiting_for"]


def test_the_order_of_ballots_and_of_options_does_not_matter():
    ballots = Job(CROWDS["C"], items=15, tasks=400, size=3).ballots
    shuffled = ballots.take(np.random.default_rng(0).permutation(400)).select(ballots.options[::-1])
    one, other = recount(ballots), recount(shuffled)
    for field in ("scores", "p_best"):
        assert one["results"][0][field] == pytest.approx(other["results"][0][field], abs=1e-7)
    assert one["progress"] == other["progress"]


def test_like_options_tie_exactly_among_named_workers():
    ballots = [Ballot([[number % 2], [1 - number % 2], [2]], voter=f"w{number}") for number in range(14)]
    outcome = count(Profile.from_ballots(ballots, "ABC"), "crowd")
    assert outcome.ranking == [["A", "B"], ["C"]]
    assert (outcome.intervals["A"], outcome.p_best["A"]) == (outcome.intervals["B"], outcome.p_best["B"])
    assert sorted(outcome.lot[0]["order"]) == ["A", "B"]


def test_unranked_options_are_a_tie_for_last_or_unknown():
    short = count(profile("3: A", "B>C", options="ABCD"), "crowd")
    assert short.scores == pytest.approx(count(profile("3: A>B=C=D", "B>C>A=D"), "crowd").scores)
    assert count(profile("3: A", "B>C", unranked="unknown"), "crowd").ranking == [["B"], ["C"], ["A"]]


def test_a_million_unanimous_ballots_keep_their_order():
    assert count(profile("1000000: A>B>C>D>E"), "crowd").ranking == [[key] for key in "ABCDE"]


@pytest.mark.parametrize(
    ("ballots", "winners"), [(profile(), []), (profile("", options="AB"), []), (profile("A"), ["A"])]
)
def test_next_to_nothing_is_counted(ballots, winners):
    assert recount(ballots)["results"][0]["winners"] == winners


def test_too_many_comparisons_are_refused(monkeypatch):
    monkeypatch.setattr(judgments, "MAX_ENTRIES", 10)
    with pytest.raises(CountError, match="too many for crowd"):
        count(profile("A>B>C>D>E"), "crowd")


def test_excluded_must_be_ids():
    with pytest.raises(CountError, match="a list of worker ids"):
        count(profile("A>B"), "crowd", excluded={"w1": True})
