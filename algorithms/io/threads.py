"""Work on a thread pool, with progress and cancelling. NumPy and GDAL release the interpreter lock."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from ..progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS = min(os.cpu_count() or 1, 6)
"""More threads than this add memory but little speed."""


def in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> Generator[Result, None, None]:
    """Yield ``work(item)`` in the items' order, holding only a few results at a time.

    Work that takes longer than half a second must call ``progress.check`` itself.
    """
    pool = ThreadPoolExecutor(THREADS, thread_name_prefix="ecogauge")
    try:
        pending: deque[Future[Result]] = deque()
        for done in range(len(items)):
            started = done + len(pending)
            pending.extend(pool.submit(work, item) for item in items[started : done + 2 * THREADS])
            while not wait([pending[0]], timeout=0.1).done:
                progress.check()
            progress.set((done + 1) / len(items))
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def run_in_threads(work: Callable[[Item], object], items: Sequence[Item], progress: Progress) -> None:
    """As ``in_threads``, for work that stores its own results."""
    deque(in_threads(work, items, progress), maxlen=0)
