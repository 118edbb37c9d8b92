import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from fakeredis import FakeRedis

from worker.locks import LockBusy, LockLost, file_lock, redis_lock

KEY = "askgrc:lock:job"


@pytest.fixture
def redis():
    return FakeRedis()


@pytest.fixture(params=["redis", "file"])
def lock(request, redis, tmp_path):
    return (
        partial(redis_lock, redis, "job")
        if request.param == "redis"
        else partial(file_lock, tmp_path / "job")
    )


def test_one_of_twenty_takes_the_lock(lock):
    all_tried = threading.Barrier(20)

    def compete(_):
        try:
            with lock():
                all_tried.wait(30)
                return True
        except LockBusy:
            all_tried.wait(30)
            return False

    with ThreadPoolExecutor(20) as pool:
        assert sum(pool.map(compete, range(20))) == 1


def test_a_holder_that_fails_frees_the_lock_for_one_that_waits(lock):
    def take():
        with lock(wait=True):
            return "taken"

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(ZeroDivisionError), lock():
            waiting = pool.submit(take)
            raise ZeroDivisionError
        assert waiting.result(30) == "taken"


def test_the_redis_lock_expires_unless_renewed(redis):
    with redis_lock(redis, "job", expiry=1):
        assert 0 < redis.pttl(KEY) <= 1000
        redis.expire(KEY, 600)
        deadline = time.monotonic() + 30
        while redis.pttl(KEY) > 1000:
            assert time.monotonic() < deadline, "the lock was never renewed"
            time.sleep(0.02)


def test_a_holder_learns_that_it_lost_the_redis_lock_and_spares_the_next_one(redis):
    with redis_lock(redis, "job") as check:
        check()
        redis.set(KEY, "another owner")
        with pytest.raises(LockLost):
            check()
    assert redis.get(KEY) == b"another owner"
