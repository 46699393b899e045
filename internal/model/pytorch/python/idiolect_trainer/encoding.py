"""Turns a generator's pairs into examples, for either kind of model."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from tokenizers import Tokenizer

from . import events
from .batches import Example
from .events import TrainerError
from .job import Job, Pair
from .placeholders import Vocabulary
from .spool import Spool

# A pair as it was given, and as the vocabulary can write it.
Encode = Callable[[Pair, Pair], Example]


class Encoder:
    def __init__(self, job: Job, tokenizer: Tokenizer, han: bool = False) -> None:
        self.job = job
        self.vocabulary = Vocabulary(tokenizer, job.new + job.earlier, han)
        self.prefixes = _prefixes(tokenizer, chain(job.new, job.earlier, job.validation))

    def examples(
        self, pairs: Iterable[Pair], held_out: Iterable[Pair], encode: Encode, limit: int
    ) -> tuple[Spool, list[Example], int]:
        """Those to train on, those to validate on, and how many pairs were skipped."""

        def usable(pairs: Iterable[Pair], rng: random.Random | None, out: Counter[str]) -> Iterator[Example]:
            for number, pair in enumerate(pairs, 1):
                if number % 10_000 == 0:  # a job that is silent for long counts as hung
                    events.progress("load")
                if (fitted := self.vocabulary.fit(pair, rng)) is None:
                    out["blank or with letters outside the model's vocabulary"] += 1
                elif (example := encode(pair, fitted)).width > limit:
                    out[f"longer than {limit} tokens"] += 1
                else:
                    yield example

        skipped: Counter[str] = Counter()
        examples = Spool(self.job.work_dir, usable(pairs, random.Random(self.job.seed), skipped))
        validation = list(usable(held_out, None, Counter()))
        reasons = ", ".join(f"{count} {reason}" for reason, count in skipped.items())
        if not examples:
            raise TrainerError(f"no pair can be trained on ({reasons}): check the data and train.base")
        if skipped:
            events.progress("load", f"skipped pairs: {reasons}")
        return examples, validation, skipped.total()

    def description(self) -> dict[str, object]:
        """What serving needs in order to show the model a sentence in the same way."""
        return {
            "alphabet": "".join(sorted(self.vocabulary.alphabet)),
            "reserved": self.vocabulary.reserved,
            "spaces_chinese": self.vocabulary.spaces_chinese,
            "prefixes": self.prefixes,
        }


def _prefixes(tokenizer: Tokenizer, pairs: Iterable[Pair]) -> dict[str, list[int]]:
    """The tokens that ask a group's model for each style. A model of one style has none."""
    styles = sorted({pair.style for pair in pairs if pair.style})
    prefixes = {style: tokenizer.encode(f"{style} style:", add_special_tokens=False).ids for style in styles}
    if len({tuple(ids) for ids in prefixes.values()}) < len(styles):
        raise TrainerError(
            f"the base's tokenizer cannot tell the names {', '.join(styles)} apart: use other style names"
        )
    return prefixes
