"""The job file and the result of running it."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .events import TrainerError

FORMAT = 1

# A continued model revisits as many earlier pairs as it has new ones, and at least this many.
MIN_REPLAY = 256


class Pair(NamedTuple):
    neutral: str
    stylized: str
    style: str = ""  # which of a group's styles it is in
    positive: str = ""
    negatives: tuple[str, ...] = ()
    fit: str = ""  # "close" or "loose", where it is known whether the sides say the same

    @property
    def sides(self) -> tuple[str, str]:
        return self.neutral, self.stylized


@dataclass(frozen=True)
class Pairs:
    """Those that the job lists, and more in files of JSON lines, which are read anew at each pass."""

    listed: tuple[Pair, ...] = ()
    files: tuple[Path, ...] = ()
    count: int = 0

    def __iter__(self) -> Iterator[Pair]:
        yield from self.listed
        for path in self.files:
            with path.open(encoding="utf-8") as lines:
                yield from (Pair(**json.loads(line)) for line in lines if line.strip())

    def __add__(self, other: "Pairs") -> "Pairs":
        return Pairs(self.listed + other.listed, self.files + other.files, self.count + other.count)


@dataclass(frozen=True)
class Job:
    kind: str
    base: Path
    work_dir: Path
    out_dir: Path
    parent: Path | None = None  # the folder of the adapter to continue
    new: Pairs = Pairs()
    earlier: Pairs = Pairs()
    validation: list[Pair] = field(default_factory=list)
    device: str = "auto"
    epochs: int = 0
    learning_rate: float = 0.0
    batch_size: int = 0
    splits: int = 1
    seed: int = 0
    precision: str = "int8"
    save_seconds: float = 60.0
    extend_vocabulary: bool = False
    contrastive: float = 0.0
    other_authors: bool = False
    mask_model: Path | None = None

    def training_pairs(self) -> Iterator[Pair]:
        """The new pairs and a seeded sample of the earlier ones, which keeps the model from forgetting."""
        yield from self.new
        rng, wanted = random.Random(self.seed), max(self.new.count, MIN_REPLAY)
        for passed, pair in enumerate(self.earlier):
            if rng.randrange(self.earlier.count - passed) < wanted:
                wanted -= 1
                yield pair


@dataclass(frozen=True)
class Result:
    device: str
    epochs: int
    steps: int
    batch_size: int
    splits: int
    examples: int
    skipped: int
    resumed_at: int
    learning_rate: float
    train_loss: float
    validation_loss: float
    seconds: float


def load(path: Path) -> Job:
    try:
        fields = json.loads(path.read_text(encoding="utf-8"))
        version = fields.pop("format", None)
        if version != FORMAT:
            raise TrainerError(f"{path} has format {version}, and this trainer reads format {FORMAT}")
        for name in ("base", "work_dir", "out_dir"):
            if not fields.get(name):
                raise TrainerError(f"the job names no {name}")
            fields[name] = Path(fields[name])
        for name in ("parent", "mask_model"):
            if fields.get(name):
                fields[name] = Path(fields[name])
        fields["validation"] = [Pair(**pair) for pair in fields.get("validation", [])]
        for name in ("new", "earlier"):
            listed = tuple(Pair(**pair) for pair in fields.get(name, []))
            files = tuple(map(Path, fields.pop(f"{name}_files", [])))
            fields[name] = Pairs(listed, files, sum(1 for _ in Pairs(listed, files)))
        job = Job(**fields)
        _check(job)
    except (AttributeError, FileNotFoundError, TypeError, ValueError) as error:
        raise TrainerError(f"{path} is not a valid job file: {error}") from error
    return job


def _check(job: Job) -> None:
    if job.kind not in ("generator", "classifier", "language_model"):
        raise TrainerError(f"unknown kind {job.kind!r}: use generator, classifier or language_model")
    if job.precision not in ("int8", "fp32"):
        raise TrainerError(f"unknown precision {job.precision!r}: use int8 or fp32")
    for name in ("epochs", "learning_rate", "batch_size", "splits", "save_seconds", "contrastive"):
        if getattr(job, name) < 0:
            raise TrainerError(f"{name} must not be negative")
    if not job.new.count + job.earlier.count:
        raise TrainerError("the job has no pairs to train on")
    for names in (["config.json"], ["tokenizer.json", "vocab.txt"]):
        if not any((job.base / name).is_file() for name in names):
            raise TrainerError(f"{job.base} has no {names[0]}: the base must be a Hugging Face model folder")
    if not any(job.base.glob("*.safetensors")):
        raise TrainerError(f"{job.base} has no safetensors weights, and pickled weights are never loaded")
