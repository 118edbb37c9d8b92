import threading
import time
from concurrent.futures import ThreadPoolExecutor

from assistant import cpu_slots


def test_two_threads_compute_at_once_and_any_number_wait_aside(monkeypatch):
    monkeypatch.setattr(cpu_slots, "_PATIENCE", 3600)
    everyone, computing, crowds = threading.Barrier(8), set(), []

    def compute(number):
        computing.add(number)
        time.sleep(0.005)
        crowds.append(len(computing))
        computing.remove(number)

    def work(number):
        with cpu_slots.held():
            compute(number)
            with cpu_slots.released():
                everyone.wait(60)
            compute(number)

    list(ThreadPoolExecutor(8).map(work, range(8)))
    assert len(crowds) == 16
    assert max(crowds) <= 2


def test_threads_that_are_stuck_do_not_hold_up_the_next():
    everyone = threading.Barrier(3)

    def work(_):
        with cpu_slots.held():
            return everyone.wait(60)

    assert sorted(ThreadPoolExecutor(3).map(work, range(3))) == [0, 1, 2]
