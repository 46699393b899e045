"""Trains the default generator: a LoRA adapter on a causal language model, which stays as it is."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import peft
import torch
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import save_file
from torch import Tensor
from transformers import AutoModelForCausalLM

from . import events, folders, loop, settings, widen
from .batches import IGNORED_LABEL, Example
from .device import Device
from .encoding import Encoder
from .events import TrainerError
from .job import Job, Pair, Result

RANK, ALPHA = 16, 32

MAX_SOURCE_TOKENS = 192  # about 140 words
MAX_OUTPUT_TOKENS = 320

# A token's log odds between the pairs' sides are smoothed by so many sightings, and kept beyond this size.
SMOOTHING, LEAST_ODDS = 2, 0.1


def train(job: Job, device: Device) -> Result:
    if job.contrastive:
        raise TrainerError(
            "the contrastive loss is for BART and T5: set train.base to one, or train.contrastive to 0"
        )
    base = folders.load_model(AutoModelForCausalLM, job.base, (), torch.bfloat16)
    tokenizer = folders.load_tokenizer(job.base)
    config = base.config
    ends = config.eos_token_id
    end = ends[0] if isinstance(ends, list) else ends
    # A model parks its attention on the first token, so that is no word of the sentence.
    opening = [end if config.bos_token_id is None else config.bos_token_id]
    config.use_cache, config.pad_token_id = False, end

    def tokens(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False).ids

    closing = tokens("\n")
    encoder = Encoder(job, tokenizer, han=True)

    def encode(pair: Pair, fitted: Pair) -> Example:
        # With a space before it, the first word is the same token on both sides, and so can be copied.
        source = encoder.prefixes.get(pair.style, []) + tokens(" " + fitted.neutral)
        return Example(opening + source + closing, [*tokens(" " + fitted.stylized), end])

    # From a loose pair it would learn to invent. They are taken only where there is nothing else.
    picky = any(pair.fit != "loose" for pair in job.training_pairs())

    def taken(pairs: Iterable[Pair]) -> Iterable[Pair]:
        return (pair for pair in pairs if not picky or pair.fit != "loose")

    examples, validation, skipped = encoder.examples(
        taken(job.training_pairs()), taken(job.validation), encode, MAX_OUTPUT_TOKENS
    )
    if not device.bf16:
        widen.install(base)
    if job.parent:
        model: Any = peft.PeftModel.from_pretrained(base, job.parent, is_trainable=True)
    else:
        lora = peft.LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules="all-linear", task_type="CAUSAL_LM")
        model = peft.get_peft_model(base, lora)
    chosen = settings.for_adapter(job, device, examples)
    if device.kind == "cpu":  # which keeps the default base within 8 GB
        job = replace(job, splits=job.splits * (2 if device.bf16 else 4))
    with disable_input_dtype_casting(model):
        result = loop.fit(Packed(base), job, device, chosen, examples, validation, skipped)

    events.progress("export", "saving the adapter")
    folders.begin(job, tokenizer)
    _save(model, job)
    folders.finish(
        job,
        base,
        format=folders.ADAPTER_FORMAT,
        precision="int8",
        base_sha256=folders.digest(job.base),
        eos_id=end,
        opening=opening,
        closing=closing,
        max_source_tokens=MAX_SOURCE_TOKENS,
        max_output_tokens=MAX_OUTPUT_TOKENS,
        odds=_odds(taken(job.new + job.earlier), tokens),
        **encoder.description(),
    )
    return result


class Packed(torch.nn.Module):
    """Lays a batch end to end, so that no time goes to padding, and scores only the targets' tokens."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self.config = model, model.config

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> SimpleNamespace:
        targets = torch.cat([torch.full_like(input_ids, IGNORED_LABEL), labels], dim=1)
        real = torch.cat([attention_mask.bool(), labels != IGNORED_LABEL], dim=1)
        ids, positions = torch.cat([input_ids, labels], dim=1)[real], (real.cumsum(1) - 1)[real]
        targets = targets[real].roll(-1)
        read = positions.roll(-1) > 0  # nothing follows the end of a target
        ids, positions, targets = ids[read], positions[read], targets[read]
        # transformers keeps attention within each run of positions.
        states = self.model.model(input_ids=ids[None], position_ids=positions[None]).last_hidden_state[0]
        scored = targets != IGNORED_LABEL
        logits = self.model.lm_head(states[scored]).float()
        return SimpleNamespace(loss=torch.nn.functional.cross_entropy(logits, targets[scored]))


def _save(model: Any, job: Job) -> None:
    """In PEFT's own layout, without the folder of this machine's base."""
    weights = peft.get_peft_model_state_dict(model, save_embedding_layers=False)
    halved = {name: weight.to(torch.bfloat16).contiguous() for name, weight in weights.items()}
    save_file(halved, job.out_dir / "adapter_model.safetensors", metadata={"format": "pt"})
    config = model.peft_config["default"]
    config.base_model_name_or_path, config.inference_mode = None, True
    config.target_modules = sorted(config.target_modules)
    config.save_pretrained(job.out_dir)


def _odds(pairs: Iterable[Pair], tokens: Callable[[str], list[int]]) -> dict[str, dict[int, float]]:
    """By style, the log odds of each token between the stylized and the neutral sides, for the push."""
    counts: defaultdict[str, tuple[Counter[int], Counter[int]]] = defaultdict(lambda: (Counter(), Counter()))
    for number, pair in enumerate(pairs, 1):
        if number % 10_000 == 0:  # a job that is silent for long counts as hung
            events.progress("export")
        for side, text in zip(counts[pair.style], pair.sides, strict=True):
            side.update(tokens(" " + text))
    odds = {}
    for style, (neutral, stylized) in counts.items():
        own = {t: math.log((stylized[t] + SMOOTHING) / (neutral[t] + SMOOTHING)) for t in neutral + stylized}
        odds[style] = {token: round(value, 2) for token, value in own.items() if abs(value) >= LEAST_ODDS}
    return odds
