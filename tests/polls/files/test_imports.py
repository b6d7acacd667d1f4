from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from polls.core.access import linked_poll
from polls.core.drafting import describe_poll, update_poll
from polls.core.lifecycle import close_poll
from polls.files.importing import rules, running, starting, storage
from polls.files.importing.running import import_files, run_import
from polls.models.imports import Import, UploadPiece
from tallying import box
from tallying.box import batching
from tallying.engine.totals import Totals
from tallying.formats import read
from tallying.models import Batch, BatchPiece, Box
from tests.fixtures.people import api_client, count_everything, vote
from tests.polls.files.uploads import ballots_in, counted, empty_draft, upload
from tests.support import DATA, needs_data
from workqueue.attempts import MAX_ATTEMPTS
from workqueue.pieces import giving_way

ABC = ["A", "B", "C"]
PABULIB = """META
key;value
description;Park
budget;1000
currency;PLN
vote_type;approval
PROJECTS
project_id;cost;name
1;600.50;Bench
2;500;Trees
3;500;Trees
VOTES
voter_id;vote
1;1,2
2;3
"""


@pytest.fixture
def api(organiser):
    return api_client(organiser)


@pytest.fixture
def draft(organisation):
    return empty_draft(organisation)


@pytest.fixture
def for_the_worker(monkeypatch):
    """Every file is large, and each of its ballots is a piece."""
    monkeypatch.setattr(starting, "SMALL_TEXT", 0)
    monkeypatch.setattr(starting, "SMALL_WORKBOOK", 0)
    monkeypatch.setattr(batching, "PILE_RECORDS", 2)
    monkeypatch.setattr(storage, "PIECE_BYTES", 4)


def after_first_piece(monkeypatch, happen):
    def pause():
        if BatchPiece.objects.count() == 1 and not happened:
            happened.append(True)
            happen()
        return giving_way()

    happened = []
    monkeypatch.setattr(running, "giving_way", pause)


def test_imported_ballots_join_those_that_were_cast(api, make_poll):
    poll = make_poll(["A", "B", {"key": "C", "label": "Cy"}])
    vote(poll, "A>B")
    answer = upload(api, poll, "2: cy > b = a\n1:\n")
    assert (answer.status_code, answer.data["state"], answer.data["ballots"]) == (202, "done", 3)
    assert api.get(answer["Location"]).data["progress"] == 1
    assert ballots_in(poll) == ["2: C>A=B", "1: ", "1: A>B"]
    count_everything()
    document = api.get(f"/api/v1/polls/{poll.pk}/results/").json()
    assert (document["ballots"], document["questions"][0]["pairwise"]) == (4, [[0, 1, 1], [0, 0, 1], [2, 2, 0]])
    assert not UploadPiece.objects.exists()
    assert poll.organisation.actions.filter(code="imported").count() == 1


def test_a_preview_stores_no_ballot_and_its_reading_can_be_corrected(api, draft):
    import_ = upload(api, draft, "A,B,C\n3,2,1\n", "votes.csv", preview=True).data
    assert (import_["state"], import_["reading"]["questions"][0]["first"][0]["text"]) == ("previewed", "C > B > A")
    import_ = api.post(import_["url"], {"best": "high", "preview": True}).data
    assert import_["reading"]["questions"][0]["first"][0]["text"] == "A > B > C"
    assert (linked_poll(draft.pk).box.ballots, draft.questions.count(), Batch.objects.count()) == (0, 0, 0)

    assert api.post(import_["url"], {}).data["state"] == "done"
    assert ballots_in(draft) == ["1: A>B>C"]
    assert api.post(import_["url"], {"again": True}).data["code"] == "not_at_rest"
    assert api.delete(import_["url"]).status_code == 409
    assert ballots_in(draft) == ["1: A>B>C"]


def test_an_empty_draft_adopts_seats_and_what_unranked_means(api, draft):
    upload(api, draft, "# seats: 2\n# unranked: unknown\nB > A\nC\n")
    (question,) = describe_poll(linked_poll(draft.pk))["questions"]
    assert (question["seats"], question["unranked"], question["official"]) == (2, "unknown", "stv")
    assert [option["key"] for option in question["options"]] == ["B", "A", "C"]


def test_an_empty_draft_adopts_a_budget_and_shows_it_to_no_more_people(api, organisation):
    draft = empty_draft(organisation, results="after_close")
    assert upload(api, draft, PABULIB, "park.pb").status_code == 202
    poll = describe_poll(linked_poll(draft.pk))
    (question,) = poll["questions"]
    assert (poll["kind"], poll["currency"], poll["results"]) == ("budget", "PLN", "after_close")
    assert (question["budget"], question["answer"], question["official"]) == ("1000.00", "approval", "greedy")
    priced = [(option["label"], option["cost"]) for option in question["options"]]
    assert priced == [("Bench", "600.50"), ("Trees", "500.00"), ("Trees", "500.00")]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("voter,option,rating\n1,a,7.5\n1,b,0\n2,b,3\n", "rating"),
        ("team1,team2,winner\na,b,a\nb,c,draw\n", "tournament"),
        ("worker,left,right,label\nw,a,b,a\nv,b,c,c\n", "crowd"),
        ("worker,group,ranking\nw,one,b>a\nw,two,x>y=z\n", "crowd"),
    ],
)
def test_a_draft_becomes_the_kind_that_suits_the_file(api, draft, text, kind):
    answer = upload(api, draft, text, "votes.csv")
    assert answer.status_code == 202, answer.data
    assert (linked_poll(draft.pk).kind, answer.data["ballots"], counted(draft).ballots) == (kind, 2, 2)


def test_a_kind_that_was_chosen_is_kept(api, organisation):
    draft = empty_draft(organisation, kind="rating")
    assert upload(api, draft, "A > B\n").data["code"] == "unsuitable_file"


def test_an_unknown_order_shown_stays_unknown(api, draft):
    upload(api, draft, "worker,ranking\nw,b>a\nv,c>a>b\n", "votes.csv")
    assert counted(draft).questions[0].profile.positions.tolist() == [-1] * 5


def test_questions_are_matched_by_title_and_one_that_is_lacking_is_left_blank(api, make_poll):
    poll = make_poll(questions=[{"title": title, "options": ["A", "B"]} for title in ("Chair", "Clerk", "Treasurer")])
    import_ = upload(api, poll, "Treasurer [A],Treasurer [B],chair [A],chair [B]\n1,2,2,1\n", "votes.csv").data
    assert [ballots_in(poll, each) for each in range(3)] == [["1: B>A"], ["1: "], ["1: A>B"]]
    assert import_["reading"]["notes"] == ["The file lacks question 2, so its ballots leave that one blank."]
    assert import_["reading"]["messages"]["notes"][0]["params"] == {"question": 2}
    assert upload(api, poll, "A > B\n").data["code"] == "questions_differ"


def test_numbers_under_options_are_ratings_where_the_poll_asks_for_them(api, make_poll):
    poll = make_poll(ABC, kind="rating")
    assert "outside 1 to 5" in upload(api, poll, "A,B,C\n9,1,\n", "votes.csv").data["detail"]
    upload(api, poll, "A,B,C\n5,1,\n", "votes.csv")
    assert [ballot.values for ballot in counted(poll).questions[0].profile] == [{0: 5, 1: 1}]


@pytest.mark.parametrize(
    ("question", "text", "code", "says"),
    [
        ({}, "A > B\nA > B > A\n", "bad_file", "votes.txt, line 2: “A” is on this ballot twice."),
        ({}, "A > B\nA > D\n", "options_differ", "lacks: “D”"),
        ({}, "A:3, B:1\n", "answers_differ", "holds points"),
        ({}, "# unranked: unknown\nA > B\n", "unranked_differs", "unranked=last"),
        ({}, "One [A],One [B],Two [A],Two [B]\n1,2,2,1\n", "questions_differ", "“question”"),
        ({"allow_ties": False}, "3: A > B\nA = B\n", "invalid_ballot", "Ballot 4 "),
        ({"max_ranks": 1}, "A > B\n", "invalid_ballot", "more than 1"),
        ({"min_ranks": 2}, "A > B\nC\n", "invalid_ballot", "fewer than 2"),
        ({"answer": "approval"}, "A > B\n", "invalid_ballot", "approvals"),
        ({"answer": "points", "points": 5}, "A:5, B:1\n", "invalid_ballot", "more than 5 points"),
    ],
)
def test_a_file_that_does_not_fit_names_the_cause_and_imports_nothing(api, make_poll, question, text, code, says):
    poll = make_poll(ABC, question=question)
    answer = upload(api, poll, text)
    assert (answer.status_code, answer.data["code"]) == (400, code)
    assert says in answer.data["detail"]
    assert (linked_poll(poll.pk).box.ballots, Batch.objects.count()) == (0, 0)


@pytest.mark.parametrize("title", ["a\\u0000b", "\\ud800"])
def test_text_that_no_database_holds_does_not_stop_an_import(api, draft, title):
    assert upload(api, draft, f'{{"title": "{title}"}}\n2:A>B\n', "votes.abif").data["ballots"] == 2


def test_closed_and_secret_polls_refuse(api, make_poll):
    closed, late, secret = make_poll(ABC), make_poll(ABC), make_poll(ABC, secret=True)
    close_poll(closed, None)
    Box.objects.filter(pk=late.box_id).update(closes_at=timezone.now())
    answers = [upload(api, poll, "A > B\n") for poll in (closed, late, secret)]
    assert [(each.status_code, each.data["code"]) for each in answers] == [(409, "closed")] * 2 + [(409, "secret")]
    assert not Import.objects.exists()


def test_the_same_file_twice_is_noticed(api, make_poll):
    poll = make_poll(ABC)
    upload(api, poll, "A > B\n", "monday.txt")
    second = upload(api, poll, "A > B\n", "tuesday.txt")
    assert (second.status_code, second.data["code"]) == (409, "duplicate_file")
    assert "monday.txt" in second.data["detail"]
    assert upload(api, make_poll(ABC), "A > B\n").status_code == 202
    assert upload(api, poll, "A > B\n", again=True).status_code == 202
    assert linked_poll(poll.pk).box.ballots == 2


def test_input_past_the_limits_is_refused_before_it_is_stored(api, draft, monkeypatch, for_the_worker):
    assert upload(api, draft, "A > B\n", best="sideways").data["code"] == "invalid_setting"
    assert "no such field" in upload(api, draft, "A > B\n", bset="high").data["detail"]
    monkeypatch.setattr(rules, "MAX_BYTES", 5)
    assert upload(api, draft, "A > B\n").status_code == 413
    assert not Import.objects.exists()
    monkeypatch.setattr(starting, "MAX_PENDING", 1)
    assert [upload(api, draft, "A>B").status_code for _ in range(2)] == [202, 429]


def test_a_billion_is_a_number(api, draft):
    assert upload(api, draft, "1000000000: A > B\n").data["ballots"] == 10**9
    assert upload(api, draft, "1000000000000: B > A\n").data["code"] == "too_many_ballots"


def test_who_may_import_and_watch(api, draft, observer, stranger):
    url, listing = upload(api, draft, "A > B\n", preview=True).data["url"], f"/api/v1/polls/{draft.pk}/imports/"
    for user, reads, writes in ((observer, 200, 403), (stranger, 404, 404), (None, 401, 401)):
        client = api_client(user)
        assert [client.get(url).status_code, client.get(listing).status_code] == [reads] * 2
        attempts = [upload(client, draft, "A > B\n"), client.post(url, {}), client.delete(url)]
        assert [each.status_code for each in attempts] == [writes] * 3
    other = empty_draft(stranger.memberships.get().organisation)
    assert api_client(stranger).get(url.replace(draft.pk, other.pk)).status_code == 404


@pytest.mark.usefixtures("for_the_worker")
class TestInAWorker:
    TEXT = "A > B\nB > C\nC > A\n"

    def test_a_waiting_job_says_why_and_runs_when_a_worker_returns(self, api, draft):
        import_ = upload(api, draft, self.TEXT).data
        assert (import_["state"], import_["waiting"]["code"]) == ("waiting", "queued")
        Import.objects.update(changed_at=timezone.now() - timedelta(minutes=1))
        assert api.get(import_["url"]).data["waiting"]["code"] == "no_worker"
        other = Import.objects.filter(pk=upload(api, draft, self.TEXT * 2).data["id"])
        other.update(lease="held", leased_until=timezone.now() + timedelta(minutes=1))
        assert api.get(import_["url"]).data["waiting"]["code"] == "busy"
        import_files()
        assert (api.get(import_["url"]).data["waiting"], ballots_in(draft)) == (None, ["1: A>B", "1: B>C", "1: C>A"])

    def test_a_bad_file_gives_its_line(self, api, draft):
        import_ = upload(api, draft, self.TEXT + "A > A\n").data
        run_import(import_["id"])
        import_ = api.get(import_["url"]).data
        assert (import_["state"], import_["error"]["line"], draft.questions.count()) == ("failed", 4, 0)
        assert import_["error"]["reason"]["params"]["cause"]["code"] == "option-twice"

    def test_voting_goes_on_and_nothing_counts_before_the_end(self, api, make_poll, monkeypatch):
        poll, seen = make_poll(ABC), []
        import_ = upload(api, poll, self.TEXT).data
        after_first_piece(
            monkeypatch, lambda: (vote(poll, "C"), seen.extend([ballots_in(poll), api.get(import_["url"])]))
        )
        run_import(import_["id"])
        assert (seen[0], seen[1].data["state"], seen[1].data["progress"]) == (["1: C"], "writing", 1 / 3)
        assert len(ballots_in(poll)) == 4

    def test_a_close_meanwhile_keeps_every_ballot_out(self, api, make_poll, monkeypatch):
        poll = make_poll(ABC)
        import_ = upload(api, poll, self.TEXT).data
        after_first_piece(monkeypatch, lambda: close_poll(poll, None))
        run_import(import_["id"])
        assert (api.get(import_["url"]).data["error"]["code"], ballots_in(poll)) == ("closed", [])
        assert not Batch.objects.exists()

    def test_options_that_change_meanwhile_are_matched_again(self, api, make_poll, monkeypatch):
        poll = make_poll(ABC, opened=False)
        import_ = upload(api, poll, self.TEXT).data
        after_first_piece(monkeypatch, lambda: update_poll(poll, None, {"questions": [{"options": ABC[::-1]}]}))
        run_import(import_["id"])
        assert ballots_in(poll) == []
        import_files()
        assert (ballots_in(poll), Batch.objects.count()) == (["1: A>B", "1: B>C", "1: C>A"], 1)

    def test_of_two_uploads_of_one_file_at_once_one_counts(self, api, make_poll, monkeypatch):
        poll = make_poll(ABC)
        first, second = (upload(api, poll, self.TEXT).data for _ in range(2))
        after_first_piece(monkeypatch, lambda: run_import(second["id"]))
        run_import(first["id"])
        assert (api.get(first["url"]).data["error"]["code"], len(ballots_in(poll))) == ("duplicate_file", 3)

    def test_a_worker_that_lost_its_lease_adds_nothing(self, api, make_poll, monkeypatch):
        poll = make_poll(ABC)
        import_ = upload(api, poll, self.TEXT).data
        after_first_piece(monkeypatch, lambda: (Import.objects.update(leased_until=None), run_import(import_["id"])))
        run_import(import_["id"])
        assert (api.get(import_["url"]).data["state"], len(ballots_in(poll)), BatchPiece.objects.count()) == (
            "done",
            3,
            3,
        )

    def test_discarding_stops_it(self, api, make_poll, monkeypatch):
        poll = make_poll(ABC)
        import_ = upload(api, poll, self.TEXT).data
        after_first_piece(monkeypatch, lambda: api.delete(import_["url"]))
        run_import(import_["id"])
        assert (ballots_in(poll), Batch.objects.count(), UploadPiece.objects.count()) == ([], 0, 0)

    def test_a_file_that_keeps_killing_its_worker_fails(self, api, draft, monkeypatch):
        import_ = upload(api, draft, self.TEXT).data
        monkeypatch.setattr(box, "publish_batch", lambda *_: (_ for _ in ()).throw(SystemExit))
        for _ in range(MAX_ATTEMPTS):
            with pytest.raises(SystemExit):
                run_import(import_["id"])
            Import.objects.update(leased_until=None)
        run_import(import_["id"])
        assert api.get(import_["url"]).data["error"]["code"] == "stopped"
        assert (draft.questions.count(), Batch.objects.count()) == (0, 0)


def test_files_that_were_not_imported_are_forgotten(api, draft, monkeypatch):
    monkeypatch.setattr(starting, "MAX_KEPT", 2)
    upload(api, draft, "A > B\n", "done.txt")
    for name in ("first.txt", "second.txt", "third.txt"):
        upload(api, draft, "B > A\n", name, preview=True)
    Import.objects.exclude(name="third.txt").update(changed_at=timezone.now() - timedelta(hours=25))
    assert Import.objects.count() == 3
    storage.tidy_imports()
    assert ([import_.name for import_ in Import.objects.all()], UploadPiece.objects.count()) == (
        ["third.txt", "done.txt"],
        1,
    )


@needs_data
@pytest.mark.parametrize(
    "name",
    [
        "preflib/00005-00000002.toi",
        "blt/aberdeen_2017_ward3.blt",
        "abif/test021.abif",
        "cvr/mn_2021_Ward_2.csv",
        "forms/msforms_data.xlsx",
        "forms/qualtrics_fruits_vegetables.csv",
        "pabulib/France_Toulouse_2019.pb",
        "pabulib/Poland_Krakow_2019_Bienczyce.pb",
        "ipl/ipl2020_league_matches.csv",
    ],
)
def test_real_files_are_stored_as_they_were_read(api, draft, name):
    data = (DATA / name).read_bytes()
    answer = upload(api, draft, data, name.partition("/")[2])
    assert answer.status_code == 202, answer.data
    run_import(answer.data["id"])
    for stored, given in zip(counted(draft).questions, read(data, name).election.questions, strict=True):
        assert (stored.profile.options, stored.profile.ballots) == (given.profile.options, given.profile.ballots)
        assert np.array_equal(Totals.of(stored.profile).pairwise, Totals.of(given.profile).pairwise)


def test_an_erasure_takes_the_files_too(api, make_poll):
    poll = make_poll(ABC)
    upload(api, poll, "email,A,B\nann@example.org,1,2\n", "done.csv")
    upload(api, poll, "email,A,B\nbo@example.org,1,2\n", "unused.csv", preview=True)
    close_poll(poll, None)
    count_everything()
    assert api.post(f"/api/v1/polls/{poll.pk}/erase/").status_code == 204
    assert ([import_.name for import_ in Import.objects.all()], UploadPiece.objects.count()) == (["done.csv"], 0)
