"""Checks the whole training path on a device, by running real jobs on a stand-in model."""

import json
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import transformers

from . import events, folders, running, standin, stop
from .device import Device, choose
from .events import TrainerError
from .job import FORMAT, Pair

VALIDATION = 64
LEAST_FALL = 1.0  # of the loss, in nats
ADAPTER_STOP = 20  # the step

# A GPU adds in no fixed order, so two runs of one job differ a little. One that had lost its weights at
# the stop, and trained on for the rest of the steps, would differ by more.
RESUMED_LOSS_GAP = 0.05

# The greatest difference between a graph's log probabilities and PyTorch's.
EXPORT_GAP = {"fp32": 0.002, "int8": 0.25}
EXPORT_TOP = 5


@dataclass(frozen=True)
class Finding:
    part: str
    state: str
    ok: bool


@dataclass(frozen=True)
class Run:
    losses: list[float]
    result: dict[str, Any]  # empty if it was stopped


def check(want: str, folder: Path) -> list[Finding]:
    """On a GPU the models have the shapes of bart-base and the default base. On a CPU they are small."""
    device = choose(want)
    full_size = device.kind != "cpu"
    pairs = standin.pairs(VALIDATION + (8192 if full_size else 512))
    validation, training = pairs[:VALIDATION], pairs[VALIDATION:]
    base = folder / "base"
    standin.write_base(base, [side for pair in pairs for side in pair.sides], full_size)
    job = {
        "format": FORMAT,
        "kind": "generator",
        "base": str(base),
        "device": device.kind,
        "epochs": 3,
        "learning_rate": 1e-4 if full_size else 3e-3,
        "new": [pair._asdict() for pair in training],
        "validation": [pair._asdict() for pair in validation],
    }
    events.progress("check", f"training on {device}" + (device.unusable and f", because {device.unusable}"))
    whole = _run(job | {"precision": "int8"}, folder / "int8")
    events.progress("check", "stopping the same job halfway, and resuming it")
    stopped = _run(job | {"precision": "fp32"}, folder / "fp32", stop_at=whole.result["steps"] // 2)
    resumed = _run(job | {"precision": "fp32"}, folder / "fp32")
    events.progress("check", "training an adapter, stopping it, and resuming it")
    adapter = _adapter(job, folder, full_size)
    events.progress("check", "comparing the exported graphs with PyTorch, and timing Seq2SeqTrainer")
    return [
        _learning(whole, _pace(whole, base, training, device)),
        _resuming(whole, stopped, resumed),
        *adapter,
        *(_exporting(folder / precision / "out", precision, validation[:8]) for precision in EXPORT_GAP),
    ]


def _adapter(job: dict[str, Any], folder: Path, full_size: bool) -> tuple[Finding, Finding]:
    standin.write_causal_base(folder / "causal", Path(job["base"]), full_size)
    job = job | {"base": str(folder / "causal"), "learning_rate": 5e-4 if full_size else 5e-3}
    stopped = _run(job, folder / "adapter", stop_at=ADAPTER_STOP)
    resumed = _run(job, folder / "adapter")
    first, last, at = stopped.losses[0], resumed.result["validation_loss"], resumed.result["resumed_at"]
    pace = resumed.result["batch_size"] * len(resumed.losses) / resumed.result["seconds"]
    state = (
        f"stopped at step {len(stopped.losses)} and resumed at {at}, "
        f"its loss goes from {first:.2f} to {last:.2f}, at {pace:.0f} examples a second"
    )
    learning = Finding("adapter", state, at == len(stopped.losses) and last < first - LEAST_FALL)
    return learning, _adapter_export(job, folder / "adapter" / "out", last)


def _adapter_export(job: dict[str, Any], checkpoint: Path, trained: float) -> Finding:
    """Runs the checkpoint as an examination does, with each pair laid out as its model.json says."""
    manifest = json.loads((checkpoint / "model.json").read_text("utf-8"))
    model = running.load(Path(job["base"]), checkpoint, choose(job["device"]))
    tokenizer, losses = folders.load_tokenizer(checkpoint), []
    for pair in job["validation"]:
        sides = (" " + pair["neutral"], " " + pair["stylized"])
        source, target = (tokenizer.encode(side, add_special_tokens=False).ids for side in sides)
        prompt = manifest["opening"] + source + manifest["closing"]
        scores = running.log_probs(model, [prompt + target[:seen] for seen in range(len(target) + 1)])
        losses.append(-scores[range(len(scores)), [*target, manifest["eos_id"]]])
    loss = torch.cat(losses).mean().item()
    state = f"loaded afresh, it has a loss of {loss:.3f}, against {trained:.3f} in training"
    return Finding("adapter export", state, math.isclose(loss, trained, abs_tol=RESUMED_LOSS_GAP))


def _run(job: dict[str, Any], folder: Path, stop_at: int = 0) -> Run:
    """Runs a job as the product does, in a supervised process."""
    folder.mkdir(exist_ok=True)
    path = folder / "job.json"
    path.write_text(json.dumps(job | {"work_dir": str(folder), "out_dir": str(folder / "out")}), "utf-8")
    command = [sys.executable, "-P", "-m", "idiolect_trainer", "--supervised", str(path)]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
    losses, result = [], {}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as child:
        for event in map(json.loads, child.stdout or ()):
            if event["event"] == "error":
                raise TrainerError(event["message"])
            if event["event"] == "result":
                result = event
            elif event["step"] and not event["message"]:
                losses.append(event["loss"])
                if event["step"] == stop_at:
                    child.terminate()
        status = child.wait()
    if status != (stop.EXIT_STATUS if stop_at else 0):
        raise RuntimeError(f"a job of the check exited with status {status}")
    return Run(losses, result)


def _learning(run: Run, pace: str) -> Finding:
    first, last = run.losses[0], run.result["validation_loss"]
    state = (
        f"the loss goes from {first:.2f} to {last:.2f} in {len(run.losses)} steps, on {run.result['device']}"
    )
    return Finding("training", f"{state}, at {pace}", last < first - LEAST_FALL)


def _resuming(whole: Run, stopped: Run, resumed: Run) -> Finding:
    at = len(stopped.losses)
    loss, unbroken = resumed.result["validation_loss"], whole.result["validation_loss"]
    state = (
        f"stopped at step {at} and resumed at {resumed.result['resumed_at']}, "
        f"it ends at a loss of {loss:.3f}, against {unbroken:.3f} unbroken"
    )
    resumes = resumed.result["resumed_at"] == at < len(whole.losses)
    return Finding("resuming", state, resumes and math.isclose(loss, unbroken, abs_tol=RESUMED_LOSS_GAP))


@torch.inference_mode()
def _exporting(checkpoint: Path, precision: str, pairs: list[Pair]) -> Finding:
    """Compares the likeliest tokens at each place of each target."""
    manifest = json.loads((checkpoint / "model.json").read_text("utf-8"))
    model = folders.load_model(transformers.AutoModelForSeq2SeqLM, checkpoint / "weights").eval()
    tokenizer = folders.load_tokenizer(checkpoint)
    encoder, decoder = (
        onnxruntime.InferenceSession(checkpoint / name, providers=["CPUExecutionProvider"])
        for name in ("encoder.onnx", "decoder.onnx")
    )
    empty = np.zeros((1, manifest["heads"], 0, manifest["head_size"]), np.float32)
    gaps = []
    for pair in pairs:
        source = np.array([tokenizer.encode(pair.neutral).ids])
        target = np.array([manifest["decoder_prefix"][:1] + tokenizer.encode(pair.stylized).ids])
        inputs = {"input_ids": source, "attention_mask": np.ones_like(source)}
        cross = zip((output.name for output in encoder.get_outputs()), encoder.run(None, inputs), strict=True)
        inputs |= {"input_ids": target, "top": np.array([EXPORT_TOP]), **dict(cross)}
        inputs["extra_ids"] = np.array([[manifest["pad_id"]]])
        inputs |= {past.name: empty for past in decoder.get_inputs() if past.name.startswith("past")}
        log_probs, tokens = decoder.run(["log_probs", "token_ids"], inputs)
        logits = model(input_ids=torch.tensor(source), decoder_input_ids=torch.tensor(target)).logits
        exact = logits.log_softmax(-1).gather(2, torch.tensor(tokens)).numpy()
        gaps.append(np.abs(log_probs - exact).max())
    gap = float(np.max(gaps))
    state = (
        f"its log probabilities are within {gap:.2g} of PyTorch's, and must be within {EXPORT_GAP[precision]}"
    )
    return Finding(f"{precision} export", state, gap <= EXPORT_GAP[precision])


def _pace(run: Run, base: Path, pairs: list[Pair], device: Device) -> str:
    """The peer has the same model, pairs, epochs, batch size and precision."""
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(base / "tokenizer.json"), pad_token="<pad>"
    )
    data = [dict(tokenizer(pair.neutral, text_target=pair.stylized)) for pair in pairs]
    model = folders.load_model(transformers.AutoModelForSeq2SeqLM, base)
    arguments = transformers.Seq2SeqTrainingArguments(
        str(base.parent / "peer"),
        num_train_epochs=run.result["epochs"],
        per_device_train_batch_size=run.result["batch_size"],
        bf16=device.bf16,
        use_cpu=device.kind == "cpu",
        save_strategy="no",
        report_to=[],
        disable_tqdm=True,
    )
    peer = transformers.Seq2SeqTrainer(
        model, arguments, transformers.DataCollatorForSeq2Seq(tokenizer, model), data
    )
    began = time.monotonic()
    peer.train()
    theirs = len(data) * run.result["epochs"] / (time.monotonic() - began)
    ours = run.result["examples"] * run.result["epochs"] / run.result["seconds"]
    return f"{ours:.0f} examples a second, {ours / theirs:.2f} times Seq2SeqTrainer's {theirs:.0f}"
