"""Groups examples of similar length, so that little time goes to padding."""

import random
import statistics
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


def shuffled(examples: list[Example], size: int, epochs: int, seed: int) -> list[list[Example]]:
    """Every batch of a run, in order. It depends on nothing but the arguments, so a run can resume."""
    rng = random.Random(seed)
    pool = size * POOL_BATCHES
    plan = []
    for _ in range(epochs):
        order = rng.sample(examples, len(examples))
        epoch = [b for at in range(0, len(order), pool) for b in by_length(order[at : at + pool], size)]
        rng.shuffle(epoch)
        plan += epoch
    return plan


def by_length(examples: list[Example], size: int) -> list[list[Example]]:
    """Batches with the tokens of size average examples each: many short ones, or a few long ones.

    Equal counts would give a short sentence's tokens many times the weight of a long one's, which
    teaches a generator to stop early, and a batch of long sentences would take gigabytes.
    """
    budget = size * statistics.fmean(example.width for example in examples)
    batches: list[list[Example]] = []
    for example in sorted(examples, key=lambda example: example.width):
        if not batches or (len(batches[-1]) + 1) * example.width > budget:
            batches.append([])
        batches[-1].append(example)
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
