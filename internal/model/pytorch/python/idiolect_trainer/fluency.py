"""Tunes a small language model on a style's sentences, so that its perplexity does not punish the style."""

from collections.abc import Iterable

from transformers import AutoModelForCausalLM

from . import batches, events, export, folders, loop, settings
from .batches import Example
from .device import Device
from .events import TrainerError
from .job import Job, Pair, Result

MAX_TOKENS = 256


def train(job: Job, device: Device) -> Result:
    if folders.architecture(job.base) != "gpt2":
        raise TrainerError(f"{job.base} holds no GPT-2 model: set eval.language_model to one")
    model = folders.load_model(AutoModelForCausalLM, job.base, attn_implementation="eager")
    end = model.config.pad_token_id = model.config.eos_token_id
    model.config.use_cache = False
    tokenizer = folders.load_tokenizer(job.base)

    def encode(pairs: Iterable[Pair]) -> list[Example]:
        rows = ([end, *tokenizer.encode(pair.stylized).ids, end][:MAX_TOKENS] for pair in pairs)
        return [Example(row, row) for row in rows]

    examples = encode(job.training_pairs())
    if device.kind == "cpu":
        model.get_input_embeddings().requires_grad_(False)
        groups = batches.sample([[example] for example in examples], settings.CPU_FLUENCY_TOKENS, job.seed)
        examples = [example for group in groups for example in group]
    chosen = settings.for_fluency(job, device, examples)
    result = loop.fit(model, job, device, chosen, examples, encode(job.validation), 0)

    events.progress("export", f"exporting to ONNX in {job.precision}")
    folders.begin(job, tokenizer)
    export.language_model(model, job.out_dir, job.precision)
    folders.finish(job, model, eos_id=end, max_source_tokens=MAX_TOKENS)
    return result
