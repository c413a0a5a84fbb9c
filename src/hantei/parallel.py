"""Cache-sized blocks of rows, and threads to work through them."""

import contextlib
import contextvars
import functools
import itertools
import math
import os
import queue
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
R = TypeVar("R")

BLOCK = 1 << 16
# A thread takes about as long to wake as a simple pass over this many values.
WORK_A_THREAD = 150_000
# Beyond this, threads mostly wait for the interpreter lock between NumPy calls.
MOST_THREADS = 8

_in_worker = contextvars.ContextVar("in_worker", default=False)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    """Started on first use and kept: a new thread for each call would slow 1e5 rows by a third."""
    return ThreadPoolExecutor(MOST_THREADS - 1, thread_name_prefix="hantei")


if hasattr(os, "register_at_fork"):  # A child has none of its parent's threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


@functools.cache
def _let_malloc_reuse_blocks() -> None:
    """glibc returns each freed block to the system, until it has seen a larger one freed.

    Show it one, untouched. The page faults would otherwise make AUC on 1e6 rows take half as long
    again.
    """
    np.empty(30 << 20, np.uint8)


def spans(rows: int, width: int = 1) -> list[slice]:
    """Cut `rows` rows of `width` values each into blocks of about equal size."""
    blocks = max(math.ceil(rows * width / BLOCK), 1)
    step = max(math.ceil(rows / blocks), 1)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def thread_count(work: int) -> int:
    """Threads worth starting for `work` values, within CPU affinity and OMP_NUM_THREADS."""
    if work < 2 * WORK_A_THREAD or _in_worker.get():
        return 1
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    allowed = int(limit) if limit.isdecimal() else MOST_THREADS
    return max(1, min(cpus or 1, allowed, MOST_THREADS, work // WORK_A_THREAD))


def threaded_work(rows: float, jobs: int) -> int:
    """The work that threads could share. Jobs of few rows would only contend for the GIL."""
    return int(rows * jobs) if rows > BLOCK // 8 else 0


def each(function: Callable[[T], R], items: Sequence[T], work: int) -> list[R]:
    """Apply `function` to every item. Results and errors do not depend on the thread count."""
    if len(items) == 1:
        return [function(items[0])]
    if work > BLOCK:
        _let_malloc_reuse_blocks()
    threads = min(thread_count(work), len(items))
    if threads <= 1:
        return [function(item) for item in items]

    results: dict[int, R] = {}
    errors: dict[int, BaseException] = {}
    unclaimed = iter(range(len(items)))
    finished: queue.SimpleQueue[int] = queue.SimpleQueue()

    def work_through() -> None:
        _in_worker.set(True)
        while not errors and (index := next(unclaimed, None)) is not None:
            try:
                results[index] = function(items[index])
            except BaseException as error:
                errors[index] = error
            finished.put(index)

    # The caller works too, so it can do without helpers that are busy, or that cannot start under a
    # cap on memory or while Python exits.
    with contextlib.suppress(RuntimeError):
        for _ in range(threads - 1):
            _pool().submit(contextvars.copy_context().run, work_through)
    contextvars.copy_context().run(work_through)
    for _ in range(len(items) - len(list(unclaimed))):
        finished.get()
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(items))]


def each_span(
    function: Callable[[slice], R], rows: int, width: int = 1, *, cost: int = 1
) -> list[R]:
    """Apply `function` to every block of `rows` rows. `cost` is its work in simple passes."""
    if rows * width <= BLOCK:
        return [function(slice(0, rows))]
    return each(function, spans(rows, width), cost * rows * width)


def concatenate(parts: Sequence[NDArray[np.generic]]) -> NDArray[np.generic]:
    """As NumPy's, with threads. Most of its time goes to the first touch of new memory."""
    work = sum(part.size for part in parts)
    if thread_count(work) == 1:
        return np.concatenate(parts)
    ends = list(itertools.accumulate(map(len, parts), initial=0))
    whole = np.empty((ends[-1], *parts[0].shape[1:]), np.result_type(*{p.dtype for p in parts}))
    each(lambda at: np.copyto(whole[ends[at] : ends[at + 1]], parts[at]), range(len(parts)), work)
    return whole


def take(values: NDArray[np.generic], rows: NDArray[np.intp] | slice) -> NDArray[Any]:
    """As `values[rows]`, with threads."""
    if isinstance(rows, slice) or values.ndim > 1 or len(rows) <= BLOCK or rows.dtype.kind == "b":
        return values[rows]
    taken = np.empty(len(rows), values.dtype)
    source = np.ascontiguousarray(values)
    each_span(lambda span: source.take(rows[span], out=taken[span], mode="wrap"), len(rows), cost=3)
    return taken


def each_in_turn(function: Callable[[T], R], items: Iterator[T]) -> Generator[R]:
    """Like `map`, with threads that work a few items ahead. Each item is much work."""
    threads = thread_count(MOST_THREADS * WORK_A_THREAD)
    yield from map(function, itertools.islice(items, 1 if threads > 1 else None))
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def prefetched(items: Generator[T]) -> Iterator[T]:
    """The same items, each made on another thread while the one before it is used."""
    with contextlib.closing(items):
        # One item needs no thread, and that is all that a small file has.
        yield from itertools.islice(items, 1 if thread_count(2 * WORK_A_THREAD) > 1 else None)
        following = list(itertools.islice(items, 1))
        with ThreadPoolExecutor(1) as pool:
            while following:
                pending = pool.submit(list, itertools.islice(items, 1))
                yield following[0]
                following = pending.result()
