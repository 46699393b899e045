"""The projection onto the vocabulary, cut down to the tokens that a style needs."""

from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from .job import Pairs
from .seq2seq import HIDDEN

# Vocabularies are in order of frequency, so these are the special tokens and the commonest words.
COMMON_TOKENS = 4096


def choose(tokenizer: Tokenizer, pairs: Pairs) -> list[int]:
    """The style's tokens and the common ones, or none if that is most of the vocabulary."""
    kept = set(range(COMMON_TOKENS))
    for pair in pairs:
        kept.update(tokenizer.encode(pair.stylized).ids)
    return sorted(kept) if 2 * len(kept) < tokenizer.get_vocab_size() else []


class Head(torch.nn.Module):
    """Scores the shortlist, and each sentence's extra tokens. An empty shortlist is the whole vocabulary."""

    def __init__(self, model: Any, shortlist: list[int]) -> None:
        super().__init__()
        self.table = model.get_output_embeddings().weight
        self.biases = getattr(model, "final_logits_bias", torch.zeros(1, len(self.table)))[0].clone()
        self.tokens = torch.tensor(shortlist or range(len(self.table)))
        # Only parameters are exported as weights, and so quantized.
        self.weight = torch.nn.Parameter(self.table[self.tokens].T.contiguous(), requires_grad=False)
        self.bias = self.biases[self.tokens]
        self.biases[model.config.pad_token_id] = HIDDEN  # which fills the rows of extra tokens

    def best(self, states: Tensor, extra: Tensor, top: Tensor) -> list[Tensor]:
        """The log probabilities and ids of the top tokens, which are all that a search needs."""
        by_sentence = states.reshape(extra.shape[0], -1, self.table.shape[1])
        own = by_sentence @ torch.nn.functional.embedding(extra, self.table).transpose(1, 2)
        own = (own + self.biases[extra][:, None]).reshape(states.shape[0], states.shape[1], -1)
        logits = torch.cat([states @ self.weight + self.bias, own], dim=-1)
        log_probs, places = torch.topk(torch.log_softmax(logits, dim=-1), top)
        tokens = torch.cat([self.tokens[None].expand(extra.shape[0], -1), extra], dim=1)
        return [log_probs, tokens.gather(1, places.reshape(extra.shape[0], -1)).reshape(places.shape)]
