"""Answers a JSON request on stdin with what transformers computes, for the Go tests to compare with."""

import json
import sys
from pathlib import Path

import torch
from idiolect_trainer.folders import load_tokenizer
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)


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


functions = {function.__name__: function for function in (embed, infer, surprise)}
with torch.no_grad():
    json.dump([functions[call["name"]](**call["args"]) for call in json.load(sys.stdin)], sys.stdout)
