from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info

from engine.core.threads import in_parallel, one_blas_thread


def blas_threads():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


def test_blas_is_limited_from_any_thread_and_then_restored():
    before, limited = blas_threads(), one_blas_thread()(blas_threads)
    with ThreadPoolExecutor(1) as other:
        assert limited() | other.submit(limited).result() | limited() <= {1}
    assert blas_threads() == before


def test_shared_work_keeps_its_order_when_nested():
    assert in_parallel(lambda n: sum(in_parallel(abs, range(n))), range(6)) == [0, 0, 1, 3, 6, 10]


def test_an_error_in_shared_work_is_raised():
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda n: 1 / n, [3, 2, 1, 0])
