"""Compares the engine with the plain model, on the device that it takes. Any weights will do."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
import transformers

from . import engine

PROMPTS, SHARED_TOKENS, OWN_TOKENS = 64, 300, 24
COMPARED = 4
# How much less likely than the plain model's best the engine's tokens may be, in nats on average.
MOST_GAP = 0.1


def check(folder: Path) -> dict[str, object]:
    model = engine.load(folder)
    vocabulary, rng = range(4, model.config.vocab_size), random.Random(0)
    shared = rng.choices(vocabulary, k=SHARED_TOKENS)
    prompts = [shared + rng.choices(vocabulary, k=OWN_TOKENS) for _ in range(PROMPTS)]
    generate, _ = engine.start(model, [model.config.eos_token_id])
    generate(prompts[0], 1, 0, None)
    began = time.monotonic()
    with ThreadPoolExecutor(PROMPTS) as pool:
        answers = list(pool.map(lambda prompt: generate(prompt, OWN_TOKENS, 0, None), prompts))
    pace = PROMPTS / (time.monotonic() - began)

    plain = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    gaps = []
    for prompt, answer in zip(prompts[:COMPARED], answers, strict=False):
        with torch.no_grad():
            logits = plain(torch.tensor([prompt + answer])).logits[0, len(prompt) - 1 : -1]
        gaps.append(logits.amax(1) - logits[range(len(answer)), answer])
    gap, batches = torch.cat(gaps).mean().item(), isinstance(generate, engine.Batching)
    gpu = torch.accelerator.current_accelerator(check_available=True)
    state = (
        f"on {model.device.type}, {'in' if batches else 'without'} batches, it answers {pace:.0f} prompts a "
        f"second, with tokens within {gap:.2g} nats of the plain model's best, and must be within {MOST_GAP}"
    )
    ok = batches and gap <= MOST_GAP and (gpu is None or model.device.type == gpu.type)
    return {"part": "teacher", "state": state, "ok": ok}
