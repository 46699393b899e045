"""BART's encoder and decoder step, in a form that can be exported."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .seq2seq import Seq2Seq, attend, causal_bias, distances, padding_bias, positions, split_heads


class Bart(Seq2Seq):
    def __init__(self, model: Any) -> None:
        heads = model.config.decoder_attention_heads
        super().__init__(model, model.config.decoder_layers, heads, model.config.d_model // heads)

    def encode(self, tokens: Tensor, mask: Tensor) -> list[Tensor]:
        encoder, decoder = self.model.model.encoder, self.model.model.decoder
        bias = padding_bias(mask)
        states = _embed(encoder, tokens, 0)
        for layer in encoder.layers:
            key, value = _project(layer.self_attn, states)
            states = layer.self_attn_layer_norm(states + _attend(layer.self_attn, states, key, value, bias))
            states = _feed_forward(layer, states)
        return [part for layer in decoder.layers for part in _project(layer.encoder_attn, states)]

    def decode(
        self, tokens: Tensor, mask: Tensor, cross: Sequence[Tensor], past: Sequence[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        decoder = self.model.model.decoder
        seen = past[0].shape[2]
        own_bias, source_bias = causal_bias(distances(tokens, seen)), padding_bias(mask)
        states = _embed(decoder, tokens, seen)
        present = []
        for index, layer in enumerate(decoder.layers):
            key, value = _project(layer.self_attn, states)
            key, value = torch.cat([past[2 * index], key], 2), torch.cat([past[2 * index + 1], value], 2)
            present += [key, value]
            states = layer.self_attn_layer_norm(
                states + _attend(layer.self_attn, states, key, value, own_bias)
            )
            attended = _attend(
                layer.encoder_attn, states, cross[2 * index], cross[2 * index + 1], source_bias
            )
            states = _feed_forward(layer, layer.encoder_attn_layer_norm(states + attended))
        return states, present


def _embed(stack: Any, tokens: Tensor, seen: int) -> Tensor:
    table = stack.embed_positions
    places = torch.nn.functional.embedding(positions(tokens, seen) + table.offset, table.weight)
    return stack.layernorm_embedding(stack.embed_tokens(tokens) + places)


def _project(attention: Any, states: Tensor) -> list[Tensor]:
    parts = (attention.k_proj, attention.v_proj)
    return [split_heads(part(states), attention.num_heads, attention.head_dim) for part in parts]


def _attend(attention: Any, states: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    query = attention.q_proj(states) * attention.scaling
    return attention.out_proj(attend(query, key, value, bias, attention.num_heads, attention.head_dim))


def _feed_forward(layer: Any, states: Tensor) -> Tensor:
    return layer.final_layer_norm(states + layer.fc2(layer.activation_fn(layer.fc1(states))))
