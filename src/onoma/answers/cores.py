"""Shares the batches of a long list among threads. NumPy lets go of Python's lock while it works."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeVar

from onoma.parsing.people import People

T = TypeVar("T")
_MAX_THREADS = 4  # more would only queue for the lock


def thread_count() -> int:
    """The cores that this process may use, or fewer if OMP_NUM_THREADS says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(wanted) if wanted.isdecimal() else _MAX_THREADS, cores or 1, _MAX_THREADS)


def on_all_cores(work: Callable[[People], T], people: People) -> Iterator[T]:
    """The work's result for each batch, in order."""
    batches = (batch for _, batch in people.batches())
    if len(people.slices()) < 2 or (threads := thread_count()) < 2:
        yield from map(work, batches)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    from threadpoolctl import threadpool_limits

    # BLAS has threads of its own, which would fight with ours.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        started: deque[Future[T]] = deque()
        for batch in batches:
            started.append(pool.submit(work, batch))
            if len(started) > threads:  # so that few batches are held at once
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
