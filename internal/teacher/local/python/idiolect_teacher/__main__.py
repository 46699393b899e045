"""Serves a model's folder on a free loopback port until standard input closes.

Once it is ready, it writes one line of JSON with the port, the device and whether it takes batches.
With --check before the folder, it only checks the engine, and writes its finding.
"""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import transformers

from . import engine
from .check import check
from .copying import Penalty


class Server(ThreadingHTTPServer):
    request_queue_size = 256  # a whole batch connects at once

    def __init__(self, folder: Path) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        if not self.tokenizer.chat_template:
            sys.exit(f"the model in {folder} has no chat template: choose an instruction-tuned one")
        # OpenMP keeps a team for each thread that has computed, and while there are more members than
        # cores they sleep between operations. This thread's team ends with it, and leaves the engine's.
        with ThreadPoolExecutor(1) as loader:
            model = loader.submit(engine.load, folder).result()
        own = model.generation_config.eos_token_id
        self.ends = sorted({*(own if isinstance(own, list) else [own]), self.tokenizer.eos_token_id} - {None})
        self.generate, self.context = engine.start(model, self.ends)
        self.device = model.device.type
        super().__init__(("127.0.0.1", 0), Handler)

    def complete(self, request: dict[str, Any]) -> tuple[HTTPStatus, dict[str, Any]]:
        prompt = self.tokenizer.apply_chat_template(
            request["messages"], add_generation_prompt=True, enable_thinking=False, return_dict=False
        )
        limit = min(request["max_tokens"], self.context - len(prompt))
        if limit < 1:
            message = f"{len(prompt)} tokens are past the context length of {self.context}"
            return HTTPStatus.BAD_REQUEST, {"error": {"message": message}}
        weight, sentence = request.get("copy_penalty"), request["messages"][-1]["content"]
        penalty = Penalty(self.tokenizer, sentence, weight) if weight else None
        tokens = self.generate(prompt, limit, request["temperature"], penalty)
        answer = {"role": "assistant", "content": self.tokenizer.decode(tokens, skip_special_tokens=True)}
        return HTTPStatus.OK, {
            "choices": [
                {"message": answer, "finish_reason": "stop" if tokens[-1] in self.ends else "length"}
            ],
            "usage": {"prompt_tokens": len(prompt), "completion_tokens": len(tokens)},
        }


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Server

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            status, answer = self.server.complete(request)
        except RuntimeError as error:  # the engine does not outlive a failure, and the parent starts another
            print(error, file=sys.stderr, flush=True)
            os._exit(1)
        body = json.dumps(answer).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def exit_with_parent() -> None:
    """The parent holds the pipe open, so it closes however the parent ends."""
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    if sys.argv[1] == "--check":
        print(json.dumps(check(Path(sys.argv[2]))), flush=True)
        os._exit(0)  # the engine's thread would keep the process
    threading.Thread(target=exit_with_parent, daemon=True).start()
    server = Server(Path(sys.argv[1]))
    batches = isinstance(server.generate, engine.Batching)
    print(json.dumps({"port": server.server_port, "device": server.device, "batches": batches}), flush=True)
    server.serve_forever()
