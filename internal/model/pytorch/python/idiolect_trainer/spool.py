"""Keeps a run's examples on disk, so that memory does not grow with them."""

import marshal
import os
import tempfile
from array import array
from collections.abc import Iterator
from pathlib import Path

from .batches import Example


class Spool:
    """A list of examples in a file that has no name, and so goes with the process."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.starts = array("Q", [0])

    def append(self, example: Example) -> None:
        self.starts.append(self.starts[-1] + self.file.write(marshal.dumps(tuple(example))))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> Example:
        self.file.flush()
        start, end = self.starts[index], self.starts[index + 1]
        return Example(*marshal.loads(os.pread(self.file.fileno(), end - start, start)))

    def __iter__(self) -> Iterator[Example]:
        return map(self.__getitem__, range(len(self)))
