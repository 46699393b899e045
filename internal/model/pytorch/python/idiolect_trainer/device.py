"""Chooses where to train."""

import platform
import shutil
import subprocess
import warnings
from dataclasses import dataclass

import torch

from .events import TrainerError


@dataclass(frozen=True)
class Device:
    kind: str
    name: str
    bf16: bool
    unusable: str = ""  # why a GPU that is there was passed over, and the remedy

    def __str__(self) -> str:
        return f"{self.kind} ({self.name}, {'bf16' if self.bf16 else 'fp32'})"


def choose(want: str) -> Device:
    if want not in ("auto", "cuda", "mps", "cpu"):
        raise TrainerError(f"unknown device {want!r}: set train.device to auto, cuda, mps or cpu")
    unusable = ""
    if want in ("auto", "cuda"):
        if not (cause := _cuda_failure()):
            return _cuda()
        if card := _card():
            unusable = (
                f"PyTorch {torch.__version__} cannot use the GPU {card} ({cause}): "
                "update the driver, or set python.interpreter to a Python whose PyTorch fits the card"
            )
        if want == "cuda":
            why = unusable or f"PyTorch finds no CUDA GPU ({cause}): check the driver with nvidia-smi"
            raise TrainerError(f"train.device is cuda, but {why}, or set train.device to auto or cpu")
    if want in ("auto", "mps") and torch.backends.mps.is_available():
        return Device("mps", "Apple GPU", False)
    if want == "mps":
        raise TrainerError("train.device is mps, but PyTorch finds no Apple GPU: set it to auto or cpu")
    bf16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return Device("cpu", f"{platform.machine()}, {torch.get_num_threads()} threads", bf16, unusable=unusable)


def _cuda() -> Device:
    # cuDNN's attention builds a plan for each new shape, and length buckets give a run hundreds of them.
    torch.backends.cuda.enable_cudnn_sdp(False)
    # Older cards emulate bf16, which is slower than fp32.
    bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    return Device("cuda", torch.cuda.get_device_name(), bf16)


def _cuda_failure() -> str:
    """Runs a kernel, because PyTorch calls a card available that its build has no code for."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device="cuda").sum().item()
    except (AssertionError, RuntimeError) as error:
        return str(error).strip().partition("\n")[0].partition(". ")[0]
    return ""


def _card() -> str:
    """The first NVIDIA card that the driver lists, or nothing."""
    if not shutil.which("nvidia-smi"):
        return ""
    listed = subprocess.run(
        ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], capture_output=True, text=True
    )
    return listed.stdout.strip().partition("\n")[0] if listed.returncode == 0 else ""
