"""Two mail workers at once, on PostgreSQL."""

from tests.fixtures.backends import wait_for
from tests.fixtures.elections import MailServer, code_in
from tests.fixtures.servers import prepared_server

FOR_ROLLS = 180  # of 200 a day


def test_two_workers_share_one_limit_and_mail_nobody_twice(request, redis):
    with MailServer() as mail:
        server = prepared_server(request, "postgres", REDIS_URL=redis.url, EMAIL_URL=mail.url, EMAIL_LIMIT="200/day")
        server.commands["second"] = ["worker", "--lane", "mail"]
        with server:
            poll = server.open_poll(access="roll")
            roll = "\n".join(f"voter{number}@example.org" for number in range(300))
            server.api.post(f"polls/{poll['id']}/voters/", json={"text": roll}).raise_for_status()

            def progress():
                return server.api.get(f"polls/{poll['id']}/mail/").json()

            wait_for(lambda: progress()["invitation"]["sent"] >= FOR_ROLLS)
            assert progress()["waiting"]["code"] == "limit"
            assert server.cast(poll, ["sushi"], code=code_in(mail.received[-1][1])).status_code == 201
        assert len({to for [to], _ in mail.received}) == len(mail.received) == FOR_ROLLS
        assert "Traceback" not in server.log
