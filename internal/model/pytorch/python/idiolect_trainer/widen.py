"""Trains through frozen bf16 weights on a device that has no fast bf16 products.

The whole model in fp32 would take twice the memory, so each layer is widened only while it multiplies.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor


def install(model: Any) -> None:
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.forward = partial(_linear, module)  # type: ignore[method-assign]
    model.get_input_embeddings().register_forward_hook(lambda _module, _ids, states: states.float())


def _linear(layer: Any, states: Tensor) -> Tensor:
    product = _Product.apply(states, layer.weight)
    return product if layer.bias is None else product + layer.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(weight)
        return states @ weight.float().T

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient @ context.saved_tensors[0].float(), None
