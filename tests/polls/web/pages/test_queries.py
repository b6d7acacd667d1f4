"""What a page costs the database does not grow with the poll."""

import pytest
from django.db import connection
from django.forms import model_to_dict
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from polls.core.voting import cast_ballot
from polls.models.lookup import questions_with_options
from tests.fixtures.people import count_everything
from tests.polls.web.pages.test_results import version_of


@pytest.fixture
def sized_poll(make_poll):
    def make(size):
        options = [f"o{number}" for number in range(3 * size)]
        poll = make_poll(questions=[{"options": options, "methods": ["markov", "borda", "irv", "stv"][:size]}] * size)
        for key in options:
            cast_ballot(poll, {"answers": [{"ranking": [[key]]}] * size}, None)
        count_everything()
        return poll

    return make


def queries_of(client, address, status=200, **headers):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address, headers=headers).status_code == status
    return [query["sql"] for query in queries]


def test_each_page_takes_the_same_queries_at_any_size(sized_poll, owner, client):
    def costs(poll):
        pages = {
            name: reverse(name, args=[poll.pk]) for name in ("manage", "preview", "results", "room", "side_methods")
        }
        return {name: len(queries_of(client, address)) for name, address in (pages | {"dashboard": "/"}).items()}

    client.force_login(owner)
    assert costs(sized_poll(1)) == costs(sized_poll(4))


def test_questions_read_by_hand_are_those_that_the_orm_reads(sized_poll, django_assert_num_queries):
    def described(questions):
        rows = [row for question in questions for row in (question, *question.options.all())]
        return repr([model_to_dict(row) for row in rows])

    poll, _other = sized_poll(2), sized_poll(1)
    with django_assert_num_queries(2):
        questions = questions_with_options(poll)
        by_hand = described(questions)
        assert questions[1].options.all()[0].question.poll is poll
    assert by_hand == described(poll.questions.prefetch_related("options"))


@pytest.mark.parametrize(
    ("page", "signed_in", "most"), [("results", False, 2), ("results", True, 5), ("room", True, 5)]
)
def test_asking_whether_results_changed_reads_no_result(sized_poll, owner, client, page, signed_in, most):
    if signed_in:
        client.force_login(owner)
    address = reverse(page, args=[sized_poll(2).pk])
    assert '"body"' in " ".join(queries_of(client, address))
    queries = queries_of(client, address, 304, if_none_match=version_of(client.get(address)))
    assert len(queries) <= most
    assert '"body"' not in " ".join(queries)
