"""Saves and restores a run in progress, as one safetensors file."""

import hashlib
import json
import os
from dataclasses import asdict
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from . import events, folders
from .batches import Examples
from .job import Job
from .settings import Settings


class ResumeState:
    """The trained parameters, the optimiser's moments and the loss of each finished step."""

    def __init__(self, job: Job, settings: Settings, examples: Examples, model: Any, optimizer: Any) -> None:
        # The state has a folder of its own, so that files left by a kill during a save can be removed.
        self.path = job.work_dir / "resume" / "state.safetensors"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.optimizer = optimizer
        self.parameters = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self.run = _fingerprint(job, settings, examples, list(self.parameters))

    def save(self, losses: list[float], finished: bool) -> None:
        state = {"losses": torch.tensor(losses, dtype=torch.float64)}
        for name, parameter in self.parameters.items():
            state[f"weight/{name}"] = parameter.detach().cpu().contiguous()
            if not finished:
                for slot, value in self.optimizer.state.get(parameter, {}).items():
                    state[f"{slot}/{name}"] = value.cpu().contiguous()
        partial = self.path.with_suffix(".partial")
        save_file(state, partial, metadata={"run": self.run})
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(self.path)

    def restore(self) -> list[float]:
        """Loads this run's state, if there is one, and returns the losses of the steps already taken."""
        for leftover in self.path.parent.iterdir():
            if leftover != self.path:
                leftover.unlink()
        if not self.path.exists():
            return []
        try:
            with safe_open(self.path, framework="pt") as file:
                if (file.metadata() or {}).get("run") != self.run:
                    events.progress("load", "the saved state belongs to another job: starting afresh")
                    return []
                keys = file.keys()
                state = {key: file.get_tensor(key).clone() for key in keys}
        except SafetensorError as error:
            events.progress("load", f"the saved state is damaged ({error}): starting afresh")
            return []

        saved = self.optimizer.state_dict()
        names = {id(parameter): name for name, parameter in self.parameters.items()}
        ordered = (parameter for group in self.optimizer.param_groups for parameter in group["params"])
        for index, parameter in enumerate(ordered):
            name = names[id(parameter)]
            parameter.data.copy_(state[f"weight/{name}"])
            if f"step/{name}" in state:
                saved["state"][index] = {s: state[f"{s}/{name}"] for s in ("step", "exp_avg", "exp_avg_sq")}
        self.optimizer.load_state_dict(saved)
        return state["losses"].tolist()


def _fingerprint(job: Job, settings: Settings, examples: Examples, names: list[str]) -> str:
    """Identifies a run by content, because its folders may have moved since the state was saved."""
    digest = hashlib.sha256(json.dumps([job.seed, asdict(settings), names]).encode())
    for example in examples:
        digest.update(repr(example).encode())
    for folder in filter(None, (job.base, job.parent)):
        digest.update(folders.digest(folder).encode())
    return digest.hexdigest()
