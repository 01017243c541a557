import threading

import pytest

from darner.worker.schedule import repeat


class OneTurn(threading.Event):
    def wait(self, seconds):
        self.rested = seconds
        self.set()


@pytest.mark.parametrize(
    ("every", "worked", "rested"),
    [(0.25, 0, 0.25), (0.25, 0.0625, 0.9375), (0.25, 9, 1.5), (5, 9, 5)],
)
def test_a_costly_turn_earns_a_longer_rest(instance, monkeypatch, every, worked, rested):
    monkeypatch.setattr("time.thread_time", iter([0, worked]).__next__)
    repeat(lambda _: None, every, instance, stopping := OneTurn())
    assert stopping.rested == rested
