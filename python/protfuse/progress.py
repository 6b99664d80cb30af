"""Progress bars on standard error. Only the command line turns them on."""

import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

enabled = False


def track(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    if not enabled or threading.current_thread() is not threading.main_thread():
        return iter(items)
    from tqdm import tqdm

    bar: Iterable[T] = tqdm(items, total=total, unit=f" {what}", delay=1, leave=False)
    return iter(bar)
