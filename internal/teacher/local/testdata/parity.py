"""Compares the engine's batches and its int8 layers with the plain model. The text is model-written."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import torch
import transformers
from idiolect_teacher import copying, engine, int8

folder = sys.argv[1]
tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).requires_grad_(False)
ends = [tokenizer.eos_token_id]


def prompt(shown, sentence):
    texts = ["Rewrite each sentence in plain English.", *shown, sentence]
    roles = ["system", "user", "assistant", "user"]
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)


prompts = [
    prompt(shown, sentence)
    for shown in [("Thou art late.", "You are late."), ("Where be me hat, matey?", "Where is my hat?")]
    for sentence in ["Hast thou my key?", "The ship be gone, and me gold with it.", "Prithee, sit.", "Nay."]
]
plain = [
    model.generate(torch.tensor([p]), max_new_tokens=8, do_sample=False, eos_token_id=ends)[
        0, len(p) :
    ].tolist()
    for p in prompts
]

batching, _ = engine.start(model, ends)
assert isinstance(batching, engine.Batching)
batching(prompts[0], 1, 0)  # so that the others find a prefix in the cache
with ThreadPoolExecutor(len(prompts)) as pool:
    batched = list(pool.map(lambda p: batching(p, 8, 0), prompts))
print(*tokenizer.batch_decode(batched), sep="\n")
same = batched == plain

# A second try is sampled, and leaves the greedy answers beside it as they were.
with ThreadPoolExecutor(2 * len(prompts)) as pool:
    mixed = list(pool.map(lambda n: batching(prompts[n // 2], 8, n % 2 * 5), range(2 * len(prompts))))
assert mixed[::2] == plain, mixed[::2]
assert all(hot != cold for hot, cold in zip(mixed[1::2], plain, strict=True)), mixed[1::2]

# A penalty turns its own answer off a run, and no other.
penalties = [copying.Penalty(tokenizer, "", 1000) for _ in prompts]
for penalty, answer in zip(penalties[::2], plain[::2], strict=True):
    penalty.following[tuple(answer[:2])].append(answer[2])
with ThreadPoolExecutor(len(prompts)) as pool:
    turned = list(pool.map(lambda p, penalty: batching(p, 8, 0, penalty), prompts, penalties))
assert turned[1::2] == plain[1::2], turned
assert all(a[:2] == b[:2] and a[2] != b[2] for a, b in zip(turned[::2], plain[::2], strict=True)), turned
following = copying.Penalty(tokenizer, "We saw the Duke and the 3 men.", 1).following.values()
words = {tokenizer.decode(token) for tokens in following for token in tokens}
assert words == {" the", " and", " men"}, words

# Counted once for each sentence, this prefix would fill the cache with fewer than 20 of them.
long = [
    prompt(("Thou art late. " * 200, "You are late."), f"Nay, {n}.") for n in range(40 * len(batching.lanes))
]
widths = []
model.register_forward_pre_hook(
    lambda _, __, step: widths.append(len(step["cu_seq_lens_q"]) - 1), with_kwargs=True
)
batching(long[0], 1, 0)
with ThreadPoolExecutor(len(long)) as pool:
    list(pool.map(lambda p: batching(p, 60, 0), long))
wide = max(widths) * len(long[0]) > 1.5 * batching.capacity
print(f"up to {max(widths)} prompts of {len(long[0])} tokens in a step")


def rounding(exact, rows):
    layers = torch.nn.Sequential(exact.requires_grad_(False))
    wanted = torch.cat([exact(rows), exact(rows), exact(-rows)])
    int8.quantize(layers)
    got = torch.cat([layers(rows), layers(rows.bfloat16()), layers(rows.neg_())])  # the last changes in place
    error = ((got - wanted).norm(dim=-1) / wanted.norm(dim=-1)).max().item()
    return error, torch.allclose(layers(rows[:, -1:]), layers(rows)[:, -1:], atol=1e-5)


torch.manual_seed(0)
exact, rows = torch.nn.Linear(256, 96).requires_grad_(False), torch.randn(1, 20, 256)
rows[0, 0] *= 1000  # one token's size must not coarsen the others
rows[0, 2:, 7], exact.weight[:, 7] = 30, 0  # nor one channel's, as in a trained model
error, alone = rounding(exact, rows)
# Once mixed, these are the largest products side by side, which overflow on a CPU without VNNI.
exact, rows = torch.nn.Linear(256, 96).requires_grad_(False), int8.mixed(torch.ones(1, 256))[None]
exact.weight[0] = rows[0, 0]
error = max(error, rounding(exact, rows)[0])
print(f"same tokens: {same}; int8's greatest relative error: {error:.4f}; alike alone: {alone}", flush=True)
os._exit(0 if same and wide and error < 0.05 and alone else 1)  # the engine's thread would keep the process
