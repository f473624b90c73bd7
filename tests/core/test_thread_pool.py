import pickle
import time
from threading import Barrier, get_ident

import pytest

from mklgui.core import thread_pool
from mklgui.core.memory import Memory, cached_property
from mklgui.core.thread_pool import side_by_side, thread_map


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(thread_pool, "core_count", lambda: 2)


@pytest.mark.parametrize("cores", [1, 2, 3])
def test_nested_pieces_use_every_core_and_no_more(cores, monkeypatch):
    monkeypatch.setattr(thread_pool, "core_count", lambda: cores)
    together, working, counts = Barrier(cores, timeout=20), [], []

    def leaf(number):
        working.append(number)
        together.wait()
        counts.append(len(working))
        working.remove(number)
        return -number

    # All the work lies inside one of the outer pieces.
    found = side_by_side(list, lambda: thread_map(leaf, range(6)))
    assert found == ([], [0, -1, -2, -3, -4, -5])
    assert max(counts) == cores


def test_pieces_that_wait_for_shared_work_leave_their_cores_to_it(two_cores):
    memory, calls = Memory(), []

    def shared():
        calls.append(1)
        time.sleep(0.02)
        return sum(thread_map(abs, [-1, -2, -3]))

    assert (
        thread_map(lambda _: thread_map(lambda _: memory.remember("sum", shared), "ab"), "abc")
        == [[6, 6]] * 3
    )
    assert len(calls) == 1
    assert pickle.loads(pickle.dumps(memory)).remember("sum", lambda: 0) == 0


def test_a_failure_is_not_remembered():
    memory = Memory()
    with pytest.raises(ZeroDivisionError):
        memory.remember("key", lambda: 1 / 0)
    assert memory.remember("key", lambda: 2) == 2


def test_a_failure_ends_the_pieces_beside_it(two_cores):
    begun, rounds = Barrier(2, timeout=20), []

    def failing():
        begun.wait()
        raise ZeroDivisionError

    def long():
        begun.wait()
        for _ in range(2000):
            rounds.append(thread_map(time.sleep, [0.001, 0.001]))

    with pytest.raises(ZeroDivisionError):
        side_by_side(failing, long)
    assert len(rounds) < 2000


def test_progress_is_told_on_the_callers_thread(two_cores):
    told = []
    thread_map(abs, range(4), lambda share: told.append((share, get_ident())))
    assert told == [(share, get_ident()) for share in (0.25, 0.5, 0.75, 1)]


def test_objects_of_one_class_work_out_their_properties_at_once(two_cores):
    both = Barrier(2, timeout=20)

    class Slow:
        @cached_property
        def turn(self):
            return both.wait()

    pair = Slow(), Slow()
    assert sorted(thread_map(lambda each: each.turn, pair)) == sorted(each.turn for each in pair) == [0, 1]
