"""Runs transformers' OpenAI-compatible server on loopback until standard input closes.

Usage: plain_teacher.py MODEL_FOLDER PORT
"""

import os
import sys
import threading


def exit_with_parent() -> None:
    """The parent holds the pipe open, so it closes however the parent ends."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main(model: str, port: int) -> None:
    threading.Thread(target=exit_with_parent, daemon=True).start()

    import torch
    from transformers.cli.serve import Serve

    # Most CPUs emulate the 16-bit floats that models ship in, several times slower than float32.
    accelerated = torch.accelerator.is_available()
    Serve(
        force_model=model,
        device="auto" if accelerated else "cpu",
        dtype="auto" if accelerated else "float32",
        host="127.0.0.1",
        port=port,
        log_level="warning",
    )


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
