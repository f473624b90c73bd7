from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mklgui.core.threads import one_blas_thread


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_callers_threads_come_back_only_after_the_last_of_overlapping_jobs():
    first, second = one_blas_thread(), one_blas_thread()
    with one_blas_thread():
        pass  # Loads every BLAS.
    with threadpool_limits(2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == {2}


@pytest.fixture
def two_threads():
    """Set by a thread that then ends, so that the test's own threads start with no claim on the limit."""
    with one_blas_thread():
        pass
    with ThreadPoolExecutor(1) as thread:
        limit = thread.submit(threadpool_limits, 2).result()
    yield
    with ThreadPoolExecutor(1) as thread:
        thread.submit(limit.restore_original_limits)


def test_the_limit_ends_though_another_thread_is_the_last_to_leave(two_threads):
    first, second = one_blas_thread(), one_blas_thread()
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert other.submit(blas_threads).result() == {1}
        other.submit(second.__exit__, None, None, None).result()
        assert blas_threads() == {2}


def test_a_limit_that_the_caller_sets_meanwhile_stands(two_threads):
    job = one_blas_thread()
    with ThreadPoolExecutor(1) as other:
        other.submit(job.__enter__).result()
        with threadpool_limits(3):
            assert blas_threads() == {3}
            with one_blas_thread():
                assert blas_threads() == {1}
            other.submit(job.__exit__, None, None, None).result()
            assert blas_threads() == {3}
