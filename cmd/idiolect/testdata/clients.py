"""Calls the server and loads its exports with other people's libraries. Usage: clients.py URL FOLDER"""

import json
import re
import sys
from pathlib import Path
from urllib.request import Request, urlopen

import datasets
import openai
from openapi_schema_validator import OAS30Validator
from openapi_spec_validator import validate

base, folder = sys.argv[1], Path(sys.argv[2])


def call(path, body=None):
    with urlopen(Request(base + path, data=body and json.dumps(body).encode())) as response:
        return response.status, json.load(response)


document = call("/openapi.json")[1]
validate(document)
hello = {"style": "pirate", "text": "Hello, my friend."}
messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": hello["text"]}]
for path, body in {
    "/v1/status": None,
    "/v1/models": None,
    "/v1/transfer": hello,
    "/v1/chat/completions": {"model": "pirate", "messages": messages},
}.items():
    status, answer = call(path, body)
    described = document["paths"][path]["post" if body else "get"]["responses"][str(status)]
    schema = described["content"]["application/json"]["schema"]
    OAS30Validator({**schema, "components": document["components"]}).validate(answer)

want = call("/v1/transfer", hello)[1]
client = openai.OpenAI(base_url=base + "/v1", api_key="unused")
assert [model.id for model in client.models.list()] == [client.models.retrieve("pirate").id] == ["pirate"]
completion = client.chat.completions.create(model="pirate", messages=messages, temperature=0.2)
assert completion.choices[0].message.content == want["text"], completion
assert completion.system_fingerprint == want["checkpoint"], completion
parts = [{"role": "user", "content": [{"type": "text", "text": hello["text"]}]}]
chunks = client.chat.completions.create(model="pirate", messages=parts, stream=True)
assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == want["text"]
assert (
    completion.usage.total_tokens == completion.usage.prompt_tokens + completion.usage.completion_tokens > 0
)
assert client.responses.create(model="pirate", input=hello["text"]).output_text == want["text"]
with client.responses.stream(model="pirate", input=messages) as stream:
    assert (
        "".join(event.delta for event in stream if event.type == "response.output_text.delta") == want["text"]
    )
    assert stream.get_final_response().output_text == want["text"]

voiced = call("/v1/transfer", {"style": "pirate", "text": "Hello, my friend. Where is your money?"})[1][
    "text"
]
app = openai.OpenAI(base_url=base + "/styles/pirate/v1", api_key="unused")
reply = app.chat.completions.create(model="any", messages=messages)
assert (reply.choices[0].message.content, reply.usage.total_tokens) == (voiced, 77), reply
chunks = app.chat.completions.create(model="any", messages=messages, stream=True)
assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == voiced

pairs = [json.loads(line) for line in (folder / "pairs.jsonl").read_text().splitlines()]
different = set()
for text in ["404", *(pair["neutral"] for pair in pairs[:20])]:
    rewrites = call("/v1/transfer", {"style": "pirate", "text": text, "alternatives": 3})[1]["alternatives"]
    choices = client.chat.completions.create(
        model="pirate", messages=[{"role": "user", "content": text}], n=3
    ).choices
    assert [(c.index, c.message.content) for c in choices] == [*enumerate((rewrites * 3)[:3])], (
        choices,
        rewrites,
    )
    different.add(len(set(rewrites)))
assert {1, 3} <= different, different
try:
    client.chat.completions.create(model="bard", messages=messages)
    raise AssertionError("a style without a model answered")
except openai.NotFoundError as error:
    assert error.code == "no_model", error

for ending, builder, options in [
    ("jsonl", "json", {}),
    ("csv", "csv", {}),
    ("tsv", "csv", {"sep": "\t"}),
    ("parquet", "parquet", {}),
]:
    table = datasets.load_dataset(builder, data_files=str(folder / f"pairs.{ending}"), **options)["train"]
    for column in ("neutral", "stylized", "origin"):
        assert list(table[column]) == [pair[column] for pair in pairs], (ending, column)

lines = [(file, int(line)) for file, line in (pair["source"].split(":") for pair in pairs)]
assert lines == sorted(lines), lines
for form, sides in [
    ("messages", lambda row: tuple(turn["content"] for turn in row["messages"])),
    ("prompt-completion", lambda row: (row["prompt"], row["completion"])),
]:
    files = {split: str(folder / f"{form}-{split}.jsonl") for split in ("train", "valid")}
    train, valid = ([*map(sides, rows)] for rows in datasets.load_dataset("json", data_files=files).values())
    assert sorted(train + valid) == sorted((pair["neutral"], pair["stylized"]) for pair in pairs), form
    assert 0 < len(valid) < len(pairs) / 8, len(valid)

card = (folder / "model" / "README.md").read_text()
assert want["checkpoint"] in card, card
written = []
exec(re.search(r"```python\n(.*?)```", card, re.S)[1], {"folder": folder / "model", "print": written.append})
assert re.search(r"\w+ \w+", written[0]) and written[0] != "Where are you going?", written
