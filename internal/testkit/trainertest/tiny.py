"""Writes small, randomly initialised models with real tokenizers: OUT (ARCHITECTURE TOKENIZER)...

For bart-chinese, bart-small and those under small/, the tokenizer is a text to make the vocabulary from.
"""

import shutil
import sys
from pathlib import Path

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, processors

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
    elif architecture == "mt5":
        sizes = dict(d_model=32, d_kv=8, d_ff=64, num_heads=3, num_layers=2)
        model = transformers.MT5ForConditionalGeneration(transformers.MT5Config(vocab_size=32128, **sizes))
        model.lm_head.weight = torch.nn.Parameter(torch.randn(32128, 32) / 4)  # untied, as published
    elif architecture == "gpt2":
        config = transformers.GPT2Config(n_embd=32, n_layer=2, n_head=2, initializer_range=0.2)
        model = transformers.GPT2LMHeadModel(config)
    elif architecture == "llama":
        sizes = dict(hidden_size=64, intermediate_size=128, num_attention_heads=4, num_key_value_heads=2)
        config = transformers.LlamaConfig(
            vocab_size=50257, num_hidden_layers=2, initializer_range=0.2, eos_token_id=50256, **sizes
        )
        model = transformers.LlamaForCausalLM(config)
    elif architecture.startswith("small/"):
        own = ByteLevelBPETokenizer()
        own.train_from_iterator(
            [tokenizer.replace("{", " ")], special_tokens=["<s>", "</s>"], show_progress=False
        )
        sizes = dict(hidden_size=64, intermediate_size=128, num_attention_heads=4, num_key_value_heads=2)
        # Each has what the others lack: stretched positions and a tied head, biases, or wide normed heads.
        stretch = dict(factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0, rope_theta=500.0)
        positions = dict(rope_type="llama3", original_max_position_embeddings=32, **stretch)
        special = {
            "llama": dict(rope_parameters=positions, tie_word_embeddings=True, bos_token_id=0),
            "qwen2": {},
            "qwen3": dict(head_dim=32),
        }
        name = architecture.removeprefix("small/")
        common = dict(
            vocab_size=own.get_vocab_size(), num_hidden_layers=2, initializer_range=0.15, eos_token_id=1
        )
        config = transformers.AutoConfig.for_model(name, **common, **sizes, **special[name])
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
        for parameter in model.parameters():
            if parameter.ndim == 1:  # which would all be 0 or 1
                parameter.data += torch.randn_like(parameter) / 3
    elif architecture == "bart-small":
        # A few hundred tokens make a step so short that it can be trained until it is right.
        own = ByteLevelBPETokenizer()
        own.train_from_iterator([tokenizer], special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
        own.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        sizes = dict(layers=1, attention_heads=4, ffn_dim=128)
        both = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
        config = transformers.BartConfig(vocab_size=own.get_vocab_size(), d_model=64, init_std=0.1, **both)
        model = transformers.BartForConditionalGeneration(config)
    else:
        # As in bart-base-chinese, [CLS] starts a text, and [SEP] ends it and starts the decoder.
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(tokenizer + "ax0123456789"))]
        pieces += [f"##{piece}" for piece in pieces if piece.isascii() and piece.isalnum()]
        ids = dict(pad_token_id=0, bos_token_id=2, eos_token_id=3, decoder_start_token_id=3)
        config = transformers.BartConfig(
            **(dict(vocab_size=len(pieces), **ids) if architecture == "bart-chinese" else {}),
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
        if architecture == "bart-nli":
            config.id2label = dict(enumerate(["neutral", "entailment", "contradiction"]))
            config.label2id = {label: place for place, label in config.id2label.items()}
            model = transformers.BartForSequenceClassification(config)
        else:
            model = transformers.BartForConditionalGeneration(config)
            model.final_logits_bias.normal_()
    model.save_pretrained(Path(out, architecture))
    if architecture == "bart-chinese":
        Path(out, architecture, "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    elif "small" in architecture:
        own.save(str(Path(out, architecture, "tokenizer.json")))
    elif architecture == "llama":
        template = "{% for m in messages %}{{ m.role }}: {{ m.content }}<|endoftext|>{% endfor %}assistant:"
        transformers.PreTrainedTokenizerFast(
            tokenizer_file=tokenizer, eos_token="<|endoftext|>", chat_template=template
        ).save_pretrained(Path(out, architecture))
    else:
        shutil.copyfile(tokenizer, Path(out, architecture, "tokenizer.json"))
