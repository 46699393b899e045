"""Has a model multiply in int8 on an x86 CPU."""

import ctypes
import functools
import math
from typing import Any

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from . import kernels

BLOCK = 32  # channels that are mixed; 128 are no more exact


def quantize(model: Any) -> None:
    """Replaces each linear layer. The rest computes in bf16 where the CPU has that, and else in fp32."""
    able = torch.cpu.get_capabilities()
    # Without VNNI, two products are added in 16 bits, which overflows with weights beyond 63.
    vnni = able.get("avx512_vnni") or able.get("avx_vnni")
    kernel, extent = (kernels.onednn, 127) if vnni else (kernels.mlas, 63)
    for parent in list(model.modules()):
        rounder = Rounder()
        for name, child in parent.named_children():
            if type(child) is torch.nn.Linear:
                setattr(parent, name, Linear(child, kernel, extent, rounder))
                _release()
    dtype = torch.bfloat16 if able.get("avx512_bf16") else torch.float32
    for parameter in model.parameters():
        parameter.data = parameter.data.to(dtype, copy=True)  # a copy lets go of the mapped file


def _release() -> None:
    """Has glibc give back the gaps that packing leaves between the layers, which would double their size."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Rounder:
    """Rounds the input of one module's layers, once for those that share it, as the query and key do.

    Each token has its own scale, so a sentence is rounded alike whichever others share its batch.
    """

    def __init__(self) -> None:
        self.known = WeakIdKeyDictionary()

    def __call__(self, states: Tensor) -> tuple[Tensor, Tensor]:
        if states not in self.known or self.known[states][0] != states._version:
            rows = mixed(states.flatten(0, -2)).float()
            steps = _peaks(rows) / 127
            rounded = rows.mul_(1 / steps).add_(kernels.ZERO + 0.5).to(torch.int16).to(torch.uint8)
            self.known[states] = states._version, rounded, steps
        return self.known[states][1:]


class Linear(torch.nn.Module):
    """Each output's weights have their own scale."""

    def __init__(self, exact: torch.nn.Linear, kernel: kernels.Kernel, extent: int, rounder: Rounder) -> None:
        super().__init__()
        weight = mixed(exact.weight.detach().float())
        scales = _peaks(weight) / extent
        self.multiply = kernel(weight.div_(scales).round_().to(torch.int8), scales[:, 0].contiguous())
        self.bias, self.round = exact.bias, rounder

    def forward(self, states: Tensor) -> Tensor:
        rounded, steps = self.round(states)
        product = self.multiply(rounded).mul_(steps)
        if self.bias is not None:
            product += self.bias
        return product.to(states.dtype).unflatten(0, states.shape[:-1])


def mixed(rows: Tensor) -> Tensor:
    """Rotates each block of channels. Done to weights and activations, it keeps their product.

    A few of a model's channels are thirty times the rest, which would be rounded to almost nothing beside
    them. This spreads them out, as in QuaRot (Ashkboos and others, 2024).
    """
    width = math.gcd(BLOCK, rows.shape[1])
    return (rows.reshape(-1, width) @ _hadamard(width).to(rows.dtype)).view(rows.shape)


@functools.cache
def _hadamard(width: int) -> Tensor:
    if width == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1, 1], [1, -1]]) / math.sqrt(2), _hadamard(width // 2))


def _peaks(rows: Tensor) -> Tensor:
    return rows.abs().amax(1, keepdim=True).clamp_(min=1e-12)
