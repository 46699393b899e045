"""Chooses where to train."""

import platform
from dataclasses import dataclass

import torch

from .events import TrainerError


@dataclass(frozen=True)
class Device:
    kind: str
    name: str
    bf16: bool

    def __str__(self) -> str:
        return f"{self.kind} ({self.name}, {'bf16' if self.bf16 else 'fp32'})"


def choose(want: str) -> Device:
    if want not in ("auto", "cuda", "mps", "cpu"):
        raise TrainerError(f"unknown device {want!r}: set train.device to auto, cuda, mps or cpu")
    if want in ("auto", "cuda") and torch.cuda.is_available():
        # Older cards emulate bf16, which is slower than fp32.
        bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return Device("cuda", torch.cuda.get_device_name(), bf16)
    if want in ("auto", "mps") and torch.backends.mps.is_available():
        return Device("mps", "Apple GPU", False)
    if want == "cuda":
        cause = (
            "PyTorch finds no CUDA GPU: check the driver with nvidia-smi"
            if torch.backends.cuda.is_built()
            else "this PyTorch was built without CUDA: install a CUDA build"
        )
        raise TrainerError(f"train.device is cuda, but {cause}, or set train.device to auto or cpu")
    if want == "mps":
        raise TrainerError("train.device is mps, but PyTorch finds no Apple GPU: set it to auto or cpu")
    bf16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return Device("cpu", f"{platform.machine()}, {torch.get_num_threads()} threads", bf16)
