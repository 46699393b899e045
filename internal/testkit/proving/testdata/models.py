"""Writes stand-ins for the models, so small that the stream is all that costs time: OUT T5 MINILM

They are real graphs and real checkpoints with random weights, and say nothing about quality.
"""

import json
import shutil
import sys
from pathlib import Path

import onnx
import tokenizers
import torch
import transformers

out, t5, minilm = map(Path, sys.argv[1:])
torch.manual_seed(0)
WORDS, WIDTH = 30522, 32

# A sentence's vector is the mean of a random vector for each of its tokens.
(out / "embedder" / "onnx").mkdir(parents=True)
shutil.copyfile(minilm / "tokenizer.json", out / "embedder" / "tokenizer.json")
(out / "embedder" / "config.json").write_text("{}", encoding="utf-8")
value = onnx.helper.make_tensor_value_info
graph = onnx.helper.make_graph(
    [onnx.helper.make_node("Gather", ["table", "input_ids"], ["states"])],
    "embedder",
    [value(name, onnx.TensorProto.INT64, ["rows", "width"]) for name in ("input_ids", "attention_mask")],
    [value("states", onnx.TensorProto.FLOAT, ["rows", "width", WIDTH])],
    [onnx.numpy_helper.from_array(torch.randn(WORDS, WIDTH).numpy(), "table")],
)
model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)])
onnx.save(model, out / "embedder" / "onnx" / "model.onnx")

sizes = dict(hidden_size=16, num_hidden_layers=1, num_attention_heads=1, intermediate_size=16)
transformers.BertModel(transformers.BertConfig(vocab_size=WORDS, **sizes)).save_pretrained(out / "classifier")
shutil.copyfile(minilm / "tokenizer.json", out / "classifier" / "tokenizer.json")

tokenizer = json.loads((t5 / "tokenizer.json").read_text(encoding="utf-8"))
pieces = tokenizer["model"]["vocab"]
tokenizer["model"]["vocab"] = pieces[:200] + [p for p in pieces[200:] if len(p[0]) == 1 and p[0].isascii()]
tokenizer["added_tokens"] = [token for token in tokenizer["added_tokens"] if token["id"] < 3]
sizes = dict(d_model=16, d_kv=16, d_ff=16, num_heads=1, num_layers=1)
config = transformers.T5Config(vocab_size=len(tokenizer["model"]["vocab"]), decoder_start_token_id=0, **sizes)
transformers.T5ForConditionalGeneration(config).save_pretrained(out / "generator")
(out / "generator" / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")

# The default student's twin.
pieces = tokenizers.ByteLevelBPETokenizer()
words = " Arr, The ship rope map sail gun keg flag be is mine."
pieces.train_from_iterator([words] * 2, special_tokens=["<s>", "</s>"], show_progress=False)
sizes = dict(
    hidden_size=32, intermediate_size=32, num_attention_heads=1, num_hidden_layers=1, initializer_range=0.2
)
config = transformers.LlamaConfig(vocab_size=pieces.get_vocab_size(), bos_token_id=0, eos_token_id=1, **sizes)
transformers.LlamaForCausalLM(config).save_pretrained(out / "causal")
pieces.save(str(out / "causal" / "tokenizer.json"))
