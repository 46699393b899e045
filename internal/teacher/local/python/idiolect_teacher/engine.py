"""Runs a chat model on transformers' continuous batching, whose cache shares the prompts' common starts."""

import sys
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import torch
import transformers

from . import int8, sharing
from .copying import Penalty

# A prompt's tokens, the most new ones, the temperature and a penalty give the new tokens.
# Many threads may call it.
Generate = Callable[[list[int], int, float, Penalty | None], list[int]]

# The cache of keys and values is most of the memory beside the weights. Its tokens also bound the batch.
CACHE_BYTES = 1_620_000_000
CACHE_TOKENS = (4096, 16384)
PAGE_TOKENS = 4  # only whole pages are shared, so the rest of a prefix is read again for each sentence
STEP_TOKENS = 256
# A card gives the cache half of its free memory, up to what a full batch of long prompts takes.
GPU_CACHE_TOKENS, GPU_STEP_TOKENS = 49152, 1024

GREEDY = 1e-5  # a batch mixes temperatures, and the engine divides by each


def load(folder: Path) -> Any:
    """Takes a GPU that has room for the model, and else the CPU."""
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="auto").eval()
    model.requires_grad_(False)
    if gpu := torch.accelerator.current_accelerator(check_available=True):
        try:
            return _on_gpu(model, gpu)
        except RuntimeError as error:
            say(f"the GPU cannot run the teacher, so the CPU does: {str(error).splitlines()[0]}")
        model.to("cpu")  # once the error has let go of its tensors
        torch.accelerator.empty_cache()
    if torch.cpu.get_capabilities().get("avx2"):
        int8.quantize(model)
        return model
    say("this CPU lacks AVX2, so the teacher runs in fp32, which is slow and takes more memory")
    return model.float()


def _on_gpu(model: Any, gpu: torch.device) -> Any:
    if gpu.type == "cuda":
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and each step has its own
        if not torch.cuda.is_bf16_supported(including_emulation=False):
            model.half()
    model.to(gpu)
    # This fails if there is no room, or no code for the card.
    torch.ones(CACHE_BYTES, dtype=torch.uint8, device=gpu)
    torch.accelerator.empty_cache()
    return model


def say(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr, flush=True)


def start(model: Any, ends: list[int]) -> tuple[Generate, int]:
    """Returns the engine, and the most tokens that a prompt and its answer may have."""
    positions = getattr(model.config.get_text_config(), "max_position_embeddings", CACHE_TOKENS[1])
    cores = torch.get_num_threads()
    try:
        batching = Batching(model, ends)
        batching(ends, 1, 0)
        return batching, min(positions, batching.capacity)
    except Exception as error:  # transformers refuses an architecture in many ways
        torch.set_num_threads(cores)
        say(f"this model cannot be run in batches, so it takes one sentence at a time: {error}")
    turn = threading.Lock()

    def singly(prompt: list[int], limit: int, temperature: float, penalty: Penalty | None) -> list[int]:
        def penalised(tokens: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            if penalty:
                penalty.apply(tokens[0, len(prompt) :].tolist(), logits[0])
            return logits

        sampling = {"do_sample": True, "temperature": temperature} if temperature else {"do_sample": False}
        with turn:
            tokens = torch.tensor([prompt], device=model.device)
            out = model.generate(
                tokens, max_new_tokens=limit, eos_token_id=ends, logits_processor=[penalised], **sampling
            )
        return out[0, len(prompt) :].tolist()

    return singly, positions


class Batching:
    """Gives each prompt to the lane that has the fewest.

    Only the matrix products gain from a second thread. So a CPU has two lanes, which share the weights and
    each have half of the cores and of the cache, unless that leaves too little cache.
    """

    def __init__(self, model: Any, ends: list[int]) -> None:
        tokens, cores, lanes = _cache_tokens(model), torch.get_num_threads(), 1
        sharing.raise_read_limit()
        if model.device.type == "cpu":
            sharing.install(model)
            lanes = min(2, cores, tokens // CACHE_TOKENS[0])
            torch.set_num_threads(cores // lanes)
        self.capacity = tokens // lanes
        self.lanes = [Lane(model, ends, self.capacity) for _ in range(lanes)]

    def __call__(
        self, prompt: list[int], limit: int, temperature: float, penalty: Penalty | None = None
    ) -> list[int]:
        return min(self.lanes, key=lambda lane: len(lane.waiting))(prompt, limit, temperature, penalty)


class Lane:
    """Hands each caller's prompt to an engine's thread, and waits for its answer."""

    def __init__(self, model: Any, ends: list[int], capacity: int) -> None:
        generation = transformers.GenerationConfig(do_sample=True, temperature=GREEDY, eos_token_id=ends)
        batching = transformers.ContinuousBatchingConfig(
            page_size=PAGE_TOKENS,
            num_blocks=capacity // PAGE_TOKENS,
            max_batch_tokens=GPU_STEP_TOKENS if model.device.type == "cuda" else STEP_TOKENS,
            per_request_processors=True,
            auto_switch_to_flash=False,  # which would fetch a kernel from the hub
            use_cuda_graph=False,
            use_async_batching=False,
        )
        self.manager = model.init_continuous_batching(generation, batching)
        self.waiting: dict[str, Future[Any]] = {}
        self.sampled: set[str] = set()
        model.register_forward_pre_hook(self._choose_decoding, with_kwargs=True)
        self.penalties: dict[str, Penalty | None] = {}
        model.register_forward_hook(self._penalise, with_kwargs=True)
        self.manager.start()
        threading.Thread(target=self._deliver, daemon=True).start()

    def __call__(
        self, prompt: list[int], limit: int, temperature: float, penalty: Penalty | None
    ) -> list[int]:
        name = uuid.uuid4().hex
        self.penalties[name] = penalty
        answer = self.waiting[name] = Future()
        if temperature:
            self.sampled.add(name)
        if not self.manager.add_request(prompt, name, limit, temperature=max(GREEDY, float(temperature))):
            raise RuntimeError("the engine has stopped")
        if error := answer.result().error:
            raise RuntimeError(error)
        return answer.result().generated_tokens

    def _choose_decoding(self, _: Any, __: Any, step: dict[str, Any]) -> None:
        """Sampling draws a number for every token of the vocabulary, which a greedy batch is spared."""
        if (engine := self.manager.batch_processor) and engine.cache is step.get("cache"):
            engine.model_runner.do_sample = bool(self.sampled)

    def _penalise(self, _: Any, __: Any, step: dict[str, Any], out: Any) -> None:
        if (engine := self.manager.batch_processor) and engine.cache is step.get("cache"):
            writing = [r.state for r in engine.inputs_and_outputs.requests_in_batch if r.has_new_token]
            rows = range(len(writing)) if "logits_to_keep" in step else step["logits_indices"]
            for row, request in zip(rows, writing, strict=False):
                if penalty := self.penalties.get(request.request_id):
                    penalty.apply(request.generated_tokens, out.logits[0, row])

    def _deliver(self) -> None:
        while (output := self.manager.get_result(timeout=1)) or self.manager.is_running():
            if output:
                self.sampled.discard(output.request_id)
                self.penalties.pop(output.request_id)
                self.waiting.pop(output.request_id).set_result(output)


def _cache_tokens(model: Any) -> int:
    config = model.config.get_text_config()
    heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    each = 2 * config.num_hidden_layers * heads * width * model.dtype.itemsize
    (least, most), room = CACHE_TOKENS, CACHE_BYTES
    if model.device.type == "cuda":
        most, room = GPU_CACHE_TOKENS, max(room, torch.cuda.mem_get_info()[0] // 2)
    return max(least, min(most, room // each))
