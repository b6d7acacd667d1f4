"""The roll through the API: adding, codes, weights, revoking and guessing."""

import csv
import socket

import pytest
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Action
from polls.core.guessing import MAX_GUESSES
from polls.core.lifecycle import close_poll
from polls.models.roll import Credential, Voter
from tests.fixtures.elections import ABC, codes_for, finish, pass_deadline, paste_roll
from tests.fixtures.people import api_client

BALLOT = {"answers": [{"ranking": [["A"], ["B"]]}]}


@pytest.fixture
def poll(make_poll):
    caches["counters"].clear()
    return make_poll(ABC, access="roll")


@pytest.fixture
def api(owner):
    return api_client(owner)


def at(poll, path=""):
    return f"/api/v1/polls/{poll.pk}/{path}"


def cast(poll, code, body=BALLOT, **extra):
    return api_client().post(at(poll, "ballots/"), body, HTTP_AUTHORIZATION=f"Voter {code}", **extra)


def test_a_roll_loses_nobody_silently(api, poll):
    data = "\ufeffemail,name\nann@example.org,Ann\n ANN@example.org ,Ann\nbo@example.org,\n".encode()

    def upload(**fields):
        return api.post(at(poll, "voters/"), {"file": SimpleUploadedFile("roll.csv", data), **fields}, "multipart")

    preview = upload(preview=True)
    assert (preview.status_code, preview.json()["added"], poll.voters.count()) == (200, 2, 0)
    first = upload()
    assert (first.status_code, first.json()["added"]) == (201, 2)
    assert first.json()["duplicates"] == [
        {
            "line": 3,
            "text": "ann@example.org",
            "reason": "The same as line 2.",
            "message": {"code": "voter-twice", "params": {"line": 2}, "message": "The same as line 2."},
        }
    ]
    assert upload().json()["added"] == 0
    assert [(each["email"], each["name"]) for each in api.get(at(poll, "voters/")).json()["results"]] == [
        ("ann@example.org", "Ann"),
        ("bo@example.org", ""),
    ]


def test_bad_addresses_are_reported_beside_the_good_ones(api, poll):
    answer = api.post(at(poll, "voters/"), {"voters": [{"email": "ann@example.org"}, {"email": "bo"}]}).json()
    assert (answer["added"], [fault["line"] for fault in answer["bad"]]) == (1, [2])


@pytest.mark.parametrize(
    "body",
    [
        {},
        [],
        {"codes": 0},
        {"codes": 10**30},
        {"codes": 1, "voters": []},
        {"codes": 1, "preview": True},
        {"voters": ["ann@example.org"]},
        {"voters": [None]},
        {"voters": [{}]},
        {"voters": [{"weight": 2}]},
        {"voters": [{"member_number": "7" * 65}]},
        {"voters": [{"member_number": True}]},
        {"voters": [{"email": 1}]},
        {"voters": [{"email": "nobody"}]},
        {"voters": [{"email": "a@example.org", "wieght": 2}]},
        {"voters": [{"email": "a@example.org", "weight": "2"}]},
        {"voters": [{"email": "a@example.org", "weight": 0}]},
        {"voters": [{"email": "a@example.org", "weight": 10**400}]},
        {"text": "a\0@example.org"},
        {"file": "a@example.org"},
    ],
)
def test_bad_input_adds_nobody(api, make_poll, body):
    poll = make_poll(access="roll", secret=False)
    assert api.post(at(poll, "voters/"), body).status_code == 400
    assert not poll.voters.exists()


def test_columns_says_what_a_rolls_columns_hold(api, make_poll):
    poll = make_poll(access="roll", secret=False)
    api.post(at(poll, "voters/"), {"text": "Posti,Osuus\nann@example.org,3", "columns": "weight:Osuus"})
    assert list(poll.voters.values_list("email", "weight")) == [("ann@example.org", 3)]


def test_a_large_roll_takes_few_queries(api, poll, django_assert_max_num_queries):
    listed = [{"email": f"member{number}@example.org"} for number in range(2_000)]
    with django_assert_max_num_queries(100):  # SQLite takes 999 values at a time, which is 66 voters
        assert api.post(at(poll, "voters/"), {"voters": listed}).json()["added"] == 2_000
    with django_assert_max_num_queries(8):
        assert len(api.get(at(poll, "voters/")).json()["results"]) == 100


def test_a_code_gives_one_vote_however_it_is_typed(api, poll):
    code, other = api.post(at(poll, "voters/"), {"codes": 2}).json()["codes"]
    typed = code.lower().replace("-", " ").replace("0", "o").replace("1", "l")

    assert cast(poll, typed, {"answers": [{"ranking": [["Z"]]}]}).status_code == 400
    assert cast(poll, typed).status_code == 201
    assert cast(poll, code.replace("-", "")).json()["code"] == "already_voted"
    turnout = api.get(at(poll, "turnout/")).json()
    assert turnout == {"voters": 2, "eligible": 2, "voted": 1, "handed_out": 2, "revoked": 0}
    assert [each["number"] for each in api.get(at(poll, "voters/?only=voted")).json()["results"]] == [1]
    stored = repr([*Credential.objects.values(), *Voter.objects.values(), *Action.objects.values()]).upper()
    assert not any(each in stored or each.replace("-", "") in stored for each in (code, other))


def test_only_a_code_of_this_poll_is_taken(poll, make_poll):
    (foreign,) = codes_for(make_poll(ABC, access="roll"), 1)
    assert [cast(poll, code).status_code for code in (foreign, "", "x" * 5_000)] == [401] * 3
    assert api_client().post(at(poll, "ballots/"), BALLOT).json()["code"] == "code_needed"


def test_guessing_is_throttled_without_locking_out_the_hall(poll):
    (code,) = codes_for(poll, 1)
    statuses = [cast(poll, f"guess{number}").status_code for number in range(MAX_GUESSES + 2)]
    assert statuses == [401] * MAX_GUESSES + [429] * 2
    assert cast(poll, "guess", REMOTE_ADDR="127.0.0.2").status_code == 401
    assert cast(poll, code).status_code == 201


def test_voting_goes_on_without_the_cache(poll, settings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"redis://127.0.0.1:{deaf.getsockname()[1]}"
        redis = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": url}
        settings.CACHES = settings.CACHES | {"counters": redis}
        assert cast(poll, codes_for(poll, 1)[0]).status_code == 201
        assert cast(poll, "guess").status_code == 401


def test_a_revoked_code_is_dead_and_a_new_one_grants_no_second_vote(api, poll):
    (lost,) = codes_for(poll, 1)
    assert api.post(at(poll, "voters/1/revoke/")).status_code == 204
    assert cast(poll, lost).status_code == 401

    assert api.post(at(poll, "voters/1/restore/")).status_code == 204
    second = api.post(at(poll, "voters/1/code/")).json()["code"]
    assert cast(poll, lost).status_code == 401
    receipt = cast(poll, second).json()["receipt"]
    third = api.post(at(poll, "voters/1/code/")).json()["code"]
    assert [cast(poll, second).status_code, cast(poll, third).status_code] == [401, 409]
    assert cast(poll, third, BALLOT | {"receipt": receipt}).status_code == 200


def test_voters_come_off_a_draft_only(api, poll, make_poll):
    draft = make_poll(access="roll", opened=False)
    for each in (draft, poll):
        codes_for(each, 2)
    assert [api.delete(at(each, "voters/1/")).status_code for each in (draft, poll)] == [204, 409]
    assert [api.delete(at(draft, f"voters/{number}/")).status_code for number in (1, 10**30)] == [404, 404]
    assert [api.delete(at(each, "voters/")).status_code for each in (draft, poll)] == [204, 409]
    assert (draft.voters.count(), poll.voters.count()) == (0, 2)


@pytest.mark.parametrize("end", [pass_deadline, lambda poll: close_poll(poll, None)])
def test_the_roll_is_fixed_once_voting_is_over(api, poll, end):
    end(poll)
    assert api.post(at(poll, "voters/"), {"codes": 1}).json()["code"] == "closed"


def test_a_link_poll_has_no_roll(api, make_poll):
    assert api.post(at(make_poll(), "voters/"), {"codes": 1}).json()["code"] == "no_roll"


def test_without_a_mail_server_the_links_are_a_logged_download(api, make_poll):
    poll = make_poll(ABC, access="roll", secret=False)
    paste_roll(poll, "email,name,weight\nann@example.org,=1+1,3\nbo@example.org,Bo,1")
    assert api.get(at(poll, "mail/")).json()["mail_server"] is False
    assert api.post(at(poll, "mail/"), {"purpose": "invitation"}).json()["code"] == "no_mail_server"

    ann, bo = csv.DictReader(api.post(at(poll, "voters/links/")).content.decode("utf-8-sig").splitlines())
    assert not ann["name"].startswith("=")
    assert Action.objects.filter(code="links_downloaded", actor="owner@example.org").exists()
    assert not poll.mails.exists()

    cast(poll, ann["code"])
    cast(poll, bo["code"], {"answers": [{"ranking": [["B"], ["A"]]}]})
    finish(poll)
    assert api.get(at(poll, "results/")).json()["questions"][0]["pairwise"][:2] == [[0, 3, 4], [1, 0, 4]]


def test_weights_never_meet_secrecy(api, poll, make_poll):
    weighted = {"voters": [{"email": "ann@example.org", "weight": 2}]}
    assert api.post(at(poll, "voters/"), weighted).json()["code"] == "weights_need_names"

    draft = make_poll(access="roll", secret=False, opened=False)
    assert api.post(at(draft, "voters/"), weighted).status_code == 201
    assert api.patch(at(draft), {"secret": True}).json()["code"] == "weights_need_names"
    api.patch(at(draft), {"access": "link"})
    assert api.patch(at(draft), {"access": "roll"}).json()["code"] == "weights_need_names"
    assert api.get(at(draft)).json()["secret"] is False


def test_observers_look_and_strangers_find_nothing(poll, observer, stranger):
    paste_roll(poll, "ann@example.org")
    reads = ["voters/", "turnout/", "mail/"]
    writes = [
        "voters/",
        "voters/links/",
        "voters/1/revoke/",
        "voters/1/restore/",
        "voters/slips/",
        "voters/1/invite/",
        "voters/1/code/",
        "mail/",
        "withdraw/",
        "erase/",
    ]
    for user, read, write in [(observer, 200, 403), (stranger, 404, 404), (None, 401, 401)]:
        api = api_client(user)
        assert {api.get(at(poll, path)).status_code for path in reads} == {read}
        assert {api.post(at(poll, path), {"codes": 1}).status_code for path in writes} == {write}
