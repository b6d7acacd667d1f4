import asyncio
import gc
import json
import sys

from rankwell.gateway import long_work
from rankwell.startup import start_django


def test_the_interpreter_is_as_before_once_the_last_request_ends_and_memory_is_given_back(monkeypatch):
    def state():
        return sys.getswitchinterval(), gc.get_threshold()

    async def scene():
        given_back, give_back = asyncio.Event(), long_work.give_memory_back
        monkeypatch.setattr(long_work, "give_memory_back", lambda: (give_back(), given_back.set()))
        work, requests, seen = long_work.LongWork(), [asyncio.Future(), asyncio.Future()], []
        for request in requests:
            work.add(request)
        for request in requests:
            request.set_result(None)
            await asyncio.sleep(0)
            seen.append(state())
        await asyncio.wait_for(given_back.wait(), 60)
        return seen

    monkeypatch.setattr(long_work, "LARGE_SECONDS", -1)
    monkeypatch.setattr(long_work, "DELAY_SECONDS", 0)
    usual = state()
    during, after = asyncio.run(scene())
    assert during[0] < usual[0]
    assert (during[1][2], after) == (long_work.NEVER, usual)


def test_reading_a_large_result_brings_on_no_collection_of_older_objects(monkeypatch):
    monkeypatch.setattr("django.setup", lambda: None)
    monkeypatch.setattr("os.umask", lambda _mask: None)
    usual, text = gc.get_threshold(), json.dumps([{"ranking": [["a"], ["b"]]}] * 30_000)
    try:
        start_django()
        gc.collect()
        before = gc.get_stats()[1:]
        json.loads(text)
        assert gc.get_stats()[1:] == before
    finally:
        gc.set_threshold(*usual)
