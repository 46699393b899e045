"""Keeps a run's examples on disk, so that memory does not grow with them."""

import marshal
import os
import tempfile
from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from .batches import Example


class Spool(Sequence[Example]):
    """A list of examples in a file that has no name, and so goes with the process."""

    def __init__(self, folder: Path, examples: Iterable[Example]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        sizes = (self.file.write(marshal.dumps(tuple(example))) for example in examples)
        self.starts = array("Q", accumulate(sizes, initial=0))
        self.file.flush()

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Example:  # type: ignore[override]  # it takes no slices
        start, end = self.starts[index], self.starts[index + 1]
        return Example(*marshal.loads(os.pread(self.file.fileno(), end - start, start)))
