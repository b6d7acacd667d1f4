from rankwell.celery import IN_MEMORY, app


def test_the_broker_that_needs_no_redis_starts_without_a_warning(caplog):
    assert app.connection(IN_MEMORY).info()["transport"] == "memory"
    assert caplog.messages == []
