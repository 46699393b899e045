"""Has attention on a CPU read a shared prefix once for several sentences.

The engine stores such a prefix once. But without flash attention it copies it out for every sentence at
every step, and scores each token against all those copies, which takes longer than the rest of the model.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface
from transformers.generation.continuous_batching import continuous_api
from transformers.integrations.sdpa_attention import sdpa_attention_forward

# Neighbouring sentences attend together while they have no more new tokens than this. A larger group
# copies the prefix less often, and scores more keys that its mask then hides.
GROUP_TOKENS = 12

SHARED_READS = 6  # about how many times longer a prompt and its answer are than the sentence's own part


class Group(NamedTuple):
    queries: slice
    keys: slice
    mask: Tensor


class SharedCache(continuous_api.PagedAttentionCache):
    """The engine lets a step read as many tokens as the cache holds, and counts a prefix for each sentence.

    With a novel's demonstrations that leaves room for ten sentences, and each step reads all the weights.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.use_prefix_sharing:
            self.max_tokens_read *= SHARED_READS


def install(model: Any) -> None:
    vars(continuous_api)["PagedAttentionCache"] = SharedCache
    AttentionInterface.register("sdpa", _attend)  # the engine takes no attention of another name
    model.register_forward_pre_hook(_regroup, with_kwargs=True)


def _regroup(_: Any, args: Any, step: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Rewrites a step to read each place in the cache once for each group that needs it."""
    if "read_index" not in step or list(step["cache"].cache_allocators) != ["full_attention"]:
        return args, step
    [places] = step["read_index"]
    if len(places) == 0:  # nothing is cached yet
        return args, step
    queries, keys = step["cu_seq_lens_q"].tolist(), step["cu_seq_lens_k"]["full_attention"].tolist()
    groups, read, total = [], [], 0
    for first, last in pairwise(_bounds(queries)):
        rows, columns = slice(queries[first], queries[last]), slice(keys[first], keys[last])
        distinct, column = places[columns].unique(return_inverse=True)
        mask = step["attention_mask"][..., rows, columns]
        merged = mask.new_empty(*mask.shape[:-1], len(distinct))
        merged.scatter_reduce_(-1, column.expand_as(mask), mask, "amax", include_self=False)
        groups.append(Group(rows, slice(total, total := total + len(distinct)), merged))
        read.append(distinct)
    return args, step | {"read_index": [torch.cat(read)], "groups": groups}


def _bounds(starts: list[int]) -> list[int]:
    """The sentence that begins each group, and then the number of sentences."""
    bounds = [0]
    for sentence in range(1, len(starts) - 1):
        if starts[sentence + 1] - starts[bounds[-1]] > GROUP_TOKENS:
            bounds.append(sentence)
    return [*bounds, len(starts) - 1]


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    groups: list[Group] | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if not groups:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    parts = [
        sdpa_attention_forward(module, query[:, :, rows], key[:, :, own], value[:, :, own], mask, **options)[
            0
        ]
        for rows, own, mask in groups
    ]
    return torch.cat(parts, dim=1), None
