from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

from engine.numerics.threads import one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_any_thread_can_limit_blas_and_the_last_to_leave_lifts_the_limit():
    with one_blas_thread():
        pass
    usual, first, second = blas_threads(), one_blas_thread(), one_blas_thread()
    with ThreadPoolExecutor(1) as other:
        other.submit(first.__enter__).result()
        assert blas_threads() == {1}
        with second:
            other.submit(first.__exit__, None, None, None).result()
            assert blas_threads() == {1}
        assert blas_threads() == usual
