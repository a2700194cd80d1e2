"""Shares a long file's blocks among processes. Reading names is mostly Python's own work, which threads
would only queue for."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from onoma.answers.cores import thread_count

Kept = TypeVar("Kept")
Sent = TypeVar("Sent")
Result = TypeVar("Result")

_work: Callable[[Any], Any]  # in a worker


def _start(work: Callable[[Any], Any]) -> None:
    import multiprocessing

    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    global _work
    _work = work
    os.environ["OMP_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    threading.Thread(target=end_with_parent, daemon=True).start()


def _do(sent: Any) -> Any:
    return _work(sent)


def in_workers(
    work: Callable[[Sent], Result], jobs: Iterator[tuple[Kept, Sent]], may_fork: bool
) -> Iterator[tuple[Kept, Result]]:
    """What is kept of each job, with the work's result, in order. A short file starts no process, and
    nor does a system where forking is not safe."""
    count = thread_count()
    first = list(islice(jobs, 2 if may_fork and count > 1 and sys.platform == "linux" else 0))
    # Popped, so that these blocks are freed once they are done.
    several, jobs = len(first) > 1, chain((first.pop(0) for _ in range(len(first))), jobs)
    if not several:
        yield from ((kept, work(sent)) for kept, sent in jobs)
        return
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    sys.stdout.flush()  # or each worker would write its copy of the buffer
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start, (work,)) as pool:
        started: deque[tuple[Kept, Future[Result]]] = deque()
        for kept, sent in jobs:
            started.append((kept, pool.submit(_do, sent)))
            if len(started) > count:  # so that few blocks are held at once
                kept, future = started.popleft()
                yield kept, future.result()
        yield from ((kept, future.result()) for kept, future in started)
