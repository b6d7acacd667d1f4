"""Voting on a roll: receipts, secrecy, deadlines and withdrawals."""

import re
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
from django.utils import timezone

from accounts.models import Action
from accounts.refusals import Conflict, Forbidden, Missing
from polls.core import voting
from polls.core.drafting import update_poll
from polls.core.history import history_of
from polls.core.languages import speaking
from polls.core.lifecycle import close_poll, open_poll, recount_poll
from polls.core.receipts import new_receipt
from polls.core.results import results_of
from polls.core.schedule import keep_schedule
from polls.core.voting import cast_ballot
from polls.core.withdrawal import withdraw_option
from polls.models import Poll
from tallying.box import BoxClosedError, Stored, publish_batch
from tallying.box.snapshot import SealedError, read_election, read_keys, read_pile
from tallying.engine import count
from tallying.formats import read
from tallying.models import Ballot, Batch, Result
from tests.fixtures.elections import ABC, codes_for, finish, pass_deadline, vote_by_codes
from tests.fixtures.groups import behind_another
from tests.fixtures.people import api_client, count_everything, vote

either_box = pytest.mark.parametrize("secret", [True, False])


def reloaded(poll):
    return Poll.objects.get(pk=poll.pk)


def outcomes(poll):
    count_everything()
    return results_of(reloaded(poll), on_team=True)["questions"][0]["results"]


@either_box
def test_a_changed_vote_counts_once_on_page_api_and_export(make_poll, owner, client, secret):
    poll = make_poll(ABC, access="roll", secret=secret)
    (code,), receipt = codes_for(poll, 1), new_receipt()
    casts = [vote(poll, ranking, code=code, receipt=receipt) for ranking in ("C>B>A", "C>B>A", "A>B>C")]
    assert [cast.stored for cast in casts] == [Stored.NEW, Stored.SAME, Stored.CHANGED]
    for wrong in (None, new_receipt()):
        with pytest.raises(Conflict, match="already voted"):
            vote(poll, "C", code=code, receipt=wrong)
    vote_by_codes(poll, "A>B>C", "B>C>A")
    finish(poll)

    assert poll.box.ballots == 3
    api, at = api_client(owner), f"/api/v1/polls/{poll.pk}"
    shares = api.get(f"{at}/results/").json()["questions"][0]["results"]["markov"]["scores"]
    assert shares == pytest.approx({"A": 1 / 2, "B": 2 / 5, "C": 1 / 10})
    page = client.get(poll.results_url).text
    assert all(re.search(rf"\b{share}(\.0)?%", page) for share in (50, 40, 10))
    exported = read(api.get(f"{at}/exports/csv/").getvalue(), "ballots.csv").election.questions[0].profile
    assert (exported.ballots, count(exported).scores) == (3, pytest.approx(shares))


def test_another_voters_receipt_does_not_reach_their_ballot(make_poll):
    poll, receipt = make_poll(ABC, access="roll"), new_receipt()
    first, second = (vote(poll, "A", code=code, receipt=receipt) for code in codes_for(poll, 2))
    assert (second.stored, first.tracker == second.tracker) == (Stored.NEW, False)


@either_box
def test_where_changes_are_off_a_retry_is_still_safe(make_poll, secret):
    poll = make_poll(ABC, access="roll", secret=secret, allow_changes=False)
    (code,) = codes_for(poll, 1)
    receipt = vote(poll, "A", code=code).receipt
    assert vote(poll, "A", code=code, receipt=receipt).stored is Stored.SAME
    with pytest.raises(Conflict, match="does not allow changes"):
        vote(poll, "B", code=code, receipt=receipt)


def test_abstaining_counts_towards_the_quorum_and_for_nobody(make_poll):
    poll = make_poll(access="roll", quorum=3, questions=[{"options": ABC}, {"options": ABC, "seats": 2}])
    for code, second in zip(codes_for(poll, 3), ([], ["B", "C"], ["C", "B"]), strict=True):
        cast_ballot(poll, {"answers": [{"ranking": ["A"]}, {"ranking": second}]}, code)
    finish(poll)

    document = results_of(poll, on_team=False)
    assert document["quorum"] == {"needed": 3, "met": True}
    assert [question["blank"] for question in document["questions"]] == [0, 1]
    assert sorted(document["questions"][1]["results"]["stv"]["winners"]) == ["B", "C"]


@pytest.mark.parametrize(("ballots", "closed", "code"), [(5, False, "sealed"), (2, True, "too_few_ballots")])
def test_a_sealed_box_shows_nothing_to_anyone(make_poll, owner, client, ballots, closed, code):
    poll = make_poll(ABC, access="roll", results="live", public_ballots=True)
    trackers = [cast.tracker for cast in vote_by_codes(poll, *["B>A"] * ballots)]
    if closed:
        close_poll(poll, None)
    recount_poll(poll, None)
    count_everything()

    assert not Ballot.objects.exists()
    assert not Result.objects.exclude(counted_at=None).exists()
    for reader in (read_election, read_keys):
        with pytest.raises(SealedError):
            reader(reloaded(poll).box)
    api = api_client(owner)
    for path in ("results/", "record/", "exports/csv/"):
        answer = api.get(f"/api/v1/polls/{poll.pk}/{path}")
        assert (answer.status_code, answer.json()["code"]) == (403, code)

    owner.is_staff = owner.is_superuser = True
    owner.save()
    client.force_login(owner)
    assert client.get(f"/p/{poll.pk}/certificate/").status_code == 403
    pages = [f"/admin/polls/{name}/" for name in ("poll", f"poll/{poll.pk}/change", "voter", "mail", "record")]
    pages += [f"/admin/tallying/result/{result.pk}/change/" for result in Result.objects.all()]
    for page in [*pages, f"/p/{poll.pk}/record/"]:
        text = client.get(page).content.decode()
        assert not any(leak in text for leak in [*trackers, "pairwise", "winners"]), page
    assert client.get("/admin/tallying/bundle/").status_code == 404


def test_a_cast_leaves_no_line_in_any_log(make_poll, caplog):
    poll = make_poll(ABC, access="roll")
    (code,) = codes_for(poll, 1)
    before = Action.objects.count(), poll.events.count()
    with caplog.at_level("DEBUG"):
        vote(poll, "A", code=code)
    assert ((Action.objects.count(), poll.events.count()), caplog.text) == (before, "")


def test_a_secret_poll_takes_no_import_and_never_reopens(make_poll):
    poll = make_poll(ABC, access="roll")
    with pytest.raises(BoxClosedError):
        publish_batch(Batch.objects.create(box=poll.box), 5)
    with pytest.raises(Conflict):
        update_poll(poll, None, {"secret": False})
    close_poll(poll, None)
    with pytest.raises(Conflict, match="cannot be reopened"):
        open_poll(poll, None)
    with pytest.raises(Forbidden):
        results_of(reloaded(poll), on_team=True)


def test_the_deadline_holds_while_the_scheduler_is_down(make_poll, monkeypatch):
    def at(*clock):
        monkeypatch.setattr(timezone, "now", lambda: datetime(2027, 6, 10, *clock, tzinfo=UTC))

    at(9)
    deadline = datetime.fromisoformat("2027-06-10T18:00+02:00")
    poll = make_poll(ABC, access="roll", closes_at=deadline, time_zone="Europe/Paris")
    early, late = codes_for(poll, 2)
    at(15, 59, 59)
    assert vote(poll, "A", code=early).stored is Stored.NEW
    at(16, 0, 1)
    with pytest.raises(Conflict, match="has closed"):
        vote(poll, "A", code=late)

    at(20)
    keep_schedule()
    assert history_of(poll)[-1] == {"step": "closed", "at": "2027-06-10T16:00:00Z"}


def test_a_deadline_is_extended_in_public_and_only_before_it_passes(make_poll):
    tomorrow = timezone.now() + timedelta(days=1)
    poll = make_poll(access="roll", closes_at=tomorrow)
    update_poll(poll, None, {"closes_at": tomorrow + timedelta(days=1)})
    assert [event["step"] for event in history_of(poll)] == ["opened", "deadline"]

    pass_deadline(poll)
    for closes_at in (tomorrow, None):
        with pytest.raises(Conflict):
            update_poll(poll, None, {"closes_at": closes_at})
    with pytest.raises(Conflict, match="cannot be reopened"):
        open_poll(poll, None)


def test_the_schedule_opens_what_is_due_and_logs_what_cannot_open(make_poll):
    now = timezone.now()
    due = make_poll(opened=False, opens_at=now)
    not_due = make_poll(opened=False, opens_at=now + timedelta(hours=1))
    empty = make_poll(opened=False, opens_at=now, questions=[])
    for _ in range(2):
        keep_schedule()

    assert [reloaded(poll).state for poll in (due, not_due, empty)] == ["open", "draft", "draft"]
    assert Action.objects.get(code="opened").actor == ""
    assert "Add a question" in Action.objects.get(code="not_opened").message


@either_box
def test_a_withdrawal_keeps_the_ballots_and_the_statistics(make_poll, owner, secret):
    poll = make_poll(ABC, access="roll", secret=secret)
    vote_by_codes(poll, "A>B>C", "C>B>A", "B>A>C")
    count_everything()
    answer = api_client(owner).post(f"/api/v1/polls/{poll.pk}/withdraw/", {"option": "B"})
    assert answer.json()["questions"][0]["options"][1]["withdrawn"]
    finish(poll)

    results = outcomes(poll)
    assert results["markov"]["scores"] == pytest.approx({"A": 2 / 3, "C": 1 / 3})
    assert results["plackett-luce"]["ranking"] == [["A"], ["C"]]
    assert len(read_pile(poll.box).answers) == 3 * 4 * 6  # a heading and all three options on each ballot
    assert Action.objects.filter(code="withdrew", actor=owner.email).exists()


@pytest.mark.parametrize(
    ("prior", "after"),
    [("B:0.5,A:0.2", {"A": 0.4, "C": 0.6}), ("A:0.6", {"A": 0.75, "C": 0.25}), ({"A": 0, "B": 1, "C": 0}, {})],
)
def test_seats_and_priors_follow_a_withdrawal(make_poll, prior, after):
    poll = make_poll(ABC, question={"seats": 3, "methods": ["stv", "mallows"], "settings": {"prior": prior}})
    vote(poll, "A>B>C")
    withdraw_option(poll, None, 0, "B")
    results = outcomes(poll)
    assert (sorted(results["stv"]["winners"]), results["mallows"]["winners"]) == (["A", "C"], ["A", "C"])
    assert results["mallows"].get("prior", {}) == pytest.approx(after)


def test_withdrawals_that_are_refused_change_nothing(make_poll):
    closed, overdue, pair = make_poll(ABC), make_poll(ABC), make_poll(["A", "B"])
    draft, two_secret_ballots = make_poll(ABC, opened=False), make_poll(ABC, access="roll")
    close_poll(closed, None)
    pass_deadline(overdue)
    vote_by_codes(two_secret_ballots, "A", "B")
    for poll in (closed, overdue, pair, draft, two_secret_ballots):
        with pytest.raises(Conflict):
            withdraw_option(poll, None, 0, "B")
        assert not poll.questions.get().options.filter(withdrawn=True).exists()
    with pytest.raises(Missing):
        withdraw_option(pair, None, 1, "B")


@either_box
@pytest.mark.django_db(transaction=True)
def test_casts_in_one_group_admit_each_voter_once_and_refuse_each_in_their_own_language(make_poll, secret, monkeypatch):
    poll = make_poll(ABC, access="roll", secret=secret)
    first, second, third = codes_for(poll, 3)

    def send(code, option, language="en"):
        with speaking(language):
            return cast_ballot(poll, {"answers": [{"ranking": [option]}]}, code)

    sent = [(first, "A"), (first, "B"), (second, "Z", "de"), ("wrong", "A"), (third, "C")]
    futures, sizes = behind_another(voting._CASTS, poll.pk, [partial(send, *each) for each in sent], monkeypatch)
    codes = [each.exception() and each.exception().code for each in futures]
    assert (codes, sizes[0]) == ([None, "already_voted", "unknown_option", "wrong_code", None], 5)
    assert "options" not in futures[2].exception().detail
    assert "not valid" in futures[3].exception().detail
    assert list(poll.voters.values_list("voted", flat=True)) == [True, False, True]
    assert Poll.objects.get(pk=poll.pk).box.ballots == 2
