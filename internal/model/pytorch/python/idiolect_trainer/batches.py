"""Groups examples of similar length, so that little time goes to padding."""

import random
import statistics
from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

# Examples are sorted within pools of this many batches, so a batch has other members in each epoch.
POOL_BATCHES = 64

IGNORED_LABEL = -100


class Example(NamedTuple):
    source: list[int]
    labels: list[int]  # the target's tokens, or one class
    rivals: tuple[list[int], ...] = ()  # for the contrastive loss: a positive target, then negative ones

    @property
    def tokens(self) -> int:
        return len(self.source) + len(self.labels)

    @property
    def width(self) -> int:
        return max(len(self.source), len(self.labels))


Examples = Sequence[Example]  # a list, or a spool


def widths_of(examples: Examples) -> Sequence[int]:
    return array("H", (example.width for example in examples))


def shuffled(widths: Sequence[int], size: int, epochs: int, seed: int) -> Iterator[Sequence[int]]:
    """Every batch of a run, as indices. It depends on nothing but the arguments, so a run can resume."""
    rng = random.Random(seed)
    pool = size * POOL_BATCHES
    order = array("I", range(len(widths)))
    for _ in range(epochs):
        rng.shuffle(order)
        pools = (order[at : at + pool] for at in range(0, len(order), pool))
        epoch = [batch for indices in pools for batch in by_length(indices, widths, size)]
        rng.shuffle(epoch)
        yield from epoch


def by_length(indices: Sequence[int], widths: Sequence[int], size: int) -> Sequence[Sequence[int]]:
    """Batches with the tokens of size average examples each: many short ones, or a few long ones.

    Equal counts would give a short sentence's tokens many times the weight of a long one's, which
    teaches a generator to stop early, and a batch of long sentences would take gigabytes.
    """
    budget = size * statistics.fmean(widths[index] for index in indices)
    batches: list[array[int]] = []
    for index in sorted(indices, key=widths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * widths[index] > budget:
            batches.append(array("I"))
        batches[-1].append(index)
    return batches


def sample(groups: list[list[Example]], budget: int, seed: int) -> list[list[Example]]:
    """Whole groups, in random order, up to a budget of tokens."""
    kept = []
    for group in random.Random(seed).sample(groups, len(groups)):
        budget -= sum(example.tokens for example in group)
        if budget < 0:
            break
        kept.append(group)
    return kept


def label_count(examples: list[Example]) -> int:
    return sum(len(example.labels) for example in examples)


def tensors(batch: list[Example], pad: int, device: str) -> dict[str, torch.Tensor]:
    def padded(rows: list[list[int]], filler: int) -> torch.Tensor:
        width = max(map(len, rows))
        return torch.tensor([row + [filler] * (width - len(row)) for row in rows], device=device)

    inputs = {
        "input_ids": padded([example.source for example in batch], pad),
        "attention_mask": padded([[1] * len(example.source) for example in batch], 0),
        "labels": padded([example.labels for example in batch], IGNORED_LABEL),
    }
    if owners := [row for row, example in enumerate(batch) for _ in example.rivals]:
        inputs["owners"] = torch.tensor(owners, device=device)
        inputs["rivals"] = padded([rival for example in batch for rival in example.rivals], IGNORED_LABEL)
    return inputs
