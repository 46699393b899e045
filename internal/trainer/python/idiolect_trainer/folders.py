"""Reads a base model's folder and writes a checkpoint's."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer

from .events import TrainerError
from .job import Job

FORMAT = 1


def architecture(base: Path) -> str:
    try:
        return str(json.loads((base / "config.json").read_text(encoding="utf-8"))["model_type"])
    except (KeyError, TypeError, ValueError) as error:
        raise TrainerError(f"{base / 'config.json'} is not a transformers configuration: {error}") from error


def load_model(auto_class: Any, base: Path, new_layers: tuple[str, ...] = (), **options: object) -> Any:
    """Loads the base in fp32. Only the named layers may be absent from it and start at random."""
    try:
        model, report = auto_class.from_pretrained(
            base,
            dtype=torch.float32,
            local_files_only=True,
            trust_remote_code=False,
            use_safetensors=True,
            output_loading_info=True,
            **options,
        )
    except (OSError, RuntimeError, SafetensorError, ValueError) as error:
        raise TrainerError(f"cannot load the model in {base}: {error}") from error
    missing = sorted(key for key in report["missing_keys"] if not any(layer in key for layer in new_layers))
    if missing:
        raise TrainerError(f"{base} lacks {len(missing)} weights, such as {missing[0]}: fetch it again")
    return model


def load_tokenizer(base: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def begin(job: Job, model: Any) -> None:
    """Writes the tokenizer, and the weights that a later job continues from."""
    job.out_dir.mkdir(parents=True, exist_ok=True)
    (job.out_dir / "model.json").unlink(missing_ok=True)
    weights = job.out_dir / "weights"
    model.save_pretrained(weights)
    shutil.copyfile(job.base / "tokenizer.json", job.out_dir / "tokenizer.json")
    for name in ("tokenizer.json", "tokenizer_config.json"):
        if (job.base / name).exists():
            shutil.copyfile(job.base / name, weights / name)


def finish(job: Job, model: Any, **fields: object) -> None:
    """Writes model.json. It comes last, so a folder that has one is complete."""
    manifest = {
        "format": FORMAT,
        "kind": job.kind,
        "architecture": model.config.model_type,
        "precision": job.precision,
        "pad_id": model.config.pad_token_id,
        **fields,
    }
    partial = job.out_dir / "model.json.partial"
    partial.write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    partial.replace(job.out_dir / "model.json")
