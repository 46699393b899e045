"""T5's encoder and decoder step, in a form that can be exported."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .seq2seq import Seq2Seq, attend, causal_bias, distances, padding_bias, split_heads


class T5(Seq2Seq):
    def __init__(self, model: Any) -> None:
        config = model.config
        super().__init__(model, config.num_decoder_layers, config.num_heads, config.d_kv)
        self.reach = config.relative_attention_max_distance
        self.encoder_bias = self._bias_by_distance(model.encoder)
        self.decoder_bias = self._bias_by_distance(model.decoder)

    def encode(self, tokens: Tensor, mask: Tensor) -> list[Tensor]:
        encoder = self.model.encoder
        bias = self._position_bias(self.encoder_bias, distances(tokens, 0)) + padding_bias(mask)
        states = encoder.embed_tokens(tokens)
        for block in encoder.block:
            own, feed_forward = block.layer
            normed = own.layer_norm(states)
            key, value = self._project(own.SelfAttention, normed)
            states = feed_forward(states + self._attend(own.SelfAttention, normed, key, value, bias))
        states = encoder.final_layer_norm(states)
        blocks = self.model.decoder.block
        return [part for block in blocks for part in self._project(block.layer[1].EncDecAttention, states)]

    def decode(
        self, tokens: Tensor, mask: Tensor, cross: Sequence[Tensor], past: Sequence[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        decoder = self.model.decoder
        distance = distances(tokens, past[0].shape[2])
        own_bias = self._position_bias(self.decoder_bias, distance) + causal_bias(distance)
        source_bias = padding_bias(mask)
        states = decoder.embed_tokens(tokens)
        present = []
        for index, block in enumerate(decoder.block):
            own, source, feed_forward = block.layer
            normed = own.layer_norm(states)
            key, value = self._project(own.SelfAttention, normed)
            key, value = torch.cat([past[2 * index], key], 2), torch.cat([past[2 * index + 1], value], 2)
            present += [key, value]
            states = states + self._attend(own.SelfAttention, normed, key, value, own_bias)
            key, value = cross[2 * index], cross[2 * index + 1]
            normed = source.layer_norm(states)
            states = feed_forward(
                states + self._attend(source.EncDecAttention, normed, key, value, source_bias)
            )
        states = decoder.final_layer_norm(states)
        if self.model.config.model_type == "t5" and self.model.config.scale_decoder_outputs:
            states = states * self.model.config.d_model**-0.5
        return states, present

    def _bias_by_distance(self, stack: Any) -> Tensor:
        """The relative position bias as [distance + reach, heads]. It is constant beyond the reach."""
        attention = stack.block[0].layer[0].SelfAttention
        bias = attention.compute_bias(self.reach + 1, 2 * self.reach + 1)
        return bias[0, :, self.reach, :].T.contiguous()

    def _position_bias(self, table: Tensor, distance: Tensor) -> Tensor:
        rows = distance.clamp(-self.reach, self.reach) + self.reach
        return torch.nn.functional.embedding(rows, table).permute(2, 0, 1)[None]

    def _project(self, attention: Any, states: Tensor) -> list[Tensor]:
        return [split_heads(part(states), self.heads, self.head_size) for part in (attention.k, attention.v)]

    def _attend(self, attention: Any, states: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        return attention.o(attend(attention.q(states), key, value, bias, self.heads, self.head_size))
