"""Trains the classifier that tells the style (1) from neutral text (0)."""

from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification

from . import batches, events, export, folders, loop, settings
from .batches import Example
from .device import Device
from .events import TrainerError
from .job import Job, Pair, Result

MAX_TOKENS = 256
CPU_VALIDATION_TOKENS = 15_000


def train(job: Job, device: Device) -> Result:
    model = folders.load_model(
        AutoModelForSequenceClassification,
        job.base,
        new_layers=("classifier.", "pooler."),
        id2label={0: "neutral", 1: "stylized"},
        label2id={"neutral": 0, "stylized": 1},
        problem_type="single_label_classification",
        attn_implementation="eager",
    )
    if model.config.is_encoder_decoder or model.config.pad_token_id is None:
        raise TrainerError(
            f"{job.base} holds a {model.config.model_type} model: a classifier needs an encoder"
        )
    tokenizer = folders.load_tokenizer(job.base)
    pairs = list(job.training_pairs())
    training, validation = _encode(pairs, tokenizer), _encode(job.validation, tokenizer)
    skipped = len(pairs) - len(training)
    if not training:
        raise TrainerError(f"no pair can be trained on: all are longer than {MAX_TOKENS} tokens")
    if skipped:
        events.progress("load", f"skipped pairs: {skipped} longer than {MAX_TOKENS} tokens")

    if device.kind == "cpu":
        # The word embeddings are half of a small encoder's parameters, and a short run sees few of them.
        model.get_input_embeddings().requires_grad_(False)
        available = len(training)
        training = batches.sample(training, settings.CPU_CLASSIFIER_TOKENS, job.seed)
        validation = batches.sample(validation, CPU_VALIDATION_TOKENS, job.seed)
        if len(training) < available:
            events.progress("load", f"using {len(training)} of {available} pairs, the limit on a CPU")
    examples = [example for pair in training for example in pair]
    held_out = [example for pair in validation for example in pair]
    chosen = settings.for_classifier(job, device, model.config.hidden_size, examples)
    result = loop.fit(model, job, device, chosen, examples, held_out, skipped)

    events.progress("export", f"exporting to ONNX in {job.precision}")
    folders.begin(job, tokenizer)
    export.classifier(model, job.out_dir, job.precision)
    folders.finish(job, model, max_source_tokens=MAX_TOKENS)
    return result


def _encode(pairs: list[Pair], tokenizer: Tokenizer) -> list[list[Example]]:
    """Each pair's two examples. They are kept or left out together, so the classes stay balanced."""
    encoded = [[Example(tokenizer.encode(s).ids, [label]) for label, s in enumerate(p.sides)] for p in pairs]
    return [pair for pair in encoded if all(len(example.source) <= MAX_TOKENS for example in pair)]
