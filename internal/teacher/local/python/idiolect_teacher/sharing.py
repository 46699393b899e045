"""Has attention on a CPU read a shared prefix once for several sentences.

The engine stores such a prefix once. But without flash attention it copies it out for every sentence at
every step, and scores each token against all those copies, which takes longer than the rest of the model.
Here the tokens attend to each shared stretch together, and to their own sentences apart, and the results
are weighed by their softmax sums, as in Hydragen (Juravsky and others, 2024).
"""

from collections import defaultdict
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface
from transformers.generation.continuous_batching import continuous_api
from transformers.integrations.sdpa_attention import sdpa_attention_forward

# Neighbouring sentences attend to their own tokens in one call while they have no more new ones than this.
# A larger group makes fewer calls, and scores more keys that its mask then hides.
GROUP_TOKENS = 4
LEAST_SHARED = 16  # a shorter stretch is not worth a call of its own

SHARED_READS = 6  # about how many times longer a prompt and its answer are than the sentence's own part


class Own(NamedTuple):
    queries: slice
    keys: slice
    mask: Tensor


class Shared(NamedTuple):
    queries: Tensor
    keys: slice


class SharedCache(continuous_api.PagedAttentionCache):
    """The engine lets a step read as many tokens as the cache holds, and counts a prefix for each sentence.

    With a novel's demonstrations that leaves room for ten sentences, and each step reads all the weights.
    """

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.use_prefix_sharing:
            self.max_tokens_read *= SHARED_READS


def raise_read_limit() -> None:
    vars(continuous_api)["PagedAttentionCache"] = SharedCache


def install(model: Any) -> None:
    AttentionInterface.register("sdpa", _attend)  # the engine takes no attention of another name
    model.register_forward_pre_hook(_regroup, with_kwargs=True)


def _regroup(_: Any, args: Any, step: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Rewrites a step to read each shared stretch of the cache once."""
    if "read_index" not in step or list(step["cache"].cache_allocators) != ["full_attention"]:
        return args, step
    [places] = step["read_index"]
    if len(places) == 0:  # nothing is cached yet
        return args, step
    queries, keys = step["cu_seq_lens_q"].tolist(), step["cu_seq_lens_k"]["full_attention"].tolist()
    read: list[int] = []

    def reading(more: list[int]) -> slice:
        read.extend(more)
        return slice(len(read) - len(more), len(read))

    shared = [
        Shared(torch.cat([torch.arange(queries[s], queries[s + 1]) for s in sentences]), reading(stretch))
        for sentences, stretch in _stretches(places.tolist(), queries, keys).items()
        if len(sentences) > 1 and len(stretch) >= LEAST_SHARED
    ]
    unshared, own = ~torch.isin(places, places.new_tensor(read)), []
    for first, last in pairwise(_bounds(queries)):
        rows = slice(queries[first], queries[last])
        columns = keys[first] + unshared[keys[first] : keys[last]].nonzero()[:, 0]
        own.append(
            Own(rows, reading(places[columns].tolist()), step["attention_mask"][..., rows, columns].float())
        )
    return args, step | {"read_index": [places.new_tensor(read)], "parts": (own, shared)}


def _stretches(places: list[int], queries: list[int], keys: list[int]) -> dict[tuple[int, ...], list[int]]:
    """The places that were cached before this step, by the sentences that read them."""
    readers, stretches = defaultdict(list), defaultdict(list)
    for sentence, (start, end) in enumerate(pairwise(keys)):
        for place in places[start : end - (queries[sentence + 1] - queries[sentence])]:
            readers[place].append(sentence)
    for place, sentences in readers.items():
        stretches[tuple(sentences)].append(place)
    return stretches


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
    parts: tuple[list[Own], list[Shared]] | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if not parts:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)

    def attend(rows: slice | Tensor, keys: slice, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The result, and the logarithm of its softmax's sum, with the tokens before the heads."""
        exact = (
            query[:, :, rows].float(),
            key[:, :, keys].float(),
            value[:, :, keys].float(),
        )  # bf16 is slower
        result, weight = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
            *exact, attn_mask=mask, scale=options.get("scaling")
        )
        return result[0].transpose(0, 1), weight[0].T[..., None]

    own, shared = parts
    results, weights = map(torch.cat, zip(*(attend(*part) for part in own), strict=True))
    for rows, keys in shared:
        result, weight = attend(rows, keys)
        before = weights[rows]
        results[rows] = results[rows].lerp_(result, (weight - before).sigmoid_())
        weights[rows] = before.logaddexp(weight)
    return results.to(query.dtype)[None], None
