"""Trains a compact generator: a sequence-to-sequence model, all of whose weights change."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from transformers import AutoModelForSeq2SeqLM, GenerationConfig

from . import events, export, folders, loop, negatives, settings, shortlist
from .bart import Bart
from .batches import Example
from .contrastive import Contrastive
from .device import Device
from .encoding import Encoder
from .events import TrainerError
from .extend import extended
from .job import Job, Pair, Result
from .seq2seq import Seq2Seq
from .settings import Recipe
from .spool import Spool
from .t5 import T5

BART = Recipe(gpu_rate=4e-5, cpu_rate=1e-4, cpu_rate_on_small_data=1e-4)
# T5 was pretrained with relative rates, and its tensors differ in size twentyfold, so one rate is too slow
# for some or too fast for others. Training its embeddings costs time and raises the validation loss.
T5_FAMILY = Recipe(
    gpu_rate=2e-3, cpu_rate=5e-3, cpu_rate_on_small_data=6e-3, relative_rate=True, trains_embeddings=False
)

# The one table of the kinds of generator: each one's exportable form, and how it is trained.
ARCHITECTURES: dict[str, tuple[Callable[[Any], Seq2Seq], Recipe]] = {
    "bart": (Bart, BART),
    "t5": (T5, T5_FAMILY),
    "mt5": (T5, T5_FAMILY),
}

MAX_TOKENS = 256  # on either side of a training pair
MAX_OUTPUT_TOKENS = 512
SOURCE_TOKENS = (48, 128)  # bounds on the length at which serving splits a sentence

# A model that cannot tell which pairs leave something out learns to drop whatever it is unsure of. So
# those are set as another task, which serving never asks for.
SHORTEN = "summarize: "
# So are the pairs whose sides do not say the same, from which it would learn to invent.
LOOSEN = "paraphrase: "


def train(job: Job, device: Device) -> Result:
    architecture = folders.architecture(job.base)
    if architecture not in ARCHITECTURES:
        known = ", ".join([*folders.CAUSAL, *ARCHITECTURES])
        raise TrainerError(f"{job.base} holds a {architecture} model: set train.base to one of {known}")
    exportable, recipe = ARCHITECTURES[architecture]
    # On a CPU, the fused attention's backward pass is the slower for sentences.
    attention = {"attn_implementation": "eager"} if device.kind == "cpu" else {}
    model = folders.load_model(AutoModelForSeq2SeqLM, job.base, (), **attention)
    model.config.use_cache = False
    positions = getattr(model.config, "max_position_embeddings", MAX_OUTPUT_TOKENS + 2)
    limit = min(MAX_TOKENS, positions)

    tokenizer = folders.load_tokenizer(job.base)
    if job.extend_vocabulary:
        tokenizer = extended(tokenizer, job.new + job.earlier)
    encoder = Encoder(job, tokenizer)
    opening = tokenizer.encode("").ids[:-1]  # BART's <s>; T5 has none

    def encode(pair: Pair, fitted: Pair) -> Example:
        source, target = (tokenizer.encode(side).ids for side in fitted.sides)
        source[len(opening) : len(opening)] = encoder.prefixes.get(pair.style, [])
        # A placeholder in the reference alone would give it away.
        contrasts = pair.positive and pair.negatives and fitted.stylized == pair.stylized
        rivals = (pair.positive, *pair.negatives) if contrasts else ()
        return Example(source, target, tuple(tokenizer.encode(text).ids[:limit] for text in rivals))

    pairs: Iterable[Pair] = job.training_pairs()
    if job.contrastive:
        pairs = negatives.added(job, device, list(pairs))
    usual = _usual_ratios(job.training_pairs())
    examples, validation, skipped = encoder.examples(
        _marked(pairs, usual), _marked(job.validation, usual), encode, limit
    )

    if not recipe.trains_embeddings and not job.extend_vocabulary:
        model.get_input_embeddings().requires_grad_(False)
    chosen = settings.for_generator(job, device, recipe, examples)
    objective = model
    if job.contrastive:
        contrasted = sum(1 for example in examples if example.rivals)
        events.progress("load", f"{contrasted} of {len(examples)} examples have a positive and a negative")
        objective = Contrastive(model, job.contrastive)
    result = loop.fit(objective, job, device, chosen, examples, validation, skipped)

    events.progress("export", f"exporting to ONNX in {job.precision}")
    config = model.config
    config.use_cache = True
    # The base's own decoding settings belong to other tasks, such as summaries.
    model.generation_config = GenerationConfig(
        decoder_start_token_id=config.decoder_start_token_id,
        eos_token_id=config.eos_token_id,
        pad_token_id=config.pad_token_id,
    )
    folders.begin(job, tokenizer)
    folders.keep_weights(job, model)
    network = exportable(model)
    listed = shortlist.choose(tokenizer, job.new + job.earlier) if job.precision == "int8" else []
    export.generator(network, listed, job.out_dir, job.precision)
    folders.finish(
        job,
        model,
        eos_id=config.eos_token_id,
        decoder_prefix=[config.decoder_start_token_id, *opening],
        layers=network.layers,
        heads=network.heads,
        head_size=network.head_size,
        max_source_tokens=min(limit, _source_limit(examples)),
        max_output_tokens=min(MAX_OUTPUT_TOKENS, positions - 2),
        shortlist=listed,
        **encoder.description(),
    )
    return result


def _usual_ratios(pairs: Iterable[Pair]) -> dict[str, float]:
    ratios: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
    for pair in pairs:
        ratios[pair.style].append(_length_ratio(pair))
    return {style: min(1.0, float(np.median(own, overwrite_input=True))) for style, own in ratios.items()}


def _length_ratio(pair: Pair) -> float:
    return len(pair.stylized) / max(1, len(pair.neutral))


def _marked(pairs: Iterable[Pair], usual: dict[str, float]) -> Iterable[Pair]:
    """Marks the pairs that shorten more than is usual. A terse style keeps half of its pairs unmarked."""

    def task(pair: Pair) -> str:
        if pair.fit:
            return LOOSEN if pair.fit == "loose" else ""
        return SHORTEN if 0 < _length_ratio(pair) < usual.get(pair.style, 1) else ""

    return (pair._replace(neutral=task(pair) + pair.neutral) for pair in pairs)


def _source_limit(examples: Spool) -> int:
    """A model drops words from input much longer than it was trained on, so serving splits it there."""
    lengths = sorted(len(example.source) for example in examples)
    low, high = SOURCE_TOKENS
    return max(low, min(high, lengths[len(lengths) * 995 // 1000]))
