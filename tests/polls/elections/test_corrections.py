"""Correcting, revoking and restoring voters, slips for those without e-mail, and what the turnout is a share of."""

import csv
import json
import re
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.urls import reverse
from django.utils import timezone

from accounts.models import Action
from accounts.refusals import Unidentified
from polls.core import voting
from polls.core.erasure import erase_personal_data
from polls.core.history import history_of
from polls.core.lifecycle import open_poll
from polls.core.receipts import new_receipt
from polls.core.schedule import keep_schedule, tell_organisers
from polls.elections.mail.delivery import deliver_waiting
from polls.elections.records import record_of
from polls.elections.roll.corrections import correct_voter
from polls.elections.roll.handouts import make_slips, replace_code
from polls.elections.roll.voters import revoke_voter
from polls.models import Poll
from polls.models.record import Record
from polls.models.roll import Voter
from tallying.record.checking import mismatches
from tests.fixtures.accounts import client_of
from tests.fixtures.elections import ABC, code_in, codes_for, finish, paste_roll
from tests.fixtures.people import api_client, vote

FLATS = "name,member number,weight\nFlat A,007,2.5\nFlat B,M-8,1\nFlat C,9,4"
ANN, TYPO = "ann@example.org", "ann@example.net"


@pytest.fixture
def poll(make_poll):
    return make_poll(ABC, access="roll", secret=False)


@pytest.fixture
def api(owner):
    return api_client(owner)


def at(poll, path=""):
    return f"/api/v1/polls/{poll.pk}/{path}"


def codes_on(page):
    return re.findall(r'slip-code"[^>]*>([^<]+)<', page.text)


def weight_for_a(api, poll):
    finish(poll)
    return api.get(at(poll, "results/")).json()["questions"][0]["pairwise"][0][1]


def test_only_restoring_lets_a_revoked_voter_back_in(smtp, api, poll, owner):
    paste_roll(poll, TYPO)
    deliver_waiting()
    revoke_voter(poll, owner, 1)
    page, client = reverse("voter", args=[poll.pk, 1]), client_of(owner)

    assert [api.post(at(poll, f"voters/1/{path}/")).json()["code"] for path in ("invite", "code")] == ["revoked"] * 2
    assert [client.post(page, {"action": action}).status_code for action in ("invite", "code")] == [409] * 2
    assert api.patch(at(poll, "voters/1/"), {"email": ANN}).json()["revoked"] is True
    assert "Make a new code" not in client.get(page).text
    deliver_waiting()
    assert (smtp.to(ANN), poll.voters.get().credentials.count()) == ([], 0)

    client.post(page, {"action": "restore"})
    deliver_waiting()
    vote(poll, "A", code=code_in(smtp.to(ANN)[0]))
    assert [event["step"] for event in history_of(poll)] == ["opened", "address", "restored"]


def test_a_corrected_address_keeps_one_row_and_one_vote(smtp, api, poll, owner):
    paste_roll(poll, f"{TYPO}\nbo@example.org")
    deliver_waiting()
    client_of(owner).post(reverse("voter", args=[poll.pk, 1]), {"action": "address", "email": " Ann@Example.org"})
    deliver_waiting()
    with pytest.raises(Unidentified):
        vote(poll, "B", code=code_in(smtp.to(TYPO)[0]))
    vote(poll, "A", code=code_in(smtp.to(ANN)[0]))

    api.patch(at(poll, "voters/1/"), {"email": "third@example.org"})
    code = api.post(at(poll, "voters/1/code/")).json()["code"]
    again = api_client().post(
        at(poll, "ballots/"), {"answers": [{"ranking": [["B"]]}]}, HTTP_AUTHORIZATION=f"Voter {code}"
    )
    assert (again.json()["code"], poll.voters.count()) == ("already_voted", 2)
    assert "example" not in repr([history_of(poll), list(Action.objects.filter(poll_id=poll.pk).values("message"))])


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"email": "BO@example.org"}, 409),
        ({"member_number": "008"}, 409),
        ({"email": "ann"}, 400),
        ({"weight": 0}, 400),
        ({"weight": "NaN"}, 400),
        ({"revoked": False}, 400),
    ],
)
def test_a_refused_correction_changes_nothing(api, poll, change, status):
    paste_roll(poll, f"email,member number\n{ANN},7\nbo@example.org,8")
    before = list(poll.voters.values())
    assert api.patch(at(poll, "voters/1/"), {"name": "Ann", "weight": 2} | change).status_code == status
    assert (list(poll.voters.values()), poll.events.count()) == (before, 1)


def test_a_voter_given_a_code_before_their_invitation_still_gets_it(smtp, make_poll, owner):
    poll = make_poll(ABC, access="roll", opened=False)
    paste_roll(poll, f"{ANN}\nbo@example.org")
    code = replace_code(poll, owner, 1).code
    open_poll(poll, owner)
    replace_code(poll, owner, 2)
    deliver_waiting()
    assert [len(smtp.to(address)) for address in (ANN, "bo@example.org")] == [1, 1]
    vote(poll, "A", code=code)


def test_the_turnout_leaves_out_those_revoked_before_they_voted(smtp, api, poll, owner):
    for code in codes_for(poll, 10)[:8]:
        vote(poll, "A", code=code)
    paste_roll(poll, ANN)
    deliver_waiting()
    vote(poll, "A", code=code_in(smtp.to(ANN)[0]))
    for number in (1, 9, 10):
        revoke_voter(poll, owner, number)
    client = client_of(owner)

    counts = {"voters": 11, "eligible": 9, "voted": 9, "revoked": 3, "handed_out": 10}
    assert api.get(at(poll, "turnout/")).json() == counts
    assert "9 of 9 have voted" in client.get(reverse("roll", args=[poll.pk])).text
    for page in (reverse("dashboard"), reverse("manage", args=[poll.pk]), reverse("room", args=[poll.pk])):
        assert "of 9" in client.get(page).text, page
    finish(poll)
    record = json.loads(record_of(poll).file)
    deliver_waiting()
    assert "Turnout: 9 of 9." in smtp.to(ANN, "Result")[0].get_content()
    assert "100% (9 of 9)" in client.get(reverse("certificate", args=[poll.pk])).text
    assert (record["turnout"], mismatches(record, record["software"])) == (counts | {"cast": 9, "imported": 0}, [])
    for false in (8, 12, "9"):
        assert mismatches(record | {"turnout": record["turnout"] | {"eligible": false}}, record["software"])

    del record["turnout"]["eligible"]
    Record.objects.update(summary=record)
    assert mismatches(record, record["software"]) == []
    assert "<dd>82%</dd>" in client.get(reverse("certificate", args=[poll.pk])).text


def test_voters_without_an_address_from_the_list_to_the_erasure(api, poll, owner):
    paste_roll(poll, FLATS)
    client = client_of(owner)
    typed = {"typed": "", "name": "<b>Flat D</b>", "member_number": "10", "weight": "0.5"}
    assert [client.post(reverse("add_voters", args=[poll.pk]), typed).status_code for _ in range(2)] == [302, 400]
    assert "4 voters without e-mail have no code" in client.get(reverse("roll", args=[poll.pk])).text

    sheet = client.post(reverse("make_slips", args=[poll.pk]))
    assert all(text in sheet.text for text in ("Flat A", "007", "Weight: 2.5", "&lt;b&gt;Flat D"))
    for code in codes_on(sheet):
        vote(poll, "A", code=code)
    assert [each["name"] for each in api.get(at(poll, "voters/?search=m-8")).json()["results"]] == ["Flat B"]
    file = api.get(at(poll, "voters/file/")).content.decode("utf-8-sig")
    first = next(csv.DictReader(file.splitlines()))
    assert (first["name"], first["member_number"], first["weight"], first["handed_out"]) == (
        "Flat A",
        "007",
        "2.5",
        "1",
    )
    assert paste_roll(poll, file).new == []
    assert weight_for_a(api, poll) == 8

    erase_personal_data(poll, owner)
    left = repr([*Voter.objects.values(), *Action.objects.values(), history_of(poll), record_of(poll).file])
    assert not re.search("Flat|M-8", left + api.get(at(poll, "exports/csv/")).getvalue().decode())


def test_the_api_answers_with_a_code_for_each_new_voter_without_an_address(api, poll):
    paste_roll(poll, FLATS)
    listed = [{"name": "Flat D", "member_number": 10, "weight": 3}, {"email": ANN}, {"member_number": "11"}]
    added = api.post(at(poll, "voters/"), {"voters": listed}).json()
    assert [(slip["number"], slip["member_number"]) for slip in added["slips"]] == [(4, "10"), (6, "11")]
    assert added["codes"] == [slip["code"] for slip in added["slips"]]
    assert api.post(at(poll, "voters/"), {"voters": listed}).json()["codes"] == []
    assert [slip["number"] for slip in api.post(at(poll, "voters/slips/")).json()["slips"]] == [1, 2, 3]
    assert api.post(at(poll, "voters/slips/")).json()["code"] == "nobody"


def test_one_person_is_not_added_twice(poll):
    paste_roll(poll, "email,name,member number\n,Ann,\n,Bo,007\ncy@example.org,Cy,")
    again = f"email,name,member number\n{ANN},ann,\n,Robert,7\n,Cy,\n,Bo,8\ncy@example.net,Cy,\n,Di,\n,Di,"
    preview = paste_roll(poll, again)
    assert [[each.line for each in lines] for lines in (preview.duplicates, preview.new)] == [[2, 3, 4, 8], [5, 6, 7]]


def test_a_member_number_is_the_same_however_a_spreadsheet_saved_it(poll):
    numbers = ["01042", "1042", "1042.0", "1,042", "1 042,00", "10.42", "104.2"]
    preview = paste_roll(poll, "name;member number" + "".join(f"\nFlat;{number}" for number in numbers))
    assert [entry.member_number for entry in preview.new] == ["01042", "10.42", "104.2"]


def test_lost_slips_are_replaced_for_those_who_may_still_vote(api, poll, owner):
    paste_roll(poll, FLATS + "\nFlat D,10,1")
    old = [slip.code for slip in make_slips(poll, owner, 3) + make_slips(poll, owner, 3)]
    vote(poll, "A", code=old[0])
    revoke_voter(poll, owner, 2)
    assert api.post(at(poll, "voters/slips/"), {"first": 1}).status_code == 400
    (new,) = api.post(at(poll, "voters/slips/"), {"first": 1, "last": 3}).json()["slips"]
    with pytest.raises(Unidentified):
        vote(poll, "A", code=old[2])
    for code in (new["code"], old[3]):
        vote(poll, "A", code=code)


def test_a_weight_is_corrected_in_public_until_the_vote(api, make_poll, owner, client):
    poll = make_poll(ABC, access="roll", secret=False, opened=False)
    paste_roll(poll, FLATS)
    api.patch(at(poll, "voters/2/"), {"weight": 3})
    open_poll(poll, owner)
    code = make_slips(poll, owner)[0].code
    client_of(owner).post(reverse("voter", args=[poll.pk, 1]), {"action": "weight", "weight": "25"})
    vote(poll, "A", code=code)

    assert api.patch(at(poll, "voters/1/"), {"weight": 9}).json()["code"] == "already_voted"
    _opened, event = api_client().get(at(poll, "terms/")).json()["history"]
    assert event == {"step": "weight", "at": event["at"], "was": 2.5, "now": 25}
    assert "From 2.5 to 25" in client.get(reverse("record", args=[poll.pk])).text
    assert weight_for_a(api, poll) == 25
    assert "<dt>Weights corrected</dt><dd>1</dd>" in client.get(reverse("certificate", args=[poll.pk])).text


def test_a_correction_brings_no_weight_into_a_secret_poll(api, make_poll):
    poll = make_poll(ABC, access="roll")
    codes_for(poll, 1)
    assert api.patch(at(poll, "voters/1/"), {"weight": 2}).json()["code"] == "weights_need_names"


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs something once, after a cast has read its voter and before it locks the box."""

    def arrange(act):
        identify = voting.identify

        def identify_and_act(*arguments):
            monkeypatch.setattr(voting, "identify", identify)
            voter = identify(*arguments)
            act()
            return voter

        monkeypatch.setattr(voting, "identify", identify_and_act)

    return arrange


@pytest.mark.parametrize("overtaken", [False, True])
def test_a_cast_that_races_a_correction_has_the_corrected_weight(api, poll, owner, meanwhile, overtaken):
    (code,), receipt = codes_for(poll, 1), new_receipt()

    def correct():
        correct_voter(poll, owner, 1, {"weight": 5})
        if overtaken:
            vote(poll, "B", code=code, receipt=receipt)

    meanwhile(correct)
    vote(poll, "A", code=code, receipt=receipt)
    assert weight_for_a(api, poll) == 5


def test_a_cast_that_races_the_end_of_its_code_is_refused(poll, owner, meanwhile):
    (code,) = codes_for(poll, 1)
    meanwhile(lambda: correct_voter(poll, owner, 1, {"email": ANN}))
    with pytest.raises(Unidentified):
        vote(poll, "A", code=code)
    assert not poll.voters.get().voted


def test_the_operator_corrects_by_the_same_rules(poll, owner):
    owner.is_staff = owner.is_superuser = True
    owner.save()
    client, (code,) = client_of(owner), codes_for(poll, 1)
    voter = poll.voters.get()
    page = reverse("admin:polls_voter_change", args=[voter.pk])
    client.post(page, {"name": "Flat A", "weight": 3})
    vote(poll, "A", code=code)
    assert "can no longer be changed" in client.post(page, {"name": "Flat B", "weight": 4}, follow=True).text
    for action, revoked in [("revoke", True), ("restore", False)]:
        client.post(reverse("admin:polls_voter_changelist"), {"action": action, "_selected_action": voter.pk})
        assert poll.voters.values_list("name", "weight", "revoked").get() == ("Flat A", 3, revoked)
    assert [event["step"] for event in history_of(poll)] == ["opened", "weight", "restored"]
    assert not LogEntry.objects.exists()


def test_the_schedule_opens_no_poll_with_an_empty_roll(smtp, api, make_poll, owner, organiser, observer):
    poll, client = make_poll(ABC, access="roll", opened=False), client_of(owner)
    polls = Poll.objects.filter(pk=poll.pk)
    polls.update(opens_at=timezone.now() - timedelta(seconds=1))
    keep_schedule()
    assert polls.values_list("box__state", "opens_at").get() == ("draft", None)
    assert "Nobody was on the roll" in client.get(reverse("manage", args=[poll.pk])).text
    assert "Nobody was on the roll" in api.get(at(poll)).json()["not_opened"]
    tell_organisers()
    tell_organisers()
    assert sorted(to for (to,), _mail in smtp.received) == [organiser.email, owner.email]
    assert "Nobody was on the roll" in smtp.to(owner.email, "Did not open")[0].get_content()
    assert "Did not open on time" in client.get(reverse("dashboard")).text

    codes_for(poll, 1)
    polls.update(opens_at=timezone.now() - timedelta(seconds=1))
    keep_schedule()
    assert polls.get().state == "open"
    assert "Did not open on time" not in client.get(reverse("dashboard")).text
