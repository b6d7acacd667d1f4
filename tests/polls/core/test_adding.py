import pytest

from accounts.refusals import Refusal
from polls.core.access import linked_poll
from polls.core.adding import Addition
from polls.core.lifecycle import close_poll
from polls.core.voting import cast_ballot
from tests.fixtures.people import api_client, count_everything


def vote(poll, *ranking):
    cast_ballot(poll, {"answers": [{"ranking": list(ranking)}]})


def test_earlier_ballots_do_not_count_against_an_added_option(make_poll, owner):
    poll = make_poll(questions=[{"options": ["a", "b"]}])
    for _voter in range(5):
        vote(poll, "a")
    count_everything()
    Addition(poll, {0: ["c"]}).store(owner)
    for _voter in range(2):
        vote(poll, "c", "b")
    close_poll(poll, owner)
    count_everything()
    client, url = api_client(owner), f"/api/v1/polls/{poll.pk}/"
    (question,) = client.get(f"{url}results/").json()["questions"]
    assert (question["pairwise"], question["condorcet_winner"]) == ([[0, 5, 0], [2, 0, 0], [2, 2, 0]], "a")
    assert question["results"]["markov"]["too_new"] == ["c"]
    assert client.post(f"{url}recount/").json()["verified"]


@pytest.mark.parametrize(
    ("fields", "options", "questions", "code"),
    [
        ({}, {0: ["c", " A "]}, [], "duplicate_option"),
        ({}, {0: ["c"]}, [{"options": ["x", "y"]}], "frozen"),
        ({"kind": "election", "access": "link", "secret": False}, {0: ["c"]}, [], "frozen"),
        ({"secret": True}, {0: ["c"]}, [], "frozen"),
    ],
)
def test_a_refusal_adds_nothing(make_poll, owner, fields, options, questions, code):
    poll = make_poll(questions=[{"options": ["a", "b"]}], **fields)
    with pytest.raises(Refusal) as refused:
        Addition(poll, options, questions).store(owner)
    assert (refused.value.code, poll.questions.get().options.count()) == (code, 2)


def test_an_addition_is_checked_again_if_the_poll_changed_before_the_lock(make_poll, owner):
    poll = make_poll(questions=[{"options": ["a", "b"]}])
    first, second, same, late = (Addition(linked_poll(poll.pk), {0: [key]}) for key in "cdCe")
    first.store(owner)
    second.store(owner)
    with pytest.raises(Refusal, match="the same option"):
        same.store(owner)
    close_poll(poll, owner)
    with pytest.raises(Refusal, match="has closed"):
        late.store(owner)
    assert linked_poll(poll.pk).box.layout.questions[0]["options"] == list("abcd")
    assert list(poll.questions.get().options.values_list("position", "key")) == list(enumerate("abcd"))
