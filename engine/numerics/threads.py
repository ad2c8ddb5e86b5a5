"""Small matrices run faster side by side, one BLAS thread each, than on threaded BLAS."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

MIN_ROWS_TO_SHARE = 100  # below this a job is mostly Python, and threads fight for the GIL
MOST_ROWS_ON_ONE = 600  # threaded BLAS gains nothing on so few, and its idle threads slow the rest
THREADS = min(os.cpu_count() or 1, 8)

_lock = threading.Lock()
_limits: list[ExitStack] = []
_local = threading.local()


@cache
def _blas() -> Any:
    import_module("scipy.linalg")  # the controller sees only the libraries already loaded
    return ThreadpoolController().select(user_api="blas")


def _limit() -> ExitStack:
    """threadpoolctl ignores every thread but the one that set a limit, so one thread keeps it."""
    undo, limit = ExitStack(), ExitStack()
    keeper = undo.enter_context(ThreadPoolExecutor(1))
    keeper.submit(lambda: limit.enter_context(_blas().limit(limits=1))).result()
    undo.callback(keeper.submit, limit.close)
    return undo


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is process-wide, so it is lifted only when its last user leaves."""
    with _lock:
        _limits.append(_limits[0] if _limits else _limit())
    try:
        yield
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.close()


def blas_threads_for(rows: int) -> AbstractContextManager[None]:
    return one_blas_thread() if rows <= MOST_ROWS_ON_ONE else nullcontext()


def side_by_side(job: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """`job` of each item, in order. `rows` is the size of the matrices that a job works on."""
    threads = min(len(items), THREADS)
    if len(items) == 1:
        return [job(items[0])]
    with one_blas_thread():
        if threads < 2 or rows < MIN_ROWS_TO_SHARE or getattr(_local, "is_shared", False):
            return [job(item) for item in items]
        pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_local, "is_shared", True))
        try:
            return list(pool.map(job, items))
        finally:
            pool.shutdown(cancel_futures=True)
