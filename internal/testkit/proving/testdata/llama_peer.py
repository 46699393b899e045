"""Times llama.cpp in Q8_0 on stdin's sentences, with a folder's model.gguf. Usage: llama_peer.py FOLDER"""

import json
import os
import sys
import time

import llama_cpp as lib
import numpy as np

STEP_TOKENS, SLOT_TOKENS, SINGLY = 512, 256, 30

folder, texts, cores = sys.argv[1], sys.stdin.read().splitlines(), len(os.sched_getaffinity(0))
options = lib.llama_model_quantize_default_params()
options.ftype = lib.LLAMA_FTYPE_MOSTLY_Q8_0
assert lib.llama_model_quantize(f"{folder}/model.gguf".encode(), f"{folder}/q8.gguf".encode(), options) == 0
llama = lib.Llama(f"{folder}/q8.gguf", n_ctx=SLOT_TOKENS, verbose=False)
before, after = llama.metadata["tokenizer.chat_template"].split("{{ messages[-1]['content'] }}")
end, vocabulary = llama.token_eos(), llama.n_vocab()


def open_context(slots):
    settings = lib.llama_context_default_params()
    settings.n_ctx, settings.n_seq_max, settings.kv_unified = (
        slots * SLOT_TOKENS // 2 + SLOT_TOKENS,
        slots,
        True,
    )
    settings.n_batch = settings.n_ubatch = STEP_TOKENS
    settings.n_threads = settings.n_threads_batch = cores
    return lib.llama_init_from_model(llama.model, settings)


def generate(context, slots, texts):
    """Greedy decoding with continuous batching: a slot takes the next sentence as soon as it is free."""
    waiting = [
        llama.tokenize((before + text + after).encode(), add_bos=False, special=True) for text in texts
    ]
    batch, running, outputs = lib.llama_batch_init(STEP_TOKENS, 0, 1), {}, []
    while waiting or running:
        for slot in set(range(slots)) - set(running):
            if (
                waiting
                and len(running) + sum(len(r["new"]) for r in running.values()) + len(waiting[-1])
                <= STEP_TOKENS
            ):
                prompt = waiting.pop()
                running[slot] = {"new": prompt, "seen": 0, "out": [], "limit": 3 * len(prompt) // 2 + 12}
        n = 0
        for slot, row in running.items():
            for token in row["new"]:
                batch.token[n], batch.pos[n], batch.n_seq_id[n], batch.logits[n] = (
                    token,
                    row["seen"],
                    1,
                    False,
                )
                batch.seq_id[n][0] = slot
                n, row["seen"] = n + 1, row["seen"] + 1
            row["at"], batch.logits[n - 1] = n - 1, True
        batch.n_tokens = n
        assert lib.llama_decode(context, batch) == 0
        for slot, row in list(running.items()):
            logits = np.ctypeslib.as_array(lib.llama_get_logits_ith(context, row["at"]), (vocabulary,))
            row["new"] = [int(logits.argmax())]
            row["out"] += row["new"]
            if row["new"] == [end] or len(row["out"]) == row["limit"]:
                outputs.append(llama.detokenize(running.pop(slot)["out"]).decode(errors="replace").strip())
                lib.llama_memory_seq_rm(lib.llama_get_memory(context), slot, -1, -1)
    return outputs


def timed(context, slots, texts):
    began = time.monotonic()
    outputs = generate(context, slots, texts)
    return time.monotonic() - began, outputs


runs = []
for slots in (16, 48):
    context = open_context(slots)
    generate(context, slots, texts[:1])
    runs.append(timed(context, slots, texts))
    print(f"{slots} slots: {runs[-1][0]:.1f} s", file=sys.stderr)
    lib.llama_free(context)
seconds, outputs = min(runs)
context = open_context(1)
singly = [timed(context, 1, [text])[0] for text in texts[:SINGLY]]
print(json.dumps({"seconds": seconds, "outputs": outputs, "singly": singly}))
