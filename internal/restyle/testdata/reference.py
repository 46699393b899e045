"""Answers a JSON request on stdin with what transformers computes, for the Go tests to compare with."""

import json
import shutil
import sys
from pathlib import Path

import peft
import torch
from idiolect_trainer import batches, export, shortlist, widen
from idiolect_trainer.adapter import Packed
from idiolect_trainer.folders import load_tokenizer
from idiolect_trainer.job import Pair
from idiolect_trainer.placeholders import Vocabulary
from idiolect_trainer.t5 import T5
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM


def generate(folder: str, sources: list[list[int]], limits: list[int], prefix: list[int]) -> dict:
    """The tokens after the prefix, for each number of beams and each source."""
    model = AutoModelForSeq2SeqLM.from_pretrained(Path(folder, "weights"))
    return {
        beams: [
            model.generate(
                torch.tensor([source]),
                decoder_input_ids=torch.tensor([prefix]),
                num_beams=beams,
                max_new_tokens=limit,
            )[0, len(prefix) :].tolist()
            for source, limit in zip(sources, limits, strict=True)
        ]
        for beams in (1, 3)
    }


def fit(folder: str, pairs: list[dict[str, str]]) -> list[dict[str, str] | None]:
    """The pairs as training would show them to the model."""
    vocabulary = Vocabulary(load_tokenizer(Path(folder)), [])
    fitted = (vocabulary.fit(Pair(**pair), None) for pair in pairs)
    return [{"neutral": pair.neutral, "stylized": pair.stylized} if pair else None for pair in fitted]


def to_int8(folder: str, out: str, pairs: list[dict[str, str]]) -> None:
    """Exports the same T5 weights as a job in int8 would have."""
    listed = shortlist.choose(load_tokenizer(Path(folder)), [Pair(**pair) for pair in pairs])
    model = AutoModelForSeq2SeqLM.from_pretrained(Path(folder, "weights")).requires_grad_(False)
    export.generator(T5(model), listed, Path(out), "int8")
    shutil.copy(Path(folder, "tokenizer.json"), out)
    manifest = json.loads(Path(folder, "model.json").read_text()) | {"precision": "int8", "shortlist": listed}
    Path(out, "model.json").write_text(json.dumps(manifest))


def adapted(base: str, folder: str, steps: list[dict[str, list[int]]]) -> list[list[float]]:
    """The log probabilities of each step's tokens after those that it has seen."""
    model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    model = peft.PeftModel.from_pretrained(model, folder)
    return [
        model(torch.tensor([step["seen"]])).logits[0, -1].log_softmax(0)[step["tokens"]].tolist()
        for step in steps
    ]


def packed(base: str) -> list[float]:
    """The loss of a batch as training lays it out, and as transformers gives it for each example."""
    model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32, use_cache=False)
    examples = [batches.Example([1, 7, 8, 9], [5, 2]), batches.Example([1, 6], [9, 8, 7, 4, 2])]
    apart = sum(
        model(torch.tensor([source + labels]), labels=torch.tensor([[-100] * len(source) + labels])).loss
        * len(labels)
        for source, labels, _ in examples
    )
    together = Packed(model)(**batches.tensors(examples, 2, "cpu")).loss
    return [together.item(), apart.item() / batches.label_count(examples)]


def widened(base: str) -> list[float]:
    """How far an adapter's gradients are from those through a base in fp32, and their size."""
    gradients, tokens = [], torch.tensor([[1, 7, 8, 9, 5, 2]])
    for dtype in (torch.float32, torch.bfloat16):
        model = AutoModelForCausalLM.from_pretrained(base, dtype=dtype)
        if dtype == torch.bfloat16:
            widen.install(model)
        torch.manual_seed(0)
        model = peft.get_peft_model(model, peft.LoraConfig(target_modules="all-linear"))
        trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
        for parameter in trained:
            parameter.normal_(std=0.05)
        with torch.enable_grad():
            model(tokens, labels=tokens).loss.backward()
        gradients.append(torch.cat([parameter.grad.flatten() for parameter in trained]))
    return [(gradients[0] - gradients[1]).norm().item(), gradients[0].norm().item()]


functions = {function.__name__: function for function in (generate, fit, to_int8, adapted, packed, widened)}
with torch.no_grad():
    json.dump([functions[call["name"]](**call["args"]) for call in json.load(sys.stdin)], sys.stdout)
