"""Reads a base model's folder and writes a checkpoint's."""

import hashlib
import json
import shutil
from functools import cache
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from tokenizers import BertWordPieceTokenizer, Tokenizer

from .events import TrainerError
from .job import Job

# An adapter has a format of its own, so that a release which cannot serve one says so.
FORMAT, ADAPTER_FORMAT = 1, 2

CAUSAL = ("llama", "qwen2", "qwen3")  # the architectures that take an adapter


def architecture(base: Path) -> str:
    try:
        return str(json.loads((base / "config.json").read_text(encoding="utf-8"))["model_type"])
    except (KeyError, TypeError, ValueError) as error:
        raise TrainerError(f"{base / 'config.json'} is not a transformers configuration: {error}") from error


@cache
def digest(folder: Path) -> str:
    """The SHA-256 sum of a folder's weights, one file after another."""
    total = hashlib.sha256()
    for path in sorted(folder.glob("[!.]*.safetensors")):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                total.update(block)
    return total.hexdigest()


def load_model(
    auto_class: Any,
    base: Path,
    new_layers: tuple[str, ...] = (),
    dtype: torch.dtype = torch.float32,
    **options: object,
) -> Any:
    """Only the named layers may be absent from the base and start at random."""
    try:
        model, report = auto_class.from_pretrained(
            base,
            dtype=dtype,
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
    whole = base / "tokenizer.json"
    tokenizer = Tokenizer.from_file(str(whole)) if whole.exists() else _word_pieces(base)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _word_pieces(base: Path) -> Tokenizer:
    """BERT's tokenizer from a bare vocab.txt, which is all that bart-base-chinese has."""
    config = base / "tokenizer_config.json"
    options = json.loads(config.read_text(encoding="utf-8")) if config.exists() else {}
    pieces = BertWordPieceTokenizer(str(base / "vocab.txt"), lowercase=options.get("do_lower_case", True))
    return Tokenizer.from_str(pieces.to_str())


def begin(job: Job, tokenizer: Tokenizer) -> None:
    job.out_dir.mkdir(parents=True, exist_ok=True)
    (job.out_dir / "model.json").unlink(missing_ok=True)
    tokenizer.save(str(job.out_dir / "tokenizer.json"), pretty=False)


def keep_weights(job: Job, model: Any) -> None:
    """Writes the folder that a later job continues from."""
    weights = job.out_dir / "weights"
    model.save_pretrained(weights)
    shutil.copyfile(job.out_dir / "tokenizer.json", weights / "tokenizer.json")
    if (job.base / "tokenizer_config.json").exists():
        shutil.copyfile(job.base / "tokenizer_config.json", weights / "tokenizer_config.json")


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
