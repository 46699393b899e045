"""The JSON lines that the trainer writes to stdout."""

import json
import os
import sys

_stream = sys.stdout


class TrainerError(Exception):
    """A failure whose message tells the user what to do. It becomes an error line, without a traceback."""


def claim_stdout() -> None:
    """Keeps stdout for events: whatever a library prints there goes to stderr."""
    global _stream
    _stream = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)


def emit(event: str, **fields: object) -> None:
    print(json.dumps({"event": event, **fields}, allow_nan=False), file=_stream, flush=True)


def progress(phase: str, message: str = "", step: int = 0, steps: int = 0, loss: float = 0.0) -> None:
    emit("progress", phase=phase, message=message, step=step, steps=steps, loss=loss)
