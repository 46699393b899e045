"""Exports trained models to the ONNX graphs that internal/inference runs."""

import io
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor

from .quantize import quantize
from .seq2seq import Seq2Seq, causal_bias, distances, padding_bias, positions
from .shortlist import Head

OPSET = 17

# A tensor's name in the graph, with the names of the axes whose size varies.
Axes = dict[str, dict[int, str]]

SOURCE = {0: "sentences", 1: "source"}
TEXT = {"input_ids": SOURCE, "attention_mask": SOURCE}


def generator(network: Seq2Seq, shortlist: list[int], folder: Path, precision: str) -> None:
    head = Head(network.model, shortlist)

    def caches(name: str, rows: str, length: str) -> Axes:
        parts = [f"{name}_{part}_{layer}" for layer in range(network.layers) for part in ("key", "value")]
        return {part: {0: rows, 2: length} for part in parts}

    def step(tokens: Tensor, mask: Tensor, top: Tensor, extra: Tensor, *cache: Tensor) -> list[Tensor]:
        count = 2 * network.layers
        states, present = network.decode(tokens, mask, cache[:count], cache[count:])
        return [*head.best(states, extra, top[0]), *present]

    # The sample sizes differ from one another and from 1, so that tracing mistakes none for a constant.
    source = _ones(2, 5)
    cross = caches("cross", "sentences", "source")
    encoding = _Graph(network.model, network.encode, TEXT, cross)
    encoding.write(folder / "encoder.onnx", [source, source.clone()], precision)

    inputs = {"input_ids": {0: "rows", 1: "tokens"}, "attention_mask": SOURCE, "top": {}}
    inputs |= {"extra_ids": {0: "sentences", 1: "extra"}} | cross | caches("past", "rows", "past")
    best = {0: "rows", 1: "tokens", 2: "best"}
    outputs = {"log_probs": best, "token_ids": best} | caches("present", "rows", "present")
    past = [torch.zeros(4, network.heads, 7, network.head_size) for _ in cross]
    sample = [_ones(4, 3), source, torch.tensor([6]), _ones(2, 9), *network.encode(source, source), *past]
    decoding = _Graph(torch.nn.ModuleList([network.model, head]), step, inputs, outputs)
    decoding.write(folder / "decoder.onnx", sample, precision)


def classifier(model: Any, folder: Path, precision: str) -> None:
    def probability(tokens: Tensor, mask: Tensor) -> list[Tensor]:
        # transformers takes a four-dimensional mask as it is; its own masking code does not trace.
        logits = model(input_ids=tokens, attention_mask=padding_bias(mask)).logits
        return [torch.softmax(logits, dim=-1)[:, 1]]

    graph = _Graph(model, probability, TEXT, {"probability": {0: "sentences"}})
    graph.write(folder / "classifier.onnx", [_ones(2, 5), _ones(2, 5)], precision)


def encoder(model: Any, path: Path, head: str, precision: str) -> None:
    def run(tokens: Tensor, mask: Tensor, types: Tensor | None = None) -> list[Tensor]:
        if model.config.is_encoder_decoder:
            return [_bart_logits(model, tokens, mask)]
        hiding = mask if model.config.model_type == "deberta-v2" else padding_bias(mask)
        return [model(input_ids=tokens, attention_mask=hiding, token_type_ids=types)[0]]

    source = torch.full((2, 5), 7)
    inputs = {"input_ids": source, "attention_mask": torch.ones_like(source)}
    if getattr(model.config, "type_vocab_size", 1) > 1:
        inputs["token_type_ids"] = torch.zeros_like(source)
    outputs = {"logits": {0: "sentences"}} if head == "logits" else {"last_hidden_state": SOURCE}
    width = model.config.num_labels if head == "logits" else model.config.hidden_size
    graph = _Graph(model, run, dict.fromkeys(inputs, SOURCE), outputs)
    graph.write(path, [*inputs.values()], precision, width)


def _bart_logits(model: Any, tokens: Tensor, mask: Tensor) -> Tensor:
    """BART classifies a text by its decoder's state at the last token. Its own code does not trace."""
    start = torch.full_like(tokens[:, :1], model.config.decoder_start_token_id)
    states = model.model(
        input_ids=tokens,
        attention_mask=padding_bias(mask),
        decoder_input_ids=torch.cat([start, tokens[:, :-1]], dim=1),
        decoder_attention_mask=causal_bias(distances(tokens, 0))[None, None],
        use_cache=False,
    )[0]
    last = positions(tokens, 0)[None] == mask.sum(1, keepdim=True) - 1
    return model.classification_head((states * last[:, :, None]).sum(1))


def language_model(model: Any, folder: Path, precision: str) -> None:
    def log_probs(tokens: Tensor) -> list[Tensor]:
        # Padding lies at the end of a row, where the causal mask hides it.
        body, bias = model.transformer, causal_bias(distances(tokens, 0))[None, None]
        states = body.wte(tokens) + body.wpe(positions(tokens, 0))
        for block in body.h:
            states = block(states, attention_mask=bias)
        scores = torch.log_softmax(model.lm_head(body.ln_f(states[:, :-1])), dim=-1)
        return [scores.gather(2, tokens[:, 1:, None])[:, :, 0]]

    graph = _Graph(model, log_probs, {"input_ids": SOURCE}, {"log_probs": {0: "sentences", 1: "predicted"}})
    graph.write(folder / "language_model.onnx", [_ones(2, 5)], precision)


def _ones(rows: int, tokens: int) -> Tensor:
    return torch.ones(rows, tokens, dtype=torch.int64)


class _Graph(torch.nn.Module):
    """A function over a model's layers, as the module that the exporter wants."""

    def __init__(self, model: Any, run: Callable[..., list[Tensor]], inputs: Axes, outputs: Axes) -> None:
        super().__init__()
        self.model, self.run = model, run
        self.inputs, self.outputs = inputs, outputs

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.run(*inputs))

    def write(self, path: Path, sample: Sequence[Tensor], precision: str, width: int = 0) -> None:
        """A width states the size of the first output's last axis, which tracing may leave open."""
        buffer = io.BytesIO()
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            torch.onnx.export(
                self.eval(),
                tuple(sample),
                buffer,
                input_names=list(self.inputs),
                output_names=list(self.outputs),
                dynamic_axes=self.inputs | self.outputs,
                opset_version=OPSET,
                dynamo=False,
            )
        model = onnx.load_from_string(buffer.getvalue())
        if width:
            model.graph.output[0].type.tensor_type.shape.dim[-1].dim_value = width
        if precision == "int8":
            quantize(model)
        onnx.save(model, path)
