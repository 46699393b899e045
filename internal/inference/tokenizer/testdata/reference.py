"""Answer with Hugging Face's own libraries, for the Go tests to compare against.

reference.py answer TOKENIZER_JSON < request.json
reference.py resave MODEL_DIR OUT_DIR [MODEL_DIR OUT_DIR ...]
"""

import json
import sys


def answer(path):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(path)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    request = json.load(sys.stdin.buffer)
    texts = request["texts"]
    ids = [tokenizer.encode(text).ids for text in texts]
    reply = {
        "ids": ids,
        "plain": [tokenizer.encode(text, add_special_tokens=False).ids for text in texts],
        "decoded": [tokenizer.decode(each) for each in ids],
        "sequences": [tokenizer.decode(each) for each in request["sequences"] or []],
    }
    sys.stdout.write(json.dumps(reply))


def resave(*folders):
    from transformers import AutoTokenizer

    for source, target in zip(folders[::2], folders[1::2], strict=True):
        AutoTokenizer.from_pretrained(source).save_pretrained(target)


if __name__ == "__main__":
    {"answer": answer, "resave": resave}[sys.argv[1]](*sys.argv[2:])
