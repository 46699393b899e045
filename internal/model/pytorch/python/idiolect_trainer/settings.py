"""Default hyperparameters by architecture, device and amount of data."""

from dataclasses import dataclass, replace

from .batches import Examples
from .device import Device
from .job import Job

# On a CPU the number of epochs is what fits in a budget of tokens, so that a job gives the same model
# on a fast machine and a slow one. Two cores take about three minutes and one minute over these.
CPU_GENERATOR_TOKENS = 85_000
CPU_CLASSIFIER_TOKENS = 70_000
CPU_ADAPTER_TOKENS = 25_000
CPU_FLUENCY_TOKENS = 50_000  # each is counted twice, as input and as label

# Below this many examples, smaller batches are needed to get enough optimiser steps.
SMALL_DATA = 4_000


@dataclass(frozen=True)
class Settings:
    epochs: int
    learning_rate: float
    batch_size: int
    dropout: bool
    relative_rate: bool = False  # whether each tensor's rate is multiplied by its root mean square


@dataclass(frozen=True)
class Recipe:
    """How a kind of generator is fine-tuned."""

    gpu_rate: float
    cpu_rate: float
    cpu_rate_on_small_data: float
    relative_rate: bool = False
    trains_embeddings: bool = True


def for_generator(job: Job, device: Device, recipe: Recipe, examples: Examples) -> Settings:
    small = len(examples) < SMALL_DATA
    if device.kind == "cpu":
        epochs = max(2, _epochs_within(CPU_GENERATOR_TOKENS, examples, most=6))
        batch_size = 16 if small else 32
        rate = recipe.cpu_rate_on_small_data if small else recipe.cpu_rate
    else:
        epochs = 12
        batch_size = 16 if small else 64
        rate = recipe.gpu_rate
    chosen = _with_overrides(job, device, epochs, rate, batch_size)
    return replace(chosen, relative_rate=recipe.relative_rate)


def for_adapter(job: Job, device: Device, examples: Examples) -> Settings:
    epochs = _epochs_within(CPU_ADAPTER_TOKENS, examples, most=2) if device.kind == "cpu" else 2
    return _with_overrides(job, device, epochs, 5e-4, 12)


def for_classifier(job: Job, device: Device, width: int, examples: Examples) -> Settings:
    small = len(examples) < SMALL_DATA
    epochs = _epochs_within(CPU_CLASSIFIER_TOKENS, examples, most=4) if device.kind == "cpu" else 4
    rate = 1e-4 if width <= 512 else 3e-5
    return _with_overrides(job, device, epochs, rate, 16 if small else 32)


def for_fluency(job: Job, device: Device, examples: Examples) -> Settings:
    epochs = _epochs_within(CPU_FLUENCY_TOKENS, examples, most=2) if device.kind == "cpu" else 2
    return _with_overrides(job, device, epochs, 1e-4, 32)


def _epochs_within(budget: int, examples: Examples, most: int) -> int:
    return max(1, min(most, budget // sum(example.tokens for example in examples)))


def _with_overrides(job: Job, device: Device, epochs: int, rate: float, batch_size: int) -> Settings:
    return Settings(
        epochs=job.epochs or epochs,
        learning_rate=job.learning_rate or rate,
        batch_size=job.batch_size or batch_size,
        # Dropout adds about 8% to a step on a CPU, where runs are short and time is the limit.
        dropout=device.kind != "cpu",
    )
