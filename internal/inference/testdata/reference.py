"""Answers a JSON request on stdin with what transformers computes, for the Go tests to compare with."""

import json
import shutil
import sys
from pathlib import Path

import torch
from idiolect_trainer import export, shortlist
from idiolect_trainer.folders import load_tokenizer
from idiolect_trainer.job import Pair
from idiolect_trainer.placeholders import Vocabulary
from idiolect_trainer.t5 import T5
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)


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


def embed(folder: str, texts: list[str]) -> list[list[float]]:
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    inputs = (tokenizer(text, truncation=True, max_length=256, return_tensors="pt") for text in texts)
    means = torch.cat([model(**one).last_hidden_state.mean(dim=1) for one in inputs])
    return torch.nn.functional.normalize(means).tolist()


def infer(folder: str, premises: list[str], hypotheses: list[str]) -> list[list[float]]:
    model = AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = AutoTokenizer.from_pretrained(folder)(premises, hypotheses, padding=True, return_tensors="pt")
    labels = [model.config.label2id[label] for label in ("entailment", "contradiction")]
    return model(**inputs).logits.softmax(dim=1)[:, labels].tolist()


def surprise(folder: str, texts: list[str]) -> list[float]:
    """The mean loss of each text, between two end tokens."""
    model, tokenizer = AutoModelForCausalLM.from_pretrained(folder), load_tokenizer(Path(folder))
    end = model.config.eos_token_id
    rows = (torch.tensor([[end, *tokenizer.encode(text).ids, end]]) for text in texts)
    return [model(input_ids=row, labels=row).loss.item() for row in rows]


functions = {function.__name__: function for function in (generate, fit, to_int8, embed, infer, surprise)}
with torch.no_grad():
    json.dump([functions[call["name"]](**call["args"]) for call in json.load(sys.stdin)], sys.stdout)
