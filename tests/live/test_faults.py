from tests.live.faults import run_trial


def test_every_acknowledged_ballot_survives_each_kind_of_fault(postgres, redis, tmp_path):
    assert run_trial(tmp_path, faults=7) >= 70
