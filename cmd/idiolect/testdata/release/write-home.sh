#!/usr/bin/env bash
# Has a release write the home and the exported model that released_home_test.go opens. All its text is model-written.
# Usage: write-home.sh CHECKOUT PYTHON ARCHIVE   The checkout has built bin/idiolect and bin/tools/replayteacher.
set -euo pipefail
bin=$1/bin python=$2 archive=$(realpath "$3")
rm -rf /tmp/idiolect-release && mkdir /tmp/idiolect-release && cd /tmp/idiolect-release
export IDIOLECT_HOME=home IDIOLECT_PYTHON_INTERPRETER=$python IDIOLECT_GATE_NLI_MODEL=none IDIOLECT_GATE_RETRY=false IDIOLECT_CURATE_WAIT=1s

"$python" - <<'END'
import itertools, pathlib, re, string, torch, transformers
frames = [("You have the {} {}.", "Thou hast the {} {}."), ("He has lost his {} {} again.", "He hath lost his {} {} anew.")]
things = list(itertools.product("old red heavy golden new little".split(), "horse letter ring coat book key boat".split()))
rows = [[side.format(*thing) for side in frame] for thing in things for frame in frames]
pathlib.Path("all.tsv").write_text("neutral\tstylized\n" + "".join("\t".join(row) + "\n" for row in rows))
words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(re.findall(r"\w+|\.", str(rows)))), "summarize", ":"]
words += [mark + letter for mark in ("", "##") for letter in string.ascii_letters + string.digits]
sizes = {f"{half}_{name}": n for half in ("encoder", "decoder") for name, n in dict(layers=1, attention_heads=2, ffn_dim=64).items()}
torch.manual_seed(0)
transformers.BartForConditionalGeneration(transformers.BartConfig(
    vocab_size=len(words), d_model=32, max_position_embeddings=264, init_std=0.2,
    pad_token_id=0, bos_token_id=2, eos_token_id=3, decoder_start_token_id=3, **sizes)).save_pretrained("base")
pathlib.Path("base/vocab.txt").write_text("\n".join(words) + "\n")
pathlib.Path("base/tokenizer_config.json").write_text('{"do_lower_case": false}')
END
exec 3< <(exec "$bin/tools/replayteacher" all.tsv)
trap 'kill $!' EXIT
read -r IDIOLECT_LLM_BASE_URL <&3 && export IDIOLECT_LLM_BASE_URL
rows() { sed -n "1p;$1p" all.tsv >"$2"; }

rows 2,49 imported.tsv && "$bin/idiolect" import pairs imported.tsv --style bard --set train.base=base
rows 50,61 taught.tsv && "$bin/idiolect" ingest taught.tsv --style bard --wait
rows 62,63 reviewed.tsv && "$bin/idiolect" import demos reviewed.tsv --style bard
"$bin/idiolect" train --style bard --set train.epochs=120 --set train.learning_rate=0.01
"$bin/idiolect" train --style bard --set train.epochs=1 --set promote.confidence=1
"$bin/idiolect" checkpoints rollback --style bard
# A budget stops this style with some replies paid for, and all its sentences pending.
"$bin/idiolect" budget --style parked --tokens 400
rows 64,75 parked.tsv && ! "$bin/idiolect" ingest parked.tsv --style parked --wait --set llm.concurrency=1

mkdir printed
"$bin/idiolect" status --json >printed/status
"$bin/idiolect" checkpoints list --json >printed/checkpoints
"$bin/idiolect" export pairs --style bard >printed/pairs
"$bin/idiolect" export demos --style bard >printed/demos
"$bin/idiolect" transfer --style bard "You have the red horse." | tee printed/transfer
"$bin/idiolect" export model --style bard --format onnx --output exported
tar --create --gzip --owner=0 --group=0 --file "$archive" home exported printed all.tsv
