"""Stop requests: signals, and the pipe from a supervising parent."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

EXIT_STATUS = 75  # EX_TEMPFAIL: running the job again continues it

_requested = threading.Event()
_deferred = threading.Event()


class Stopped(Exception):
    """Training ended early on request, with its state saved."""


def listen(supervised: bool) -> None:
    signal.signal(signal.SIGTERM, lambda *_: _request())
    if supervised:
        # Ctrl-C reaches the whole process group; the parent decides what it means.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=_watch_parent, daemon=True).start()
    else:
        signal.signal(signal.SIGINT, lambda *_: _request())


@contextmanager
def deferred() -> Iterator[threading.Event]:
    """Inside, a request sets the yielded event so that the caller can save first. Outside, it exits."""
    _deferred.set()
    try:
        yield _requested
    finally:
        _deferred.clear()
    if _requested.is_set():
        raise Stopped


def _request() -> None:
    _requested.set()
    if not _deferred.is_set():
        os._exit(EXIT_STATUS)


def _watch_parent() -> None:
    # The kernel closes the pipe however the parent dies. Nothing is saved then, because a restarted
    # parent may already be running the same job.
    while os.read(0, 64):
        _request()
    os._exit(EXIT_STATUS)
