from tests.live.faults import run_trial


def test_every_acknowledged_ballot_survives_each_kind_of_fault(postgres, redis, tmp_path):
    assert run_trial(tmp_path, 7, "postgres") >= 70


def test_every_acknowledged_ballot_survives_the_embedded_server_s_death(tmp_path):
    assert run_trial(tmp_path, 3, "sqlite") >= 30
