"""The training loop that generators and classifiers share."""

import gc
import math
import statistics
import time
from functools import partial
from itertools import islice
from typing import Any

import torch

from . import batches, events, stop
from .batches import Example, Examples
from .device import Device
from .events import TrainerError
from .job import Job, Result
from .resume import ResumeState
from .settings import Settings

WARMUP = 0.05
WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0

# A save that takes over a second stretches the time to the next one in proportion, up to fivefold.
SLOW_SAVE_SECONDS = 1.0


def fit(
    model: Any,
    job: Job,
    device: Device,
    settings: Settings,
    examples: Examples,
    validation: list[Example],
    skipped: int,
) -> Result:
    """Trains the model in place and leaves it on the CPU, in evaluation mode."""
    started = time.monotonic()
    plan = partial(
        batches.shuffled, batches.widths_of(examples), settings.batch_size, settings.epochs, job.seed
    )
    model.to(device.kind).train(settings.dropout)
    optimizer = _optimizer(model, device, settings)
    state = ResumeState(job, settings, examples, model, optimizer)
    losses = state.restore()
    resumed_at, steps = len(losses), sum(1 for _ in plan())
    summary = (
        f"{len(examples)} examples, {settings.epochs} epochs, batch size {settings.batch_size}, "
        f"learning rate {settings.learning_rate:g}"
    )
    events.progress(
        "train", summary + (f", resuming at step {resumed_at}" if losses else ""), resumed_at, steps
    )

    splits = max(1, job.splits)
    with stop.deferred() as stopping:
        save_at = time.monotonic() + job.save_seconds
        for step, indices in islice(enumerate(plan()), resumed_at, None):
            torch.manual_seed(hash((job.seed, step)))  # a resumed run draws the same dropout masks
            for group in optimizer.param_groups:
                group["lr"] = settings.learning_rate * group["scale"] * rate_factor(step, steps)
            loss, splits = _gradients_within_memory(model, device, [examples[i] for i in indices], splits)
            _update(model, optimizer, loss, step)
            losses.append(loss)
            finished, stopped = len(losses) == steps, stopping.is_set()
            if finished or stopped or time.monotonic() >= save_at:
                began = time.monotonic()
                state.save(losses, finished)
                took = time.monotonic() - began
                save_at = began + took + job.save_seconds * min(5, max(1, took / SLOW_SAVE_SECONDS))
            events.progress("train", "", len(losses), steps, statistics.fmean(losses[-20:]))
            if stopped:
                break

    model.eval().requires_grad_(False)
    size = math.ceil(settings.batch_size / splits)
    validation_loss = _mean_loss(model, device, validation, size) if validation else 0.0
    model.to("cpu")
    return Result(
        device=str(device),
        epochs=settings.epochs,
        steps=steps,
        batch_size=settings.batch_size,
        splits=splits,
        examples=len(examples),
        skipped=skipped,
        resumed_at=resumed_at,
        learning_rate=settings.learning_rate,
        train_loss=statistics.fmean(losses[-steps // settings.epochs :]),
        validation_loss=validation_loss,
        seconds=time.monotonic() - started,
    )


def rate_factor(step: int, steps: int) -> float:
    """Linear warm-up, then cosine decay. No step has a rate of zero, which matters in a run of a few."""
    warmup = math.ceil(steps * WARMUP)
    if step < warmup:
        return (step + 1) / warmup
    return 0.5 * (1 + math.cos(math.pi * (step - warmup) / (steps - warmup)))


def _optimizer(model: Any, device: Device, settings: Settings) -> torch.optim.AdamW:
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups: dict[tuple[float, float], list[torch.Tensor]] = {}
    for parameter in trained:
        scale = parameter.detach().square().mean().sqrt().item() if settings.relative_rate else 1.0
        groups.setdefault((scale, WEIGHT_DECAY if parameter.ndim > 1 else 0.0), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": same, "scale": scale, "weight_decay": decay} for (scale, decay), same in groups.items()],
        fused=device.kind != "mps",
    )


def _loss(model: Any, device: Device, batch: list[Example]) -> torch.Tensor:
    inputs = batches.tensors(batch, model.config.pad_token_id, device.kind)
    if device.bf16:
        with torch.autocast(device.kind, dtype=torch.bfloat16):
            return model(**inputs).loss
    return model(**inputs).loss


def _gradients_within_memory(
    model: Any, device: Device, batch: list[Example], splits: int
) -> tuple[float, int]:
    """Returns the batch's loss, and the number of parts that it had to be split into."""
    while True:
        try:
            return _gradients(model, device, batch, splits), splits
        except (MemoryError, RuntimeError) as error:
            if not _out_of_memory(error):
                raise
            if splits >= len(batch):
                raise TrainerError(
                    f"{device} has too little memory for one example: choose a smaller base model"
                ) from error
        model.zero_grad()
        gc.collect()
        if device.kind == "cuda":
            torch.cuda.empty_cache()
        splits *= 2
        events.progress("train", f"out of memory: taking each batch in {splits} parts")


def _out_of_memory(error: Exception) -> bool:
    # Only CUDA's allocator has a type of its own.
    said = any(words in str(error) for words in ("allocate memory", "out of memory", "bad_alloc"))
    return said or isinstance(error, MemoryError | torch.OutOfMemoryError)


def _gradients(model: Any, device: Device, batch: list[Example], splits: int) -> float:
    """The parts' gradients add up to the whole batch's, so the plan and the rate stay as they are."""
    size, total = math.ceil(len(batch) / splits), 0.0
    for at in range(0, len(batch), size):
        part = batch[at : at + size]
        loss = _loss(model, device, part) * (batches.label_count(part) / batches.label_count(batch))
        loss.backward()
        total += loss.item()
    return total


def _update(model: Any, optimizer: Any, loss: float, step: int) -> None:
    norm = torch.nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM).item()
    if not math.isfinite(loss + norm):
        raise TrainerError(
            f"training diverged at step {step + 1} (loss {loss:g}, gradient norm {norm:g}): "
            "lower the learning rate"
        )
    optimizer.step()
    optimizer.zero_grad()


def _mean_loss(model: Any, device: Device, examples: list[Example], size: int) -> float:
    events.progress("validate", f"{len(examples)} validation examples")
    total = 0.0
    for indices in batches.by_length(range(len(examples)), batches.widths_of(examples), size):
        batch = [examples[index] for index in indices]
        total += _loss(model, device, batch).item() * batches.label_count(batch)
    if not math.isfinite(total):
        raise TrainerError("training diverged (the validation loss is not finite): lower the learning rate")
    return total / batches.label_count(examples)
