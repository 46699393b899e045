"""Writes small, randomly initialised models with real tokenizers: OUT (ARCHITECTURE TOKENIZER)..."""

import shutil
import sys
from pathlib import Path

import torch
import transformers

out, *arguments = sys.argv[1:]
for architecture, tokenizer in zip(arguments[::2], arguments[1::2], strict=True):
    torch.manual_seed(0)
    if architecture == "t5":
        # Gated, unscaled and with a short reach, to cover what t5-small does not.
        config = transformers.T5Config(
            d_model=32,
            d_kv=8,
            d_ff=64,
            num_heads=3,
            num_layers=2,
            feed_forward_proj="gated-gelu",
            tie_word_embeddings=False,
            relative_attention_num_buckets=8,
            relative_attention_max_distance=10,
            decoder_start_token_id=0,
        )
        model = transformers.T5ForConditionalGeneration(config)
    else:
        config = transformers.BartConfig(
            d_model=32,
            encoder_layers=2,
            decoder_layers=2,
            encoder_attention_heads=2,
            decoder_attention_heads=4,
            encoder_ffn_dim=64,
            decoder_ffn_dim=64,
            scale_embedding=True,
            init_std=0.2,
        )
        model = transformers.BartForConditionalGeneration(config)
        model.final_logits_bias.normal_()
    model.save_pretrained(Path(out, architecture))
    shutil.copyfile(tokenizer, Path(out, architecture, "tokenizer.json"))
