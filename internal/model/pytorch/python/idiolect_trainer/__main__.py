"""The command line: a job file in, JSON lines out."""

import argparse
import errno
import gc
import importlib.util
import os
import sys
from dataclasses import asdict
from pathlib import Path

from . import events, job, stop
from .events import TrainerError

LIBRARIES = ("torch", "transformers", "tokenizers", "safetensors", "numpy", "onnx")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m idiolect_trainer", description=__doc__)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("job", nargs="?", type=Path, help="the job file")
    action.add_argument("--probe", metavar="DEVICE", help="only report what auto, cuda, mps or cpu selects")
    action.add_argument(
        "--check",
        nargs=2,
        metavar=("DEVICE", "FOLDER"),
        help="train, stop, resume and export a stand-in model in a scratch folder",
    )
    action.add_argument(
        "--convert",
        nargs=5,
        metavar=("BASE", "OUT", "logits|states", "LAYERS", "int8|fp32"),
        help="only export a pretrained encoder; 0 layers is all",
    )
    action.add_argument(
        "--merge",
        nargs=4,
        metavar=("BASE", "ADAPTER", "STYLE", "OUT"),
        help="only write a base with an adapter as GGUF",
    )
    action.add_argument(
        "--run",
        nargs=4,
        metavar=("DEVICE", "BASE", "ADAPTER", "SOCKET"),
        help="only give the parent an adapter's next tokens",
    )
    parser.add_argument(
        "--supervised",
        action="store_true",
        help="save and stop at a line on stdin; exit at once when it closes",
    )
    args = parser.parse_args()

    events.claim_stdout()
    stop.listen(args.supervised)
    os.environ.update(
        HF_HUB_OFFLINE="1",
        HF_HUB_DISABLE_TELEMETRY="1",
        HF_HUB_DISABLE_PROGRESS_BARS="1",
        ORT_DISABLE_TELEMETRY="1",
        TOKENIZERS_PARALLELISM="false",
    )
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        require_libraries(LIBRARIES)
        act(args)
    except stop.Stopped:
        return stop.EXIT_STATUS
    except Exception as error:
        # safetensors and torch report a full disk in errors of their own.
        full = any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
        if not full and not isinstance(error, TrainerError | OSError):
            raise
        events.emit("error", message=str(error), disk_full=full)
        return 1
    return 0


def require_libraries(names: tuple[str, ...]) -> None:
    missing = [name for name in names if importlib.util.find_spec(name) is None]
    if missing:
        raise TrainerError(
            f"{sys.executable} lacks {', '.join(missing)}: run `idiolect setup`, "
            f"or `{sys.executable} -m pip install {' '.join(missing)}`"
        )


# The imports below take seconds, so they wait until a stop request can be heard and the job is valid.


def act(args: argparse.Namespace) -> None:
    if args.job:
        run(job.load(args.job))
    elif args.convert:
        from .convert import convert

        base, out, head, layers, precision = args.convert
        convert(Path(base), Path(out), head, int(layers), precision)
        events.emit("converted")
    elif args.merge:
        require_libraries(("gguf",))
        from .merge import merge

        base, adapter, style, out = args.merge
        merge(Path(base), Path(adapter), style, Path(out))
        events.emit("merged")
    elif args.run:
        from . import device, running

        want, base, adapter, address = args.run
        running.answer(running.load(Path(base), Path(adapter), device.choose(want)), address)
        events.emit("ran")
    elif args.check:
        require_libraries(("onnxruntime", "accelerate", "peft"))
        from .check import check

        want, folder = args.check
        events.emit("checked", findings=[asdict(finding) for finding in check(want, Path(folder))])
    else:
        from .device import choose

        events.emit("device", **asdict(choose(args.probe)))


def run(task: job.Job) -> None:
    gc.disable()  # collecting would take a quarter of the imports' time
    import torch

    from .device import choose

    device = choose(task.device)
    events.progress("load", f"training on {device}" + (device.unusable and f", because {device.unusable}"))

    from . import folders

    module = {"language_model": "fluency"}.get(task.kind, task.kind)
    if module == "generator" and folders.architecture(task.base) in folders.CAUSAL:
        require_libraries(("peft",))
        module = "adapter"
    train = importlib.import_module(f".{module}", __package__).train

    gc.freeze()
    gc.enable()
    torch.manual_seed(task.seed)
    try:
        result = train(task, device)
    except torch.OutOfMemoryError as error:
        raise TrainerError(f"{device} ran out of memory: choose a smaller base model") from error
    events.emit("result", **asdict(result))


if __name__ == "__main__":
    status = main()
    gc.freeze()  # a last collection of all that the libraries hold takes a second
    sys.exit(status)
