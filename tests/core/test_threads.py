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
