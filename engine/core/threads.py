"""Sharing array work between cores, with results that do not depend on how many there are."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from threading import Lock, Thread
from typing import Any, TypeVar

from .progress import Progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MOST_THREADS = 8  # beyond this, threads mostly wait for the interpreter
MANY_ROWS = 20_000
POLL_SECONDS = 0.05
_pool = ThreadPoolExecutor(MOST_THREADS, "fuzzydesk")  # starts no thread before it is used


@cache
def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("FUZZYDESK_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else min(cores or 1, MOST_THREADS)


def in_parallel(
    work: Callable[[Item], Outcome], items: Sequence[Item], rows: int = MANY_ROWS
) -> list[Outcome]:
    """Compute `[work(item) for item in items]` on several threads. Calls may be nested.

    One thread does it all if each item has too few `rows` to gain from more.
    """
    extra_threads = min(thread_count(), len(items)) - 1
    if extra_threads < 1 or rows < MANY_ROWS:
        return [work(item) for item in items]
    outcomes: list[Any] = [None] * len(items)
    queue = iter(range(len(items)))  # the interpreter's lock gives each index to one thread

    def work_through_queue() -> None:
        for index in queue:
            outcomes[index] = work(items[index])

    futures = [_pool.submit(work_through_queue) for _ in range(extra_threads)]
    try:
        work_through_queue()
    finally:
        errors = [future.exception() for future in futures if not future.cancel()]
    for error in filter(None, errors):
        raise error
    return outcomes


def interruptible(work: Callable[[], Outcome], progress: Progress, seconds: float = 0) -> Outcome:
    """Run one long library call on a thread, which a cancel abandons.

    If it is expected to take about `seconds`, the bar moves by the clock, ever more slowly.
    """
    outcome: Future[Outcome] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    began = time.monotonic()
    Thread(target=run, daemon=True).start()  # a pool's thread would delay the program's exit
    while not wait([outcome], POLL_SECONDS).done:
        progress.check()
        if seconds:
            spent = time.monotonic() - began
            progress.update(spent / math.hypot(spent, 0.6 * seconds))  # 86% at the expected time
    return outcome.result()


_lock = Lock()
_limits: list[Any] = []  # an entry for each caller inside; only the first holds a real limit


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS from adding its own threads to ours. Also serves as a decorator.

    The limit holds for the whole process, from the first thread's entry to the last one's exit.
    """
    from threadpoolctl import OpenBLASController, get_cached_controller

    with _lock:
        limit = None if _limits else get_cached_controller().limit(limits=1, user_api="blas")
        _limits.append(limit)
        OpenBLASController.clear_controlling_thread()  # or no other thread could lift the limit
    try:
        yield
    finally:
        with _lock:
            if outermost := _limits.pop():
                outermost.restore_original_limits()
                OpenBLASController.clear_controlling_thread()
