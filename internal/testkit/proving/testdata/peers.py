"""Times what users would pick instead. The JSON request on stdin names a function and its arguments."""

import json
import sys
import tempfile
import time
from functools import partial

import ctranslate2
import fastembed
import torch
import transformers
from fastembed.common.model_description import ModelSource, PoolingType
from sentence_transformers import SentenceTransformer

BATCH = 32


def timed(work, items):
    """The seconds for each item, and the results, after a first call that warms up."""
    list(work(items[0][:4]))
    seconds, results = [], []
    for item in items:
        began = time.perf_counter()
        results += list(work(item))
        seconds.append(time.perf_counter() - began)
    return seconds, results


def restyle(engine, folder, texts, singles, foreign, threads):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).eval()

    def generate(batch):
        order, outputs = sorted(range(len(batch)), key=lambda i: len(batch[i])), {}
        for at in range(0, len(order), BATCH):
            some = order[at : at + BATCH]
            inputs = tokenizer([batch[i] for i in some], padding=True, return_tensors="pt")
            with torch.inference_mode():
                ids = model.generate(**inputs, max_new_tokens=3 * inputs.input_ids.shape[1] + 24)
            outputs.update(zip(some, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True))
        return [outputs[i] for i in range(len(batch))]

    with tempfile.TemporaryDirectory() as out:
        ctranslate2.converters.TransformersConverter(folder).convert(out, quantization="int8", force=True)
        # One translator for each core gives the most throughput, and all cores on one the least latency.
        wide = ctranslate2.Translator(out, compute_type="int8", inter_threads=threads, intra_threads=1)
        deep = ctranslate2.Translator(out, compute_type="int8", inter_threads=1, intra_threads=threads)

    def translate(batch):
        tokens = [tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer(batch).input_ids]
        limit = 3 * max(map(len, tokens)) + 24
        translator = wide if len(batch) > 1 else deep
        results = translator.translate_batch(
            tokens, beam_size=1, max_batch_size=BATCH, max_decoding_length=limit
        )
        ids = [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]
        return tokenizer.batch_decode(ids, skip_special_tokens=True)

    work = {"transformers": generate, "CTranslate2": translate}[engine]
    [batch], outputs = timed(work, [texts])
    alone, _ = timed(work, [[t] for t in singles])
    return {engine: {"batch": batch, "outputs": outputs, "singles": alone, "foreign": work(foreign)}}


def embed(folder, graphs, texts, threads):
    model = SentenceTransformer(folder, device="cpu")
    fastembed.TextEmbedding.add_custom_model(
        "peer", PoolingType.MEAN, True, ModelSource(hf="peer"), 384, model_file="onnx/model.onnx"
    )
    answer = {"sentence-transformers": timed(partial(model.encode, batch_size=BATCH), [texts])[0][0]}
    for name, graph in graphs.items():
        fast = fastembed.TextEmbedding(
            "peer", specific_model_path=graph, threads=threads, local_files_only=True
        )
        work = partial(fast.embed, batch_size=BATCH)
        answer[f"fastembed, {name}"] = timed(work, [sorted(texts, key=len)])[0][0]
    return answer


def train(folder, pairs):
    """Examples a second."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    data = [dict(tokenizer(pair["neutral"], text_target=pair["stylized"])) for pair in pairs]
    grouped = {"train_sampling_strategy": "group_by_length", "per_device_train_batch_size": BATCH}
    answer = {}
    for name, options in (("as it comes", {}), ("grouped by length", grouped)):
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
        with tempfile.TemporaryDirectory() as out:
            settings = transformers.Seq2SeqTrainingArguments(
                out, num_train_epochs=1, save_strategy="no", report_to=[], use_cpu=True, **options
            )
            collator = transformers.DataCollatorForSeq2Seq(tokenizer, model)
            trainer = transformers.Seq2SeqTrainer(model, settings, collator, data)
            answer[name] = trainer.train().metrics["train_samples_per_second"]
    return answer


request, stdout, sys.stdout = json.load(sys.stdin), sys.stdout, sys.stderr
json.dump({f.__name__: f for f in (restyle, embed, train)}[request["name"]](**request["args"]), stdout)
