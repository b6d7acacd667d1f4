import json
import logging

import pytest
from click.testing import CliRunner
from django.db import connection
from django.http import HttpResponse

from accounts.first_account import setup_link
from accounts.models import User
from rankwell.checks import unsafe_settings
from rankwell.cli.commands import worker
from rankwell.databases import _wal_is_safe
from rankwell.logs import JsonFormatter
from rankwell.middleware import real_client
from tallying.models import Ballot
from tests.fixtures.people import api_client, count_everything, vote


@pytest.mark.parametrize(
    ("proxies", "forwarded", "client", "secure"),
    [
        ([], "203.0.113.9", "127.0.0.1", False),
        (["127.0.0.1"], "203.0.113.9", "203.0.113.9", True),
        (["127.0.0.1"], "198.51.100.1, 203.0.113.9", "203.0.113.9", True),
        (["127.0.0.1", "203.0.113.0/24"], "198.51.100.1, 203.0.113.9", "198.51.100.1", True),
        (["127.0.0.1"], "nonsense", "127.0.0.1", True),
    ],
)
def test_forwarded_headers_count_only_from_a_configured_proxy(rf, settings, proxies, forwarded, client, secure):
    settings.TRUSTED_PROXIES = proxies
    request = rf.get("/", headers={"X-Forwarded-For": forwarded, "X-Forwarded-Proto": "https"})
    real_client(lambda _: HttpResponse())(request)
    assert (request.META["REMOTE_ADDR"], request.is_secure()) == (client, secure)
    assert "HTTP_X_FORWARDED_FOR" not in request.META


def test_requests_are_limited_by_address(db, client, settings, monkeypatch):
    monkeypatch.setattr("rankwell.middleware.time.time", lambda: 600.0)
    settings.REQUESTS_PER_MINUTE = 2
    statuses = [client.get("/healthz", headers={"X-Forwarded-For": f"203.0.113.{n}"}).status_code for n in range(3)]
    assert statuses == [200, 200, 429]
    assert client.get("/healthz", REMOTE_ADDR="127.0.0.2").status_code == 200


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("RANKWELL_URL", "vote.example.org", "E001"),
        ("RANKWELL_URL", "http://example.org/vote", "E001"),
        ("RANKWELL_URL", "https://vote.example.org", "E002"),
        ("TRUSTED_PROXIES", ["0.0.0.0/0"], "E003"),
        ("SECRET_KEY", "changeme", "E004"),
        ("ALLOWED_HOSTS", ["*"], "E005"),
        ("EMAIL_LIMIT", "500", "E007"),
    ],
)
def test_unsafe_settings_are_named_with_a_hint(settings, name, value, code):
    assert unsafe_settings() == []
    setattr(settings, name, value)
    assert [(fault.id, bool(fault.hint)) for fault in unsafe_settings()] == [(f"rankwell.{code}", True)]


def test_a_worker_refuses_a_mail_limit_that_it_cannot_read_and_needs_no_proxy(settings, monkeypatch):
    started = []
    monkeypatch.setattr(worker, "run_worker", started.append)
    monkeypatch.setattr("rankwell.processes.preparation.start_django", lambda: None)
    settings.RANKWELL_URL, settings.EMAIL_LIMIT = "https://vote.example.org", "500"
    assert "EMAIL_LIMIT is “500”" in CliRunner().invoke(worker.command, ["--lane", "mail"]).output
    settings.EMAIL_LIMIT = "500/day"
    CliRunner().invoke(worker.command, ["--lane", "mail"])
    assert started == ["mail"]


def test_a_credential_in_a_path_stays_out_of_the_log(db, client, caplog, monkeypatch):
    link = setup_link()
    monkeypatch.setattr("accounts.pages.setup.is_setup_code", lambda _: 1 / 0)
    client.raise_request_exception = False
    with caplog.at_level(logging.ERROR):
        assert client.get(link).status_code == 500
    line = JsonFormatter().format(caplog.records[-1])
    assert json.loads(line)["message"] == "Internal Server Error: /setup/<slug:code>/"
    assert link.split("/")[-2] not in line


def test_metrics_show_the_lag_to_the_operator_alone(make_poll, owner):
    operator = api_client(User.objects.create_superuser("operator@example.org"))

    def figures():
        lines = operator.get("/metrics").text.splitlines()
        return {name: float(value) for name, value in (line.split() for line in lines if line[0] != "#")}

    vote(make_poll(), "sushi")
    assert [api_client(user).get("/metrics").status_code for user in (None, owner)] == [401, 403]
    assert figures()["rankwell_ballots"] == figures()['rankwell_stale_results{lane="quick"}'] == 1
    assert figures()['rankwell_result_lag_seconds{lane="quick"}'] > 0
    count_everything()
    assert figures()['rankwell_result_lag_seconds{lane="quick"}'] == 0


def test_a_full_disk_gives_a_clear_refusal_and_no_damage(transactional_db, make_poll):
    poll = make_poll([str(number) for number in range(900)])
    body = {"answers": [{"ranking": [[str(number)] for number in range(900)]}]}

    def cast():
        return api_client().post(f"/api/v1/polls/{poll.pk}/ballots/", body)

    connection.cursor().execute("PRAGMA max_page_count = 1")
    try:
        answers = [cast() for _ in range(200)]
    finally:
        connection.cursor().execute("PRAGMA max_page_count = 1000000000")
    assert (answers[-1].status_code, answers[-1].json()["code"]) == (503, "disk_full")
    assert cast().status_code == 201
    poll.box.refresh_from_db()
    assert poll.box.ballots == Ballot.objects.count() == 1 + sum(answer.status_code == 201 for answer in answers)


def test_the_health_check_fails_when_the_disk_has_no_room_for_a_ballot(db, client, monkeypatch):
    assert client.get("/healthz").status_code == 200
    monkeypatch.setattr("rankwell.views.LEAST_FREE_BYTES", 1 << 62)
    answer = client.get("/healthz")
    assert (answer.status_code, answer.json()["code"]) == (503, "disk_full")


def test_an_unknown_address_under_the_api_has_the_one_error_shape(db, client):
    assert client.get("/api/v1/nothing/").json()["code"] == "not_found"


def test_wal_is_used_only_where_it_is_safe():
    versions = [(3, 40, 1), (3, 44, 6), (3, 45, 0), (3, 50, 7), (3, 51, 2), (3, 51, 3)]
    assert [_wal_is_safe(version) for version in versions] == [False, True, False, True, False, True]
