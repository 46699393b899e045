"""What the exported T5 and BART graphs have in common.

The graphs are written here over the trained layers, because transformers' own forward pass keeps its
cache in Python objects that cannot be exported. Keys and values are [rows, heads, tokens, head size].
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

HIDDEN = -1e9  # added to the attention score of a position that must not be seen


class Seq2Seq(ABC):
    def __init__(self, model: Any, layers: int, heads: int, head_size: int) -> None:
        self.model = model
        self.layers = layers
        self.heads = heads
        self.head_size = head_size

    @abstractmethod
    def encode(self, tokens: Tensor, mask: Tensor) -> list[Tensor]:
        """The cross-attention key and value of each decoder layer."""

    @abstractmethod
    def decode(
        self, tokens: Tensor, mask: Tensor, cross: Sequence[Tensor], past: Sequence[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        """The final state after each of the tokens, and the self-attention cache with the tokens added."""


def split_heads(states: Tensor, heads: int, head_size: int) -> Tensor:
    return states.reshape(states.shape[0], -1, heads, head_size).transpose(1, 2)


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, heads: int, head_size: int) -> Tensor:
    """Attention for a query of [rows, tokens, width].

    The query may have several consecutive rows for each row of keys. That lets the beams of a sentence
    share one copy of its cross-attention cache.
    """
    grouped = query.reshape(key.shape[0], -1, heads, head_size).transpose(1, 2)
    weights = torch.softmax(grouped @ key.transpose(2, 3) + bias, dim=-1)
    return (weights @ value).transpose(1, 2).reshape(query.shape[0], -1, heads * head_size)


def padding_bias(mask: Tensor) -> Tensor:
    return (1.0 - mask[:, None, None, :].float()) * HIDDEN


def positions(tokens: Tensor, seen: int) -> Tensor:
    return torch.arange(tokens.shape[1]) + seen


def distances(tokens: Tensor, seen: int) -> Tensor:
    """How far each key lies ahead of each of the tokens, as [tokens, seen + tokens]."""
    return torch.arange(seen + tokens.shape[1])[None, :] - positions(tokens, seen)[:, None]


def causal_bias(distance: Tensor) -> Tensor:
    return (distance > 0).float() * HIDDEN
