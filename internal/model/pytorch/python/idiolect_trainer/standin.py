"""Base models with random weights, and pairs in a made-up language. They need no download."""

import random
import shutil
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer, processors
from transformers import AutoModelForCausalLM, BartConfig, BartForConditionalGeneration, LlamaConfig

from .job import Pair

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]  # in the order of BART's ids
WORDS = 500


def pairs(count: int) -> list[Pair]:
    """Sentences of a novel's lengths, whose style is to spell every fifth word of the language backwards."""
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdklmnrst" for vowel in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 3))) for _ in range(WORDS)]
    styled = {word: word[::-1] for word in words[::5]}
    frequencies = [1 / rank for rank in range(1, WORDS + 1)]
    made = []
    for _ in range(count):
        sentence = rng.choices(words, frequencies, k=min(90, 3 + int(rng.gammavariate(2, 10))))
        made.append(Pair(" ".join(sentence) + ".", " ".join(styled.get(w, w) for w in sentence) + "."))
    return made


def write_base(folder: Path, texts: list[str], full_size: bool) -> None:
    """At full size it has the shape of facebook/bart-base."""
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(texts, vocab_size=4096, special_tokens=SPECIAL, show_progress=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    width, layers, vocabulary = (768, 6, 50265) if full_size else (64, 1, tokenizer.get_vocab_size())
    sizes = {"layers": layers, "attention_heads": width // 64, "ffn_dim": 4 * width}
    both = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    torch.manual_seed(0)
    config = BartConfig(vocab_size=vocabulary, d_model=width, attention_dropout=0.1, **both)
    BartForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))


def write_causal_base(folder: Path, other: Path, full_size: bool) -> None:
    """It has the other base's tokenizer, and at full size the shape of SmolLM2-1.7B."""
    width, layers, vocabulary = (2048, 24, 49152) if full_size else (64, 1, 4096)
    config = LlamaConfig(
        vocab_size=vocabulary,
        hidden_size=width,
        intermediate_size=4 * width,
        num_hidden_layers=layers,
        num_attention_heads=width // 64,
        initializer_range=width**-0.5,  # the output layer is never trained, and must be able to tell
        bos_token_id=0,
    )
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    shutil.copy(other / "tokenizer.json", folder)
