"""The negatives that the trainer makes itself. The job brings those that come from a beam search."""

import bisect
import random
from pathlib import Path

import torch
from transformers import AutoModelForMaskedLM

from . import events, folders
from .device import Device
from .events import TrainerError
from .job import Job, Pair

NEAR_IN_LENGTH = 8  # how many sentences to choose among, on either side

MASKED_SHARE = 0.15
UNLIKELIEST = 20
MAX_TOKENS = 256
BATCH = 32


def added(job: Job, device: Device, pairs: list[Pair]) -> list[Pair]:
    """The pairs, each with one more negative of every kind that the job asks for."""
    rng = random.Random(job.seed)
    kinds = []
    if job.other_authors:
        kinds.append(_other_authors(pairs, rng))
    if job.mask_model:
        kinds.append(_refilled(job.mask_model, device, [pair.stylized for pair in pairs], rng))
    return [
        pair._replace(negatives=(*pair.negatives, *(kind[i] for kind in kinds if kind[i])))
        for i, pair in enumerate(pairs)
    ]


def _other_authors(pairs: list[Pair], rng: random.Random) -> list[str]:
    """Each is of about its reference's length, so that length does not give it away."""
    others = {
        style: sorted((pair.stylized for pair in pairs if pair.style != style), key=len)
        for style in {pair.style for pair in pairs}
    }
    chosen = []
    for pair in pairs:
        texts = others[pair.style]
        at = bisect.bisect(texts, len(pair.stylized), key=len)
        chosen.append(rng.choice(texts[max(0, at - NEAR_IN_LENGTH) : at + NEAR_IN_LENGTH] or [""]))
    return chosen


@torch.inference_mode()
def _refilled(base: Path, device: Device, texts: list[str], rng: random.Random) -> list[str]:
    """Replaces some words with those of the corpus that a masked language model finds least likely there.

    Its unlikeliest tokens of all are unused slots and foreign letters, which a generator cannot write.
    """
    events.progress("load", f"masking and filling {len(texts)} sentences")
    model = folders.load_model(AutoModelForMaskedLM, base).to(device.kind).eval()
    tokenizer = folders.load_tokenizer(base)
    mask = tokenizer.token_to_id("[MASK]")
    if mask is None:
        raise TrainerError(f"{base} has no [MASK] token: set train.mask_model to a BERT model")
    tokenizer.enable_truncation(MAX_TOKENS)
    encodings = tokenizer.encode_batch(texts)
    words = [
        [at for at, token in enumerate(e.tokens) if token.isalpha() and e.word_ids.count(e.word_ids[at]) == 1]
        for e in encodings
    ]
    fillers = sorted({e.ids[at] for e, places in zip(encodings, words, strict=True) for at in places})

    refilled = [""] * len(texts)
    order = sorted((i for i in range(len(texts)) if words[i]), key=lambda i: len(encodings[i]))
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        ids = torch.full((len(batch), len(encodings[batch[-1]])), model.config.pad_token_id)
        holes = [rng.sample(words[i], max(1, round(MASKED_SHARE * len(words[i])))) for i in batch]
        for row, i in enumerate(batch):
            ids[row, : len(encodings[i])] = torch.tensor(encodings[i].ids)
            ids[row, holes[row]] = mask
        ids = ids.to(device.kind)
        with torch.autocast(device.kind, dtype=torch.bfloat16, enabled=device.bf16):
            logits = model(input_ids=ids, attention_mask=ids != model.config.pad_token_id).logits
        for row, i in enumerate(batch):
            text = texts[i]
            for at in sorted(holes[row], reverse=True):
                worst = logits[row, at, fillers].argsort()[:UNLIKELIEST].tolist()
                begin, end = encodings[i].offsets[at]
                text = text[:begin] + tokenizer.id_to_token(fillers[rng.choice(worst)]) + text[end:]
            refilled[i] = text if text != texts[i] else ""
    return refilled
