"""Keeps Python's cycle collector from slowing down work that makes many long-lived objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Imports, result rows and a page layout are all such work: searching them for garbage is a fifth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def not_collecting() -> Iterator[None]:
    """For the analyses, which make millions of objects and next to no cycles."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
