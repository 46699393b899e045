"""Writes a base with an adapter merged into it as GGUF, with the templates that llama.cpp and Ollama read."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoConfig
from transformers.modeling_rope_utils import ROPE_INIT_FUNCTIONS

from . import folders
from .events import TrainerError

ARCHITECTURES = {name: architecture for architecture, name in gguf.MODEL_ARCH_NAMES.items()}
CONTEXT = 1024

MODELFILE = """FROM ./model.gguf
TEMPLATE \"\"\"{template}\"\"\"
PARAMETER temperature 0
PARAMETER repeat_penalty 1
PARAMETER num_ctx {context}
PARAMETER num_predict {limit}
"""
LAST_MESSAGE = "{{ range $i, $_ := .Messages }}{{ if eq (len (slice $.Messages $i)) 1 }}%s{{ end }}{{ end }}"


def merge(base: Path, adapter: Path, style: str, out: Path) -> None:
    manifest = json.loads((adapter / "model.json").read_text("utf-8"))
    config, tokenizer = AutoConfig.from_pretrained(base), folders.load_tokenizer(adapter)
    writer = gguf.GGUFWriter(out / "model.gguf", config.model_type, use_temp_file=True)
    writer.add_name(style)
    _describe(writer, config)
    _vocabulary(writer, tokenizer, manifest, config.vocab_size)

    before = "".join(map(tokenizer.id_to_token, manifest["opening"]))
    before += tokenizer.decode(manifest["prefixes"].get(style, [])) + " "
    after = "".join(map(tokenizer.id_to_token, manifest["closing"]))
    writer.add_chat_template(before + "{{ messages[-1]['content'] }}" + after)
    template = LAST_MESSAGE % (before + "{{ .Content }}" + after)
    settings = {"context": CONTEXT, "limit": manifest["max_output_tokens"]}
    (out / "Modelfile").write_text(MODELFILE.format(template=template, **settings), "utf-8")

    names = gguf.get_tensor_name_map(ARCHITECTURES[config.model_type], config.num_hidden_layers)
    for name, weight in _merged(base, adapter):
        if config.model_type == "llama" and (".q_proj." in name or ".k_proj." in name):
            # llama.cpp turns neighbouring channels together, and transformers the two halves of a head.
            halves = weight.reshape(-1, 2, _head_size(config) // 2, *weight.shape[1:])
            weight = halves.transpose(1, 2).reshape(weight.shape)
        if known := names.get_name(name, try_suffixes=(".weight", ".bias")):
            writer.add_tensor(known, (weight.half() if weight.ndim > 1 else weight).numpy())
        elif not name.endswith("inv_freq"):
            raise TrainerError(f"GGUF has no place for the base's {name}: use --format peft")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _merged(base: Path, adapter: Path) -> Iterator[tuple[str, Tensor]]:
    """One weight at a time, in fp32: added in bf16, much of an adapter would be rounded away."""
    lora = json.loads((adapter / "adapter_config.json").read_text("utf-8"))
    parts = load_file(adapter / "adapter_model.safetensors")
    for path in sorted(base.glob("[!.]*.safetensors")):
        with safe_open(path, "pt") as weights:
            for name in weights.offset_keys():
                weight, stem = weights.get_tensor(name).float(), name.removesuffix("weight")
                down, up = (parts.get(f"base_model.model.{stem}lora_{side}.weight") for side in "AB")
                if down is not None and up is not None:
                    weight = weight.addmm(up.float(), down.float(), alpha=lora["lora_alpha"] / lora["r"])
                yield name, weight


def _head_size(config: Any) -> int:
    return int(getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads)


def _describe(writer: Any, config: Any) -> None:
    size, theta = _head_size(config), config.rope_parameters["rope_theta"]
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_context_length(CONTEXT)
    writer.add_vocab_size(config.vocab_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_key_length(size)
    writer.add_value_length(size)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_dimension_count(size)
    writer.add_rope_freq_base(theta)
    if config.rope_parameters["rope_type"] == "llama3":
        slowed, _ = ROPE_INIT_FUNCTIONS["llama3"](config)
        plain = theta ** (-torch.arange(0, size, 2) / size)
        writer.add_tensor("rope_freqs.weight", (plain / slowed).float().numpy())


def _vocabulary(writer: Any, tokenizer: Tokenizer, manifest: dict[str, Any], size: int) -> None:
    """The tokens around a sentence are marked as special, so that neither joins the sentence's own."""
    described = json.loads(tokenizer.to_str())
    special = {*manifest["opening"], *manifest["closing"], manifest["eos_id"]}
    special |= {token["id"] for token in described["added_tokens"]}
    tokens, kind = [*map(tokenizer.id_to_token, range(size))], gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_splitter(json.dumps(described["pre_tokenizer"])))
    writer.add_token_list([token or f"[PAD{i}]" for i, token in enumerate(tokens)])
    writer.add_token_types(
        [kind.CONTROL if i in special else kind.NORMAL if t else kind.UNUSED for i, t in enumerate(tokens)]
    )
    writer.add_token_merges([" ".join(pair) for pair in described["model"]["merges"]])
    writer.add_bos_token_id(manifest["opening"][0])
    writer.add_eos_token_id(manifest["eos_id"])
    writer.add_add_bos_token(False)


def _splitter(steps: str) -> str:
    """llama.cpp's name for the way in which a tokenizer splits text into words."""
    if "ByteLevel" not in steps:
        raise TrainerError("only a base with a byte-level tokenizer is written as GGUF: use --format peft")
    if '"Split"' in steps:
        return "llama-bpe" if "{1,3}" in steps else "qwen2"
    return "smollm" if '"Digits"' in steps else "gpt-2"
