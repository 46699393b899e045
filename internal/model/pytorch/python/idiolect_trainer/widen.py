"""Trains through frozen bf16 weights on a device that has no fast bf16 products.

The whole model in fp32 would take twice the memory, so each layer is widened only while it multiplies.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor

# On a CPU, so many rows are widened at a time. They are then still in its cache, which saves a quarter.
CPU_ROWS = 256


def install(model: Any) -> None:
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.forward = partial(_linear, module)
    model.get_input_embeddings().register_forward_hook(lambda _module, _ids, states: states.float())


def _linear(layer: Any, states: Tensor) -> Tensor:
    product = _Product.apply(states, layer.weight)
    return product if layer.bias is None else product + layer.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(weight)
        return torch.cat([states @ part.float().T for part in weight.split(_rows(weight))], dim=-1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        (weight,) = context.saved_tensors
        flat, rows = gradient.flatten(end_dim=-2), _rows(weight)
        total = flat.new_zeros(len(flat), weight.shape[1])
        for share, part in zip(flat.split(rows, dim=1), weight.split(rows), strict=True):
            total.addmm_(share, part.float())
        return total.unflatten(0, gradient.shape[:-1]), None


def _rows(weight: Tensor) -> int:
    return CPU_ROWS if weight.is_cpu else len(weight)
