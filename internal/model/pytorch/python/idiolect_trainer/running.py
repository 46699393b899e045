"""Runs an adapter for the parent's search, so that a job on a GPU does not wait for the CPU."""

import json
import socket
from pathlib import Path
from typing import Any

import peft
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForCausalLM

from . import events, folders
from .device import Device

STEP_TOKENS = 8192


def load(base: Path, adapter: Path, device: Device) -> Any:
    model = folders.load_model(
        AutoModelForCausalLM, base, (), torch.bfloat16 if device.bf16 else torch.float32
    )
    peft.PeftModel.from_pretrained(model, adapter)  # which puts its layers in the model
    return model.to(device.kind).eval()


@torch.inference_mode()
def log_probs(model: Any, prompts: list[list[int]]) -> Tensor:
    """Of the token after each prompt. A card reads them again at each step, which spares a cache."""
    ids = pad_sequence([torch.tensor(prompt) for prompt in prompts], batch_first=True).to(model.device)
    lasts = torch.tensor([len(prompt) - 1 for prompt in prompts], device=model.device)
    rows, states = max(1, STEP_TOKENS // ids.shape[1]), []
    for some, last in zip(ids.split(rows), lasts.split(rows), strict=True):
        # The padding comes after all that is read, so it needs no mask.
        states.append(model.model(input_ids=some, use_cache=False).last_hidden_state[range(len(some)), last])
    return model.lm_head(torch.cat(states)).float().log_softmax(-1)


def answer(model: Any, address: str) -> None:
    """Answers each line of a Unix socket with a line, until the parent closes it."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        for request in map(json.loads, connection.makefile()):
            scores = log_probs(model, request["prompts"])
            top = scores.topk(min(request["top"], scores.shape[1]))
            places = zip(top.indices.tolist(), top.values.tolist(), strict=True)
            rows = [[{"Tokens": tokens, "LogProbs": values}] for tokens, values in places]
            connection.sendall(json.dumps(rows).encode() + b"\n")
            events.progress("run")  # a trainer that is silent for long counts as hung
