"""On PostgreSQL a box is locked before anything in it. In the other order, two changes could wait for each other."""

import psycopg

from tests.fixtures.backends import wait_for

WAITING = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
LEFT_TO_A_WORKER = """
    INSERT INTO workqueue_chore (name, arguments, lease, attempts)
    VALUES ('empty_into_heaps', jsonb_build_object('box_id', %s), '', 0)
"""
ABANDONED_HOLD = """
    INSERT INTO polls_rollhold (poll_id, first, last, leaving, lease, attempts) VALUES (%s, 1, 3, TRUE, '', 0)
"""


def box_of(server, poll):
    return server.query(f"SELECT box_id FROM polls_poll WHERE id = '{poll['id']}'")[0][0]


def test_a_secret_poll_can_be_deleted_while_it_is_unsealed(postgres_server):
    server, url = postgres_server, postgres_server.environment["DATABASE_URL"]
    poll = server.open_poll(["a", "b"], secret=True)
    for _voter in range(4):
        server.cast(poll, "ab").raise_for_status()
    box = box_of(server, poll)
    with psycopg.connect(url, autocommit=True) as killed_closer, psycopg.connect(url) as deleter:
        killed_closer.execute("UPDATE tallying_box SET state = 'closed', closed_at = now() WHERE id = %s", [box])
        deleter.execute("SELECT 1 FROM tallying_box WHERE id = %s FOR UPDATE", [box])
        killed_closer.execute(LEFT_TO_A_WORKER, [box])
        wait_for(lambda: server.query(WAITING))
        assert deleter.execute("SELECT 1 FROM tallying_boxkey WHERE box_id = %s FOR UPDATE NOWAIT", [box]).rowcount
    assert server.api.delete(f"polls/{poll['id']}/").status_code == 204


def test_a_poll_can_open_while_its_roll_is_emptied(postgres_server):
    server, url = postgres_server, postgres_server.environment["DATABASE_URL"]
    poll = server.open_poll(access="roll")
    server.api.post(f"polls/{poll['id']}/voters/", json={"codes": 3}).raise_for_status()
    voters = f"SELECT id FROM polls_voter WHERE poll_id = '{poll['id']}'"
    with psycopg.connect(url, autocommit=True) as killed_emptier, psycopg.connect(url) as opener:
        opener.execute(f"SELECT 1 FROM tallying_box WHERE id = {box_of(server, poll)} FOR UPDATE")
        killed_emptier.execute(ABANDONED_HOLD, [poll["id"]])
        wait_for(lambda: server.query(WAITING) or not server.query(voters))
        assert opener.execute(f"DELETE FROM polls_credential WHERE voter_id IN ({voters})").rowcount == 3
    wait_for(lambda: not server.query(voters))
