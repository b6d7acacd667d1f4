"""Gold tasks, group names and workers stay hidden, whatever else happens to a job."""

import pytest

from polls.refusals import Conflict, Invalid
from polls.withdrawal import withdraw_option
from tests.fixtures.jobs import GOLD, Hand, labels_of, let_time_pass
from tests.fixtures.people import api_client, count_everything


def groups(*words):
    return [{"options": [f"{at}{letter}" for letter in "abcd"]} | each for at, each in enumerate(words)]


@pytest.mark.parametrize("gold", [[["g1"]], [["g2", "g3", "g4"], ["g1"]]])
def test_a_withdrawal_cannot_turn_gold_into_an_ordinary_task(make_job, owner, gold):
    with pytest.raises(Conflict, match="no right answer"):
        withdraw_option(make_job(gold=[GOLD | {"gold": gold}]), owner, 1, "g1")


def test_an_abandoned_task_with_a_withdrawn_item_is_not_handed_on(make_job, owner):
    poll = make_job()
    withdrawn = labels_of(Hand(poll, owner).take())[0]
    withdraw_option(poll, owner, 0, withdrawn)
    let_time_pass(601)
    assert withdrawn not in labels_of(Hand(poll, owner, "w2").take())


@pytest.mark.parametrize("words", [{}, {"description": "Which is best?"}])
def test_gold_borrows_the_words_that_all_groups_share(make_job, owner, words):
    poll = make_job(gold_every=2, fields={"questions": [*groups(words, words), GOLD]})
    assert [task["prompt"] for task in Hand(poll, owner).work()] == [words.get("description", poll.title)] * 3


def test_gold_needs_a_prompt_where_each_group_has_its_own(make_job):
    with pytest.raises(Invalid, match="needs a prompt"):
        make_job(fields={"questions": [*groups({"description": "One?"}, {"description": "Two?"}), GOLD]})


def test_the_public_sees_a_group_under_the_words_that_workers_saw(make_job):
    questions = groups({"title": "source-1", "description": "One?"}, {"title": "Two?"})
    poll = make_job(fields={"questions": questions, "results": "live"})
    count_everything()
    shown = api_client().get(f"/api/v1/polls/{poll.pk}/results/").json()["questions"]
    assert [question["title"] for question in shown] == ["One?", "Two?"]
